package fitted

import (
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

// tryBest tries the actions that are worth trying, and returns the index of the best.
func (e *expander[S, A, O]) tryBest(b breadth, r *reckon.Rand) int {
	chosen := e.chosen[:0]
	for action, a := range e.Few(b.spread) {
		if e.Legal(e.particles[0], a) {
			chosen = append(chosen, action)
		}
	}
	if len(chosen) == 0 {
		chosen = append(chosen, 0)
	}
	e.tryIndices(chosen)
	for i := 0; i < len(neighbourhoods) && e.Sampled; i++ {
		before, nearest := len(chosen), e.Neighbours[chosen[e.tried.best]]
		nearest = nearest[:min(neighbourhoods[i], len(nearest))]
		for k := 0; k < b.near && len(nearest) > 0; k++ {
			stratum := (float64(k) + r.Float64()) / float64(b.near)
			if action := nearest[int(stratum*float64(len(nearest)))]; !slices.Contains(chosen, action) {
				chosen = append(chosen, action)
			}
		}
		e.tryIndices(chosen[before:])
	}
	e.chosen = chosen
	return chosen[e.tried.best]
}

func (e *expander[S, A, O]) tryIndices(actions []int) {
	e.offered = e.offered[:0]
	for _, action := range actions {
		e.offered = append(e.offered, e.Actions[action])
	}
	e.try(e.offered...)
}
