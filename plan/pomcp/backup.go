package pomcp

import "math"

// backUp updates the edges on a simulation's path, given the return after it.
func (t *tree[S, A, O]) backUp(path []visit[A], tail float64) {
	value := tail
	for i := len(path) - 1; i >= 0; i-- {
		n, e := path[i].node, path[i].edge
		value = path[i].reward + t.discount*value
		tail = path[i].reward + t.discount*tail
		e.visits++
		share := 1 / float64(e.visits)
		e.value += (value - e.value) * share
		e.spread = math.Sqrt(share)
		if !t.config.MeanBackups && i > 0 {
			// Pass up what makes all visits to n so far count at its present value.
			total := float64(n.visits+1) * t.value(n)
			value = total - n.total
			n.total = total
		}
	}
	t.worst = min(t.worst, tail)
	t.best = max(t.best, tail)
}

// value returns the worth of n: that of its most tried action, which is less
// flattered by luck than that of its best.
//
// Random rollouts are so noisy that even that action is the luckiest of a young node's,
// and an action above would then look better the more its subtree had been searched.
// So with them the value begins at the mean of all n's estimates.
func (t *tree[S, A, O]) value(n *node) float64 {
	edges := t.edges.Run(n.first, n.size)
	if t.noisyLeaves {
		top := mostTried(edges)
		share := float64(top.visits) / float64(top.visits+evenVisits)
		return share*top.value + (1-share)*meanValue(n, edges)
	}
	if n.visits < len(edges) {
		return n.leafValue
	}
	return mostTried(edges).value
}

// mostTried returns the edge with the most visits, and of those the best.
func mostTried[A any](edges []edge[A]) *edge[A] {
	top := &edges[0]
	for i := range edges {
		if e := &edges[i]; e.visits > top.visits || e.visits == top.visits && e.value > top.value {
			top = e
		}
	}
	return top
}

// meanValue returns the mean of n's first estimate and of all the visits to its edges.
func meanValue[A any](n *node, edges []edge[A]) float64 {
	sum, count := n.leafValue, 1
	for i := range edges {
		sum += float64(edges[i].visits) * edges[i].value
		count += edges[i].visits
	}
	return sum / float64(count)
}
