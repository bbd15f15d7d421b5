package pomcp

import (
	"slices"
	"unsafe"

	"github.com/reckon/reckon/particle"
)

// This file has progressive widening, of sampled actions and of POMCPOW's observations.

// widenActions gives n, which holds the state s at a depth, more sampled actions
// if it has few for its visits. Its edges may move.
func (t *tree[S, A, O]) widenActions(n *node, s S, depth int) {
	if depth == 0 && t.fixedRoot {
		return
	}
	for n.size < maxActions && int(n.size) <= n.visits && t.actionLimit.Allows(int(n.size), n.visits) {
		a := t.sim.Candidate(int(n.size), s, &t.rand)
		n.first = t.edges.Append(n.first, n.size, edge[A]{action: a})
		n.size++
	}
}

// outcome is the state that a step led to, and its reward.
type outcome[S any] struct {
	state  S
	reward float64
}

// observed is a branch: an observation under an edge, with the paper's M, B and W.
type observed[S, O any] struct {
	observation O
	key         uint64
	node        *node
	next        int32 // the edge's next branch
	count       int   // how often a step gave the observation
	belief      particle.Set[outcome[S]]
	// firstWeight is that of the particle which made the branch, as weigh gives it.
	firstWeight float64
}

// widenObservations files a step under one of e's branches, which is new only
// while e has few. It returns that branch's node, and a particle to go on from.
//
// It differs from Algorithm 2 where an observation comes again. The paper then takes
// that branch and weighs the state by the likelihood, which counts the observation
// twice. Here the state joins that branch as a fair draw, at a fixed weight, and the
// branch to take is drawn by the counts, whatever was observed.
func (t *tree[S, A, O]) widenObservations(e *edge[A], step outcome[S], o O, grow bool) (_ *node, created bool, _ outcome[S]) {
	key := t.sim.Key(o)
	var same *observed[S, O]
	size, total := 0, 0
	for i := e.child; i != 0; i = t.branches[i].next {
		b := &t.branches[i]
		size++
		total += b.count
		if b.key == key {
			same = b
		}
	}
	widening := t.observationLimit.Allows(size, e.visits)
	if same == nil && widening && grow {
		return t.newBranch(e, step, o, key), true, step
	}
	if size == 0 {
		return nil, false, step
	}

	b := &t.branches[e.child]
	for draw := t.rand.IntN(total); draw >= b.count; b = &t.branches[b.next] {
		draw -= b.count
	}
	if same != nil && widening {
		same.count++
	}
	if grow {
		if same != nil {
			t.file(same, step, same.firstWeight)
		}
		t.file(b, step, t.weigh(e.action, step.state, b.observation))
	}
	return b.node, false, b.belief.Sample(&t.rand)
}

func (t *tree[S, A, O]) newBranch(e *edge[A], step outcome[S], o O, key uint64) *node {
	// Growing in place reuses the memory of an earlier search's belief.
	index := len(t.branches)
	t.branches = slices.Grow(t.branches, 1)[:index+1]
	b := &t.branches[index]
	*b = observed[S, O]{observation: o, key: key, next: e.child, count: 1, belief: b.belief}
	b.belief.Clear()
	_, b.node = t.newNode(key, o)
	e.child = int32(index)
	t.branchBytes += int(unsafe.Sizeof(*b))

	b.firstWeight = t.weigh(e.action, step.state, o)
	t.file(b, step, b.firstWeight)
	if b.belief.Len() == 0 { // the likelihood denies what the step gave
		b.firstWeight = 1
		t.file(b, step, b.firstWeight)
	}
	return b.node
}

// weigh returns the likelihood of o, which is in log space unless t.linear is set.
func (t *tree[S, A, O]) weigh(a A, next S, o O) float64 {
	if t.linear != nil {
		return t.linear.Likelihood(a, next, o)
	}
	return t.sim.LogLikelihood(a, next, o)
}

// file adds a particle to b's belief, with a weight from weigh.
func (t *tree[S, A, O]) file(b *observed[S, O], step outcome[S], weight float64) {
	const weightAndSum, spareRoom = 16, 2 // append leaves room for as many again
	before := b.belief.Len()
	if t.linear != nil {
		b.belief.Add(step, weight)
	} else {
		b.belief.AddLog(step, weight)
	}
	t.branchBytes += (b.belief.Len() - before) * spareRoom * (int(unsafe.Sizeof(step)) + weightAndSum)
}
