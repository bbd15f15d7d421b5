package solve

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// graph is the beliefs that a point-based solver has met, with the two bounds
// that their backups have built. Any number of workers may back up nodes at
// once; only tidy needs the graph to itself.
type graph struct {
	*problem
	lower   *lowerBound
	upper   *upperBound
	starts  []*node // for each root
	workers []*worker

	sync.Mutex // for these
	nodes      []*node
	byHash     map[uint64]*node
	// The sizes of the bounds after their last pruning.
	vectors, points int64
}

// node is a belief.
type node struct {
	visible int
	belief  tabular.Row
	support *support
	point   atomic.Pointer[point]
	best    atomic.Pointer[alpha] // floor.vector, for other nodes to read

	sync.Mutex
	floor
	upper float64
	arms  []arm // by action
	// leader is the action with the best upper bound.
	leader int
}

// arm is an action at a node. Its edges are made when it first looks best.
type arm struct {
	reward, lower, upper float64
	edges                []edge
}

// edge is what may be seen after an action. Its belief is not stored, since
// working it out again costs less than the memory would.
type edge struct {
	floor
	ceiling
	p                    float64
	child                *node // nil until it is visited
	visible, observation int32
}

// worker is one thread's scratch memory.
type worker struct {
	*graph
	brancher          *tabular.Brancher
	rows              []int32
	weights, inverses []float32
	q, rest           []float64
	lanes             kernel.Row
	fresh             []bool // by action
	follow            [][]float64
	futures           []future // by state
	epoch             int
	work              int64 // in the units of Options.Work
	path              []*node
	_                 [64]byte
}

type future struct {
	value float64
	epoch int
}

// acquire locks m, spinning first: these locks are held for less time than a
// thread takes to sleep and wake.
func acquire(m *sync.Mutex) {
	for range 1 << 16 {
		if m.TryLock() {
			return
		}
	}
	m.Lock()
}

// fibWork is the most multiplications to spend on the first upper bound.
const fibWork = 400_000_000

func newGraph(ctx context.Context, p *problem) *graph {
	blind, q := p.firstBounds(ctx, fibWork)
	g := &graph{problem: p, lower: newLowerBound(p, blind), upper: newUpperBound(p, q), byHash: map[uint64]*node{}}
	_, _, observations := p.Sets()
	for range p.Threads {
		n := padded(p.hidden)
		g.workers = append(g.workers, &worker{
			graph: g, brancher: tabular.NewBrancher(p.Model), rows: make([]int32, n), weights: make([]float32, n), rest: make([]float64, n),
			inverses: slices.Repeat([]float32{absent}, p.states), q: make([]float64, 8*len(g.upper.corners)), fresh: make([]bool, p.actions, p.actions+64),
			follow: make([][]float64, observations.Len), futures: make([]future, p.states),
		})
	}
	for _, root := range p.roots {
		g.starts = append(g.starts, g.workers[0].node(root.Visible, root.Belief))
	}
	return g
}

// find returns the node for a belief, if there is one, and its hash. Beliefs that differ only by rounding
// share one, which is safe: an edge evaluates its child's bounds at its own belief.
func (g *graph) find(b tabular.Row) (n *node, hash uint64) {
	for k, s := range b.Index {
		hash = (hash ^ uint64(s)<<40 ^ (math.Float64bits(b.P[k])+1<<13)>>14) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	g.Lock()
	defer g.Unlock()
	if n = g.byHash[hash]; n != nil && slices.Equal(n.belief.Index, b.Index) {
		return n, hash
	}
	return nil, hash
}

// node returns the node for a belief, which it makes if need be.
func (w *worker) node(x int, b tabular.Row) *node {
	n, hash := w.find(b)
	if n != nil {
		return n
	}
	n = &node{visible: x, support: w.upper.support(b.Index), arms: make([]arm, w.actions)}
	n.belief = tabular.Row{Index: n.support.states, P: slices.Clone(b.P)}
	w.raise(&n.floor, x, b)
	c := noCeiling
	q := w.through(w.search(&c, b), b)
	for a := range n.arms {
		n.arms[a] = arm{lower: math.Inf(-1), upper: q[a]}
	}
	n.upper = slices.Max(q)
	w.Lock()
	defer w.Unlock()
	w.byHash[hash], w.nodes = n, append(w.nodes, n)
	return n
}

// evaluate brings an action's bounds at n up to date, and returns its branches.
func (w *worker) evaluate(n *node, a int) []tabular.Branch {
	arm := &n.arms[a]
	reward, branches := w.brancher.Branches(n.belief, a)
	if arm.edges == nil {
		arm.reward, arm.edges = reward, make([]edge, len(branches))
		for i, b := range branches {
			arm.edges[i] = edge{ceiling: noCeiling, p: b.P, visible: int32(b.Visible), observation: int32(b.Observation)}
		}
	}
	var lower, upper float64
	for i, b := range branches {
		e := &arm.edges[i]
		w.work += 50 + 8*int64(len(b.Belief.Index))
		w.raise(&e.floor, b.Visible, b.Belief)
		found := w.search(&e.ceiling, b.Belief)
		if found != nil || math.IsInf(e.upper, 1) {
			e.upper = min(e.upper, slices.Max(w.through(found, b.Belief)))
		}
		// Single precision can miss the last digits of the child's own progress.
		if e.child != nil {
			e.offer(e.child.best.Load(), b.Belief, w.first(b.Visible))
			if own := e.child.point.Load(); own != nil && own != found && slices.Max(own.q) < e.upper {
				e.upper = min(e.upper, slices.Max(w.through(own, b.Belief)))
			}
		}
		lower, upper = lower+e.p*e.lower, upper+e.p*e.upper
	}
	arm.lower, arm.upper = reward+w.Discount()*lower, min(arm.upper, reward+w.Discount()*upper)
	w.fresh[a] = true
	return branches
}

// lead evaluates actions until the one with the best upper bound is up to date.
// The rest cannot matter to n's upper bound. n must be locked.
func (w *worker) lead(n *node) {
	clear(w.fresh)
	for {
		for a := range n.arms {
			if n.arms[a].upper > n.arms[n.leader].upper {
				n.leader = a
			}
		}
		if w.fresh[n.leader] {
			n.upper = n.arms[n.leader].upper
			return
		}
		w.evaluate(n, n.leader)
	}
}

// update backs up both bounds at n, and reports whether either moved. If
// thorough, it tries every action that could raise the lower bound.
func (w *worker) update(n *node, thorough bool) (moved bool) {
	acquire(&n.Mutex)
	defer n.Unlock()
	w.lead(n)
	w.raise(&n.floor, n.visible, n.belief)
	best := n.leader
	for a := range n.arms {
		arm := &n.arms[a]
		if !w.fresh[a] && (thorough || a == n.vector.Action) && arm.upper > max(n.lower, n.arms[best].lower) {
			w.evaluate(n, a)
		}
		if w.fresh[a] && arm.lower > n.arms[best].lower {
			best = a
		}
	}
	// Gains below slack are not worth storing. They add up over the steps to come,
	// so it must be far below the precision, or the lower bound stalls.
	slack := max(1e-14*math.Abs(n.upper), min(w.Precision, n.upper-n.lower)/(64*(1+w.tail)))
	if n.arms[best].lower > n.lower+slack {
		v := w.backUp(n.visible, best, n.arms[best].edges)
		w.lower.add(v)
		n.offer(v, n.belief, w.first(n.visible))
		moved = true
	}
	n.best.Store(n.vector)
	if old := n.point.Load(); old == nil || n.upper < slices.Max(old.q)-slack {
		p := &point{n, make([]float64, len(n.arms))}
		for a := range p.q {
			p.q[a] = n.arms[a].upper
		}
		n.point.Store(p)
		if gain := slices.Max(w.cornered(n.belief)) - n.upper; gain > slack {
			w.upper.add(p, gain)
		}
		moved = true
	}
	return moved
}

// child returns the node at the end of an action's i'th edge. n must be locked.
func (w *worker) child(n *node, a, i int) *node {
	e := &n.arms[a].edges[i]
	if e.child == nil {
		_, branches := w.brancher.Branches(n.belief, a)
		e.child = w.node(branches[i].Visible, branches[i].Belief)
	}
	return e.child
}

func (n *node) bounds() Bounds {
	acquire(&n.Mutex)
	defer n.Unlock()
	return Bounds{n.lower, n.upper}
}

func (g *graph) bounds() (total Bounds) {
	for i, n := range g.starts {
		b := n.bounds()
		total = Bounds{total.Lower + g.roots[i].P*b.Lower, total.Upper + g.roots[i].P*b.Upper}
	}
	return total
}

func (g *graph) snapshot() *tabular.Policy { return g.policy(g.lower.vectors()) }

// untidy reports whether the bounds have grown enough to be worth pruning.
func (g *graph) untidy() bool {
	return g.lower.size.Load() > g.vectors*3/2+64 || g.upper.size.Load() > g.points*3/2+256
}

// tidy prunes both bounds. A vector stays if it is the best at some node, or
// after the action that such a vector takes.
func (g *graph) tidy(ctx context.Context) {
	parallel.For(g.Threads, len(g.nodes), func(worker, i int) {
		n := g.nodes[i]
		if ctx.Err() == nil {
			g.workers[worker].raise(&n.floor, n.visible, n.belief)
		}
		n.best.Store(n.vector)
		n.vector.used.Store(true)
		for _, e := range n.arms[n.vector.Action].edges {
			if e.vector != nil {
				e.vector.used.Store(true)
			}
		}
	})
	parallel.For(g.Threads, len(g.nodes), func(_, i int) {
		for _, arm := range g.nodes[i].arms {
			for j := range arm.edges {
				if e := &arm.edges[j]; e.vector != nil && !e.vector.used.Load() {
					e.floor = floor{lower: e.lower}
				}
			}
		}
	})
	g.lower.prune(g.Threads)
	g.upper.prune(g.Threads, g.nodes)
	g.vectors, g.points = g.lower.size.Load(), g.upper.size.Load()
}
