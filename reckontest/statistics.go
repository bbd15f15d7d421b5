package reckontest

import (
	"math"

	"github.com/reckon/reckon"
)

// sigmas is how many standard errors a sound model is allowed to be off by.
const sigmas = 6

// checkFrequencies compares how often Step gives an observation with its mean
// Likelihood. It judges only observations that recur, so it passes over densities.
func (c *checker[S, A, O]) checkFrequencies(s S, a A) {
	observer, ok := c.sim.Model.(reckon.Observer[S, A, O])
	if !ok {
		return
	}
	const draws = 4000
	states, counts, seen := make([]S, draws), map[O]float64{}, []O{}
	for i := range states {
		var o O
		states[i], o, _, _ = c.sim.Step(s, a, &c.rand)
		if counts[o]++; counts[o] == draws/50 {
			seen = append(seen, o)
		}
	}
	for _, o := range seen {
		expected := 0.0
		for _, next := range states {
			expected += observer.Likelihood(a, next, o)
		}
		c.require(math.Abs(counts[o]-expected) <= sigmas*math.Sqrt(max(expected, counts[o])),
			"Step(%+v, %+v) gives %+v with probability %.3f, but Likelihood says %.3f", s, a, o, counts[o]/draws, expected/draws)
	}
}

// checkBound compares UpperBound with the mean returns of simple policies: each
// action for ever, and the rollout policy.
func (c *checker[S, A, O]) checkBound(start S) {
	bounded, ok := c.sim.Model.(reckon.Bounded[S])
	if !ok {
		return
	}
	const runs, mostActions = 100, 16
	bound := bounded.UpperBound(start)
	for policy := range min(len(c.sim.Actions), mostActions) + 1 {
		var sum, squares float64
		for range runs {
			s, total, weight, done := start, 0.0, 1.0, false
			for step := 0; step < c.sim.Horizon() && !done; step++ {
				a := c.sim.Rollout(s, &c.rand, &c.open)
				if policy > 0 && (c.sim.Restricted == nil || c.sim.Restricted.Legal(s, c.sim.Actions[policy-1])) {
					a = c.sim.Actions[policy-1]
				}
				var reward float64
				s, reward, done = c.sim.Move(s, a, &c.rand)
				total, weight = total+weight*reward, weight*c.sim.Discount()
			}
			if !done {
				total += weight * bounded.UpperBound(s) // for the rest, which may be all costs
			}
			sum, squares = sum+total, squares+total*total
		}
		mean := sum / runs
		slack := sigmas*math.Sqrt(max(0, squares/runs-mean*mean)/runs) + 0.01*math.Abs(mean) + 1e-9
		c.require(finite(bound) && mean <= bound+slack, "UpperBound(%+v) is %.4g, but a simple policy earns %.4g", start, bound, mean)
	}
}
