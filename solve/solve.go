// Package solve computes policies for tabular models, offline.
//
// Every solver but [QMDP] gives bounds on the optimal value at the start
// belief. They hold, to the rounding of double precision, however early it
// stops: single precision only ever picks a candidate, which is then evaluated
// in full. When its context ends, a solver returns the best that it has.
package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// Options holds a solver's settings. A zero field takes its default.
type Options struct {
	// Precision is the gap between the bounds at which to stop; 1e-3 by default.
	Precision float64
	// Horizon, for Exact only, is the number of steps; endless by default.
	Horizon int
	// Points, for PBVI only, is the most beliefs; 1,000 by default.
	Points int
	// Work, for SARSOP only, ends the search after so many units of arithmetic, of
	// a few nanoseconds each. It is counted, not timed, so on one thread it repeats.
	Work int64
	// Threads is GOMAXPROCS by default. With one, results repeat exactly.
	Threads int
	// Progress, if set, is called often. The policy lasts only for the call.
	Progress func(b Bounds, policy func() *tabular.Policy)
}

// Bounds enclose the optimal expected reward from the start belief.
type Bounds struct{ Lower, Upper float64 }

// Gap returns the distance between the bounds.
func (b Bounds) Gap() float64 { return b.Upper - b.Lower }

// Stop is why a solver stopped.
type Stop string

// The reasons to stop.
const (
	Converged Stop = "converged" // the gap is within the precision
	Finished  Stop = "finished"  // the method can do no better, or its Work is done
	Cancelled Stop = "cancelled" // the context ended
)

// Result is a solver's answer.
type Result struct {
	Bounds
	Policy  *tabular.Policy
	Stopped Stop
}

// Solver is the type of SARSOP, PBVI, Exact, FIB and QMDPBound.
type Solver func(context.Context, *tabular.Model, Options) (Result, error)

// ErrEndless is the error for a model whose values need not be finite.
var ErrEndless = errors.New("the discount is 1 and some policy never ends the episode, so values need not be finite")

// problem is a model with what every solver needs to know of it.
type problem struct {
	*tabular.Model
	Options
	states, actions, visible, hidden int
	roots                            []tabular.Branch
	// episodic is whether there are idle states, whose value is 0.
	episodic bool
	// tail is at least the expected discounted number of steps after the first.
	tail float64
}

func newProblem(ctx context.Context, m *tabular.Model, o Options) (*problem, error) {
	if !(o.Precision >= 0) || min(o.Horizon, o.Points, o.Threads) < 0 {
		return nil, errors.New("precision, horizon, points and threads cannot be negative")
	}
	o.Precision, o.Points, o.Threads = cmp.Or(o.Precision, 1e-3), cmp.Or(o.Points, 1000), parallel.Threads(o.Threads)
	states, actions, _ := m.Sets()
	visible, hidden := m.Visible()
	p := &problem{
		Model: m, Options: o, states: states.Len, actions: actions.Len, visible: visible.Len, hidden: hidden,
		roots: m.Roots(), tail: m.Discount() / (1 - m.Discount()),
	}
	for s := range p.states {
		p.episodic = p.episodic || m.Idle(s)
	}
	if m.Discount() == 1 && o.Horizon == 0 {
		if p.tail = p.longestEpisode(ctx); math.IsInf(p.tail, 1) {
			return nil, cmp.Or(ctx.Err(), ErrEndless)
		}
	}
	return p, nil
}

// endless is newProblem for the solvers that take no horizon.
func endless(ctx context.Context, name string, m *tabular.Model, o Options) (*problem, error) {
	if o.Horizon != 0 {
		return nil, fmt.Errorf("%s takes no horizon: only the exact solver does", name)
	}
	return newProblem(ctx, m, o)
}

// longestEpisode bounds the expected length of an episode under any policy: if
// at most a share ρ last past k steps, it is k/(1-ρ).
func (p *problem) longestEpisode(ctx context.Context) float64 {
	lasts, next := make([]float64, p.states), make([]float64, p.states)
	for s := range lasts {
		if !p.Idle(s) {
			lasts[s] = 1
		}
	}
	for k, fell := 1, true; fell && ctx.Err() == nil; k++ {
		share := 0.0
		fell = false
		for s := range lasts {
			next[s] = 0
			for a := range p.actions {
				next[s] = max(next[s], p.Transition(s, a).Dot(lasts))
			}
			share, fell = max(share, next[s]), fell || next[s] < lasts[s]*(1-1e-6)
		}
		if lasts, next = next, lasts; share <= 0.5 {
			return float64(k) / (1 - share)
		}
	}
	return math.Inf(1)
}

// result says why a solver that has reached these bounds stopped.
func (p *problem) result(ctx context.Context, b Bounds, policy *tabular.Policy) Result {
	r := Result{Bounds{b.Lower, max(b.Lower, b.Upper)}, policy, Finished}
	if b.Gap() <= p.Precision {
		r.Stopped = Converged
	} else if ctx.Err() != nil {
		r.Stopped = Cancelled
	}
	return r
}

func (p *problem) report(b Bounds, policy func() *tabular.Policy) {
	if p.Progress != nil {
		p.Progress(b, policy)
	}
}

func (p *problem) policy(vectors []tabular.Vector) *tabular.Policy {
	policy, err := tabular.NewPolicy(p.visible, vectors)
	if err != nil {
		panic(err) // a solver's vectors have the model's shape
	}
	return policy
}

// dot returns the value at a belief of a vector over its visible value's states.
func dot(b tabular.Row, first int32, values []float64) (sum float64) {
	chances := b.P[:len(b.Index)]
	for k, s := range b.Index {
		sum += chances[k] * values[s-first]
	}
	return sum
}

// first returns the first state with the visible value x.
func (p *problem) first(x int) int32 { return int32(x * p.hidden) }
