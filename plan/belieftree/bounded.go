package belieftree

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// bounded is the search between a lower and an upper bound.
type bounded[S, A, O any] struct {
	*tree[S, A, O]
	// source has the numbers of each node, which are the same when it gains an action.
	source reckon.Rand

	path           []visit[A]
	actions        []A
	lowers, uppers []float64 // of t.next's states
	scenarios      []int32
}

// visit is one step of a trial.
type visit[A any] struct {
	node *node
	edge *edge[A]
}

// Search implements [search.Tree]. A tree that fills its memory gives its
// estimates and makes way for another, on new particles.
func (t *bounded[S, A, O]) Search(d reckon.Decision[S, A], run *search.Run[A]) {
	t.sim.Clock = &run.Clock
	t.created = 0
	for round, open := uint64(0), true; open && !run.Spent(); round++ {
		t.source = d.Rand.Fork(2 * round)
		t.plant(d, d.Rand.Fork(2*round+1))
		t.actions = append(t.actions[:0], d.Open...)
		expanded, trials := t.expand(t.root, 0), 1
		if expanded {
			t.mostPromising(t.root).visits++ // the expansion counts as a trial
		}
		run.CutAtTwiceTheSteps(t.particles * max(len(t.sim.Actions), int(t.actionK)+1))
		run.Iterations++
		for open = expanded; open && !run.Spent() && !t.full(); trials++ {
			open = t.trial()
			run.Iterations++
		}
		if expanded || round == 0 {
			for i, e := range t.edges.Run(t.root.first, t.root.size) {
				run.Estimate(i, e.action, t.estimate(&e), float64(trials), e.visits)
			}
		}
	}
	run.Nodes = t.created
}

// estimate returns the value of e if each leaf is worth its lower bound, plus the
// share t.optimism of its gap.
func (t *tree[S, A, O]) estimate(e *edge[A]) float64 {
	if t.optimism == 0 {
		return e.lower
	}
	later := 0.0
	for _, child := range t.nodes.Run(e.first, e.size) {
		value := child.lower + t.optimism*(child.upper-child.lower)
		if child.size > 0 {
			value = math.Inf(-1)
			edges := t.edges.Run(child.first, child.size)
			for i := range edges {
				value = max(value, t.estimate(&edges[i]))
			}
		}
		later += child.p * value
	}
	return e.reward + t.discount*later
}

// trial descends to where the bounds most need tightening, and expands the leaves
// there until another action looks better on the way. It reports whether it found
// anything to do.
func (t *bounded[S, A, O]) trial() (changed bool) {
	gap := t.root.upper - t.root.lower
	if gap <= closedGap*math.Abs(t.root.upper) {
		t.mostPromising(t.root).visits++
		return t.samples(t.root) && t.widen(t.root, 0)
	}
	t.path = t.path[:0]
	enough := xi * gap // the gap that needs no closing at this depth
	for n := t.root; n != nil && !t.sim.Clock.Poll(1); {
		depth, grown := len(t.path), false
		n.visits++
		switch {
		case depth == t.depth:
			n.upper = n.lower
			t.backUp()
			return true
		case n.size == 0:
			t.actions = t.actions[:0]
			grown = t.expand(n, depth)
		case t.samples(n) && t.actionLimit.Allows(int(n.size), n.visits):
			grown = t.widen(n, depth)
		}
		changed = changed || grown
		if t.sim.Clock.Stopped() || grown && t.backUp() {
			break
		}
		e := t.mostPromising(n)
		e.visits++
		t.path = append(t.path, visit[A]{n, e})
		enough /= t.discount
		n = t.mostUncertain(e, enough)
	}
	return changed
}

// loadNode readies t.belief for n, and returns the numbers for its steps.
func (t *bounded[S, A, O]) loadNode(n *node) reckon.Rand {
	r := t.source.Fork(uint64(n.members))
	t.load(n, r.Fork(0))
	return r.Fork(1)
}

// expand gives a leaf an edge for each of t.actions or, if there are none, for its
// own. It reports whether time allowed that.
func (t *bounded[S, A, O]) expand(n *node, depth int) bool {
	r := t.loadNode(n)
	switch {
	case len(t.actions) > 0:
	case t.sim.Sampler == nil:
		t.actions = append(t.actions, t.sim.Open(t.belief.Distribution().States[0])...)
	default:
		for k := 0; k < maxActions && t.actionLimit.Allows(k, 1); k++ {
			t.actions = append(t.actions, t.candidate(k))
		}
	}
	t.step(t.actions, r)
	for k, a := range t.actions {
		if !t.addEdge(n, k, a, depth, r) {
			if n != t.root {
				n.size = 0 // it stays a leaf
			}
			return false
		}
	}
	t.backUpNode(n)
	return true
}

// widen gives n another sampled action, and reports whether time allowed that.
func (t *bounded[S, A, O]) widen(n *node, depth int) bool {
	r := t.loadNode(n)
	t.actions = append(t.actions[:0], t.candidate(int(n.size)))
	t.step(t.actions, r)
	added := t.addEdge(n, 0, t.actions[0], depth, r)
	t.backUpNode(n)
	return added
}

// addEdge gives n an edge for a, the k'th action of the last step, and reports
// whether time allowed that.
func (t *bounded[S, A, O]) addEdge(n *node, k int, a A, depth int, r reckon.Rand) bool {
	if t.sim.Clock.Stopped() {
		return false
	}
	reward, alive := t.collect(k)
	e := edge[A]{reward: reward, action: a}
	if alive > 0 {
		states := t.storeStates()
		t.boundStates(depth+1, r.Fork(math.MaxUint32))
		t.branch(a, r.Float64())
		e.size = int32(len(t.next.chances))
		e.first = t.nodes.Alloc(int(e.size))
		children := t.nodes.Run(e.first, e.size)
		for j := range children {
			children[j] = t.newChild(states, j)
			t.boundLeaf(&children[j])
		}
	}
	if t.sim.Clock.Stopped() {
		return false
	}
	t.backUpEdge(&e)
	n.first = t.edges.Append(n.first, n.size, e)
	n.size++
	return true
}

// boundStates sets the bounds of t.next's states, which lie at a depth.
func (t *bounded[S, A, O]) boundStates(depth int, r reckon.Rand) {
	h, states := &t.sim.Heuristics, t.next.states
	t.lowers = search.Sized(t.lowers, len(states))
	t.uppers = search.Sized(t.uppers, len(states))
	for i, s := range states {
		t.uppers[i] = h.Upper(s)
	}
	switch {
	case t.beliefValue != nil:
	case h.Lower != nil:
		for i, s := range states {
			t.lowers[i] = h.Lower(s)
		}
	default:
		// Each particle is rolled out, so that a merged state's value rests on several.
		t.next.sums = search.Sized(t.next.sums, len(t.next.stateOf))
		returns := t.next.sums
		t.inputs = t.inputs[:0]
		for i, merged := range t.next.stateOf {
			t.inputs = append(t.inputs, states[merged])
			if i == len(t.scenarios) {
				t.scenarios = append(t.scenarios, int32(i))
			}
		}
		t.sim.Rollouts(returns, t.inputs, t.scenarios, r, depth, t.depth)
		clear(t.lowers)
		for i, merged := range t.next.stateOf {
			t.lowers[merged] += returns[i] / float64(t.next.copies[merged])
		}
	}
}

// boundLeaf sets the bounds of a new node from those of its states.
func (t *bounded[S, A, O]) boundLeaf(n *node) {
	var lower, upper float64
	for _, m := range t.members.Run(n.members, n.count) {
		lower += float64(m.weight) * t.lowers[m.index]
		upper += float64(m.weight) * t.uppers[m.index]
	}
	if t.beliefValue != nil {
		lower = t.beliefValue(t.distribution(n))
	}
	// A few particles can be luckier than a bound on the expectation.
	n.bounds = bounds{lower, max(lower, upper)}
}

func (t *bounded[S, A, O]) mostPromising(n *node) *edge[A] {
	edges := t.edges.Run(n.first, n.size)
	best := &edges[0]
	for i := range edges {
		if edges[i].upper > best.upper {
			best = &edges[i]
		}
	}
	return best
}

// mostUncertain returns the child of e with the most excess uncertainty, weighted
// by its chance, or nil if none has any.
func (t *bounded[S, A, O]) mostUncertain(e *edge[A], enough float64) (best *node) {
	children, most := t.nodes.Run(e.first, e.size), 0.0
	for i := range children {
		c := &children[i]
		if excess := c.p * (c.upper - c.lower - enough); excess > most {
			best, most = c, excess
		}
	}
	return best
}

// backUp updates the bounds along the path, and reports whether some action on it
// is no longer the most promising.
func (t *bounded[S, A, O]) backUp() (overtaken bool) {
	for i := len(t.path) - 1; i >= 0; i-- {
		v := t.path[i]
		t.backUpEdge(v.edge)
		t.backUpNode(v.node)
		overtaken = overtaken || v.edge.upper < v.node.upper
	}
	return overtaken
}

func (t *bounded[S, A, O]) backUpEdge(e *edge[A]) {
	var lower, upper float64
	children := t.nodes.Run(e.first, e.size)
	for i := range children {
		c := &children[i]
		lower += c.p * c.lower
		upper += c.p * c.upper
	}
	e.bounds = bounds{e.reward + t.discount*lower, e.reward + t.discount*upper}
}

func (t *bounded[S, A, O]) backUpNode(n *node) {
	best := bounds{math.Inf(-1), math.Inf(-1)}
	edges := t.edges.Run(n.first, n.size)
	for i := range edges {
		best = bounds{max(best.lower, edges[i].lower), max(best.upper, edges[i].upper)}
	}
	n.bounds = best
}
