package despot

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Branches implements [search.Tree]. The tree keeps no observations, so its steps are
// taken again.
func (t *tree[S, A, O]) Branches() []reckon.Branch[A] {
	t.sim.Clock = new(search.Clock)
	return t.branchesOf(t.root, t.start, 0, 1/float64(t.config.Scenarios))
}

// branchesOf lists n's edges. weight turns a sum over its scenarios, set, into its units.
func (t *tree[S, A, O]) branchesOf(n *node, set scenarios[S], depth int, weight float64) (branches []reckon.Branch[A]) {
	for _, e := range t.edges.Run(n.first, n.size) {
		value := e.lower / (weight * float64(len(set.ids)))
		branches = append(branches, reckon.Branch[A]{
			ActionValue: reckon.ActionValue[A]{Action: e.action, Value: value, Visits: int(e.visits)},
			Outcomes:    func() []reckon.Outcome[A] { return t.outcomesOf(e, set, depth, weight) },
		})
	}
	return branches
}

func (t *tree[S, A, O]) outcomesOf(e edge[A], set scenarios[S], depth int, weight float64) (outcomes []reckon.Outcome[A]) {
	next := makeScenarios[S](len(set.ids))
	t.branch(set, e.action, depth, next)
	t.ends = t.ends[:0]
	seen := t.observations(set, e.action, depth)
	for i := range e.size {
		child := t.nodes.At(e.first + i)
		group := next.slice(child.from, child.to)
		outcome := reckon.Outcome[A]{Observation: seen[group.ids[0]], P: float64(len(group.ids)) / float64(len(set.ids))}
		if child.size > 0 {
			outcome.Branches = func() []reckon.Branch[A] { return t.branchesOf(child, group, depth+1, weight*t.discount) }
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// observations returns what each scenario of set observes after a, by its id.
func (t *tree[S, A, O]) observations(set scenarios[S], a A, depth int) map[int32]any {
	seen := map[int32]any{}
	if t.sim.Table != nil {
		n, _ := t.sim.Table.StepAll(set.states, a, t.uniforms[depth], set.ids, t.moved.states, t.keys, t.moved.ids)
		for i, id := range t.moved.ids[:n] {
			seen[id] = int(t.keys[i])
		}
		return seen
	}
	t.stepBatch(set, a, depth)
	for i, id := range set.ids {
		seen[id] = t.sim.Coarsen(t.batch.Observations[i])
	}
	return seen
}
