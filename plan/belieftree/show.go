package belieftree

import "github.com/reckon/reckon"

// Branches implements [search.Tree].
func (t *tree[S, A, O]) Branches() []reckon.Branch[A] { return t.branchesOf(t.root) }

func (t *tree[S, A, O]) branchesOf(n *node) (branches []reckon.Branch[A]) {
	for _, e := range t.edges.Run(n.first, n.size) {
		if t.method != pft || e.visits > 0 {
			branches = append(branches, reckon.Branch[A]{
				ActionValue: reckon.ActionValue[A]{Action: e.action, Value: t.estimate(&e), Visits: e.visits},
				Outcomes:    func() []reckon.Outcome[A] { return t.outcomesOf(e) },
			})
		}
	}
	return branches
}

func (t *tree[S, A, O]) outcomesOf(e edge[A]) (outcomes []reckon.Outcome[A]) {
	for _, child := range t.nodes.Run(e.first, e.size) {
		outcome := reckon.Outcome[A]{P: child.p}
		if t.method == pft { // whose children are equally likely samples
			outcome.P /= float64(e.size)
		}
		if child.observation != 0 {
			outcome.Observation = *t.labels.At(child.observation)
		}
		if child.size > 0 {
			outcome.Branches = func() []reckon.Branch[A] { return t.branchesOf(&child) }
		}
		if child.p > 0 {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}
