package learn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// utileAgent acts by the Q-values of a tree's leaves.
type utileAgent struct {
	descent
	instances *instances
}

func (f fringe) agent(d *data, _ *parameters, pay *payoff) mind {
	in := newInstances(d, pay, mostInstances)
	after := make([]int32, len(in.q))
	tree := growTree(in.data, f, func(t *utile) {
		voters := make([][]int32, len(t.nodes)*t.actions)
		for step := range after {
			n := t.find(&t.past, step)
			after[step] = n.number
			copy(voters[int(n.number)*t.actions:], n.voters)
		}
		in.iterate(after, voters)
		for _, steps := range voters {
			slices.SortFunc(steps, func(a, b int32) int { return cmp.Compare(in.q[a], in.q[b]) })
		}
	}, test{in.differ, 8})
	return &utileAgent{descent{utile: tree}, in}
}

func (a *utileAgent) observe(action int, o *percept) { a.follow(action, a.instances.fill(o)) }

func (a *utileAgent) choose(_ context.Context, open []int, r *reckon.Rand) (int, float64) {
	for n := a.here(); n != nil; n = n.parent {
		if action, q := best(open, r, func(action int) float64 { return a.instances.vote(n.voters[action]) }); action != NoAction {
			return action, q
		}
	}
	return NoAction, 0
}

// differ returns the evidence, in nats, that some groups' Q-values are distributed
// unlike the rest. The steps are in the order of their values. It is McCallum's
// Kolmogorov-Smirnov test in Berk and Jones's form, which weighs a gap between two
// distributions by its likelihood, and so also notices a reward that is rare.
func (in *instances) differ(steps, groups []int32, n int) (nats float64) {
	const accident, alike = 3, 2e-3 // nats for each group; relative difference
	sizes, below, gaps := make([]float64, n), make([]float64, n), make([]float64, n)
	for _, g := range groups {
		sizes[g]++
	}
	all := float64(len(steps))
	// A group is farthest from the rest just before or after one of its own values.
	measure := func(ties []int32, passed float64) {
		for _, g := range ties {
			gaps[g] = max(gaps[g], entropy(passed, all)-entropy(below[g], sizes[g])-entropy(passed-below[g], all-sizes[g]))
		}
	}
	var ties []int32
	for from, to := 0, 0; from < len(steps); from = to {
		for q := in.q[steps[from]]; to < len(steps) && in.q[steps[to]] <= q+alike*math.Abs(q); {
			to++
		}
		ties = append(ties[:0], groups[from:to]...)
		slices.Sort(ties)
		ties = slices.Compact(ties)
		measure(ties, float64(from))
		for _, g := range groups[from:to] {
			below[g]++
		}
		measure(ties, float64(to))
	}
	for _, gap := range gaps {
		nats += max(0, gap-accident)
	}
	return nats
}
