package maze

import (
	"iter"

	"github.com/reckon/reckon"
)

// Move is one step of a walk.
type Move struct {
	Action Action
	// Seen is what the sensors read, and Truth what perfect ones would have.
	Seen, Truth Observation
	// Goal is whether it arrived at a goal. The next move is from a new start.
	Goal bool
}

// Walk takes so many random legal actions, from a random start.
func (m *Maze) Walk(steps int, r reckon.Rand) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		r := r
		s := m.Initial(&r)
		for range steps {
			move := Move{Action: m.randomAction(s, &r)}
			move.Truth = m.Truth(s, move.Action)
			if s, move.Seen, _, move.Goal = m.Step(s, move.Action, &r); move.Goal {
				s = m.Initial(&r)
			}
			if !yield(move) {
				return
			}
		}
	}
}

func (m *Maze) randomAction(s State, r *reckon.Rand) Action {
	for {
		if a := Action(r.IntN(4)); m.Legal(s, a) {
			return a
		}
	}
}
