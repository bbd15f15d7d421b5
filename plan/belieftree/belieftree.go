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

// The searches' tuned constants.
const (
	// defaultSteps is the Effort when it gives no limit.
	defaultSteps = 100_000

	defaultParticles     = 100
	defaultObservations  = 8
	defaultDelta         = 0.3
	actionK, actionAlpha = 8, 0.4

	// AdaOPS's are those of its authors' code, and its paper's most particles.
	adaMinParticles, adaMaxParticles = 30, 200
	adaDelta                         = 0.1
	maxDesignEffect                  = 2
	xi                               = 0.95

	// PFT-DPW's are those of its paper for Light Dark.
	pftParticles                         = 20
	pftObservationK, pftObservationAlpha = 4, 0.1
	// pftRollouts is how many states of a new belief are rolled out.
	pftRollouts = 4

	// maxActions is the most that a node samples, so that they fit in one run.
	maxActions = 1024
	// rootDraws is how many times the particles are drawn from the agent's belief,
	// so that discrete states, once merged, have nearly their true weights.
	rootDraws = 16
	// negligible is the share of a belief below which a particle is dropped.
	negligible = 1e-7
	// unexplained is how many nats below the best a state counts as ruled out.
	unexplained = 40
	// tieBreak is the least optimism. It lets the upper bounds decide where the lower
	// ones differ only by rounding, as they do until the search meets a reward.
	tieBreak = 1e-3
	// closedGap is the gap between the bounds, relative to them, that counts as none.
	closedGap = 1e-9
)

// Config holds the settings of [New]. A zero field takes its default.
type Config[S, A any] struct {
	// Effort's iterations are trials. However few its Steps, the root is expanded.
	reckon.Effort
	// Actions replaces the model's own, listed or sampled.
	Actions []A
	// Heuristics gives the upper bound by Upper, or else Value; the lower by the
	// first of NewBeliefValue, Lower, and rollouts; and Propose.
	Heuristics reckon.Heuristics[S, A]

	// Depth ends by default where the discount has fallen to 1%, and at 250 at the latest.
	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Particles is 100 by default.
	Particles int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	// Observations is 8 by default.
	Observations int `flag:"observations" range:"1,2000" help:"the most observations sampled for an action"`
	// Delta is 0.3 by default.
	Delta float64 `flag:"delta" range:"1e-9,2" help:"the L1 distance within which beliefs share a node"`
	// Optimism by default only breaks ties. More suits a lower bound that is far too low, where
	// the search does not reach the rewards; at 1 an agent may put off acting for ever.
	Optimism float64 `flag:"optimism" range:"0,1" help:"a leaf's worth, from 0 (its lower bound) to 1 (its upper)"`
	// A node of N trials has about k·N^α sampled actions; 8 and 0.4 by default.
	ActionK     float64 `flag:"action-k" range:"0.1,1000" help:"k in the k·N^α actions sampled after N visits"`
	ActionAlpha float64 `flag:"action-alpha" range:"1e-9,1" help:"α in the k·N^α actions sampled after N visits"`
}

// AdaOPSConfig holds the settings of [NewAdaOPS], as [Config] does.
type AdaOPSConfig[S, A any] struct {
	reckon.Effort
	Actions    []A
	Heuristics reckon.Heuristics[S, A]

	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// KLD sampling draws from 30 to 200 particles by default. Each distinct state
	// is a bin, where the paper lays a grid.
	Particles    int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	MinParticles int `flag:"min-node-particles" range:"1,2000" help:"the fewest particles in a node of the tree"`
	// Delta is 0.1 by default.
	Delta float64 `flag:"delta" range:"1e-9,2" help:"the L1 distance within which beliefs share a node"`
}

// PFTConfig holds the settings of [NewPFT]. A zero field takes its default.
type PFTConfig[S, A any] struct {
	// Effort's iterations are simulations.
	reckon.Effort
	// Actions replaces the model's own, listed or sampled.
	Actions []A
	// Heuristics values a leaf by the first of NewBeliefValue, Value and rollouts,
	// and gives Propose.
	Heuristics reckon.Heuristics[S, A]

	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Particles is 20 by default.
	Particles int `flag:"node-particles" range:"1,2000" help:"the most particles in a node of the tree"`
	// Exploration is by default the spread of the returns met so far in the search.
	Exploration float64 `flag:"exploration" range:"1e-300,1e300" help:"the constant c of UCB1"`
	// These are 8 and 0.4 by default.
	ActionK     float64 `flag:"action-k" range:"0.1,1000" help:"k in the k·N^α actions sampled after N visits"`
	ActionAlpha float64 `flag:"action-alpha" range:"1e-9,1" help:"α in the k·N^α actions sampled after N visits"`
	// These are 4 and 0.1 by default.
	ObservationK     float64 `flag:"observation-k" range:"0.1,1000" help:"k in the k·N^α observations kept after N visits"`
	ObservationAlpha float64 `flag:"observation-alpha" range:"1e-9,1" help:"α in the k·N^α observations kept after N visits"`
}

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
