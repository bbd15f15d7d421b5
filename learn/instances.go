package learn

import (
	"math"
	"slices"
)

// McCallum's learners keep a log's steps as instances, and value an action by the
// instances that took it in a like situation. See "Reinforcement Learning with
// Selective Perception and Hidden State". They differ in what they find alike.

// instances is the latest steps of a log, with their Q-values.
type instances struct {
	*data
	rewards  []float64
	ends     []bool
	discount float64
	// q is each step's reward, plus the discounted value of the situation after it.
	q []float64
}

// newInstances takes at most so many steps.
func newInstances(d *data, pay *payoff, most int) *instances {
	first := max(0, len(d.symbols)-most)
	if first > 0 {
		d = d.slice(first, len(d.symbols))
	}
	return &instances{d, pay.rewards[first:], pay.ends[first:], pay.discount, slices.Clone(pay.rewards[first:])}
}

// vote returns the mean Q-value of some steps less its standard error, or -∞ if
// there are none. The best of several plain means would be too high, and most so
// where the voters are a mixture of states, which would make it pay to get lost.
func (in *instances) vote(voters []int32) (q float64) {
	if len(voters) == 0 {
		return math.Inf(-1)
	}
	n, squares := float64(len(voters)), 0.0
	for _, step := range voters {
		q, squares = q+in.q[step], squares+in.q[step]*in.q[step]
	}
	return (q - math.Sqrt(max(0, squares-q*q/n))) / n
}

// iterate runs value iteration. after has the situation that each step led to, and
// voters has the steps that speak for each action, situation after situation.
func (in *instances) iterate(after []int32, voters [][]int32) {
	const mostSweeps, tolerance = 500, 1e-4
	actions := len(in.log.ActionNames)
	values := make([]float64, len(voters)/actions)
	floor := min(0, slices.Min(in.rewards)) / (1 - in.discount)
	for sweep, settled := 0, false; sweep < mostSweeps && !settled; sweep++ {
		for s := range values {
			values[s] = floor
			for _, steps := range voters[s*actions:][:actions] {
				values[s] = max(values[s], in.vote(steps))
			}
		}
		settled = true
		for step, q := range in.rewards {
			if !in.ends[step] {
				q += in.discount * values[after[step]]
			}
			settled, in.q[step] = settled && math.Abs(q-in.q[step]) <= tolerance*math.Abs(q), q
		}
	}
}

// fill gives a percept that lacks some readings the commonest symbol that agrees with it.
func (d *data) fill(o *percept) int32 {
	if o.symbol == missing && slices.Max(o.levels) != missing {
		if likeliest, _ := d.complete(o, d.prior.independent); likeliest != nil {
			return likeliest.symbol
		}
	}
	return o.symbol
}
