package fitted

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// breadth is how many of a pool's actions are tried at a belief.
type breadth struct {
	// spread are spread over the whole pool. Then, several times, near are drawn
	// from ever closer to the best so far.
	spread, near int
}

// neighbourhoods has the number of nearest actions in the pool that each of those draws is from.
var neighbourhoods = [...]int{48, 16, 6}

// eachAction calls try with the index of each action that is worth trying, which
// returns its value, and returns the best.
func (e *expander[S, A, O]) eachAction(b breadth, r *reckon.Rand, try func(action int) float64) (best int) {
	var tried []int
	bestValue := math.Inf(-1)
	offer := func(action int) {
		tried = append(tried, action)
		if value := try(action); value > bestValue {
			best, bestValue = action, value
		}
	}
	for action, a := range e.Few(b.spread) {
		if e.Legal(e.particles[0], a) {
			offer(action)
		}
	}
	if len(tried) == 0 {
		offer(0)
	}
	for i := 0; i < len(neighbourhoods) && e.Sampled; i++ {
		nearest := e.Neighbours[best]
		nearest = nearest[:min(neighbourhoods[i], len(nearest))]
		for k := 0; k < b.near && len(nearest) > 0; k++ {
			stratum := (float64(k) + r.Float64()) / float64(b.near)
			if action := nearest[int(stratum*float64(len(nearest)))]; !slices.Contains(tried, action) {
				offer(action)
			}
		}
	}
	return best
}
