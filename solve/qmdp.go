package solve

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// QMDP solves m by value iteration as if its state could be seen, as in Littman,
// Cassandra and Kaelbling, "Learning policies for partially observable
// environments: Scaling up" (1995). The policy has a vector for each action, with
// its Q-values. It assumes that all doubt vanishes after one step, so it never
// acts to learn.
//
// Precision is that of the values. The lower bound is -Inf unless the whole state
// is visible; [Blind] gives one. Unlike the other solvers, QMDP takes a model whose
// values need not be finite, with infinite bounds, and limits its Work by default.
func QMDP(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	// The vectors take 8 bytes a pair, and a planner's copy of them as many.
	return method{name: "qmdp", bytesPerPair: 16, takesEndless: true}.run(ctx, m, o, qmdp)
}

func qmdp(ctx context.Context, p *problem) Result {
	it := p.newIteration(p.Actions())
	defaultWork := qmdpSweeps * it.workPerSweep()
	if !p.endless() {
		defaultWork = max(defaultWork, qmdpWork)
	}
	p.Work = cmp.Or(p.Work, defaultWork)
	var rest span
	var bounds Bounds
	raised := func() []float64 {
		if p.endless() {
			return it.values
		}
		return p.shift(slices.Clone(it.values), 0, rest.most)
	}
	snapshot := func() *tabular.Policy { return p.policyOf(p.actionValues(raised())) }
	for done := false; !done; {
		it.sweep()
		rest = p.remainder(it.change)
		start := p.Start().Dot(it.values)
		bounds = Bounds{start + rest.least, start + rest.most}
		done = p.converged(bounds) || p.spent(it.work()) || ctx.Err() != nil
		if p.endless() {
			done = done || it.change.size() <= p.Precision
		}
		if p.hidden > 1 {
			bounds.Lower = math.Inf(-1)
		}
		p.report(bounds, snapshot)
	}
	values := raised()
	q := p.actionValues(values)
	if !p.endless() {
		bounds.Upper = p.atStart(q)
	}
	return Result{Bounds: bounds, Policy: p.policyOf(q), Values: values}
}

// Blind returns a lower bound on each state's value: that of the blind policy,
// which takes one action for ever, that is best from the start.
func Blind(ctx context.Context, m *tabular.Model) ([]float64, error) {
	byStart := func(a, b []float64) int { return cmp.Compare(m.Start().Dot(a), m.Start().Dot(b)) }
	r, err := method{name: "the blind policy", bytesPerPair: 8}.run(ctx, m, Options{},
		func(ctx context.Context, p *problem) Result {
			return Result{Values: slices.MaxFunc(p.blind(ctx), byStart)}
		})
	return r.Values, err
}

// blind returns a lower bound for each action: its value if taken for ever.
func (p *problem) blind(ctx context.Context) [][]float64 {
	vectors := make([][]float64, p.actions)
	parallel.For(p.Threads, p.actions, func(_, a int) {
		it := p.newIteration([]int{a})
		rest := it.settle(ctx)
		vectors[a] = p.shift(it.values, 0, rest.least)
	})
	return vectors
}

// firstBounds returns both bounds on each action's value in each state. The fast
// informed bound is the dearest and goes last, so that it cannot use up the others' time.
func (p *problem) firstBounds(ctx context.Context, fibWork int64) (lower, upper [][]float64) {
	mdp := p.newIteration(p.Actions())
	var rest span
	if p.hidden == 1 { // the model is an MDP, so its values bound it from both sides
		rest = mdp.settle(ctx)
		lower = p.actionValues(p.shift(slices.Clone(mdp.values), 0, rest.least))
		return lower, p.actionValues(p.shift(mdp.values, 0, rest.most))
	}
	// The MDP takes about as long as all blind policies, so it gets a thread of its own.
	var both sync.WaitGroup
	if p.Threads > 1 {
		both.Go(func() { rest = mdp.settle(ctx) })
	}
	lower = p.blind(ctx)
	both.Wait()
	if p.Threads == 1 {
		rest = mdp.settle(ctx)
	}
	upper = p.actionValues(p.shift(mdp.values, 0, rest.most))
	p.fib(ctx, upper, fibWork)
	return lower, upper
}

// actionValues returns the value of each action in each state, given the next states' values.
func (p *problem) actionValues(values []float64) [][]float64 {
	q := make([][]float64, p.actions)
	parallel.For(p.Threads, p.actions, func(_, a int) {
		q[a] = make([]float64, p.states)
		p.tables.Backups(0, a, values, q[a])
	})
	return q
}

// atStart returns the value at the start of the best of some vectors over all states.
func (p *problem) atStart(vectors [][]float64) (value float64) {
	for _, root := range p.roots {
		best := math.Inf(-1)
		for _, v := range vectors {
			best = max(best, root.Belief.Dot(v))
		}
		value += root.P * best
	}
	return value
}

// policyOf returns the policy that has each action's values in every state.
func (p *problem) policyOf(q [][]float64) *tabular.Policy {
	vectors := make([]tabular.Vector, 0, p.actions*p.visible)
	for x := range p.visible {
		for a, values := range q {
			vectors = append(vectors, tabular.Vector{Action: a, Visible: x, Values: values[p.first(x):][:p.hidden]})
		}
	}
	return p.policy(vectors)
}
