package mazelog

import (
	"iter"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/world/maze"
)

// Move is one step of a walk.
type Move struct {
	Action maze.Action
	// Seen is what the sensors read, and Truth what perfect ones would have.
	Seen, Truth maze.Observation
	// Goal is whether it arrived at a goal. The next move is from a new start.
	Goal bool
}

// Walk takes so many moves from a random start, each drawn evenly from those that
// the last observation allows.
func Walk(m *maze.Maze, length int, seed reckon.Rand) iter.Seq[Move] {
	perfect, _ := m.WithNoise(maze.Noise{}) // no noise is always valid
	return func(yield func(Move) bool) {
		r := seed
		var unused reckon.Rand // for the perfect sensors, so that they take nothing from r
		s := m.Initial(&r)
		seen := m.Sense(s, &r)
		for range length {
			move := Move{Action: randomAction(seen, &r)}
			_, move.Truth, _, _ = perfect.Step(s, move.Action, &unused)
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

func randomAction(seen maze.Observation, r *reckon.Rand) maze.Action {
	for {
		if a := maze.Action(r.IntN(len(actionNames))); allows(seen, a) {
			return a
		}
	}
}

// allows reports whether an action is legal if the walls are as they were read.
func allows(seen maze.Observation, a maze.Action) bool {
	switch a {
	case maze.Left:
		return seen.Left
	case maze.Forward:
		return seen.Front
	case maze.Right:
		return seen.Right
	}
	return !seen.Left && !seen.Front && !seen.Right
}
