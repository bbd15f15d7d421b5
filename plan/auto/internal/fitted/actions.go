package fitted

import (
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// resolution is how finely a belief is looked ahead from.
type resolution struct {
	particles, readings int
	breadth
	// limit is the work beyond which it is made coarser.
	limit probe.Work
}

var (
	training = resolution{64, 4, breadth{10, 2}, 2 * probe.Millisecond}
	// The root's values decide the action, so it is looked at most finely.
	atRoot    = resolution{512, 16, breadth{12, 3}, 15 * probe.Millisecond}
	belowRoot = resolution{96, 4, breadth{10, 2}, 2 * probe.Millisecond}
	// alone is for a root with no search below it.
	alone = resolution{192, 8, breadth{10, 2}, 4 * probe.Millisecond}
)

// adapt gives a state with many axes more particles, and a slow model or one with many actions fewer.
func adapt[S, A, O any](r resolution, p *probe.Probe[S, A, O]) resolution {
	const (
		usualAxes       = 6
		fewestParticles = 24
		fewestReadings  = 2
	)
	r.particles *= min(max(1, p.StateSpace.Dimension()/usualAxes), 4)
	actions := len(p.Few(r.spread + len(neighbourhoods)*r.near))
	work := func() probe.Work {
		each := p.StepCost + particleCost + 2*p.WeighCost
		if p.ManyReadings {
			each += p.WeighCost * probe.Work(r.readings-2)
		}
		return each * probe.Work(actions*r.particles)
	}
	for work() > r.limit && r.particles > fewestParticles {
		r.particles = r.particles * 3 / 4
		r.readings = max(fewestReadings, r.readings*7/8)
	}
	return r
}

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
