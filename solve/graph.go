package solve

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// graph is the beliefs that a point-based solver has met, with the two bounds
// that their backups have built. Any number of workers may back up nodes at
// once; only prune needs the graph to itself.
type graph struct {
	*problem
	lower   *lowerBound
	upper   *upperBound
	starts  []*node // for each root
	workers []*worker

	sync.Mutex // for these
	nodes      []*node
	certain    []*node // those with one state
	byHash     map[uint64]*node
	// The sizes of the bounds at which to prune them next.
	mostVectors, mostPoints int64
	// cornerFall is how far a corner may have fallen since the points' gains were last worked out.
	cornerFall float64
}

// node is a belief.
type node struct {
	visible  int
	belief   sparse.Row
	support  *support
	point    atomic.Pointer[point]
	best     atomic.Pointer[alpha] // lowerCache.vector, for other nodes to read
	visitors atomic.Int32          // the trials whose paths it is on

	sync.Mutex
	lowerCache
	upper  float64
	qNodes []qNode // by action
	// optimistic is the action with the best upper bound.
	optimistic int
}

// qNode is an action at a node, with bounds on its value. Its edges are made when it first looks best.
type qNode struct {
	lower, upper float64
	edges        []edge
}

// edge is what may be seen after an action. Its belief is not stored, since
// working it out again costs less than the memory would.
type edge struct {
	lowerCache
	upperCache
	p                    float64
	child                *node // nil until it is visited
	visible, observation int32
}

func newEdge(b sparse.Branch) edge {
	return edge{upperCache: noUpperBound, p: b.P, visible: int32(b.Visible), observation: int32(b.Observation)}
}

// visitors returns how many trials are under way below e.
func (e *edge) visitors() float64 {
	if e.child == nil {
		return 0
	}
	return float64(e.child.visitors.Load())
}

func (e *edge) gap() float64 { return e.upper - e.lower }

// merge takes the bounds of an updated copy of e, unless another thread has found better ones.
func (e *edge) merge(updated *edge) {
	if e.isStale() || updated.lower >= e.lower {
		e.lowerCache = updated.lowerCache
	}
	if updated.upper <= e.upper {
		e.upperCache = updated.upperCache
	}
}

// pointBased is what SARSOP and PBVI take to start. For each pair of state and
// action there are both initial bounds and a lane of a tile, of which the last two
// come in whole lines.
func pointBased(name string) method {
	return method{name: name, bytesPerPair: 8 + 8 + 4, bytesPerState: 2 * lineBytes, bytesPerStateAndThread: 64}
}

func newGraph(ctx context.Context, p *problem) *graph {
	p.rough = p.hidden > 1 // trials make up for it
	blind, q := p.initialBounds(ctx, fibWork)
	g := &graph{
		problem: p, lower: newLowerBound(p, blind), upper: newUpperBound(p, q), byHash: map[uint64]*node{},
		mostVectors: pruningVectors, mostPoints: pruningPoints,
	}
	for range p.Threads {
		g.workers = append(g.workers, newWorker(g))
	}
	for _, root := range p.roots {
		g.starts = append(g.starts, g.workers[0].node(root.Visible, root.Belief))
	}
	return g
}

// singleScale returns the factor that brings values near 1, to keep them within
// the range of single precision. It is a power of two, so it rounds nothing.
func (p *problem) singleScale() float64 {
	typical := math.Sqrt(p.smallest) * math.Sqrt(max(p.smallest, p.rewards.size()))
	_, exponent := math.Frexp(typical)
	return min(math.Ldexp(1, -exponent), math.MaxFloat64)
}

// spinLock locks m, spinning first.
func spinLock(m *sync.Mutex) {
	for range lockSpins {
		if m.TryLock() {
			return
		}
	}
	m.Lock()
}

// hashBelief gives the same hash to beliefs that differ only by rounding.
func hashBelief(b sparse.Row) (hash uint64) {
	const (
		roundedBits = 14
		stateShift  = 40
		multiplier  = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
		foldShift   = 29
	)
	for k, s := range b.Index {
		rounded := (math.Float64bits(b.P[k]) + 1<<(roundedBits-1)) >> roundedBits
		hash = (hash ^ uint64(s)<<stateShift ^ rounded) * multiplier
		hash ^= hash >> foldShift
	}
	return hash
}

// find returns the node for a belief with this hash, or nil. Sharing one node
// among close beliefs is safe: an edge evaluates its child's bounds at its own belief.
func (g *graph) find(b sparse.Row, hash uint64) *node {
	spinLock(&g.Mutex)
	defer g.Unlock()
	return g.lookUp(b, hash)
}

func (g *graph) lookUp(b sparse.Row, hash uint64) *node {
	if n := g.byHash[hash]; n != nil && slices.Equal(n.belief.Index, b.Index) {
		return n
	}
	return nil
}

// insert adds n and returns it, or else the node that another thread has added for its belief.
func (g *graph) insert(n *node, hash uint64) *node {
	spinLock(&g.Mutex)
	defer g.Unlock()
	if other := g.lookUp(n.belief, hash); other != nil {
		return other
	}
	g.byHash[hash] = n
	g.nodes = append(g.nodes, n)
	if len(n.belief.Index) == 1 {
		g.certain = append(g.certain, n)
	}
	return n
}

func (n *node) bounds() Bounds {
	spinLock(&n.Mutex)
	defer n.Unlock()
	return Bounds{n.lower, n.upper}
}

func (g *graph) bounds() (total Bounds) {
	for i, n := range g.starts {
		b := n.bounds()
		total.Lower += g.roots[i].P * b.Lower
		total.Upper += g.roots[i].P * b.Upper
	}
	return total
}

func (g *graph) snapshot() *tabular.Policy { return g.policy(g.lower.vectors()) }

// result prunes the vectors a last time, and returns the bounds with their policy.
func (g *graph) result(ctx context.Context) Result {
	g.pruneLower(ctx)
	return Result{Bounds: g.bounds(), Policy: g.snapshot()}
}
