package solve

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/tile"
)

// upperBound is a sawtooth over the fast informed bound. Each action's value is
// convex in the belief. So if b = λp + r, where p is a belief with known bounds
// and r is not negative, then Q(b, a) ≤ λQ(p, a) + Σ r(s)Q(s, a). That is tighter
// than the usual sawtooth, which takes the best action in each state of r.
type upperBound struct {
	scale float64 // of the gains in the stores
	// corners bounds each action's value at the beliefs that are certain.
	corners qTable
	// supports lists the supports that begin with each state.
	supports []atomic.Pointer[[]signedSupport]
	// rebuilt is the serial number at which the points' gains were last measured.
	rebuilt uint32

	_      cacheLine // what follows is written often
	serial atomic.Uint32

	sync.Mutex // for adding a support
	all        []*support
	size       atomic.Int64
}

// support holds the points whose beliefs have the same states. A point's vector
// is its belief divided by its gain, which is how far it lies below the corners.
// The largest ratio of that vector to b is then 1/(λ·gain): the point's peak at b.
type support struct {
	points  tileStore[point]
	writing sync.Mutex // for points
	states  []int32    // padded for the kernels, past its length
}

// signedSupport lets a search rule out most supports without reading them.
type signedSupport struct {
	signature uint64
	*support
}

// point is a node's upper bounds at one time.
type point struct {
	node *node
	q    []float64 // by action
}

// upperCache is the upper bound at one belief, as of a serial number.
type upperCache struct {
	upper float64
	peak  float32 // the least so far
	seen  uint32
}

const (
	// absent stands for the inverse of a probability of 0.
	absent = mostSingle
	// uselessPeak is that of a gain too small to matter, and far below any peak that absent enters.
	uselessPeak = 1e15
)

var noUpperBound = upperCache{upper: math.Inf(1), peak: uselessPeak}

func newUpperBound(p *problem, corners qTable) *upperBound {
	u := &upperBound{scale: p.singleScale(), corners: corners, supports: make([]atomic.Pointer[[]signedSupport], p.states)}
	u.rebuilt = u.serial.Add(1)
	return u
}

// signature is a Bloom filter of states: a subset's has no other bits.
func signature(states []int32) (bits uint64) {
	for _, s := range states {
		bits |= 1 << (uint32(s) % 64)
	}
	return bits
}

// beginningWith returns the supports whose first state is s.
func (u *upperBound) beginningWith(s int32) []signedSupport {
	if list := u.supports[s].Load(); list != nil {
		return *list
	}
	return nil
}

// support returns the support with these states, which it makes if need be.
func (u *upperBound) support(states []int32) *support {
	bits := signature(states)
	for _, s := range u.beginningWith(states[0]) {
		if s.signature == bits && slices.Equal(s.states, states) {
			return s.support
		}
	}
	// Two threads may each add the same support, which does no harm.
	s := &support{states: make([]int32, len(states), tile.Padded(len(states)))}
	copy(s.states, states)
	s.points.rows = cap(s.states)
	spinLock(&u.Mutex)
	defer u.Unlock()
	u.supports[states[0]].Store(new(append(u.beginningWith(states[0]), signedSupport{bits, s})))
	u.all = append(u.all, s)
	return s
}

// add stores a point, whose bound is lower by gain than the corners'. A cache that is
// brought up to date meanwhile may miss it for good, which leaves its bound true.
func (u *upperBound) add(p *point, gain float64) {
	s := p.node.support
	spinLock(&s.writing)
	defer s.writing.Unlock()
	u.store(p, gain, u.serial.Add(1))
	u.size.Add(1)
}

func (u *upperBound) store(p *point, gain float64, serial uint32) {
	p.node.support.points.add(p, serial, p.node.belief.P, 1/(gain*u.scale))
}

// gain returns how far p lies below the corners, and whether that is enough to be of use to other beliefs.
func (w *worker) gain(p *point, slack float64) (gain float64, useful bool) {
	n := p.node
	gain = slices.Max(w.byCorners(n.belief)) - slices.Max(p.q)
	return gain, gain > max(slack, pointShare*(n.upper-n.lower))
}

// byCorners returns each action's bound at b from the corners alone, in w's scratch.
func (w *worker) byCorners(b sparse.Row) []float64 {
	w.upper.corners.expect(b, w.q)
	return w.q[:w.actions]
}

// byPoint returns each action's bound at b by way of p, which may be nil, in w's scratch.
func (w *worker) byPoint(p *point, b sparse.Row) []float64 {
	if p == nil {
		return w.byCorners(b)
	}
	known := p.node.belief
	places := w.rows[:len(known.Index)] // of the known belief's states in b
	share, k := 1.0, 0
	for j, s := range known.Index {
		for k < len(b.Index) && b.Index[k] < s {
			k++
		}
		if k == len(b.Index) || b.Index[k] != s {
			return w.byCorners(b)
		}
		places[j] = int32(k)
		if b.P[k] < share*known.P[j] {
			share = b.P[k] / known.P[j]
		}
	}
	rest := w.rest[:len(b.P)]
	copy(rest, b.P)
	for j, k := range places {
		rest[k] -= share * known.P[j]
	}
	q := w.byCorners(sparse.Row{Index: b.Index, P: rest})
	for a := range q {
		q[a] += share * p.q[a]
	}
	return q
}

// bestPoint returns the point that promises to lower c most, among those that it
// has not seen, or nil if none promises more than an earlier one did.
func (w *worker) bestPoint(c *upperCache, b sparse.Row) (best *point) {
	serial, missing := w.upper.serial.Load(), ^signature(b.Index)
	inverted := false
	for _, first := range b.Index {
		for _, s := range w.upper.beginningWith(first) {
			w.work += workPerSupport
			if s.signature&missing != 0 || s.points.last.Load() <= c.seen || len(s.states) > len(b.Index) {
				continue
			}
			if !inverted {
				for k, state := range b.Index {
					w.inverses[state] = float32(1 / (b.P[k] + 1/absent))
				}
				inverted = true
			}
			if p := w.lowestPeak(c, s.support); p != nil {
				best = p
			}
		}
	}
	c.seen = serial
	if inverted {
		for _, state := range b.Index {
			w.inverses[state] = absent
		}
	}
	return best
}

// lowestPeak is bestPoint within one support, once w.inverses holds the belief's.
func (w *worker) lowestPeak(c *upperCache, s *support) (best *point) {
	for page, lanes := range s.points.since(c.seen) {
		w.work += workPerTile + int64(len(s.states))/4
		below := kernel.Peaks(page.tile, s.states[:cap(s.states)], w.inverses, lanes, c.peak, &w.lanes)
		for below != 0 {
			lane := bits.TrailingZeros32(below)
			below &^= 1 << lane
			if w.lanes[lane] < c.peak {
				best = page.items[lane]
				c.peak = w.lanes[lane]
			}
		}
	}
	return best
}
