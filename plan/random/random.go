// Package random is the planner that every other must beat.
package random

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

// Planner picks evenly among the open actions, or samples one.
type Planner[S, A, O any] struct {
	sim  sim.Sim[S, A, O]
	rand reckon.Rand
}

// New returns a planner over actions or, if there are none, over those of m's
// [reckon.ActionSpace] or [reckon.ActionSampler].
func New[S, A, O any](m reckon.Model[S, A, O], actions []A) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, actions, reckon.Heuristics[S, A]{})
	if err != nil {
		return nil, fmt.Errorf("random: %w", err)
	}
	return &Planner[S, A, O]{sim: s}, nil
}

// Plan implements [reckon.Planner].
func (p *Planner[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	p.rand = d.Rand
	if open := p.sim.Choices(&d); len(open) > 0 {
		return reckon.Choice[A]{Action: open[p.rand.IntN(len(open))]}
	}
	return reckon.Choice[A]{Action: p.sim.Sampler.SampleAction(&p.rand)}
}

// Err implements [reckon.Fallible].
func (p *Planner[S, A, O]) Err() error { return p.sim.Err() }
