// Package pomcp implements Silver and Veness, "Monte-Carlo Planning in Large
// POMDPs" (2010).
//
// Each simulation draws a state from the belief and walks down a tree of
// histories, choosing actions by UCB1. Where it leaves the tree it adds a node
// and estimates the rest by a leaf value, or else by a rollout.
//
// Silver and Veness value an action by the mean return of the simulations
// through it, which charges it for all the exploring done further down. By
// default a node instead takes the value of its most tried action. The two
// agree in the limit, and this plans far better with few simulations. Where
// rollouts are random, a node moves from the one to the other as it is visited.
//
// With [Config.Widen] it is POMCPOW, Algorithm 2 of Sunberg and Kochenderfer,
// "Online Algorithms for POMDPs with Continuous State, Action, and Observation
// Spaces" (2018). An action then has only a few observations under it, each with
// a belief of weighted particles. In either search, a node whose actions are
// sampled gains them by progressive widening.
//
// In a [reckon.Batcher], simulations go down the tree in waves, a batch for each
// step, and each counts as a visit at once so that the others spread out.
//
// POMCP needs nothing but a simulator. Without leaf values it is weak where
// rollouts rarely meet a reward.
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

// The search's tuned constants.
const (
	// A node of 10,000 visits has 13 observations under an action, whose beliefs
	// then have hundreds of particles each, and 126 sampled actions.
	observationK, observationAlpha = 2, 0.2
	actionK, actionAlpha           = 5, 0.35
	// maxActions is the most that a node samples, so that they fit in one run.
	maxActions = 1024
	// startsAtOnce is how many states are drawn from the belief together, which
	// spreads them over it more evenly than single draws would.
	startsAtOnce = 512
	// evenVisits is the visits at which a node's most tried action counts for as much
	// as the node's mean, where rollouts are random.
	evenVisits = 30
	// A wave has a quarter as many simulations as have ended, so that it acts on
	// most of what is known, and from 8 to 256, which hides the cost of a call.
	waveShare, minWave, maxWave = 4, 8, 256
)

// Config holds POMCP's settings. A zero field takes its default.
type Config[S, A any] struct {
	reckon.Effort
	// Actions replaces the model's [reckon.ActionSpace]. Rollouts then pick
	// among them at random, in place of the model's [reckon.Guided] policy.
	Actions []A
	// Heuristics gives Value, which replaces rollouts, or else Rollout; and Propose.
	Heuristics reckon.Heuristics[S, A]

	// Depth ends by default where the discount has fallen to 1%, and at 250 at the latest.
	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Exploration is by default the spread of the returns met so far in the
	// search, so it follows the model's scale.
	Exploration float64 `flag:"exploration" range:"1e-300,1e300" help:"the constant c of UCB1"`
	// RandomRollouts ignores any leaf values and rollout policy.
	RandomRollouts bool `flag:"random-rollouts" help:"value leaves by rollouts with any action"`
	// MeanBackups values actions as Silver and Veness do.
	MeanBackups bool

	// A node of N visits has about k·N^α sampled actions; 5 and 0.35 by default.
	ActionK     float64 `flag:"action-k" range:"0.1,1000" help:"k in the k·N^α actions sampled after N visits"`
	ActionAlpha float64 `flag:"action-alpha" range:"1e-9,1" help:"α in the k·N^α actions sampled after N visits"`

	// Widen makes the search POMCPOW, for continuous observations. The model
	// must have a likelihood.
	Widen bool
	// POMCPOW's action of N visits has about k·N^α observations; 2 and 0.2 by default.
	ObservationK     float64 `flag:"observation-k" range:"0.1,1000" help:"k in the k·N^α observations kept after N visits"`
	ObservationAlpha float64 `flag:"observation-alpha" range:"1e-9,1" help:"α in the k·N^α observations kept after N visits"`
}

// Planner is a POMCP search. It builds a new tree for each decision.
type Planner[S, A, O any] struct{ search *sim.Search[S, A, O] }

// New returns a planner for m, which needs a [reckon.ActionSpace] or a
// [reckon.ActionSampler] unless c lists the actions. A model with continuous
// observations should be a [reckon.Coarsener] or be searched with c.Widen, or the
// tree stays one step deep.
func New[S, A, O any](m reckon.Model[S, A, O], c Config[S, A]) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, c.Actions, c.Heuristics)
	if err == nil {
		err = resolve(&c, &s)
	}
	if err != nil {
		return nil, fmt.Errorf("pomcp: %w", err)
	}
	newTree := func(bytes int) search.Tree[S, A] { return newTree(s, c, bytes) }
	return &Planner[S, A, O]{sim.NewSearch(s, c.Effort, newTree)}, nil
}

// resolve checks c, and fills in its defaults.
func resolve[S, A, O any](c *Config[S, A], s *sim.Sim[S, A, O]) (err error) {
	switch {
	case c.Depth < 0 || !(min(c.Exploration, c.ActionK, c.ActionAlpha, c.ObservationK, c.ObservationAlpha) >= 0):
		return errors.New("depth, exploration, k and α cannot be negative")
	case c.Widen && !s.Weighs():
		return sim.Missing(s.Model, "Likelihood, for POMCPOW to weigh an observation")
	case !c.Widen && (c.ObservationK != 0 || c.ObservationAlpha != 0):
		return errors.New("the observations' k and α apply to POMCPOW only")
	}
	if c.RandomRollouts {
		s.Heuristics.Value = nil
		s.Guide = nil
	}
	if s.Heuristics.Value == nil {
		s.CompileRollout()
	}
	c.Depth = cmp.Or(c.Depth, s.Horizon())
	c.ActionK = cmp.Or(c.ActionK, actionK)
	c.ActionAlpha = cmp.Or(c.ActionAlpha, actionAlpha)
	c.ObservationK = cmp.Or(c.ObservationK, observationK)
	c.ObservationAlpha = cmp.Or(c.ObservationAlpha, observationAlpha)
	c.Effort, err = s.Effort(c.Effort, reckon.Effort{Iterations: DefaultIterations})
	return err
}

// Plan implements [reckon.Planner].
func (p *Planner[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	return p.search.Plan(ctx, d)
}

// Err implements [reckon.Fallible].
func (p *Planner[S, A, O]) Err() error { return p.search.Err() }
