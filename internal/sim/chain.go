package sim

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// roller is [Sim.Rollout] for one policy.
type roller[S any] interface {
	rollOut(s S, depth int, r *reckon.Rand) (total float64, steps int)
}

// chain is the Markov chain of a tabular model whose actions are picked at random.
// A step draws the next state without naming the action, and pays the actions' mean
// reward. A rollout then has the same expectation, without the noise of which rewards
// its actions happened to meet, and that is most of the noise where some are ruinous.
type chain struct {
	aliasTable // with no observations
	discount   float64
}

// newChain returns nil if the chain would be too large.
func newChain(m *tabular.Model, actions []int) *chain {
	states, _, _ := m.Sets()
	most := affordableBuckets()
	if states.Len > most {
		return nil
	}
	c := &chain{aliasTable{rows: make([]aliasRow, states.Len)}, m.Discount()}
	mixture, share := sparse.NewBayes(states.Len), 1/float64(len(actions))
	var next reckon.Distribution[int]
	for s := range c.rows {
		row := &c.rows[s]
		mixture.Clear()
		for _, a := range actions {
			row.reward += share * m.Reward(s, a)
			mixture.Spread(share, m.Transition(s, a))
		}
		next = mixture.Posterior(next, func(int) float64 { return 1 })
		if len(c.buckets)+len(next.States) > most {
			return nil
		}
		row.first = uint32(len(c.buckets))
		row.size = uint32(len(next.States))
		for _, to := range next.States {
			c.buckets = append(c.buckets, certain(outcome{next: marked(m, int32(to))}))
		}
		balance(c.buckets[row.first:], next.Weights)
	}
	return c
}

// rolloutsAtOnce is how many rollouts value one leaf. A step waits for the memory that
// the step before it named, so four side by side take little longer than one.
const rolloutsAtOnce = 4

// rollOut returns the mean return of rolloutsAtOnce rollouts, and all their steps.
func (c *chain) rollOut(s, depth int, r *reckon.Rand) (mean float64, steps int) {
	running := make([]int32, rolloutsAtOnce)
	for i := range running {
		running[i] = int32(s)
	}
	rows, buckets := c.rows, c.buckets
	rand := *r // a copy can stay in a register
	for weight := 1.0 / rolloutsAtOnce; depth > 0 && len(running) > 0; depth-- {
		steps += len(running)
		reward, left := 0.0, 0
		for _, s := range running {
			row := &rows[s]
			reward += row.reward
			if next := row.draw(buckets, uint32(rand.Uint64())).next; next >= 0 {
				running[left] = next
				left++
			}
		}
		running = running[:left]
		mean += weight * reward
		weight *= c.discount
	}
	*r = rand
	return mean, steps
}
