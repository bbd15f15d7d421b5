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

// Walk takes so many moves from a random start, each drawn evenly from those that
// the last observation allows.
func (m *Maze) Walk(steps int, seed reckon.Rand) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		r := seed
		s := m.Initial(&r)
		seen := m.Sense(s, &r)
		for range steps {
			move := Move{Action: randomAction(seen, &r)}
			move.Truth = m.Truth(s, move.Action)
			s, move.Seen, _, move.Goal = m.Step(s, move.Action, &r)
			seen = move.Seen
			if move.Goal {
				s = m.Initial(&r)
				seen = m.Sense(s, &r)
			}
			if !yield(move) {
				return
			}
		}
	}
}

func randomAction(seen Observation, r *reckon.Rand) Action {
	for {
		if a := Action(r.IntN(directions)); seen.Allows(a) {
			return a
		}
	}
}
