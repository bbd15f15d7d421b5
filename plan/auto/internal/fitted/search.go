package fitted

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

const (
	// optimism is the bonus of an action that has not been searched, in residuals.
	optimism = 2
	// priorWeight is how many visits the network's value of a belief counts as, which
	// tempers the maximum of noisy values below it.
	priorWeight = 1
	// visitCost is the work of passing through a node.
	visitCost = 5 * probe.Microsecond
	// mostNodes bounds the memory.
	mostNodes = 1 << 15
)

// Search is a best-first search of a belief tree, with a network's values at the leaves.
type Search[S, A, O any] struct {
	*expander[S, A, O]
	work        probe.Work
	effort      reckon.Effort
	root, below resolution
	rand        reckon.Rand
	nodes       int
	values      []reckon.ActionValue[A]
}

type node[S, A any] struct {
	particles []S
	readings  int
	seed      reckon.Rand
	arms      []arm[S, A]
	visits    int
}

// arm is an action at a node.
type arm[S, A any] struct {
	action        A
	reward, value float64
	visits        int
	branches      []branch[S, A]
}

// branch is a reading after an action.
type branch[S, A any] struct {
	chance float64
	// prior is the network's value, and value the search's.
	prior, value float64
	node         *node[S, A]
}

// NewSearch returns a planner that spends so much work beyond the root, unless the
// effort sets another limit.
func NewSearch[S, A, O any](s *probe.Stepper[S, A, O], value *Learned, work probe.Work, effort reckon.Effort) *Search[S, A, O] {
	root := atRoot
	if work == 0 {
		root = alone
	}
	return &Search[S, A, O]{
		expander: newExpander(s, value), work: work, effort: effort,
		root: adapt(root, s.Probe), below: adapt(belowRoot, s.Probe),
	}
}

// LastWork returns that of the latest Plan.
func (s *Search[S, A, O]) LastWork() probe.Work { return s.Work }

// Err implements [reckon.Fallible].
func (s *Search[S, A, O]) Err() error { return reckon.Err(s.Own) }

// Plan implements [reckon.Planner].
func (s *Search[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	s.Work = 0
	s.rand = d.Rand
	s.nodes = 0
	deadline := search.NewDeadline(ctx, s.effort.Budget)
	root := s.expand(d.Belief, s.root, d.Open)
	rootWork := s.Work
	for len(root.arms) > 1 && !s.spent(root.visits, s.Work-rootWork) && !deadline.Passed() && s.Err() == nil {
		s.descend(root)
	}
	s.values = s.values[:0]
	for _, arm := range root.arms {
		s.values = append(s.values, reckon.ActionValue[A]{Action: arm.action, Value: arm.value, Visits: arm.visits})
	}
	work := reckon.Work{Iterations: root.visits, Nodes: s.nodes, Steps: s.Steps}
	s.Steps = 0
	return reckon.Choice[A]{Action: root.best(0).action, Values: s.values, Work: work}
}

func (s *Search[S, A, O]) spent(iterations int, work probe.Work) bool {
	e := s.effort
	if e.Iterations == 0 && e.Steps == 0 && e.Budget == 0 {
		return work >= s.work
	}
	return e.Iterations > 0 && iterations >= e.Iterations || e.Steps > 0 && max(s.Steps, iterations) >= e.Steps || s.nodes >= mostNodes
}

// expand makes a node, with the open actions if any are given.
func (s *Search[S, A, O]) expand(belief reckon.Distribution[S], detail resolution, open []A) *node[S, A] {
	s.nodes++
	n := &node[S, A]{particles: make([]S, detail.particles), readings: detail.readings, seed: reckon.NewRand(s.rand.Uint64())}
	belief.Draw(n.particles, &s.rand)
	s.begin(n.particles, n.readings, n.seed)
	if len(open) > 0 {
		s.try(open...)
	} else {
		s.tryBest(detail.breadth, &s.rand)
	}
	branches := make([]branch[S, A], len(s.tried.values))
	for k, value := range s.tried.values {
		branches[k] = branch[S, A]{chance: s.tried.chances[k], prior: float64(value), value: float64(value)}
	}
	for _, o := range s.tried.options {
		n.arms = append(n.arms, arm[S, A]{action: o.action, reward: o.reward, value: o.value, branches: branches[o.from:o.to]})
	}
	return n
}

func (a *arm[S, A]) update(discount float64) {
	a.value = a.reward
	for _, b := range a.branches {
		a.value += discount * b.chance * b.value
	}
}

// best returns the arm whose value is highest, with a bonus that shrinks as it is visited.
func (n *node[S, A]) best(bonus float64) (best *arm[S, A]) {
	bonus *= math.Sqrt(math.Log(float64(2 + n.visits)))
	highest := math.Inf(-1)
	for i := range n.arms {
		a := &n.arms[i]
		if score := a.value + bonus/math.Sqrt(float64(1+a.visits)); score > highest || best == nil {
			best, highest = a, score
		}
	}
	return best
}

// descend expands one leaf below n, and backs up its value.
func (s *Search[S, A, O]) descend(n *node[S, A]) {
	s.Work += visitCost
	a := n.best(optimism * s.value.Residual)
	n.visits++
	a.visits++
	if len(a.branches) == 0 {
		s.Work += 20 * visitCost // so that a tree with no leaves left is soon done
		return
	}
	k := a.leastVisited()
	b := &a.branches[k]
	if b.node != nil {
		s.descend(b.node)
	} else if b.node = s.expandBranch(n, a.action, k); b.node == nil {
		return
	}
	visits := float64(1 + b.node.visits)
	b.value = (priorWeight*b.prior + visits*b.node.best(0).value) / (priorWeight + visits)
	a.update(s.Discount)
}

// leastVisited returns the branch whose visits fall shortest of its chance.
func (a *arm[S, A]) leastVisited() (least int) {
	highest := 0.0
	for k, b := range a.branches {
		need := b.chance
		if b.node != nil {
			need /= float64(2 + b.node.visits)
		}
		if need > highest {
			least, highest = k, need
		}
	}
	return least
}

// expandBranch takes an action again, with the same random numbers, since keeping
// every branch's particles would cost more. It returns nil if the model has failed.
func (s *Search[S, A, O]) expandBranch(n *node[S, A], action A, k int) *node[S, A] {
	s.particles = n.particles
	s.readings = n.readings
	s.streams = append(s.streams[:0], s.Streams(n.seed, len(n.particles))...)
	s.branch(action)
	if k >= len(s.chances) {
		return nil
	}
	belief := reckon.Distribution[S]{States: s.next, Weights: make([]float64, len(s.next))}
	for i := range s.next {
		belief.Weights[i] = float64(s.weights[k*len(s.next)+i])
		belief.Total += belief.Weights[i]
	}
	return s.expand(belief, s.below, nil)
}
