// Package random is the planner that every other must beat.
package random

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

// Planner picks evenly among the open actions.
type Planner[S, A, O any] struct {
	sim  sim.Sim[S, A, O]
	open []A
}

// New returns a planner over actions or, if there are none, over those of m's
// [reckon.ActionSpace].
func New[S, A, O any](m reckon.Model[S, A, O], actions []A) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, actions)
	if err != nil {
		return nil, fmt.Errorf("random: %w", err)
	}
	return &Planner[S, A, O]{sim: s}, nil
}

// Plan implements [reckon.Planner].
func (p *Planner[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	open := p.sim.Choices(&d, &p.open)
	return reckon.Choice[A]{Action: open[d.Rand.IntN(len(open))]}
}
