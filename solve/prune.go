package solve

import (
	"context"

	"github.com/reckon/reckon/internal/parallel"
)

// needsPruning reports whether a bound has grown enough to be worth pruning.
func (g *graph) needsPruning() bool {
	return g.lower.size.Load() > g.mostVectors || g.upper.size.Load() > g.mostPoints
}

// prune prunes the bounds that have grown enough. No other thread may be using the graph.
func (g *graph) prune(ctx context.Context) {
	if g.lower.size.Load() > g.mostVectors {
		g.pruneLower(ctx)
		g.mostVectors = int64(pruningGrowth*float64(g.lower.size.Load())) + pruningVectors + int64(len(g.nodes)/nodesPerVector)
	}
	if g.upper.size.Load() > g.mostPoints {
		g.pruneUpper()
		g.mostPoints = int64(pruningGrowth*float64(g.upper.size.Load())) + pruningPoints
	}
}

// forNodes shares out all nodes among the workers.
func (g *graph) forNodes(do func(*worker, *node)) {
	const run = 64
	parallel.For(g.Threads, (len(g.nodes)-1)/run+1, func(worker, i int) {
		for _, n := range g.nodes[i*run : min((i+1)*run, len(g.nodes))] {
			do(g.workers[worker], n)
		}
	})
}

// pruneLower keeps each vector that is the best at some node. It also keeps those that
// follow such a vector's action, unless another that is kept dominates them.
func (g *graph) pruneLower(ctx context.Context) {
	g.forNodes(func(w *worker, n *node) {
		if ctx.Err() == nil {
			w.updateLower(&n.lowerCache, n.visible, n.belief)
		}
		n.best.Store(n.vector)
		n.vector.use()
	})
	g.lower.findReplacements(g.Threads)
	g.forNodes(func(_ *worker, n *node) {
		for _, e := range n.qNodes[n.vector.Action].edges {
			if e.child == nil && !e.isStale() {
				e.vector.replacement.use()
			}
		}
	})
	g.lower.prune(g.Threads)
}

// findReplacements tests each vector that is not yet used against the best at its witness.
func (l *lowerBound) findReplacements(threads int) {
	parallel.For(threads, len(l.stores), func(_, x int) {
		for page, lanes := range l.stores[x].since(0) {
			for _, v := range page.items[:lanes] {
				v.replacement = v
				if !v.used.Load() && v.witness != nil && dominates(v.witness.vector.Values, v.Values) {
					v.replacement = v.witness.vector
				}
			}
		}
	})
}

// prune drops the vectors that are not marked as used, and clears the marks.
func (l *lowerBound) prune(threads int) {
	parallel.For(threads, len(l.stores), func(_, x int) {
		l.stores[x].keep(func(v *alpha) bool {
			keep := v.used.Swap(false) || v == l.fallback[x]
			if !keep {
				l.release(v)
			}
			return keep
		})
	})
}

// release keeps a vector's memory for a later one.
func (l *lowerBound) release(v *alpha) {
	v.generation++
	l.size.Add(-1)
	spinLock(&l.Mutex)
	defer l.Unlock()
	l.free = append(l.free, v)
}

// pruneUpper drops each point that a newer one of its node replaces, and lowers the corners.
// A point's gain is measured from the corners. So once those have fallen far, the old gains
// would hide the new points, and a rebuild has all measured and searched again.
func (g *graph) pruneUpper() {
	g.cornerFall += g.lowerCorners()
	rebuild := g.cornerFall > rebuildShare*g.bounds().Gap()
	if rebuild {
		g.cornerFall = 0
		g.upper.rebuilt = g.upper.serial.Add(1)
	}
	g.upper.size.Store(0)
	parallel.For(g.Threads, len(g.upper.all), func(worker, i int) {
		points := &g.upper.all[i].points
		if rebuild {
			g.workers[worker].storeAgain(points)
		} else {
			points.keep((*point).isLatest)
		}
		g.upper.size.Add(int64(points.size.Load()))
	})
}

func (p *point) isLatest() bool { return p.node.point.Load() == p }

// storeAgain empties a store, and adds its latest points with their present gains.
func (w *worker) storeAgain(points *tileStore[point]) {
	var latest []*point
	points.keep(func(p *point) bool {
		if p.isLatest() {
			latest = append(latest, p)
		}
		return false
	})
	for _, p := range latest {
		if gain, useful := w.gain(p, w.slack(p.node)); useful {
			w.upper.store(p, gain, w.upper.rebuilt)
		}
	}
}

// lowerCorners moves the bounds of the beliefs that are certain into the corners, and
// returns the largest fall in a state's value.
func (g *graph) lowerCorners() (fall float64) {
	for _, n := range g.certain {
		s := int(n.belief.Index[0])
		_, before := g.upper.corners.best(s, g.actions)
		fall = max(fall, before-n.upper)
		for a := range n.qNodes {
			corner := g.upper.corners.at(s, a)
			*corner = min(*corner, n.qNodes[a].upper)
		}
	}
	return fall
}
