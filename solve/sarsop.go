package solve

import (
	"context"
	"slices"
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
// to sample deeper, some trials follow the best policy so far, some make a detour
// for information, and some only back up the last path again. Each thread runs trials
// of its own on the shared bounds.
//
// It is weak where the discount is close to 1, since trials must then be long.
func SARSOP(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	return pointBased("sarsop").run(ctx, m, o, runTrials)
}

// sarsop is what the threads of a search share.
type sarsop struct {
	*graph
	pause sync.RWMutex // trials hold it for reading
	// depth limits a trial, and grows each time that it does.
	depth         atomic.Int64
	stalledTrials atomic.Int64 // since a bound last moved
}

// sampler runs one thread's trials.
type sampler struct {
	*worker
	shared *sarsop
	rand   reckon.Rand

	// The trial under way.
	path  []visit
	limit int   // of the path's length
	at    *node // nil once the descent is over
	state int   // the true one, in a detour
	// targetGap is the gap that needs no closing, at the depth reached.
	targetGap float64

	schedule schedule
}

// visit is a step of a trial.
type visit struct {
	node *node
	try  int
}

func runTrials(ctx context.Context, p *problem) Result {
	s := &sarsop{graph: newGraph(ctx, p)}
	s.depth.Store(initialDepth)
	newSampler := func(i int) *sampler {
		return &sampler{worker: s.workers[i], shared: s, rand: reckon.NewRand(uint64(i))}
	}
	running, stop := context.WithCancel(ctx)
	var others sync.WaitGroup
	for i := 1; i < p.Threads; i++ {
		others.Go(func() {
			for t := newSampler(i); running.Err() == nil; {
				t.trial(running)
			}
		})
	}
	for t := newSampler(0); ctx.Err() == nil && s.stalledTrials.Load() < mostStalledTrials; {
		b := s.bounds()
		p.report(b, s.snapshot)
		if p.converged(b) || p.spent(t.work) {
			break
		}
		t.trial(ctx)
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

// trial runs a trial of the kind whose turn it is.
func (t *sampler) trial(ctx context.Context) {
	t.shared.pause.RLock()
	defer t.shared.pause.RUnlock()
	before, began, kind := t.bounds(), t.work, t.schedule.next()
	switch kind {
	case optimistic:
		t.begin(optimisticAim * before.Gap())
		t.descend(ctx, t.optimisticAction)
	case greedy:
		t.begin(greedyAim * before.Gap())
		t.descend(ctx, t.greedyAction)
	case detour:
		t.begin(detourAim * before.Gap())
		t.detour(ctx)
	}
	if kind == replay {
		t.replay(ctx)
	} else {
		t.ascend(ctx)
	}
	after := t.bounds()
	t.schedule.record(outcome{
		kind: kind, work: t.work - began, cutShort: len(t.path) >= t.limit,
		raised: after.Lower - before.Lower, lowered: before.Upper - after.Upper,
	})
}

// replay backs up the best policy along the last path again. As in modified policy
// iteration, that carries its values further ahead, and it takes no new nodes.
func (t *sampler) replay(ctx context.Context) {
	for i := len(t.path) - 1; i >= 0 && ctx.Err() == nil; i-- {
		t.backUpPolicy(t.path[i].node)
	}
}

// begin starts a trial that aims for a gap, at the root that most exceeds it.
func (t *sampler) begin(aim float64) {
	var pick picker
	for i, n := range t.starts {
		pick.offer(i, t.roots[i].P*(n.bounds().Gap()-aim), &t.rand)
	}
	t.at = t.starts[pick.index]
	t.targetGap = aim
	t.path = t.path[:0]
	t.limit = int(t.shared.depth.Load())
}

// enter adds n to the path, with an action that its backup is to try.
func (t *sampler) enter(n *node, try int) {
	n.visitors.Add(1)
	t.path = append(t.path, visit{n, try})
}

// ascend backs up the path's nodes, deepest first.
func (t *sampler) ascend(ctx context.Context) {
	if len(t.path) >= t.limit {
		t.shared.depth.Add(1)
	}
	moved := false
	for _, v := range slices.Backward(t.path) {
		if ctx.Err() == nil && t.backUp(v.node, v.try) {
			moved = true
		}
		v.node.visitors.Add(-1)
	}
	if moved {
		t.shared.stalledTrials.Store(0)
	} else {
		t.shared.stalledTrials.Add(1)
	}
}

// descend extends the path by a rule that chooses an action at a locked node, and evaluates it.
func (t *sampler) descend(ctx context.Context, choose func(*node) int) {
	for t.at != nil && ctx.Err() == nil {
		n := t.at
		t.enter(n, noAction)
		if len(t.path) >= t.limit {
			return
		}
		spinLock(&n.Mutex)
		t.at = t.mostUncertainChild(n, choose(n))
		n.Unlock()
	}
}

// optimisticAction returns the action with the best upper bound.
func (t *sampler) optimisticAction(n *node) int {
	t.findOptimistic(n)
	return n.optimistic
}

// mostUncertainChild returns the child after a whose bounds most need tightening, or nil if none do.
// They need only bring a's upper bound within the target of n's lower bound, which is
// far less than closing their own gaps where a is a poor action.
func (t *sampler) mostUncertainChild(n *node, a int) *node {
	q := &n.qNodes[a]
	edges := q.edges
	t.targetGap += max(0, n.lower-q.lower)
	excess := q.upper - q.lower - t.targetGap
	if excess <= 0 {
		return nil
	}
	goesOn := 0.0 // the probability that the episode does
	for i := range edges {
		goesOn += edges[i].p
	}
	t.targetGap /= t.Discount() * goesOn
	var pick picker
	for i := range edges {
		e := &edges[i]
		pick.offer(i, e.p*(e.gap()-t.targetGap)/(1+virtualLoss*e.visitors()), &t.rand)
	}
	if pick.best == 0 {
		return nil
	}
	// Nor need the child close more than the whole excess.
	e := &edges[pick.index]
	t.targetGap = max(t.targetGap, e.gap()-excess/(t.Discount()*e.p))
	return t.child(n, a, pick.index)
}

// picker picks among positive scores, with some noise so that trials part ways.
type picker struct {
	index int
	best  float64
}

func (p *picker) offer(i int, score float64, r *reckon.Rand) {
	if score <= 0 {
		return
	}
	if noisy := score * r.Float64(); noisy > p.best {
		p.index = i
		p.best = noisy
	}
}
