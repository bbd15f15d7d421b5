package maze

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
)

// Lawful is a planner that, when it is not told which actions are open, keeps
// to those that are legal in the likeliest state.
type Lawful struct {
	Maze    *Maze
	Planner reckon.Planner[State, Action]
	open    []Action
}

// Plan implements [reckon.Planner].
func (l *Lawful) Plan(ctx context.Context, d reckon.Decision[State, Action]) reckon.Choice[Action] {
	if len(d.Open) == 0 {
		likeliest := 0
		if w := d.Belief.Weights; w != nil {
			likeliest = slices.Index(w, slices.Max(w))
		}
		l.open = reckon.OpenActions(l.open[:0], l.Maze, actions, d.Belief.States[likeliest])
		d.Open = l.open
	}
	return l.Planner.Plan(ctx, d)
}
