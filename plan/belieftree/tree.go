package belieftree

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/particle"
)

// bounds enclose a value. PFT-DPW has one estimate, and keeps it in lower.
type bounds struct{ lower, upper float64 }

// node is a belief.
type node struct {
	bounds
	// p is the chance of reaching it from the edge above. In PFT-DPW it is the
	// chance that the episode goes on, and reward is that of the step.
	p, reward float64
	// Its members refer to a run of states, which its siblings may share.
	states, members, count int32
	observation            int32 // its index in the tree's labels, or 0
	stepped                int32 // how many particles were stepped to make it
	first, size            int32 // its edges; none in a leaf
	visits                 int
}

// edge is an action in a belief.
type edge[A any] struct {
	bounds
	reward      float64
	first, size int32 // its children
	visits      int
	action      A
}

// member is a particle of a node. A node's weights sum to 1.
type member struct {
	index  int32
	weight float32
}

// stored is a state, and how many particles were merged in it.
type stored[S any] struct {
	state  S
	copies int32
}

// tree is the storage and the particle filtering that the searches share.
type tree[S, A, O any] struct {
	settings
	sim      sim.Sim[S, A, O]
	discount float64
	bytes    int
	// observationKey tells observations apart or, without a likelihood, their classes.
	observationKey func(O) uint64
	// These are nil if states are not merged, and if the heuristics lack it.
	stateKey    func(S) uint64
	beliefValue func(reckon.Distribution[S]) float64

	nodes       search.Arena[node]
	edges       search.Arena[edge[A]]
	states      search.Arena[stored[S]]
	members     search.Arena[member]
	labels      search.Arena[O]
	root        *node
	created     int
	actionLimit search.Widening
	fixedRoot   bool // whether the root's actions were given

	rand reckon.Rand
	// belief holds the particles of the node that is being expanded, and batch
	// their steps.
	belief, spare particle.Set[S]
	batch         sim.Batch[S, A, O]
	inputs        []S
	next          successors[S, O]
	_             search.Padding
}

func newTree[S, A, O any](s sim.Sim[S, A, O], c settings, bytes int) *tree[S, A, O] {
	t := &tree[S, A, O]{
		settings:    c,
		sim:         s,
		discount:    s.Discount(),
		bytes:       bytes,
		actionLimit: search.NewWidening(c.actionK, c.actionAlpha),
	}
	t.observationKey = t.sim.Class
	if s.Weighs() {
		t.observationKey = fingerprint.For[O]()
	}
	if fingerprint.Quick[S]() {
		t.stateKey = fingerprint.For[S]()
	}
	if s.Heuristics.NewBeliefValue != nil {
		t.beliefValue = s.Heuristics.NewBeliefValue()
	}
	return t
}

func (t *tree[S, A, O]) full() bool {
	return t.nodes.Bytes()+t.edges.Bytes()+t.states.Bytes()+t.members.Bytes()+t.labels.Bytes() >= t.bytes
}

// plant begins a new tree.
func (t *tree[S, A, O]) plant(d reckon.Decision[S, A], r reckon.Rand) {
	draws := rootDraws * t.particles
	t.rand = r
	t.fixedRoot = len(d.Open) > 0
	t.nodes.Reset(max(t.particles+1, maxActions))
	t.edges.Reset(max(len(d.Open), len(t.sim.Actions), maxActions))
	t.labels.Reset(1)
	t.states.Reset(draws)
	t.members.Reset(draws)

	t.spare.Resample(d.Belief, draws, &t.rand)
	drawn := t.spare.Distribution()
	t.next.states = append(t.next.states[:0], drawn.States...)
	t.next.weights = append(t.next.weights[:0], drawn.Weights...)
	t.root = t.nodes.At(t.nodes.Alloc(1))
	states := t.storeStates()
	*t.root = t.newNode(states, t.next.weights, 1)
}

// storeStates merges the equal ones of t.next's states, and stores them.
func (t *tree[S, A, O]) storeStates() int32 {
	t.next.merge(t.stateKey)
	first := t.states.Alloc(len(t.next.states))
	run := t.states.Run(first, int32(len(t.next.states)))
	for i, s := range t.next.states {
		run[i] = stored[S]{s, t.next.copies[i]}
	}
	return first
}

// newNode returns the belief that has weights, which sum to 1, on a run of states.
func (t *tree[S, A, O]) newNode(states int32, weights []float64, p float64) node {
	n := node{p: p, states: states, stepped: int32(len(t.next.shares))}
	for _, w := range weights {
		if w > negligible {
			n.count++
		}
	}
	n.members = t.members.Alloc(int(n.count))
	members := t.members.Run(n.members, n.count)[:0]
	for i, w := range weights {
		if w > negligible {
			members = append(members, member{int32(i), float32(w)})
		}
	}
	t.created++
	return n
}

// newChild returns the belief of t.next's j'th branch.
func (t *tree[S, A, O]) newChild(states int32, j int) node {
	n := t.newNode(states, t.next.row(j), t.next.chances[j])
	if j < len(t.next.observations) {
		n.observation = t.labels.Alloc(1)
		*t.labels.At(n.observation) = t.next.observations[j]
	}
	return n
}

// distribution returns n's belief, valid until t.spare is next used.
func (t *tree[S, A, O]) distribution(n *node) reckon.Distribution[S] {
	t.spare.Clear()
	for _, m := range t.members.Run(n.members, n.count) {
		t.spare.Add(t.states.At(n.states+m.index).state, float64(m.weight))
	}
	return t.spare.Distribution()
}

// step takes each of actions in each particle of t.belief, in one batch. A particle
// meets the same numbers of source under every action.
func (t *tree[S, A, O]) step(actions []A, source reckon.Rand) {
	states, b := t.belief.Distribution().States, &t.batch
	t.inputs = t.inputs[:0]
	for range actions {
		t.inputs = append(t.inputs, states...)
	}
	b.Load(t.inputs, actions[0], true)
	for i := range states {
		b.Rands[i] = source.Fork(uint64(i))
	}
	if len(actions) > 1 {
		b.Actions = search.Sized(b.Actions, len(t.inputs))
		for k, a := range actions {
			from := k * len(states)
			copy(b.Rands[from:], b.Rands[:len(states)])
			for i := range states {
				b.Actions[from+i] = a
			}
		}
	}
	t.sim.StepBatch(b)
}

// collect makes t.next the particles that go on after step's k'th action. It
// returns that action's mean reward, and the chance of going on.
func (t *tree[S, A, O]) collect(k int) (reward, alive float64) {
	belief, b, next := t.belief.Distribution(), &t.batch, &t.next
	next.clear()
	from := k * len(belief.States)
	for i, w := range belief.Weights {
		w /= belief.Total
		reward += w * b.Rewards[from+i]
		if !b.Done[from+i] {
			alive += w
			next.states = append(next.states, b.Next[from+i])
			next.weights = append(next.weights, w)
			next.seen = append(next.seen, b.Observations[from+i])
		}
	}
	return reward, alive
}

// samples reports whether n may gain another sampled action.
func (t *tree[S, A, O]) samples(n *node) bool {
	return t.sim.Sampler != nil && (n != t.root || !t.fixedRoot) && n.size < maxActions
}

// candidate draws the k'th sampled action for t.belief.
func (t *tree[S, A, O]) candidate(k int) A {
	return t.sim.Candidate(k, t.belief.Sample(&t.rand), &t.rand)
}
