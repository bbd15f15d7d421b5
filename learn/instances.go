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
	// only has the actions that are possible after a symbol, if it is clear that not all are.
	only [][]int16
}

// newInstances takes at most so many steps.
func newInstances(d *data, pay *payoff, most int) *instances {
	first := max(0, len(d.symbols)-most)
	if first > 0 {
		d = d.slice(first, len(d.symbols))
	}
	return &instances{d, pay.rewards[first:], pay.ends[first:], pay.discount, slices.Clone(pay.rewards[first:]), restrictions(d)}
}

func restrictions(d *data) [][]int16 {
	actions := len(d.log.ActionNames)
	only, visits := make([][]int16, len(d.percepts)), make([]int, len(d.percepts))
	for step := 1; step < len(d.symbols); step++ {
		if symbol, action := d.symbols[step-1], d.log.Actions[step]; symbol != missing && action != NoAction && !d.log.Begins(step) {
			if visits[symbol]++; !slices.Contains(only[symbol], action) {
				only[symbol] = append(only[symbol], action)
			}
		}
	}
	for symbol := range only {
		if len(only[symbol]) == actions || visits[symbol] < 5*len(only[symbol]) {
			only[symbol] = nil
		}
	}
	return only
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
	values, votes := make([]float64, len(voters)/actions), make([]float64, len(voters))
	floor := min(0, slices.Min(in.rewards)) / (1 - in.discount)
	for sweep, settled := 0, false; sweep < mostSweeps && !settled; sweep++ {
		for s := range values {
			for i := s * actions; i < (s+1)*actions; i++ {
				votes[i] = max(floor, in.vote(voters[i]))
			}
			values[s] = slices.Max(votes[s*actions:][:actions])
		}
		settled = true
		for step, q := range in.rewards {
			value := values[after[step]]
			// A situation may lump together places with different ways out. To count on
			// a way that is shut here would make a circle seem to lead to the goal.
			if symbol := in.symbols[step]; symbol != missing && in.only[symbol] != nil {
				value = floor
				for _, action := range in.only[symbol] {
					value = max(value, votes[int(after[step])*actions+int(action)])
				}
			}
			if !in.ends[step] {
				q += in.discount * value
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
