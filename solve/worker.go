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
	brancher *sparse.Brancher
	latest   branching
	work     int64  // in the units of Options.Work
	fresh    []bool // by action: whether it has been evaluated in this visit to a node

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
		graph:    g,
		brancher: sparse.NewBrancher(g.tables),
		fresh:    make([]bool, g.actions, g.actions+len(cacheLine{})),
		rows:     make([]int32, n),
		rest:     make([]float64, n),
		inverses: slices.Repeat([]float32{absent}, g.states),
		q:        make([]float64, wide*len(g.upper.corners)),
		follow:   make([][]float64, g.tables.Observations),
		futures:  make([]future, g.states),
	}
}

// node returns the node for a belief, which it makes if need be.
func (w *worker) node(x int, b sparse.Row) *node {
	hash := hashBelief(b)
	if n := w.find(b, hash); n != nil {
		return n
	}
	n := &node{visible: x, support: w.upper.support(b.Index), arms: make([]arm, w.actions)}
	n.belief = sparse.Row{Index: n.support.states, P: slices.Clone(b.P)}
	w.raise(&n.lowerCache, x, b)
	q := w.byPoint(w.bestPoint(new(noUpperBound), b), b)
	for a := range n.arms {
		n.arms[a] = arm{lower: math.Inf(-1), upper: q[a]}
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

// child returns the node at the end of an action's i'th edge. n must be locked.
func (w *worker) child(n *node, a, i int) *node {
	e := &n.arms[a].edges[i]
	if e.child == nil {
		n.Unlock()
		_, branches := w.branches(n, a)
		child := w.node(branches[i].Visible, branches[i].Belief)
		acquire(&n.Mutex)
		e.child = cmp.Or(e.child, child)
	}
	return e.child
}

// evaluate brings an action's bounds at n up to date, and returns its branches. n must be locked.
// Every trial passes the nodes near the start, so evaluate works on a copy of the edges, and
// leaves n unlocked meanwhile.
func (w *worker) evaluate(n *node, a int) []sparse.Branch {
	arm := &n.arms[a]
	w.edges = append(w.edges[:0], arm.edges...)
	n.Unlock()
	reward, branches := w.branches(n, a)
	for _, b := range branches[len(w.edges):] {
		w.edges = append(w.edges, edge{upperCache: noUpperBound, p: b.P, visible: int32(b.Visible), observation: int32(b.Observation)})
	}
	for i, b := range branches {
		w.ask(&w.edges[i].lowerCache, b.Visible, b.Belief)
		if i+1 == len(branches) || branches[i+1].Visible != b.Visible {
			w.answer(b.Visible)
		}
	}
	for i, b := range branches {
		w.tighten(&w.edges[i], b.Belief)
	}
	acquire(&n.Mutex)
	if arm.edges == nil {
		arm.edges = append(make([]edge, 0, len(w.edges)), w.edges...)
	}
	var lower, upper float64
	for i := range arm.edges {
		e := &arm.edges[i]
		e.merge(&w.edges[i])
		lower += e.p * e.lower
		upper += e.p * e.upper
	}
	arm.lower = reward + w.Discount()*lower
	arm.upper = min(arm.upper, reward+w.Discount()*upper)
	w.fresh[a] = true
	return branches
}

// tighten brings the upper bound of an edge, whose belief is b, up to date, and
// takes both bounds of its child if they are better.
func (w *worker) tighten(e *edge, b sparse.Row) {
	w.work += workPerBranch + workPerBranchState*int64(len(b.Index))
	found := w.bestPoint(&e.upperCache, b)
	if found != nil || math.IsInf(e.upper, 1) {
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

// findLeader evaluates actions until the one with the best upper bound is up to
// date. The rest cannot matter to n's upper bound. n must be locked.
func (w *worker) findLeader(n *node) {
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

// In place of one action to try.
const everyAction, noAction = -1, -2

// backUp backs up both bounds at n, and reports whether either moved. For the
// lower bound it tries the leader, the best action so far, and one more or everyAction.
func (w *worker) backUp(n *node, try int) (moved bool) {
	acquire(&n.Mutex)
	defer n.Unlock()
	w.findLeader(n)
	w.raise(&n.lowerCache, n.visible, n.belief)
	slack := w.slack(n)
	raised := w.backUpLower(n, try, slack)
	lowered := w.backUpUpper(n, slack)
	return raised || lowered
}

// slack returns the least gain at n that is worth storing.
func (w *worker) slack(n *node) float64 {
	b := Bounds{n.lower, n.upper}
	// The smallest reward sets a scale for a value that only tends to 0.
	noise := 10 * rounding * max(math.Abs(n.upper), w.smallest)
	return max(noise, slackShare*min(w.precision(b), b.Gap())/(1+w.tail))
}

// backUpPolicy backs up the lower bound at n by the action of its best vector alone.
func (w *worker) backUpPolicy(n *node) {
	acquire(&n.Mutex)
	defer n.Unlock()
	a := w.greedyAction(n)
	w.storeVector(n, a, w.slack(n))
}

// greedyAction evaluates the action of the best policy so far, and returns it. n must be locked.
func (w *worker) greedyAction(n *node) int {
	w.raise(&n.lowerCache, n.visible, n.belief)
	a := n.vector.Action
	w.evaluate(n, a)
	return a
}

func (w *worker) backUpLower(n *node, try int, slack float64) (raised bool) {
	best := n.leader
	for a := range n.arms {
		arm := &n.arms[a]
		wanted := try == everyAction || a == try || a == n.vector.Action
		if wanted && !w.fresh[a] && arm.upper > max(n.lower, n.arms[best].lower) {
			w.evaluate(n, a)
		}
		if w.fresh[a] && arm.lower > n.arms[best].lower {
			best = a
		}
	}
	return w.storeVector(n, best, slack)
}

// storeVector adds the vector of an action that has just been evaluated, if it gains more than slack.
func (w *worker) storeVector(n *node, a int, slack float64) (raised bool) {
	raised = n.arms[a].lower > n.lower+slack
	if raised {
		w.edges = append(w.edges[:0], n.arms[a].edges...)
		n.Unlock()
		v := w.backUpVector(n.visible, a, w.edges)
		v.witness = n
		w.lower.add(v)
		acquire(&n.Mutex)
		n.offer(v, n.belief, w.first(n.visible))
	}
	n.best.Store(n.vector)
	return raised
}

func (w *worker) backUpUpper(n *node, slack float64) (lowered bool) {
	if old := n.point.Load(); old != nil && n.upper >= slices.Max(old.q)-slack {
		return false
	}
	p := &point{n, make([]float64, len(n.arms))}
	for a := range p.q {
		p.q[a] = n.arms[a].upper
	}
	n.point.Store(p)
	if gain := slices.Max(w.byCorners(n.belief)) - n.upper; gain > max(slack, pointShare*(n.upper-n.lower)) {
		w.upper.add(p, gain)
	}
	return true
}
