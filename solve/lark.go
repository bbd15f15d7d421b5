package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// candidate is an alpha vector of the exact solver.
type candidate struct {
	action  int
	values  []float64
	witness []float64 // a belief at which it is best
}

// pruner removes the vectors that are best nowhere, by Lark's filter.
type pruner struct {
	tolerance float64
	simplex
}

// prune returns the candidates that are needed, and the most value that is lost at
// any belief without the rest. It reorders them. If ctx ends, the result is void.
func (p *pruner) prune(ctx context.Context, open []candidate) (kept []candidate, lost float64) {
	for len(open) > 0 && ctx.Err() == nil {
		last := len(open) - 1
		v := open[last].values
		if slices.ContainsFunc(kept, func(k candidate) bool { return dominates(k.values, v) }) {
			open = open[:last]
			continue
		}
		margin, witness := p.margin(v, kept)
		if margin <= p.tolerance {
			lost = max(lost, margin)
			open = open[:last]
			continue
		}
		best := bestAt(witness, open)
		open[best].witness = slices.Clone(witness)
		kept = append(kept, open[best])
		open[best] = open[last]
		open = open[:last]
	}
	return kept, lost
}

// bestAt returns the best candidate at a belief. Of equals it takes the
// lexicographically greatest, which is sure to be needed.
func bestAt(belief []float64, candidates []candidate) int {
	best, top := len(candidates)-1, math.Inf(-1)
	for i, c := range candidates {
		value := floats.Dot(c.values, belief)
		if value > top || value == top && slices.Compare(c.values, candidates[best].values) > 0 {
			best, top = i, value
		}
	}
	return best
}

// dominates reports whether a is at least as good as b in every state.
func dominates(a, b []float64) bool {
	for s, v := range a {
		if v < b[s] {
			return false
		}
	}
	return true
}
