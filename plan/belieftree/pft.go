package belieftree

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// monteCarlo is PFT-DPW: UCT on the belief MDP, with double progressive widening.
type monteCarlo[S, A, O any] struct {
	*tree[S, A, O]
	observationLimit search.Widening
	worst, best      float64 // of the returns so far

	action    [1]A
	returns   [pftRollouts]float64
	leaves    [pftRollouts]S
	scenarios [pftRollouts]int32
}

// Search implements [search.Tree].
func (t *monteCarlo[S, A, O]) Search(d reckon.Decision[S, A], run *search.Run[A]) {
	t.sim.Clock = &run.Clock
	t.created = 0
	t.worst, t.best = math.Inf(1), math.Inf(-1)
	t.plant(d, d.Rand)
	t.addActions(t.root, d.Open)
	// A simulation that adds no belief takes no step, so they are limited as steps are.
	for !run.Spent() && run.Iterations < run.MaxSteps {
		value := t.simulate(t.root, 0)
		t.worst = min(t.worst, value)
		t.best = max(t.best, value)
		run.Iterations++
	}
	for i, e := range t.edges.Run(t.root.first, t.root.size) {
		run.Estimate(i, e.action, e.lower, float64(e.visits), e.visits)
	}
	run.Nodes = t.created
}

func (t *monteCarlo[S, A, O]) addActions(n *node, actions []A) {
	for _, a := range actions {
		n.first = t.edges.Append(n.first, n.size, edge[A]{action: a})
		n.size++
	}
}

// simulate runs one simulation from n, and returns its return. A full tree stops
// growing, but its estimates still improve.
func (t *monteCarlo[S, A, O]) simulate(n *node, depth int) float64 {
	t.sim.Clock.Poll(1)
	grow := !t.full()
	switch {
	case n.p == 0 || depth == t.depth || n.size == 0 && !grow:
		return n.lower
	case t.sim.Sampler == nil && n.size == 0:
		t.addActions(n, t.sim.Open(t.distribution(n).States[0]))
	case grow && t.samples(n) && t.actionLimit.Allows(int(n.size), n.visits):
		t.load(n, t.fork())
		t.action[0] = t.candidate(int(n.size))
		t.addActions(n, t.action[:])
	}
	e := t.choose(n)
	var value float64
	switch {
	case e.size == 0 && !grow && n != t.root:
		return n.lower
	case e.size == 0 || grow && e.size < maxActions && t.observationLimit.Allows(int(e.size), e.visits):
		child := t.filterStep(n, e.action, depth+1)
		if t.sim.Clock.Stopped() {
			return n.lower
		}
		e.first = t.nodes.Append(e.first, e.size, child)
		e.size++
		value = child.reward + t.discount*child.p*child.lower
	default:
		child := t.nodes.At(e.first + int32(t.rand.IntN(int(e.size))))
		value = child.reward + t.discount*child.p*t.simulate(child, depth+1)
	}
	if !t.sim.Clock.Stopped() {
		n.visits++
		e.visits++
		e.lower += (value - e.lower) / float64(e.visits)
	}
	return value
}

func (t *monteCarlo[S, A, O]) fork() reckon.Rand { return reckon.NewRand(t.rand.Uint64()) }

// choose picks an untried edge of n, or else one by UCB1.
func (t *monteCarlo[S, A, O]) choose(n *node) *edge[A] {
	c := t.exploration
	if c == 0 {
		c = search.Spread(t.worst, t.best)
	}
	c *= search.RootLog(n.visits)
	edges := t.edges.Run(n.first, n.size)
	best, top := &edges[0], math.Inf(-1)
	for i := range edges {
		e := &edges[i]
		if e.visits == 0 {
			return e
		}
		if ucb := e.lower + c/math.Sqrt(float64(e.visits)); ucb > top {
			best, top = e, ucb
		}
	}
	return best
}

// filterStep is one step of a particle filter from n, on a simulated observation.
func (t *monteCarlo[S, A, O]) filterStep(n *node, a A, depth int) node {
	t.load(n, t.fork())
	t.action[0] = a
	t.step(t.action[:], t.fork())
	reward, alive := t.collect(0)
	if alive == 0 {
		return node{reward: reward}
	}
	states := t.storeStates()
	t.branch(a, t.rand.Float64())
	child := t.newChild(states, 0)
	child.p = alive
	child.reward = reward
	child.lower = t.evaluate(&child, depth)
	return child
}

// evaluate estimates the value of a new node.
func (t *monteCarlo[S, A, O]) evaluate(n *node, depth int) (value float64) {
	belief := t.distribution(n)
	if t.beliefValue != nil {
		return t.beliefValue(belief)
	}
	if stateValue := t.sim.Heuristics.Value; stateValue != nil {
		for i, s := range belief.States {
			value += belief.P(i) * stateValue(s)
		}
		return value
	}
	belief.Draw(t.leaves[:], &t.rand)
	for i := range t.scenarios {
		t.scenarios[i] = int32(i)
	}
	t.sim.Rollouts(t.returns[:], t.leaves[:], t.scenarios[:], t.fork(), depth, t.depth)
	return sum(t.returns[:]) / pftRollouts
}
