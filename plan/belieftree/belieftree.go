// Package belieftree searches trees of beliefs that are sets of weighted particles,
// so states, observations and actions may all be continuous. It steps a model in
// batches, which suits one that is vectorised or in another process.
//
// [NewAdaOPS] is Wu and others, "Adaptive Online Packing-guided Search for POMDPs"
// (2021). Every belief has a lower and an upper bound. A trial follows the action
// with the best upper bound and the observation with the widest gap, and the action
// with the best lower bound is taken. Observations that lead to nearly the same
// belief share a node.
//
// [New] is the same search on a cheaper and less noisy tree. An action has a few
// sampled observations oⱼ, and not one for each particle. A particle sᵢ of weight wᵢ
// is shared among them in proportion to Z(oⱼ | sᵢ) / P(oⱼ), so the children always
// average to their parent, and no action gains from luck in its observations.
// Only light particles are resampled, and all actions meet the same random numbers.
// Sampled actions are added by progressive widening, and discrete observations
// need no likelihood.
//
// [NewPFT] is PFT-DPW, from Sunberg and Kochenderfer, "Online Algorithms for POMDPs
// with Continuous State, Action, and Observation Spaces" (2018): Monte-Carlo tree
// search over beliefs, which needs no bounds.
package belieftree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// Planner is a search of beliefs. It builds a new tree for each decision.
type Planner[S, A, O any] struct{ search *sim.Search[S, A, O] }

// Plan implements [reckon.Planner]. Between bounds, the values are by default the lower ones.
func (p *Planner[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	return p.search.Plan(ctx, d)
}

// Err implements [reckon.Fallible].
func (p *Planner[S, A, O]) Err() error { return p.search.Err() }

// method is one of the package's three searches.
type method string

const (
	shared method = "belieftree"
	adaOPS method = "adaops"
	pft    method = "pft-dpw"
)

// settings holds those of any method, with their defaults filled in.
type settings struct {
	method                         method
	depth                          int
	minParticles, particles        int
	observations                   int
	optimism                       float64
	delta, exploration             float64
	actionK, actionAlpha           float64
	observationK, observationAlpha float64
}

// New returns the package's own search for m, which needs actions, listed or
// sampled, and to be [reckon.Bounded], unless c supplies these. Continuous
// observations need a likelihood or, failing that, a [reckon.Coarsener].
func New[S, A, O any](m reckon.Model[S, A, O], c Config[S, A]) (*Planner[S, A, O], error) {
	particles := cmp.Or(c.Particles, defaultParticles)
	return newPlanner(m, c.Effort, c.Actions, c.Heuristics, settings{
		method:       shared,
		depth:        c.Depth,
		minParticles: (particles + 2) / 3,
		particles:    particles,
		observations: cmp.Or(c.Observations, defaultObservations),
		optimism:     cmp.Or(c.Optimism, tieBreak),
		delta:        cmp.Or(c.Delta, defaultDelta),
		actionK:      cmp.Or(c.ActionK, actionK),
		actionAlpha:  cmp.Or(c.ActionAlpha, actionAlpha),
	})
}

// NewAdaOPS returns AdaOPS for m, which needs a likelihood, and a
// [reckon.ActionSpace] and to be [reckon.Bounded], unless c supplies these.
func NewAdaOPS[S, A, O any](m reckon.Model[S, A, O], c AdaOPSConfig[S, A]) (*Planner[S, A, O], error) {
	particles := cmp.Or(c.Particles, max(adaMaxParticles, c.MinParticles))
	return newPlanner(m, c.Effort, c.Actions, c.Heuristics, settings{
		method:       adaOPS,
		depth:        c.Depth,
		minParticles: cmp.Or(c.MinParticles, min(adaMinParticles, particles)),
		particles:    particles,
		observations: particles,
		optimism:     tieBreak,
		delta:        cmp.Or(c.Delta, adaDelta),
	})
}

// NewPFT returns PFT-DPW for m, which needs a likelihood, and actions, listed or
// sampled, unless c supplies them.
func NewPFT[S, A, O any](m reckon.Model[S, A, O], c PFTConfig[S, A]) (*Planner[S, A, O], error) {
	particles := cmp.Or(c.Particles, pftParticles)
	return newPlanner(m, c.Effort, c.Actions, c.Heuristics, settings{
		method:           pft,
		depth:            c.Depth,
		minParticles:     particles,
		particles:        particles,
		observations:     1,
		exploration:      c.Exploration,
		actionK:          cmp.Or(c.ActionK, actionK),
		actionAlpha:      cmp.Or(c.ActionAlpha, actionAlpha),
		observationK:     cmp.Or(c.ObservationK, pftObservationK),
		observationAlpha: cmp.Or(c.ObservationAlpha, pftObservationAlpha),
	})
}

func newPlanner[S, A, O any](
	m reckon.Model[S, A, O], e reckon.Effort, actions []A, h reckon.Heuristics[S, A], c settings,
) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, actions, h)
	if err == nil {
		e, err = s.Effort(e, reckon.Effort{Steps: defaultSteps})
	}
	if s.Heuristics.Upper == nil {
		s.Heuristics.Upper = s.Heuristics.Value
	}
	if err = cmp.Or(err, check(&s, c)); err != nil {
		return nil, fmt.Errorf("%s: %w", c.method, err)
	}
	c.depth = cmp.Or(c.depth, s.Horizon())
	newTree := func(bytes int) search.Tree[S, A] {
		if c.method == pft {
			limit := search.NewWidening(c.observationK, c.observationAlpha)
			return &monteCarlo[S, A, O]{tree: newTree(s, c, bytes), observationLimit: limit}
		}
		return &bounded[S, A, O]{tree: newTree(s, c, bytes)}
	}
	return &Planner[S, A, O]{sim.NewSearch(s, e, newTree)}, nil
}

func check[S, A, O any](s *sim.Sim[S, A, O], c settings) error {
	switch {
	case min(c.depth, c.minParticles, c.observations) < 0,
		!(min(c.delta, c.exploration, c.actionK, c.actionAlpha, c.observationK, c.observationAlpha) >= 0):
		return errors.New("no setting can be negative")
	case !(c.optimism >= 0 && c.optimism <= 1):
		return errors.New("the optimism must lie in [0, 1]")
	case c.minParticles > c.particles:
		return fmt.Errorf("a node cannot have at least %d particles and at most %d", c.minParticles, c.particles)
	case c.method == adaOPS && len(s.Actions) == 0:
		return sim.Missing(s.Model, "Actions() %v: AdaOPS cannot sample them", reflect.TypeFor[[]A]())
	case c.method != shared && !s.Weighs():
		return sim.Missing(s.Model, "Likelihood, to weigh an observation")
	case c.method != pft && s.Heuristics.Upper == nil:
		missing := sim.Missing(s.Model, "UpperBound(%v) float64", reflect.TypeFor[S]())
		return fmt.Errorf("%w, or set Heuristics.Upper", missing)
	}
	return nil
}
