package solve

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/tile"
)

// worker backs up a graph's nodes, with one thread's scratch memory.
type worker struct {
	*graph
	brancher  *sparse.Brancher
	latest    branching
	work      int64  // in the units of Options.Work
	evaluated []bool // by action: whether it has been evaluated in this visit to a node

	// For a belief's states.
	rows []int32
	rest []float64

	inverses []float32 // by state: of a belief's probabilities; all absent between calls
	q        []float64 // by action
	queries  []query
	edges    []edge // a copy of one action's
	lanes    kernel.Row

	// For backUpVector.
	follow  [][]float64 // by observation
	futures []future    // by state
	backups int

	_ cacheLine
}

func newWorker(g *graph) *worker {
	n := tile.Padded(g.hidden)
	return &worker{
		graph:     g,
		brancher:  sparse.NewBrancher(g.tables),
		evaluated: make([]bool, g.actions, g.actions+len(cacheLine{})),
		rows:      make([]int32, n),
		rest:      make([]float64, n),
		inverses:  slices.Repeat([]float32{absent}, g.states),
		q:         make([]float64, wide*len(g.upper.corners)),
		follow:    make([][]float64, g.tables.Observations),
		futures:   make([]future, g.states),
	}
}

// node returns the node for a belief, which it makes if need be.
func (w *worker) node(x int, b sparse.Row) *node {
	hash := hashBelief(b)
	if n := w.find(b, hash); n != nil {
		return n
	}
	n := &node{visible: x, support: w.upper.support(b.Index), qNodes: make([]qNode, w.actions)}
	n.belief = sparse.Row{Index: n.support.states, P: slices.Clone(b.P)}
	w.updateLower(&n.lowerCache, x, b)
	q := w.byPoint(w.bestPoint(new(noUpperBound), b), b)
	for a := range n.qNodes {
		n.qNodes[a] = qNode{lower: math.Inf(-1), upper: q[a]}
	}
	n.upper = slices.Max(q)
	n.best.Store(n.vector)
	return w.insert(n, hash)
}

// branching is what follows an action at a node.
type branching struct {
	node     *node
	action   int
	reward   float64
	branches []sparse.Branch
}

// branches returns an action's reward and branches at n, until the next call.
// A trial often asks for the same ones twice running.
func (w *worker) branches(n *node, a int) (reward float64, branches []sparse.Branch) {
	if w.latest.node != n || w.latest.action != a {
		reward, branches = w.brancher.Branches(n.belief, a)
		w.latest = branching{n, a, reward, branches}
	}
	return w.latest.reward, w.latest.branches
}

// child returns the node at the end of an action's i'th edge. n must be locked, and is
// unlocked while the child is made.
func (w *worker) child(n *node, a, i int) *node {
	e := &n.qNodes[a].edges[i]
	if e.child == nil {
		n.Unlock()
		_, branches := w.branches(n, a)
		child := w.node(branches[i].Visible, branches[i].Belief)
		spinLock(&n.Mutex)
		e.child = cmp.Or(e.child, child)
	}
	return e.child
}

// evaluate brings an action's bounds at n up to date, and returns its branches. n must be locked.
// Every trial passes the nodes near the start, so evaluate works on a copy of the edges, and
// leaves n unlocked meanwhile.
func (w *worker) evaluate(n *node, a int) []sparse.Branch {
	q := &n.qNodes[a]
	w.edges = append(w.edges[:0], q.edges...)
	n.Unlock()
	reward, branches := w.branches(n, a)
	for _, b := range branches[len(w.edges):] {
		w.edges = append(w.edges, newEdge(b))
	}
	for i, b := range branches {
		w.addQuery(&w.edges[i].lowerCache, b.Visible, b.Belief)
		if i+1 == len(branches) || branches[i+1].Visible != b.Visible {
			w.runQueries(b.Visible)
		}
	}
	for i, b := range branches {
		w.updateUpper(&w.edges[i], b.Belief)
	}
	spinLock(&n.Mutex)
	if q.edges == nil {
		q.edges = append(make([]edge, 0, len(w.edges)), w.edges...)
	}
	var lower, upper float64
	for i := range q.edges {
		e := &q.edges[i]
		e.merge(&w.edges[i])
		lower += e.p * e.lower
		upper += e.p * e.upper
	}
	q.lower = reward + w.Discount()*lower
	q.upper = min(q.upper, reward+w.Discount()*upper)
	w.evaluated[a] = true
	return branches
}

// updateUpper brings the upper bound of an edge, whose belief is b, up to date, and
// takes both bounds of its child if they are better.
func (w *worker) updateUpper(e *edge, b sparse.Row) {
	w.work += workPerBranch + workPerBranchState*int64(len(b.Index))
	isNew := e.upperCache.seen < w.upper.rebuilt
	if isNew {
		e.peak = uselessPeak
	}
	found := w.bestPoint(&e.upperCache, b)
	if found != nil || isNew {
		e.upper = min(e.upper, slices.Max(w.byPoint(found, b)))
	}
	if e.child == nil {
		return
	}
	// Single precision can miss the last digits of the child's own progress.
	e.offer(e.child.best.Load(), b, w.first(int(e.visible)))
	if own := e.child.point.Load(); own != nil && own != found && slices.Max(own.q) < e.upper {
		e.upper = min(e.upper, slices.Max(w.byPoint(own, b)))
	}
}

// findOptimistic evaluates actions until the one with the best upper bound is up to
// date. The rest cannot matter to n's upper bound. n must be locked.
func (w *worker) findOptimistic(n *node) {
	clear(w.evaluated)
	for {
		for a := range n.qNodes {
			if n.qNodes[a].upper > n.qNodes[n.optimistic].upper {
				n.optimistic = a
			}
		}
		if w.evaluated[n.optimistic] {
			n.upper = n.qNodes[n.optimistic].upper
			return
		}
		w.evaluate(n, n.optimistic)
	}
}
