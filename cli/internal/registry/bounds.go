package registry

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// blind returns, as a lower bound, the value of the one action that is best to
// take for ever from the start.
func (m solved[S, A]) blind(ctx context.Context) (func(S) float64, error) {
	values, err := solve.Blind(ctx, m.Model())
	return tabular.LiftValues(values, m.Abstraction), err
}

// modes returns a maker of the planner that takes the MDP's action in the
// commonest of equally likely states.
func (m solved[S, A]) modes() func() reckon.Planner[S, A] {
	model, best := m.Model(), make([]int, len(m.mdp.Values))
	for s := range best {
		for _, a := range model.Actions() {
			if model.Backup(s, a, m.mdp.Values) > model.Backup(s, best[s], m.mdp.Values) {
				best[s] = a
			}
		}
	}
	return func() reckon.Planner[S, A] { return tabular.Lift(&mode{best, make([]int32, len(best))}, m.Abstraction) }
}

type mode struct {
	best   []int
	counts []int32 // by state; all zero between calls
}

func (p *mode) Plan(_ context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	counts, top := p.counts, uint64(0) // a count, and then its state
	for _, s := range d.Belief.States {
		counts[s]++
		top = max(top, uint64(counts[s])<<32|uint64(s))
	}
	for _, s := range d.Belief.States {
		counts[s] = 0
	}
	return reckon.Choice[int]{Action: p.best[uint32(top)]}
}
