package solve

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// PBVI follows Pineau, Gordon and Thrun, "Point-based value iteration: An
// anytime algorithm for POMDPs" (2003). It backs up a set of beliefs until their
// values settle, and then adds each one's successor that is farthest from the
// set. It backs up the upper bound too, but is not guided by it.
func PBVI(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	return pointBased("pbvi").run(ctx, m, o, func(ctx context.Context, p *problem) Result {
		g := newGraph(ctx, p)
		for grown := true; grown && g.open(ctx); {
			g.passes(ctx, roughPasses)
			grown = g.expand(ctx, cmp.Or(p.Points, defaultPoints))
		}
		g.passes(ctx, math.MaxInt)
		return g.result(ctx)
	})
}

// open reports whether PBVI is to go on.
func (g *graph) open(ctx context.Context) bool {
	var work int64
	for _, w := range g.workers {
		work += w.work
	}
	return ctx.Err() == nil && !g.converged(g.bounds()) && !g.spent(work)
}

// passes backs up all nodes, newest first, until no bound moves or it has done so most times.
// The best actions change far more slowly than the values, so most passes try no others.
func (g *graph) passes(ctx context.Context, most int) {
	var moved atomic.Bool
	for pass := 0; pass < most && g.open(ctx); pass++ {
		try := noAction
		if !moved.Swap(false) || pass%fullPassInterval == 0 {
			try = everyAction
		}
		parallel.For(g.Threads, len(g.nodes), func(worker, i int) {
			if ctx.Err() == nil && g.workers[worker].backUp(g.nodes[len(g.nodes)-1-i], try) {
				moved.Store(true)
			}
		})
		if g.needsPruning() {
			g.prune(ctx)
		}
		g.report(g.bounds(), g.snapshot)
		if try == everyAction && !moved.Load() {
			return
		}
	}
}

// expand adds a successor of each node, up to most nodes in all, and reports whether it added any.
func (g *graph) expand(ctx context.Context, most int) (grown bool) {
	parents := slices.Clone(g.nodes)
	for _, n := range parents {
		if len(g.nodes) < most && ctx.Err() == nil {
			g.workers[0].addFarthest(n)
		}
	}
	return len(g.nodes) > len(parents)
}

// addFarthest adds the successor of n that is farthest from all nodes.
func (w *worker) addFarthest(n *node) {
	n.Lock()
	defer n.Unlock()
	action, edge, farthest := -1, 0, sameBelief
	for a := range n.qNodes {
		for i, b := range w.evaluate(n, a) {
			if e := &n.qNodes[a].edges[i]; e.child == nil {
				e.child = w.find(b.Belief, hashBelief(b.Belief))
			}
			nearest := math.Inf(1)
			for k := len(w.nodes) - 1; k >= 0 && nearest > farthest; k-- {
				nearest = min(nearest, distance(b.Belief, w.nodes[k].belief))
			}
			if nearest > farthest {
				action = a
				edge = i
				farthest = nearest
			}
		}
	}
	if action >= 0 {
		w.child(n, action, edge)
	}
}

// distance returns the total variation distance between two beliefs.
func distance(a, b sparse.Row) float64 {
	shared := 0.0
	for i, j := 0, 0; i < len(a.Index) && j < len(b.Index); {
		switch {
		case a.Index[i] < b.Index[j]:
			i++
		case a.Index[i] > b.Index[j]:
			j++
		default:
			shared += min(a.P[i], b.P[j])
			i++
			j++
		}
	}
	return 1 - shared
}
