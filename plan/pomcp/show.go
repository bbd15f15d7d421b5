package pomcp

import "github.com/reckon/reckon"

// Branches implements [search.Tree].
func (t *tree[S, A, O]) Branches() []reckon.Branch[A] { return t.branchesOf(t.root) }

func (t *tree[S, A, O]) branchesOf(n *node) (tried []reckon.Branch[A]) {
	for _, e := range t.edges.Run(n.first, n.size) {
		if e.visits > 0 {
			tried = append(tried, reckon.Branch[A]{
				ActionValue: reckon.ActionValue[A]{Action: e.action, Value: e.value, Visits: e.visits},
				Outcomes:    func() []reckon.Outcome[A] { return t.outcomesOf(e) },
			})
		}
	}
	return tried
}

func (t *tree[S, A, O]) outcomesOf(e edge[A]) (outcomes []reckon.Outcome[A]) {
	add := func(n *node, o O) {
		// The simulation that made a node is not among its visits.
		outcome := reckon.Outcome[A]{Observation: o, P: float64(n.visits+1) / float64(e.visits)}
		if n.visits > 0 {
			outcome.Branches = func() []reckon.Branch[A] { return t.branchesOf(n) }
		}
		outcomes = append(outcomes, outcome)
	}
	if t.config.Widen {
		for i := e.child; i != 0; i = t.branches[i].next {
			add(t.branches[i].node, t.branches[i].observation)
		}
		return outcomes
	}
	for queue := []int32{e.child}; len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; i != 0 {
			n := t.nodes.At(i)
			add(n, t.sim.Coarsen(*t.labels.At(i)))
			queue = append(queue, n.siblings[:]...)
		}
	}
	return outcomes
}
