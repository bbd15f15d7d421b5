package pomcp

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// wave is the scratch memory of simulations that run in lockstep.
type wave[S, A, O any] struct {
	all     []simulation[S, A]
	running []int32 // those that are still in the tree
	leaving []int32 // those that have left it before their episodes ended
	batch   sim.Batch[S, A, O]
	states  []S
	depths  []int
	returns []float64
}

type simulation[S, A any] struct {
	state   S
	node    *node
	path    []visit[A]
	created bool    // whether it made the node at which it left the tree
	value   float64 // of that leaf
}

// simulateWave is simulate for many states at once.
func (t *tree[S, A, O]) simulateWave(root *node, belief reckon.Distribution[S], run *search.Run[A]) {
	w := &t.wave
	grow := t.used() < t.bytes
	size := min(max(minWave, run.Iterations/waveShare), maxWave, run.MaxIterations-run.Iterations)
	w.all = slices.Grow(w.all[:0], size)[:size]
	w.running = w.running[:0]
	w.leaving = w.leaving[:0]
	for i := range w.all {
		s := t.drawStart(belief, run.MaxIterations-run.Iterations-i)
		w.all[i] = simulation[S, A]{state: s, node: root, path: w.all[i].path[:0]}
		w.running = append(w.running, int32(i))
	}
	for len(w.running) > 0 {
		t.stepWave(grow)
	}
	t.evaluateWave()
	if run.Clock.Stopped() { // its steps were cut short, and the search is over
		return
	}
	for i := range w.all {
		s := &w.all[i]
		for _, v := range s.path {
			v.edge.pending--
		}
		t.backUp(s.path, s.value)
	}
	run.Iterations += size
}

// stepWave takes each running simulation one step down the tree.
func (t *tree[S, A, O]) stepWave(grow bool) {
	w, b := &t.wave, &t.wave.batch
	w.states = w.states[:0]
	for _, i := range w.running {
		w.states = append(w.states, w.all[i].state)
	}
	var none A
	b.Load(w.states, none, true)
	b.Actions = b.Actions[:0]
	for _, i := range w.running {
		s := &w.all[i]
		e := t.chooseInWave(s, grow)
		s.path = append(s.path, visit[A]{node: s.node, edge: e})
		b.Actions = append(b.Actions, e.action)
	}
	t.sim.StepBatchFrom(b, &t.rand)

	still := w.running[:0]
	for k, i := range w.running {
		s := &w.all[i]
		last := &s.path[len(s.path)-1]
		step := outcome[S]{b.Next[k], b.Rewards[k]}
		last.reward = step.reward
		if b.Done[k] || len(s.path) == t.config.Depth {
			continue
		}
		if t.config.Widen {
			s.node, s.created, step = t.widenObservations(last.edge, step, b.Observations[k], grow)
		} else {
			s.node, s.created = t.child(last.edge, b.Observations[k], grow)
		}
		s.state = step.state
		last.reward = step.reward
		if s.node == nil || s.created || s.node.size == 0 && !grow {
			w.leaving = append(w.leaving, i)
			continue
		}
		if s.node.size == 0 {
			t.open(s.node, s.state)
		}
		still = append(still, i)
	}
	w.running = still
}

// chooseInWave is choose, with the pending simulations counted as visits. An edge
// that has only those is taken to be as good as the node's first estimate.
func (t *tree[S, A, O]) chooseInWave(s *simulation[S, A], grow bool) *edge[A] {
	n := s.node
	isPending := func(e edge[A]) bool { return e.pending > 0 }
	// Edges may move only while no path leads through them.
	if t.sim.Sampler != nil && grow && !slices.ContainsFunc(t.edges.Run(n.first, n.size), isPending) {
		t.widenActions(n, s.state, len(s.path))
	}
	edges := t.edges.Run(n.first, n.size)
	c := t.exploration(n.visits)
	best, top := &edges[0], math.Inf(-1)
	for i := range edges {
		e := &edges[i]
		tries := e.visits + int(e.pending)
		if tries == 0 {
			best = e
			break
		}
		value := e.value
		if e.visits == 0 {
			value = n.leafValue
		}
		ucb := value + c/math.Sqrt(float64(tries))
		if ucb > top || ucb == top && e.pending < best.pending {
			best, top = e, ucb
		}
	}
	n.visits++
	best.pending++
	return best
}

// evaluateWave values the leaves at which simulations left the tree.
func (t *tree[S, A, O]) evaluateWave() {
	w := &t.wave
	w.states = w.states[:0]
	w.depths = w.depths[:0]
	for _, i := range w.leaving {
		w.states = append(w.states, w.all[i].state)
		w.depths = append(w.depths, t.config.Depth-len(w.all[i].path))
	}
	w.returns = search.Sized(w.returns, len(w.states))
	if value := t.sim.Heuristics.Value; value != nil {
		for k, s := range w.states {
			w.returns[k] = value(s)
		}
	} else {
		t.sim.RolloutBatch(w.returns, w.states, w.depths, &t.rand)
	}
	for k, i := range w.leaving {
		s := &w.all[i]
		s.value = w.returns[k]
		if s.created {
			s.node.leafValue = s.value
			s.node.total = s.value
		}
	}
}
