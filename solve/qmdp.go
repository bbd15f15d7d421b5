package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	it := p.newIteration(p.distinct)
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
