package pomcp

import (
	"math"
	"sort"
	"unsafe"
)

// This file has what POMCPOW adds to POMCP.

// The tree has at most widening·N^growth nodes under an edge that was visited N times.
const widening, growth = 2, 0.2

// particle is a state that reached a node, and the reward of getting there.
type particle[S any] struct {
	state  S
	reward float64
	// reach is the sum of the weights of the node's particles, up to this one.
	reach float64
}

// widen takes the place of child. It files a step under a node, which is new
// only while e has few, and returns a particle of that node to go on from.
func (t *tree[S, A, O]) widen(e *edge[A], s S, o O, reward float64, grow bool) (n *node[O], created bool, _ particle[S]) {
	// The nodes are a list. Each was made by one observation drawn from the
	// model, so each is as likely as the next.
	link, count := &e.child, 0
	for ; *link != 0; link, count = &n.sibling[0], count+1 {
		if n = t.nodes.At(*link); n.observation == o {
			break
		}
	}
	switch {
	case *link != 0:
		// The observation came again, so s is a fair draw from its node's belief.
		// To weigh it by its likelihood would count the observation twice.
		return n, false, particle[S]{state: s, reward: reward}
	case grow && float64(count) <= widening*math.Pow(float64(e.visits), growth):
		n, created = t.create(link, o), true
		if n.sibling[1] = int32(t.created); t.created >= len(t.beliefs) {
			t.beliefs = append(t.beliefs, nil, nil, nil)
		}
		t.beliefs[t.created] = t.beliefs[t.created][:0]
	case count == 0:
		return nil, false, particle[S]{state: s, reward: reward}
	default:
		n = t.nodes.At(e.child)
		for range t.rand.IntN(count) {
			n = t.nodes.At(n.sibling[0])
		}
	}
	belief, total := t.beliefs[n.sibling[1]], 0.0
	if !created {
		total = belief[len(belief)-1].reach
	}
	weight := t.observer.Likelihood(e.action, s, n.observation)
	if !(weight > 0 && weight <= math.MaxFloat64) {
		weight = 0
	}
	if created || grow && weight > 0 {
		total += weight
		belief = append(belief, particle[S]{s, reward, total})
		t.beliefs[n.sibling[1]] = belief
		t.filed += 2 * int(unsafe.Sizeof(belief[0])) // append leaves room for as many again
	}
	at := total * t.rand.Float64()
	return n, created, belief[sort.Search(len(belief)-1, func(i int) bool { return belief[i].reach > at })]
}
