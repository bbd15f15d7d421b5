// Package pomcp implements Silver and Veness, "Monte-Carlo Planning in Large
// POMDPs".
//
// Each simulation draws a state from the belief and walks down a tree of
// histories, choosing actions by UCB1. Where it leaves the tree it adds a node
// and estimates the rest by a rollout.
//
// Silver and Veness value an action by the mean return of the simulations
// through it, which charges it for all the exploring done further down. By
// default a node instead takes the value of its most tried action. The two
// agree in the limit, and this plans far better with few simulations.
//
// With [Config.Widen] it is POMCPOW, from Sunberg and Kochenderfer, "Online
// Algorithms for POMDPs with Continuous State, Action, and Observation Spaces".
// An action then has only a few observations under it, each with a belief in
// which every simulation's state is weighed. The actions stay a fixed list.
//
// POMCP needs nothing but a simulator. It is weak where rollouts rarely meet a
// reward.
package pomcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// DefaultIterations is the number of simulations when the Effort gives no limit.
const DefaultIterations = 10_000

// Config holds POMCP's settings. A zero field takes its default.
type Config[S, A any] struct {
	reckon.Effort
	// Actions replaces the model's [reckon.ActionSpace]. Rollouts then pick
	// among them at random, in place of the model's [reckon.Guided] policy.
	Actions []A
	// Depth is how many steps a simulation looks ahead. By default it ends
	// where the discount has fallen to 1%, and at 250 at the latest.
	Depth int
	// Exploration is UCB1's constant c. By default it is the spread of the
	// returns met so far in the search, so it follows the model's scale.
	Exploration float64
	// MeanBackups values actions as Silver and Veness do.
	MeanBackups bool
	// Widen makes the search POMCPOW, for continuous observations. The model
	// must be a [reckon.Observer].
	Widen bool
}

// Planner is a POMCP search. It builds a new tree for each decision.
type Planner[S, A any, O comparable] struct {
	sim    sim.Sim[S, A, O]
	forest *search.Forest[S, A]
	open   []A
}

// New returns a planner for m, which needs a [reckon.ActionSpace] unless c
// lists the actions. A model with continuous observations should be a
// [reckon.Coarsener] or be searched with c.Widen, or the tree stays one step deep.
func New[S, A any, O comparable](m reckon.Model[S, A, O], c Config[S, A]) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, c.Actions)
	if err != nil {
		return nil, fmt.Errorf("pomcp: %w", err)
	}
	if c.Depth < 0 || !(c.Exploration >= 0) {
		return nil, errors.New("pomcp: depth and exploration cannot be negative")
	}
	if _, ok := m.(reckon.Observer[S, A, O]); c.Widen && !ok {
		return nil, fmt.Errorf("pomcpow: %w", sim.Missing(m, "Likelihood, to weigh an observation"))
	}
	c.Depth = cmp.Or(c.Depth, s.Horizon())
	forest, err := search.NewForest(c.Effort, DefaultIterations, func(bytes int) search.Tree[S, A] {
		return newTree(s, c, bytes)
	})
	if err != nil {
		return nil, fmt.Errorf("pomcp: %w", err)
	}
	return &Planner[S, A, O]{sim: s, forest: forest}, nil
}

// Plan implements [reckon.Planner].
func (p *Planner[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	d.Open = p.sim.Choices(&d, &p.open)
	return p.forest.Plan(ctx, d)
}
