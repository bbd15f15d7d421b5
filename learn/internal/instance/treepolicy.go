package instance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// treePolicy acts by the Q-values of a tree's leaves.
type treePolicy struct {
	descent
	*instances
}

func newTreePolicy(t *learner.Task, f fringe) *treePolicy {
	in := newInstances(t)
	return &treePolicy{descent{tree: growTree(t.Data, f, in.evaluate, splitTest{in.berkJones, splitEvidence})}, in}
}

// evaluate finds the Q-values when a tree's leaves are the situations, and sorts their voters by those.
func (in *instances) evaluate(t *tree) {
	after := make([]int32, in.Len())
	voters := make([][]int32, len(t.nodes)*t.actions)
	for step := range after {
		n := t.find(&t.log, step)
		after[step] = n.number
		copy(voters[int(n.number)*t.actions:], n.voters)
	}
	in.iterate(after, voters)
	for _, list := range voters {
		slices.SortFunc(list, func(a, b int32) int { return cmp.Compare(in.q[a], in.q[b]) })
	}
}

func (p *treePolicy) Observe(s learner.Step) { p.follow(s.Action, p.Commonest(s.Seen)) }

// Choose goes by the deepest node that has a voter for any open action.
func (p *treePolicy) Choose(_ context.Context, open []int, r *reckon.Rand) (int, float64) {
	for n := p.here(); n != nil; n = n.parent {
		action, q := learner.Argmax(open, r, func(action int) float64 { return p.vote(n.voters[action]) })
		if action != steps.NoAction {
			return action, q
		}
	}
	return steps.NoAction, 0
}

// berkJones returns the evidence, in nats, that some groups' Q-values are distributed
// unlike the rest. The voters are in the order of their values. It is McCallum's
// Kolmogorov-Smirnov test in Berk and Jones's form, which weighs a gap between two
// distributions by its likelihood, and so also notices a reward that is rare.
func (in *instances) berkJones(voters, groups []int32, n int) (nats float64) {
	sizes, below, gaps := make([]float64, n), make([]float64, n), make([]float64, n)
	for _, g := range groups {
		sizes[g]++
	}
	all := float64(len(voters))
	// A group is farthest from the rest just before or after one of its own values.
	measure := func(tied []int32, passed float64) {
		for _, g := range tied {
			own, rest := symbols.Entropy(below[g], sizes[g]), symbols.Entropy(passed-below[g], all-sizes[g])
			gaps[g] = max(gaps[g], symbols.Entropy(passed, all)-own-rest)
		}
	}
	var tied []int32 // the groups that have the present value
	for from, to := 0, 0; from < len(voters); from = to {
		q := in.q[voters[from]]
		for to < len(voters) && in.q[voters[to]] <= q+equalValues*math.Abs(q) {
			to++
		}
		tied = append(tied[:0], groups[from:to]...)
		slices.Sort(tied)
		tied = slices.Compact(tied)
		measure(tied, float64(from))
		for _, g := range groups[from:to] {
			below[g]++
		}
		measure(tied, float64(to))
	}
	for _, gap := range gaps {
		nats += max(0, gap-chanceEvidence)
	}
	return nats
}
