package probe

import (
	"cmp"
	"slices"
)

// Where costs grow without bound, as in an unstable system, a random walk spends nearly
// all its time in states that no good policy comes near. Their scale would swamp the
// states that matter, in a network's inputs and values as in a table's cells.

const (
	// youngWalk is the step whose costs later ones are compared with.
	youngWalk = 4
	// divergentGrowth is the growth of costs that counts as divergence.
	divergentGrowth = 2.5
	// restartedShare is the share of walkers that are restarted at each step of a
	// divergent survey.
	restartedShare = 0.2
)

// divergence watches the rewards of a survey's walkers.
type divergence struct {
	// checkAt is the next step to look at, and youngCost the upper quartile of the costs at youngWalk.
	steps, checkAt int
	youngCost      float64
}

// shownBy takes one step's rewards, and reports whether the walks diverge.
func (d *divergence) shownBy(rewards []float64) bool {
	d.steps++
	if d.steps != max(youngWalk, d.checkAt) {
		return false
	}
	d.checkAt = 2 * d.steps
	sorted := slices.Sorted(slices.Values(rewards))
	worstQuarter := sorted[:len(sorted)/4]
	cost, worstCost := -sorted[len(worstQuarter)], -sorted[0]
	if d.steps == youngWalk {
		d.youngCost = max(cost, -cost)
		return false
	}
	// A bounded world has no long tail of costs, and fixed penalties take few values.
	longTail := worstCost > divergentGrowth*cost
	graded := len(slices.Compact(worstQuarter)) > len(worstQuarter)/4
	return cost > divergentGrowth*d.youngCost && longTail && graded
}

// costliest returns the walkers that a divergent survey restarts.
func costliest(rewards []float64) []int {
	order := make([]int, len(rewards))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(rewards[i], rewards[j]) })
	return order[:int(restartedShare*float64(len(order)))]
}
