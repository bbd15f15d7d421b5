package pomcp

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// node is a history that ends in an observation.
type node struct {
	key uint64 // the fingerprint of the observation's class
	// The nodes under one edge form a binary trie on their keys' hashes, which
	// costs nothing for two of them and log n for many.
	siblings    [2]int32
	first, size int32 // its edges; made at the second visit, which few nodes get
	visits      int
	leafValue   float64 // the estimate of its first visit
	total       float64 // what its visits have added to the edge above
}

// edge is a history that ends in an action.
type edge[A any] struct {
	value   float64 // the estimate of its return
	spread  float64 // 1/√visits
	visits  int
	child   int32 // its first node or, in POMCPOW, its first branch
	pending int32 // the simulations of a wave that have taken it, and not yet ended
	action  A
}

// visit is one step of a simulation within the tree.
type visit[A any] struct {
	node   *node
	edge   *edge[A]
	reward float64
}

type tree[S, A, O any] struct {
	sim      sim.Sim[S, A, O]
	config   Config[S, A]
	discount float64
	bytes    int
	// noisyLeaves is whether random rollouts value the leaves of a plain POMCP search.
	noisyLeaves bool

	rand        reckon.Rand
	nodes       search.Arena[node]
	edges       search.Arena[edge[A]]
	labels      search.Arena[O] // each node's observation, at its index
	root        *node
	created     int
	worst, best float64 // of the returns so far
	fixedRoot   bool    // whether the root's actions were given

	// POMCPOW's observations, of which the first is unused, and their bytes.
	branches    []observed[S, O]
	branchBytes int
	linear      reckon.Observer[S, A, O] // nil if the model weighs in log space

	actionLimit, observationLimit search.Widening

	starts []S // drawn from the belief, and not yet used
	wave   wave[S, A, O]
	path   []visit[A]
	_      search.Padding
}

func newTree[S, A, O any](s sim.Sim[S, A, O], c Config[S, A], bytes int) *tree[S, A, O] {
	return &tree[S, A, O]{
		sim:              s,
		config:           c,
		discount:         s.Discount(),
		bytes:            bytes,
		noisyLeaves:      !c.Widen && s.Heuristics.Value == nil && s.RollsOutAtRandom(),
		branches:         make([]observed[S, O], 1),
		linear:           s.Linear(),
		actionLimit:      search.NewWidening(c.ActionK, c.ActionAlpha),
		observationLimit: search.NewWidening(c.ObservationK, c.ObservationAlpha),
		starts:           make([]S, 0, startsAtOnce),
	}
}

// Search implements [search.Tree].
func (t *tree[S, A, O]) Search(d reckon.Decision[S, A], run *search.Run[A]) {
	t.sim.Clock = &run.Clock
	root := t.newRoot(d)
	for !run.Spent() {
		if t.sim.Batcher != nil {
			t.simulateWave(root, d.Belief, run)
			continue
		}
		s := t.drawStart(d.Belief, run.MaxIterations-run.Iterations)
		run.Clock.Tick(t.simulate(root, s))
		run.Iterations++
	}
	for i, e := range t.edges.Run(root.first, root.size) {
		run.Estimate(i, e.action, e.value, float64(e.visits), e.visits)
	}
	run.Nodes = t.created
}

// drawStart draws a state for one of the simulations that are left.
func (t *tree[S, A, O]) drawStart(belief reckon.Distribution[S], left int) S {
	if len(t.starts) == 0 {
		t.starts = t.starts[:min(startsAtOnce, left)]
		belief.Draw(t.starts, &t.rand)
	}
	// Draws come in the belief's order, so take them at random.
	i, last := t.rand.IntN(len(t.starts)), len(t.starts)-1
	s := t.starts[i]
	t.starts[i] = t.starts[last]
	t.starts = t.starts[:last]
	return s
}

// newRoot begins a new tree, and returns its root.
func (t *tree[S, A, O]) newRoot(d reckon.Decision[S, A]) *node {
	t.rand = d.Rand
	t.created = 0
	t.starts = t.starts[:0]
	t.worst, t.best = math.Inf(1), math.Inf(-1)
	t.fixedRoot = len(d.Open) > 0
	t.branches = t.branches[:1]
	t.branchBytes = 0
	longest := max(len(d.Open), len(t.sim.Actions))
	if t.sim.Sampler != nil {
		longest = max(longest, maxActions)
	}
	t.nodes.Reset(1)
	t.labels.Reset(1)
	t.edges.Reset(longest)
	var none O
	_, t.root = t.newNode(0, none)
	t.expand(t.root, d.Open)
	return t.root
}

func (t *tree[S, A, O]) used() int {
	return t.nodes.Bytes() + t.labels.Bytes() + t.edges.Bytes() + t.branchBytes
}

// simulate runs one simulation from s and returns the steps that it took.
func (t *tree[S, A, O]) simulate(n *node, s S) int {
	// A full tree stops growing, but its estimates still improve.
	grow := t.used() < t.bytes
	path := t.path[:0]
	value, steps := 0.0, 0 // of the leaf
	for {
		if t.sim.Sampler != nil && grow {
			t.widenActions(n, s, len(path))
		}
		e := t.choose(n)
		next, o, reward, done := t.sim.Step(s, e.action, &t.rand)
		s = next
		path = append(path, visit[A]{n, e, reward})
		if done || len(path) == t.config.Depth {
			break
		}
		var created bool
		if t.config.Widen {
			var p outcome[S]
			n, created, p = t.widenObservations(e, outcome[S]{s, reward}, o, grow)
			s = p.state
			path[len(path)-1].reward = p.reward
		} else {
			n, created = t.child(e, o, grow)
		}
		if n == nil || created || n.size == 0 && !grow {
			value, steps = t.evaluate(s, t.config.Depth-len(path))
			if created {
				n.leafValue = value
				n.total = value
			}
			break
		}
		if n.size == 0 {
			t.open(n, s)
		}
	}
	t.backUp(path, value)
	t.path = path
	return steps + len(path)
}

func (t *tree[S, A, O]) expand(n *node, actions []A) {
	n.first = t.edges.Alloc(len(actions))
	n.size = int32(len(actions))
	edges := t.edges.Run(n.first, n.size)
	for i, a := range actions {
		edges[i] = edge[A]{action: a}
	}
}

// open gives n, which holds the state s, its listed actions. They are shuffled, or the
// model's order would bias young nodes, which try their edges in turn.
func (t *tree[S, A, O]) open(n *node, s S) {
	t.expand(n, t.sim.Open(s))
	edges := t.edges.Run(n.first, n.size)
	for i := len(edges) - 1; i > 0; i-- {
		j := t.rand.IntN(i + 1)
		edges[i].action, edges[j].action = edges[j].action, edges[i].action
	}
}

// choose counts a visit to n and picks its edge: an untried one, or else by UCB1.
func (t *tree[S, A, O]) choose(n *node) *edge[A] {
	edges := t.edges.Run(n.first, n.size)
	visits := n.visits
	n.visits++
	if visits < len(edges) {
		return &edges[visits]
	}
	if newest := &edges[len(edges)-1]; newest.visits == 0 {
		return newest
	}
	c := t.exploration(visits)
	best, top := 0, math.Inf(-1)
	for i := range edges {
		if ucb := edges[i].value + c*edges[i].spread; ucb > top {
			best, top = i, ucb
		}
	}
	return &edges[best]
}

// exploration returns UCB1's c·√(ln N), for a node of N visits.
func (t *tree[S, A, O]) exploration(visits int) float64 {
	c := t.config.Exploration
	if c == 0 {
		c = search.Spread(t.worst, t.best)
	}
	return c * search.RootLog(visits)
}

// child returns the node that follows e on an observation. If there is none it
// creates one if the tree may grow, or else returns nil.
func (t *tree[S, A, O]) child(e *edge[A], o O, grow bool) (n *node, created bool) {
	key := t.sim.Class(o)
	link := &e.child
	for hash := key * search.Scramble; *link != 0; hash <<= 1 {
		n := t.nodes.At(*link)
		if n.key == key {
			return n, false
		}
		link = &n.siblings[hash>>63]
	}
	if grow {
		*link, n = t.newNode(key, o)
	}
	return n, grow
}

func (t *tree[S, A, O]) newNode(key uint64, o O) (int32, *node) {
	index := t.nodes.Alloc(1)
	n := t.nodes.At(index)
	*n = node{key: key}
	*t.labels.At(t.labels.Alloc(1)) = o
	t.created++
	return index, n
}

// evaluate estimates the value of a leaf, and returns the steps that it took.
func (t *tree[S, A, O]) evaluate(s S, depth int) (value float64, steps int) {
	if t.sim.Heuristics.Value != nil {
		return t.sim.Heuristics.Value(s), 0
	}
	return t.sim.Rollout(s, depth, &t.rand)
}
