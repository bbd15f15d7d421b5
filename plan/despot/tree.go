package despot

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// bounds are sums over scenarios, discounted to the root and divided by K, so
// a parent's are the plain sums of its children's.
type bounds struct {
	lower float64 // the paper's ℓ: the best policy found, less λ a node
	mu    float64 // the paper's μ: no policy does better, less λ a node
	upper float64 // the paper's U: no policy does better
}

// node is a belief: the scenarios that share a history.
type node struct {
	bounds
	fallback    float64 // the paper's ℓ₀: the value of the default policy
	from, to    int32   // its scenarios, among those of the edge above
	first, size int32   // its edges; none in a leaf
}

// edge is an action at a node.
type edge[A any] struct {
	bounds
	reward      float64
	first, size int32 // its children
	// Its children's scenarios are stored only once a trial takes the edge.
	// Most edges are never taken, and a scenario's step can be repeated.
	states, ids int32
	visits      int32 // by trials
	action      A
}

type visit[A any] struct {
	node *node
	edge *edge[A]
}

type tree[S, A, O any] struct {
	stepper[S, A, O]
	bytes int

	nodes   search.Arena[node]
	edges   search.Arena[edge[A]]
	states  search.Arena[S]
	ids     search.Arena[int32]
	root    *node
	created int

	start scenarios[S]
	// successors holds, for each edge of the node last expanded, its children's scenarios.
	successors []scenarios[S]
	path       []visit[A]
	actions    []A
	_          search.Padding
}

// Search implements [search.Tree]. A tree that fills its memory gives its
// estimates and makes way for another, on new scenarios.
func (t *tree[S, A, O]) Search(d reckon.Decision[S, A], run *search.Run[A]) {
	t.sim.Clock = &run.Clock
	t.created = 0
	for round, open := uint64(0), true; open && !run.Spent(); round++ {
		root := t.newRoot(d, d.Rand.Fork(round))
		trials := 0
		// The root is expanded even if its bounds meet: only that tells which action attains them.
		expanded := t.expand(root, t.start, d.Open, 0, 1/float64(t.config.Scenarios))
		run.CutAtTwiceTheSteps(t.config.Scenarios)
		for more := true; more; {
			if expanded {
				t.trial(root, trials == 0)
			}
			trials++
			run.Iterations++
			open = root.mu-root.lower > closedGap*math.Abs(root.mu)
			more = open && !run.Spent() && t.used() < t.bytes
		}
		if expanded || round == 0 {
			for i, e := range t.edges.Run(root.first, root.size) {
				run.Estimate(i, e.action, e.lower, float64(trials), int(e.visits))
			}
		}
	}
	run.Nodes = t.created
}

func (t *tree[S, A, O]) used() int {
	return t.nodes.Bytes() + t.edges.Bytes() + t.states.Bytes() + t.ids.Bytes()
}

// newRoot begins a tree on new scenarios.
func (t *tree[S, A, O]) newRoot(d reckon.Decision[S, A], r reckon.Rand) *node {
	k := t.config.Scenarios
	if t.start.ids == nil {
		t.start = makeScenarios[S](k)
		for i := range t.start.ids {
			t.start.ids[i] = int32(i)
		}
	}
	t.reseed(r.Fork(1))
	r = r.Fork(0)
	d.Belief.Draw(t.start.states, &r)
	t.nodes.Reset(k)
	t.edges.Reset(max(len(d.Open), len(t.sim.Actions)))
	t.states.Reset(k)
	t.ids.Reset(k)

	// The root has no fallback, since the search must name an action.
	root := t.nodes.At(t.nodes.Alloc(1))
	*root = node{fallback: math.Inf(-1), to: int32(k)}
	t.root = root
	t.created++
	return root
}

// trial descends to where the bounds most need tightening, and backs up. justExpanded
// is whether the root is the node that was last expanded.
func (t *tree[S, A, O]) trial(root *node, justExpanded bool) {
	k := float64(t.config.Scenarios)
	clock := t.sim.Clock
	path := t.path[:0]
	n, set, weight := root, t.start, 1/k
	// enough is the gap, for each scenario, that needs no closing.
	enough := t.config.Xi * (root.mu - root.lower) / k
	// Below the depth limit, some ancestor would need a policy so large that it
	// costs more than it can gain: the paper's pruning rule.
	limit := float64(t.config.Depth)
	for depth := 0; ; depth++ {
		if n != root && t.config.Lambda > 0 {
			limit = min(limit, float64(depth)+(n.upper-n.fallback)/t.config.Lambda-1)
		}
		if float64(depth) >= limit {
			n.bounds = bounds{n.fallback, n.fallback, n.fallback}
			break
		}
		if n.size == 0 {
			t.actions = append(t.actions[:0], t.sim.Open(set.states[0])...)
			if !t.expand(n, set, t.actions, depth, weight) {
				break
			}
			justExpanded = true
		}
		i, e := t.mostPromising(n)
		path = append(path, visit[A]{n, e})
		e.visits++
		child := t.mostUncertain(e, enough)
		if clock.Poll(1) || child == nil {
			break
		}
		stored, fresh := t.scenariosOf(e)
		if justExpanded {
			stored.copy(t.successors[i])
		} else if fresh {
			t.branch(set, e.action, depth, stored)
			t.ends = t.ends[:0]
		}
		if clock.Stopped() {
			break
		}
		n, set = child, stored.slice(child.from, child.to)
		weight *= t.discount
		justExpanded = false
	}
	for i := len(path) - 1; i >= 0; i-- {
		t.backUpEdge(path[i].edge)
		t.backUpNode(path[i].node)
	}
	t.path = path
}

// expand gives n an edge for each action, and reports whether time allowed
// it. weight turns a sum over set into n's units.
func (t *tree[S, A, O]) expand(n *node, set scenarios[S], actions []A, depth int, weight float64) bool {
	n.first = t.edges.Alloc(len(actions))
	edges := t.edges.Run(n.first, int32(len(actions)))
	for i, a := range actions {
		if i == len(t.successors) {
			t.successors = append(t.successors, makeScenarios[S](t.config.Scenarios))
		}
		reward := t.branch(set, a, depth, t.successors[i])
		size := int32(len(t.ends))
		edges[i] = edge[A]{reward: weight * reward, first: t.nodes.Alloc(int(size)), size: size, action: a}
		children := t.nodes.Run(edges[i].first, size)
		if size > 0 {
			t.rollOut(t.successors[i].slice(0, t.ends[size-1]), depth+1)
		}
		from := int32(0)
		for j := range children {
			to := t.ends[j]
			lower, upper := t.bounds(t.successors[i], from, to, depth+1)
			lower, upper = weight*t.discount*lower, weight*t.discount*upper
			mu := max(lower, upper-t.config.Lambda)
			children[j] = node{bounds: bounds{lower, mu, upper}, fallback: lower, from: from, to: to}
			from = to
		}
		t.ends = t.ends[:0]
		if t.sim.Clock.Stopped() {
			return false
		}
		t.backUpEdge(&edges[i])
		t.created += len(children)
		n.size++
	}
	t.backUpNode(n)
	return true
}

// scenariosOf returns the storage for the scenarios of e's children, and
// whether it has yet to be filled.
func (t *tree[S, A, O]) scenariosOf(e *edge[A]) (stored scenarios[S], fresh bool) {
	size := t.nodes.At(e.first + e.size - 1).to
	fresh = e.states == 0
	if fresh {
		e.states, e.ids = t.states.Alloc(int(size)), t.ids.Alloc(int(size))
	}
	return scenarios[S]{t.states.Run(e.states, size), t.ids.Run(e.ids, size)}, fresh
}

func (t *tree[S, A, O]) mostPromising(n *node) (int, *edge[A]) {
	edges := t.edges.Run(n.first, n.size)
	best := 0
	for i := range edges {
		if edges[i].mu > edges[best].mu {
			best = i
		}
	}
	return best, &edges[best]
}

// mostUncertain returns the child of e with the most excess uncertainty, or
// nil if none has any.
func (t *tree[S, A, O]) mostUncertain(e *edge[A], enough float64) (best *node) {
	children := t.nodes.Run(e.first, e.size)
	most := 0.0
	for i := range children {
		c := &children[i]
		if excess := c.mu - c.lower - float64(c.to-c.from)*enough; excess > most {
			best, most = c, excess
		}
	}
	return best
}

func (t *tree[S, A, O]) backUpEdge(e *edge[A]) {
	sum := bounds{e.reward - t.config.Lambda, e.reward - t.config.Lambda, e.reward}
	children := t.nodes.Run(e.first, e.size)
	for i := range children {
		c := &children[i]
		sum = bounds{sum.lower + c.lower, sum.mu + c.mu, sum.upper + c.upper}
	}
	e.bounds = sum
}

func (t *tree[S, A, O]) backUpNode(n *node) {
	best := bounds{n.fallback, n.fallback, n.fallback}
	edges := t.edges.Run(n.first, n.size)
	for i := range edges {
		e := &edges[i]
		best = bounds{max(best.lower, e.lower), max(best.mu, e.mu), max(best.upper, e.upper)}
	}
	n.bounds = best
}
