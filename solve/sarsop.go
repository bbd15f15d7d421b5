package solve

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// SARSOP follows Kurniawati, Hsu and Lee, "SARSOP: Efficient Point-Based POMDP
// Planning by Approximating Optimally Reachable Belief Spaces" (2008).
//
// A trial descends from the start belief by the action with the best upper
// bound and the observation with the most excess uncertainty, and backs up both
// bounds on its way back. In place of the paper's learned predictions of where
// to sample deeper, some trials follow the best policy so far. Each thread runs
// trials of its own on the shared bounds.
//
// It is weak where the discount is close to 1, since trials must then be long.
func SARSOP(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	return pointBased("sarsop", m).run(ctx, m, o, runTrials)
}

type sarsop struct {
	*graph
	pause sync.RWMutex // trials hold it for reading
	// depth limits a trial, and grows each time that it does.
	depth      atomic.Int64
	idleTrials atomic.Int64 // since a bound last moved
}

func runTrials(ctx context.Context, p *problem) Result {
	s := &sarsop{graph: newGraph(ctx, p)}
	s.depth.Store(firstDepth)
	running, stop := context.WithCancel(ctx)
	var others sync.WaitGroup
	for i, w := range s.workers[1:] {
		others.Go(func() {
			r := reckon.NewRand(uint64(i + 1))
			for running.Err() == nil {
				s.trial(running, w, &r)
			}
		})
	}
	w, r := s.workers[0], reckon.NewRand(0)
	for ctx.Err() == nil && s.idleTrials.Load() < mostIdleTrials {
		b := s.bounds()
		p.report(b, s.snapshot)
		if p.converged(b) || p.spent(w.work) {
			break
		}
		s.trial(ctx, w, &r)
		if s.needsPruning() {
			s.pause.Lock()
			s.prune(ctx)
			s.pause.Unlock()
		}
	}
	stop()
	others.Wait()
	return s.result(ctx)
}

func (s *sarsop) trial(ctx context.Context, w *worker, r *reckon.Rand) {
	s.pause.RLock()
	defer s.pause.RUnlock()
	// enough is the gap that needs no closing, at the depth reached.
	enough := narrowing * s.bounds().Gap()
	greedy := r.Float64() < greedyShare
	if greedy {
		enough *= narrowing
	}
	var pick picker
	for i, n := range s.starts {
		pick.offer(i, s.roots[i].P*(n.bounds().Gap()-enough), r)
	}
	w.path = w.path[:0]
	limit := s.depth.Load()
	for n := s.starts[pick.index]; n != nil && ctx.Err() == nil; {
		w.path = append(w.path, n)
		if int64(len(w.path)) >= limit {
			s.depth.Add(1)
			break
		}
		n, enough = w.descend(n, enough, greedy, r)
	}
	s.idleTrials.Add(1)
	for i := len(w.path) - 1; i >= 0 && ctx.Err() == nil; i-- {
		if w.backUp(w.path[i], false) {
			s.idleTrials.Store(0)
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
		w.raise(&n.lowerCache, n.visible, n.belief)
		a = n.vector.Action
		w.evaluate(n, a)
	} else {
		w.findLeader(n)
		a = n.leader
	}
	edges := n.arms[a].edges
	goesOn := 0.0 // the probability that the episode does
	for i := range edges {
		goesOn += edges[i].p
	}
	enough /= w.Discount() * goesOn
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
	if score <= 0 {
		return
	}
	if noisy := score * r.Float64(); noisy > p.best {
		p.index, p.best = i, noisy
	}
}
