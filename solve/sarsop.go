package solve

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// SARSOP follows Kurniawati, Hsu and Lee, "SARSOP: Efficient Point-Based POMDP
// Planning by Approximating Optimally Reachable Belief Spaces".
//
// A trial descends from the start belief by the action with the best upper
// bound and the observation with the most excess uncertainty, and backs up both
// bounds on its way back. In place of the paper's learned predictions of where
// to sample deeper, some trials follow the best policy so far. Each thread runs
// trials of its own on the shared bounds.
//
// It is weak where the discount is close to 1, since trials must then be long.
func SARSOP(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	p, err := endless(ctx, "sarsop", m, o)
	if err != nil {
		return Result{}, err
	}
	s := &sarsop{graph: newGraph(ctx, p)}
	s.depth.Store(firstDepth)
	running, stop := context.WithCancel(ctx)
	var others sync.WaitGroup
	for i, w := range s.workers[1:] {
		others.Go(func() {
			for r := reckon.NewRand(uint64(i + 1)); running.Err() == nil; {
				s.trial(running, w, &r)
			}
		})
	}
	for r := reckon.NewRand(0); ctx.Err() == nil && s.idle.Load() < mostIdle; {
		b := s.bounds()
		if p.report(b, s.snapshot); b.Gap() <= p.Precision || p.Work > 0 && s.workers[0].work >= p.Work {
			break
		}
		if s.trial(ctx, s.workers[0], &r); s.untidy() {
			s.pause.Lock()
			s.tidy(ctx)
			s.pause.Unlock()
		}
	}
	stop()
	others.Wait()
	s.tidy(ctx)
	return p.result(ctx, s.bounds(), s.snapshot()), nil
}

type sarsop struct {
	*graph
	pause sync.RWMutex // trials hold it for reading
	// depth limits a trial, and grows each time that it does.
	depth atomic.Int64
	idle  atomic.Int64 // trials since a bound last moved
}

const (
	narrowing   = 0.5 // the share of the start's gap that a trial aims for
	greedyShare = 0.3 // of trials, that follow the best policy so far and go deeper
	firstDepth  = 40
	// After so many trials that change nothing, rounding stands in the way.
	mostIdle = 10_000
)

func (s *sarsop) trial(ctx context.Context, w *worker, r *reckon.Rand) {
	s.pause.RLock()
	defer s.pause.RUnlock()
	// enough is the gap that needs no closing, at the depth reached.
	enough, greedy := narrowing*s.bounds().Gap(), r.Float64() < greedyShare
	if greedy {
		enough *= narrowing
	}
	var pick picker
	for i, n := range s.starts {
		pick.offer(i, s.roots[i].P*(n.bounds().Gap()-enough), r)
	}
	w.path = w.path[:0]
	for n, limit := s.starts[pick.index], s.depth.Load(); n != nil && ctx.Err() == nil; {
		if w.path = append(w.path, n); int64(len(w.path)) >= limit {
			s.depth.Add(1)
			break
		}
		n, enough = w.descend(n, enough, greedy, r)
	}
	s.idle.Add(1)
	for i := len(w.path) - 1; i >= 0 && ctx.Err() == nil; i-- {
		if w.update(w.path[i], false) {
			s.idle.Store(0)
		}
	}
}

// descend returns the child of n whose bounds most need tightening, or nil if
// none do, and the gap that is enough there.
func (w *worker) descend(n *node, enough float64, greedy bool, r *reckon.Rand) (*node, float64) {
	acquire(&n.Mutex)
	defer n.Unlock()
	var a int
	if greedy {
		w.raise(&n.floor, n.visible, n.belief)
		a = n.vector.Action
		w.evaluate(n, a)
	} else {
		w.lead(n)
		a = n.leader
	}
	edges, lasts := n.arms[a].edges, 0.0
	for i := range edges {
		lasts += edges[i].p
	}
	enough /= w.Discount() * lasts
	var pick picker
	for i := range edges {
		e := &edges[i]
		pick.offer(i, e.p*(e.upper-e.lower-enough), r)
	}
	if pick.best == 0 {
		return nil, 0
	}
	return w.child(n, a, pick.index), enough
}

// picker picks among positive scores, with some noise so that threads part ways.
type picker struct {
	index int
	best  float64
}

func (p *picker) offer(i int, score float64, r *reckon.Rand) {
	if score > 0 {
		if score *= r.Float64(); score > p.best {
			p.index, p.best = i, score
		}
	}
}
