// Package despot implements the anytime regularised search of Somani, Ye, Hsu
// and Lee, "DESPOT: Online POMDP Planning with Regularization" (2013).
//
// It draws K scenarios, each a start state and a fixed stream of random
// numbers, and searches the tree of only those histories that they produce.
// Every node has a lower and an upper bound. A trial follows the action with
// the best upper bound and the observation with the widest gap, expands the
// leaves that it meets, and backs the bounds up. Each node of a policy costs λ,
// which keeps the policy from fitting the scenarios too closely. The action
// with the best lower bound is taken.
//
// The search is only as good as its bounds: with constants it is a shallow
// search that sees no reward beyond its leaves.
package despot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// DefaultSteps is the Effort's Steps when it gives no limit.
const DefaultSteps = 250_000

// The search's tuned constants.
const (
	// Half the paper's 500 scenarios search twice as deep for the same steps.
	defaultScenarios = 250
	defaultXi        = 0.95 // the paper's
	// closedGap is the gap between the bounds, relative to them, that counts as none.
	closedGap = 1e-9
)

// Config holds DESPOT's settings. A zero field takes its default.
type Config[S, A any] struct {
	// Effort's iterations are trials. However few its Steps, the root is expanded.
	reckon.Effort
	// Actions replaces the model's [reckon.ActionSpace]. Rollouts then pick
	// among them at random, in place of the model's [reckon.Guided] policy.
	Actions []A
	// Heuristics gives the upper bound, and the lower by the first of
	// NewBeliefValue, Lower and Rollout, where the three fields below do not.
	Heuristics reckon.Heuristics[S, A]

	// Upper bounds a state's value from above. By default it is the model's
	// [reckon.Bounded].
	Upper func(S) float64
	// Lower bounds a state's value from below. By default the lower bound is
	// the return of the default policy.
	Lower func(S) float64
	// Default makes the default policy, once for each thread. It is given the
	// scenarios that share a history as its belief, so it must be quick: QMDP
	// is the usual choice. Without it the default policy is the model's
	// [reckon.Guided], or else random.
	Default func() reckon.Planner[S, A]

	// Scenarios is by default 250, or as many as can expand the root within twice
	// the Steps, if that is fewer.
	Scenarios int `flag:"scenarios" range:"1,100000" help:"the number of scenarios, K"`
	// Depth ends by default where the discount has fallen to 1%, and at 250 at the latest.
	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Lambda is in units of reward; none by default.
	Lambda float64 `flag:"lambda" range:"0,1e300" help:"the cost of a policy node"`
	// Xi is 0.95 by default.
	Xi float64 `flag:"xi" range:"1e-9,0.999999" help:"the share of the root's gap at which a trial ends"`
}

// Constant returns a bound that is v in every state.
func Constant[S any](v float64) func(S) float64 {
	return func(S) float64 { return v }
}

// Planner is a DESPOT search. It builds a new tree for each decision.
type Planner[S, A, O any] struct{ search *sim.Search[S, A, O] }

// New returns a planner for m, which needs a [reckon.ActionSpace] and to be
// [reckon.Bounded], unless c supplies these. A model with continuous
// observations should be a [reckon.Coarsener], or each scenario is alone after
// one step and the search is clairvoyant.
func New[S, A, O any](m reckon.Model[S, A, O], c Config[S, A]) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, c.Actions, c.Heuristics)
	if err == nil {
		err = resolve(&c, &s)
	}
	if err != nil {
		return nil, fmt.Errorf("despot: %w", err)
	}
	newTree := func(bytes int) search.Tree[S, A] {
		return &tree[S, A, O]{stepper: newStepper(s, c), bytes: bytes}
	}
	return &Planner[S, A, O]{sim.NewSearch(s, c.Effort, newTree)}, nil
}

// resolve checks c, and fills in its defaults.
func resolve[S, A, O any](c *Config[S, A], s *sim.Sim[S, A, O]) (err error) {
	if c.Upper == nil {
		c.Upper = s.Heuristics.Upper
	}
	switch {
	case c.Lower != nil || c.Default != nil:
		c.Heuristics.NewBeliefValue = nil
	case c.Heuristics.NewBeliefValue == nil:
		c.Lower = c.Heuristics.Lower
	}
	switch {
	case len(s.Actions) == 0:
		return sim.Missing(s.Model, "Actions() %v: DESPOT cannot sample them", reflect.TypeFor[[]A]())
	case c.Scenarios < 0 || c.Depth < 0 || !(c.Lambda >= 0 && c.Xi >= 0 && c.Xi < 1):
		return errors.New("scenarios, depth, lambda and xi cannot be negative, and xi must be below 1")
	case c.Upper == nil:
		return fmt.Errorf("%w, or set Config.Upper", sim.Missing(s.Model, "UpperBound(%v) float64", reflect.TypeFor[S]()))
	}
	if c.Effort, err = s.Effort(c.Effort, reckon.Effort{Steps: DefaultSteps}); err != nil {
		return err
	}
	c.Depth = cmp.Or(c.Depth, s.Horizon())
	c.Xi = cmp.Or(c.Xi, defaultXi)
	rootSteps := len(s.Actions) // the most that a scenario takes to expand the root
	if c.Lower == nil && c.Heuristics.NewBeliefValue == nil {
		rootSteps *= c.Depth
	}
	affordable := 2 * min(c.Steps, math.MaxInt/2) / c.Threads / rootSteps
	c.Scenarios = cmp.Or(c.Scenarios, max(1, min(defaultScenarios, affordable)))
	return nil
}

// Plan implements [reckon.Planner]. The values are the actions' lower bounds.
func (p *Planner[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	return p.search.Plan(ctx, d)
}

// Err implements [reckon.Fallible].
func (p *Planner[S, A, O]) Err() error { return p.search.Err() }
