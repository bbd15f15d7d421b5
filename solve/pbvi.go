package solve

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// PBVI follows Pineau, Gordon and Thrun, "Point-based value iteration: An
// anytime algorithm for POMDPs". It backs up a set of beliefs until their
// values settle, and then adds each one's successor that is farthest from the
// set. It backs up the upper bound too, but is not guided by it.
func PBVI(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	p, err := endless(ctx, "pbvi", m, o)
	if err != nil {
		return Result{}, err
	}
	g := newGraph(ctx, p)
	open := func() bool { return ctx.Err() == nil && g.bounds().Gap() > p.Precision }
	for grown := true; open(); {
		// While the set still grows, a rough pass will do.
		const rough = 20
		var moved atomic.Bool
		moved.Store(true)
		for i := 0; moved.Swap(false) && open() && (i < rough || !grown); i++ {
			parallel.For(p.Threads, len(g.nodes), func(worker, i int) {
				if ctx.Err() == nil && g.workers[worker].update(g.nodes[len(g.nodes)-1-i], true) {
					moved.Store(true)
				}
			})
			if g.untidy() {
				g.tidy(ctx)
			}
			p.report(g.bounds(), g.snapshot)
		}
		if !grown {
			break
		}
		before := len(g.nodes)
		for _, n := range slices.Clone(g.nodes) {
			if len(g.nodes) < p.Points && ctx.Err() == nil {
				g.workers[0].addFarthest(n)
			}
		}
		grown = len(g.nodes) > before
	}
	g.tidy(ctx)
	return p.result(ctx, g.bounds(), g.snapshot()), nil
}

// addFarthest adds the successor of n that is farthest from all nodes.
func (w *worker) addFarthest(n *node) {
	action, edge, farthest := -1, 0, 1e-9
	for a := range n.arms {
		for i, b := range w.evaluate(n, a) {
			if e := &n.arms[a].edges[i]; e.child == nil {
				e.child, _ = w.find(b.Belief)
			}
			nearest := math.Inf(1)
			for k := len(w.nodes) - 1; k >= 0 && nearest > farthest; k-- {
				nearest = min(nearest, distance(b.Belief, w.nodes[k].belief))
			}
			if nearest > farthest {
				action, edge, farthest = a, i, nearest
			}
		}
	}
	if action >= 0 {
		w.child(n, action, edge)
	}
}

// distance returns the total variation distance between two beliefs.
func distance(a, b tabular.Row) float64 {
	shared := 0.0
	for i, j := 0, 0; i < len(a.Index) && j < len(b.Index); {
		switch {
		case a.Index[i] < b.Index[j]:
			i++
		case a.Index[i] > b.Index[j]:
			j++
		default:
			shared, i, j = shared+min(a.P[i], b.P[j]), i+1, j+1
		}
	}
	return 1 - shared
}
