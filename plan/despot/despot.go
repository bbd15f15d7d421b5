// Package despot implements the anytime regularised search of Somani, Ye, Hsu
// and Lee, "DESPOT: Online POMDP Planning with Regularization".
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

// DefaultSteps is Config.Steps when the Effort gives no limit.
const DefaultSteps = 250_000

// Config holds DESPOT's settings. A zero field takes its default.
type Config[S, A any] struct {
	reckon.Effort
	// Steps ends the search with the trial that takes it to so many steps of the
	// model, and cuts that trial short at twice as many. Trials differ a
	// thousandfold in cost, so this bounds the time far better than Iterations
	// does, and just as repeatably.
	Steps int
	// Actions replaces the model's [reckon.ActionSpace]. Rollouts then pick
	// among them at random, in place of the model's [reckon.Guided] policy.
	Actions []A
	// Scenarios is K; 250 by default.
	Scenarios int
	// Depth is how many steps the tree and its rollouts look ahead. By default
	// it ends where the discount has fallen to 1%, and at 250 at the latest.
	Depth int
	// Lambda is the cost of a policy node, in units of reward; none by default.
	Lambda float64
	// Xi is the share of the root's gap at which a trial ends; 0.95 by default.
	Xi float64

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
}

// Constant returns a bound that is v in every state.
func Constant[S any](v float64) func(S) float64 {
	return func(S) float64 { return v }
}

// Planner is a DESPOT search. It builds a new tree for each decision.
type Planner[S, A any, O comparable] struct {
	sim    sim.Sim[S, A, O]
	forest *search.Forest[S, A]
	open   []A
}

// New returns a planner for m, which needs a [reckon.ActionSpace] and to be
// [reckon.Bounded], unless c supplies these. A model with continuous
// observations should be a [reckon.Coarsener], or each scenario is alone after
// one step and the search is clairvoyant.
func New[S, A any, O comparable](m reckon.Model[S, A, O], c Config[S, A]) (*Planner[S, A, O], error) {
	s, err := sim.ForPlanning(m, c.Actions)
	if err != nil {
		return nil, fmt.Errorf("despot: %w", err)
	}
	if c.Steps < 0 || c.Scenarios < 0 || c.Depth < 0 || !(c.Lambda >= 0 && c.Xi >= 0 && c.Xi < 1) {
		return nil, errors.New("despot: steps, scenarios, depth, lambda and xi cannot be negative, and xi must be below 1")
	}
	if c.Upper == nil {
		bounded, ok := m.(reckon.Bounded[S])
		if !ok {
			return nil, fmt.Errorf("despot: %w, or set Config.Upper", sim.Missing(m, "UpperBound(%v) float64", reflect.TypeFor[S]()))
		}
		c.Upper = bounded.UpperBound
	}
	c.Scenarios, c.Depth, c.Xi = cmp.Or(c.Scenarios, 250), cmp.Or(c.Depth, s.Horizon()), cmp.Or(c.Xi, 0.95)
	if c.Iterations == 0 && c.Budget == 0 {
		c.Steps = cmp.Or(c.Steps, DefaultSteps)
	}
	c.Steps = cmp.Or(c.Steps, math.MaxInt)
	forest, err := search.NewForest(c.Effort, math.MaxInt, func(bytes int) search.Tree[S, A] {
		return &tree[S, A, O]{stepper: newStepper(s, c), bytes: bytes}
	})
	if err != nil {
		return nil, fmt.Errorf("despot: %w", err)
	}
	return &Planner[S, A, O]{sim: s, forest: forest}, nil
}

// Plan implements [reckon.Planner]. The values are the actions' lower bounds.
func (p *Planner[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	d.Open = p.sim.Choices(&d, &p.open)
	return p.forest.Plan(ctx, d)
}
