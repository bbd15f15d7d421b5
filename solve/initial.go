package solve

import (
	"cmp"
	"context"
	"slices"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// Blind returns a lower bound on each state's value: that of the blind policy,
// which takes one action for ever, that is best from the start.
func Blind(ctx context.Context, m *tabular.Model) ([]float64, error) {
	byStart := func(a, b []float64) int { return cmp.Compare(m.Start().Dot(a), m.Start().Dot(b)) }
	r, err := method{name: "the blind policy", bytesPerPair: 8}.run(ctx, m, Options{},
		func(ctx context.Context, p *problem) Result {
			return Result{Values: slices.MaxFunc(p.blindPolicies(ctx), byStart)}
		})
	return r.Values, err
}

// blindPolicies returns a lower bound for each distinct action: its value if taken for ever.
func (p *problem) blindPolicies(ctx context.Context) [][]float64 {
	vectors := make([][]float64, len(p.distinct))
	parallel.For(p.Threads, len(vectors), func(_, i int) {
		it := p.newIteration(p.distinct[i : i+1])
		rest := it.settle(ctx)
		vectors[i] = p.shift(it.values, 0, rest.least)
	})
	return vectors
}

// initialBounds returns a vector of the lower bound for each distinct action, and the
// upper bound on every action's value. The fast informed bound is the dearest and goes
// last, so that it cannot use up the others' time.
func (p *problem) initialBounds(ctx context.Context, fibWork int64) (lower [][]float64, upper qTable) {
	mdp := p.newIteration(p.distinct)
	var rest span
	if p.hidden == 1 { // the model is an MDP, so its values bound it from both sides
		rest = mdp.settle(ctx)
		q := p.actionValues(p.shift(slices.Clone(mdp.values), 0, rest.least))
		for _, a := range p.distinct {
			lower = append(lower, q[a])
		}
		return lower, p.newQTable(p.shift(mdp.values, 0, rest.most))
	}
	// The MDP takes about as long as all blind policies, so it gets a thread of its own.
	parallel.For(p.Threads, 2, func(_, task int) {
		if task == 0 {
			lower = p.blindPolicies(ctx)
		} else {
			rest = mdp.settle(ctx)
		}
	})
	return lower, p.fib(ctx, p.newQTable(p.shift(mdp.values, 0, rest.most)), fibWork)
}
