package despot

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

// This file has the first bounds of a new node.

// rollOut sets st.returns for set's scenarios, if rollouts are the lower bound.
func (st *stepper[S, A, O]) rollOut(set scenarios[S], depth int) {
	if st.config.Lower == nil && st.policy == nil && st.beliefValue == nil {
		st.sim.Rollouts(st.returns, set.states, set.ids, st.streams, depth, st.config.Depth)
	}
}

// bounds returns the sums of the lower and upper bounds over a part of the
// scenarios that were last given to rollOut.
func (st *stepper[S, A, O]) bounds(all scenarios[S], from, to int32, depth int) (lower, upper float64) {
	set := all.slice(from, to)
	for i := range set.states {
		upper += st.config.Upper(set.states[i])
	}
	switch {
	case st.config.Lower != nil:
		for i := range set.states {
			lower += st.config.Lower(set.states[i])
		}
	case st.policy != nil:
		followed := st.followed.slice(0, to-from)
		followed.copy(set)
		lower = st.follow(followed, depth)
	case st.beliefValue != nil:
		lower = float64(to-from) * st.beliefValue(reckon.Distribution[S]{States: set.states})
	default:
		for _, value := range st.returns[from:to] {
			lower += value
		}
	}
	// A few scenarios can be luckier than a bound on the expectation.
	return lower, max(lower, upper)
}

// follow returns the sum of set's returns under st.policy, which sees only
// which scenarios still share a history. It overwrites set.
func (st *stepper[S, A, O]) follow(set scenarios[S], depth int) float64 {
	if depth >= st.config.Depth || st.sim.Clock.Stopped() {
		return 0
	}
	d := reckon.Decision[S, A]{Belief: reckon.Distribution[S]{States: set.states}, Rand: sim.Stream(st.streams, -1, depth)}
	if st.sim.Restricted != nil {
		d.Open = st.sim.Open(set.states[0])
	}
	base := len(st.ends)
	total := st.branch(set, st.policy.Plan(context.Background(), d).Action, depth, set)
	for i, from := base, int32(0); i < len(st.ends); i++ {
		total += st.discount * st.follow(set.slice(from, st.ends[i]), depth+1)
		from = st.ends[i]
	}
	st.ends = st.ends[:base]
	return total
}
