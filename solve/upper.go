package solve

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// upperBound is a sawtooth over the fast informed bound. Each action's value is
// convex in the belief. So if b = λp + r, where p is a belief with known bounds
// and r is not negative, then Q(b, a) ≤ λQ(p, a) + Σ r(s)Q(s, a). That is tighter
// than the usual sawtooth, which takes the best action in each state of r.
type upperBound struct {
	// corners bounds Q(s, a), for eight actions in each table.
	corners [][]kernel.Wide
	// supports lists the supports that begin with each state.
	supports []atomic.Pointer[support]
	serial   atomic.Uint32

	sync.Mutex // for writing
	all        []*support
	size       atomic.Int64
}

// support holds the points whose beliefs have the same states.
type support struct {
	signature uint64
	next      *support
	points    shelf[point]
	states    []int32 // padded for the kernels, past its length
}

// point is a node's upper bounds at one time.
type point struct {
	node *node
	q    []float64 // by action
}

// ceiling is the upper bound at one belief, as of a serial number.
type ceiling struct {
	upper float64
	peak  float32 // of the best point so far: the inverse of its estimated gain
	seen  uint32
}

var noCeiling = ceiling{upper: math.Inf(1), peak: 1e15}

// absent stands for the inverse of a probability of 0.
const absent = 1e30

func newUpperBound(p *problem, q [][]float64) *upperBound {
	u := &upperBound{supports: make([]atomic.Pointer[support], p.states)}
	for a, values := range q {
		if a%8 == 0 {
			u.corners = append(u.corners, make([]kernel.Wide, p.states))
		}
		for s, v := range values {
			u.corners[a/8][s][a%8] = v
		}
	}
	return u
}

// signature has a bit for each state, so a subset's has no other bits.
func signature(states []int32) (bits uint64) {
	for _, s := range states {
		bits |= 1 << (s & 63)
	}
	return bits
}

func (u *upperBound) support(states []int32) *support {
	acquire(&u.Mutex)
	defer u.Unlock()
	head, bits := &u.supports[states[0]], signature(states)
	for s := head.Load(); s != nil; s = s.next {
		if s.signature == bits && slices.Equal(s.states, states) {
			return s
		}
	}
	s := &support{signature: bits, next: head.Load(), states: append(make([]int32, 0, padded(len(states))), states...)}
	s.points.rows = cap(s.states)
	head.Store(s)
	u.all = append(u.all, s)
	return s
}

// add makes a point of n's bounds, which are lower by gain than the corners'.
func (u *upperBound) add(p *point, gain float64) {
	acquire(&u.Mutex)
	defer u.Unlock()
	p.node.support.points.add(p, u.serial.Load()+1, p.node.belief.P, 1/gain)
	u.serial.Add(1)
	u.size.Add(1)
}

// cornered returns each action's bound from the corners alone, in w's scratch.
func (w *worker) cornered(b tabular.Row) []float64 {
	for i, table := range w.upper.corners {
		kernel.Mix(table, b.Index, b.P, (*kernel.Wide)(w.q[8*i:]))
	}
	return w.q[:w.actions]
}

// through returns each action's bound at b by way of p, in w's scratch.
func (w *worker) through(p *point, b tabular.Row) []float64 {
	if p == nil {
		return w.cornered(b)
	}
	known, rest := p.node.belief, w.rest[:len(b.P)]
	places, share, k := w.rows[:len(known.Index)], 1.0, 0
	for j, s := range known.Index {
		for k < len(b.Index) && b.Index[k] < s {
			k++
		}
		if k == len(b.Index) || b.Index[k] != s {
			return w.cornered(b)
		}
		if places[j] = int32(k); b.P[k] < share*known.P[j] {
			share = b.P[k] / known.P[j]
		}
	}
	copy(rest, b.P)
	for j, k := range places {
		rest[k] -= share * known.P[j]
	}
	q := w.cornered(tabular.Row{Index: b.Index, P: rest})
	for a := range q {
		q[a] += share * p.q[a]
	}
	return q
}

// search returns the point that promises to lower c most, among those that it
// has not seen, or nil if none promises more than an earlier one did.
func (w *worker) search(c *ceiling, b tabular.Row) (best *point) {
	serial, missing, ready := w.upper.serial.Load(), ^signature(b.Index), false
	for _, first := range b.Index {
		for s := w.upper.supports[first].Load(); s != nil; s = s.next {
			if w.work += 2; s.signature&missing != 0 || s.points.last.Load() <= c.seen || len(s.states) > len(b.Index) {
				continue
			}
			if !ready {
				for k, state := range b.Index {
					w.inverses[state] = float32(1 / (b.P[k] + 1/absent))
				}
				ready = true
			}
			for tile, lanes := range s.points.since(c.seen) {
				w.work += 10 + int64(len(s.states))/4
				for below := kernel.Peaks(tile.rows, s.states[:cap(s.states)], w.inverses, lanes, c.peak, &w.lanes); below != 0; below &= below - 1 {
					if lane := bits.TrailingZeros32(below); w.lanes[lane] < c.peak {
						best, c.peak = tile.items[lane], w.lanes[lane]
					}
				}
			}
		}
	}
	if c.seen = serial; ready {
		for _, state := range b.Index {
			w.inverses[state] = absent
		}
	}
	return best
}

// prune drops each point that a newer one of its node replaces, and moves the
// bounds of beliefs that are certain into the corners.
func (u *upperBound) prune(threads int, nodes []*node) {
	u.size.Store(0)
	parallel.For(threads, len(u.all), func(_, i int) {
		u.size.Add(int64(u.all[i].points.keep(func(p *point) bool { return p.node.point.Load() == p })))
	})
	for _, n := range nodes {
		if len(n.belief.Index) == 1 {
			for a := range n.arms {
				corner := &u.corners[a/8][n.belief.Index[0]][a%8]
				*corner = min(*corner, n.arms[a].upper)
			}
		}
	}
}
