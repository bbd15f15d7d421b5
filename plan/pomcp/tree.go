package pomcp

import (
	"hash/maphash"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// node is a history that ends in an observation.
type node[O comparable] struct {
	observation O
	// The nodes under one edge form a binary trie on their observations'
	// hashes, which costs nothing for two of them and log n for many.
	// In POMCPOW they are the next node under the edge, and the node's belief.
	sibling     [2]int32
	first, size int32 // its edges; made at the second visit, which few nodes get
	visits      int
	rollout     float64 // the return of its first visit
	total       float64 // what its visits have added to the edge above
}

// edge is a history that ends in an action.
type edge[A any] struct {
	value  float64 // the estimate of its return
	spread float64 // 1/√visits
	visits int
	child  int32
	action A
}

// visit is one step of a simulation within the tree.
type visit[A any, O comparable] struct {
	node   *node[O]
	edge   *edge[A]
	reward float64
}

type tree[S, A any, O comparable] struct {
	sim      sim.Sim[S, A, O]
	config   Config[S, A]
	discount float64
	bytes    int
	seed     maphash.Seed // decides where a node lies, never a result

	rand        reckon.Rand
	nodes       search.Arena[node[O]]
	edges       search.Arena[edge[A]]
	created     int
	worst, best float64 // of the returns so far

	// POMCPOW's: the model's likelihoods, the nodes' particles and their bytes.
	observer reckon.Observer[S, A, O]
	beliefs  [][]particle[S]
	filed    int

	starts []S
	path   []visit[A, O]
	open   []A
	_      search.Padding
}

func newTree[S, A any, O comparable](s sim.Sim[S, A, O], c Config[S, A], bytes int) *tree[S, A, O] {
	t := &tree[S, A, O]{sim: s, config: c, discount: s.Discount(), bytes: bytes, seed: maphash.MakeSeed(), starts: make([]S, 512)}
	if c.Widen {
		t.observer = s.Model.(reckon.Observer[S, A, O])
	}
	return t
}

// Search implements [search.Tree].
func (t *tree[S, A, O]) Search(d reckon.Decision[S, A], iterations int, clock *search.Clock, tally *search.Tally) {
	t.rand, t.created, t.filed = d.Rand, 1, 0
	t.worst, t.best = math.Inf(1), math.Inf(-1)
	t.nodes.Reset(1)
	t.edges.Reset(max(len(d.Open), len(t.sim.Actions)))
	root := t.nodes.At(t.nodes.Alloc(1))
	*root = node[O]{}
	t.expand(root, d.Open)

	for left := 0; root.visits < iterations; {
		if left == 0 {
			left = min(len(t.starts), iterations-root.visits)
			d.Belief.Draw(t.starts[:left], &t.rand)
		}
		// Draws come in the belief's order, so take them at random.
		i := t.rand.IntN(left)
		s := t.starts[i]
		left--
		t.starts[i] = t.starts[left]
		if clock.Tick(t.simulate(root, s)) {
			break
		}
	}
	for i, e := range t.edges.Run(root.first, root.size) {
		tally.Estimate(i, e.value, float64(e.visits), e.visits)
	}
	tally.Iterations, tally.Nodes = root.visits, t.created
}

// simulate runs one simulation from s and returns the steps that it took.
func (t *tree[S, A, O]) simulate(n *node[O], s S) int {
	// A full tree stops growing, but its estimates still improve.
	grow := t.nodes.Bytes()+t.edges.Bytes()+t.filed < t.bytes
	path, value, steps := t.path[:0], 0.0, 0
	for {
		e := t.choose(n)
		next, o, reward, done := t.sim.Step(s, e.action, &t.rand)
		if s, path = next, append(path, visit[A, O]{n, e, reward}); done || len(path) == t.config.Depth {
			break
		}
		var created bool
		if t.observer == nil {
			n, created = t.child(e, t.sim.Coarsen(o), grow)
		} else {
			var p particle[S]
			n, created, p = t.widen(e, s, o, reward, grow)
			s, path[len(path)-1].reward = p.state, p.reward
		}
		if n == nil || created || n.size == 0 && !grow {
			if value, steps = t.rollout(s, t.config.Depth-len(path)); created {
				n.rollout, n.total = value, value
			}
			break
		}
		if n.size == 0 {
			t.expand(n, t.sim.Open(s, &t.open))
			t.shuffle(n)
		}
	}
	t.backUp(path, value)
	t.path = path
	return steps + len(path)
}

// backUp updates the edges on a simulation's path, given the return after it.
func (t *tree[S, A, O]) backUp(path []visit[A, O], tail float64) {
	value := tail
	for i := len(path) - 1; i >= 0; i-- {
		n, e := path[i].node, path[i].edge
		value, tail = path[i].reward+t.discount*value, path[i].reward+t.discount*tail
		e.visits++
		share := 1 / float64(e.visits)
		e.value += (value - e.value) * share
		e.spread = math.Sqrt(share)
		if !t.config.MeanBackups {
			// Pass up what makes all visits to n so far count at its present value.
			total := float64(n.visits+1) * t.value(n)
			value, n.total = total-n.total, total
		}
	}
	t.worst, t.best = min(t.worst, tail), max(t.best, tail)
}

// value returns the worth of n: that of its most tried action, which is less
// flattered by luck than that of its best.
func (t *tree[S, A, O]) value(n *node[O]) float64 {
	edges := t.edges.Run(n.first, n.size)
	if n.visits < len(edges) {
		return n.rollout
	}
	top := &edges[0]
	for i := range edges {
		if e := &edges[i]; e.visits > top.visits || e.visits == top.visits && e.value > top.value {
			top = e
		}
	}
	return top.value
}

func (t *tree[S, A, O]) expand(n *node[O], actions []A) {
	n.first, n.size = t.edges.Alloc(len(actions)), int32(len(actions))
	edges := t.edges.Run(n.first, n.size)
	for i, a := range actions {
		edges[i] = edge[A]{action: a}
	}
}

// shuffle keeps the order of the model's actions from biasing young nodes,
// which try their edges in turn.
func (t *tree[S, A, O]) shuffle(n *node[O]) {
	edges := t.edges.Run(n.first, n.size)
	for i := len(edges) - 1; i > 0; i-- {
		j := t.rand.IntN(i + 1)
		edges[i].action, edges[j].action = edges[j].action, edges[i].action
	}
}

// choose counts a visit to n and picks its edge by UCB1.
func (t *tree[S, A, O]) choose(n *node[O]) *edge[A] {
	edges, visits := t.edges.Run(n.first, n.size), n.visits
	n.visits++
	if visits < len(edges) {
		return &edges[visits]
	}
	c := t.config.Exploration
	if c == 0 {
		// While all returns are equal, any c spreads the visits evenly.
		c = max(t.best-t.worst, 1e-9)
	}
	c *= rootLog(visits)
	best, top := 0, math.Inf(-1)
	for i := range edges {
		if ucb := edges[i].value + c*edges[i].spread; ucb > top {
			best, top = i, ucb
		}
	}
	return &edges[best]
}

var rootLogs = func() (table [2048]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = math.Sqrt(math.Log(float64(n)))
	}
	return table
}()

// rootLog returns √(ln n).
func rootLog(n int) float64 {
	if n < len(rootLogs) {
		return rootLogs[n]
	}
	return math.Sqrt(math.Log(float64(n)))
}

// child returns the node that follows e on observing o. If there is none it
// creates one if the tree may grow, or else returns nil.
func (t *tree[S, A, O]) child(e *edge[A], o O, grow bool) (n *node[O], created bool) {
	link, hash := &e.child, uint64(0)
	for probes := 0; *link != 0; probes++ {
		n := t.nodes.At(*link)
		if n.observation == o {
			return n, false
		}
		if probes == 3 {
			hash = maphash.Comparable(t.seed, o)
		}
		link, hash = &n.sibling[hash&1], hash>>1
	}
	if grow {
		n = t.create(link, o)
	}
	return n, grow
}

func (t *tree[S, A, O]) create(link *int32, o O) *node[O] {
	*link = t.nodes.Alloc(1)
	n := t.nodes.At(*link)
	*n = node[O]{observation: o}
	t.created++
	return n
}

// rollout estimates the value of a leaf, and returns the steps that it took.
func (t *tree[S, A, O]) rollout(s S, depth int) (value float64, steps int) {
	for weight := 1.0; steps < depth; weight *= t.discount {
		next, reward, done := t.sim.Move(s, t.sim.Rollout(s, &t.rand, &t.open), &t.rand)
		s, value, steps = next, value+weight*reward, steps+1
		if done {
			break
		}
	}
	return value, steps
}
