package solve

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// alpha is a vector of the lower bound.
type alpha struct {
	tabular.Vector
	used atomic.Bool // whether it survives the next pruning
}

// lowerBound is the best of a set of alpha vectors for each visible value.
type lowerBound struct {
	shelves []shelf[alpha]
	// fallback has a vector for each visible value that is never pruned.
	fallback []*alpha
	writing  []sync.Mutex // for each shelf
	size     atomic.Int64

	sync.Mutex // for free
	free       []*alpha
}

// floor is the lower bound at one belief, as of a serial number.
type floor struct {
	lower  float64
	vector *alpha
	seen   uint32
}

func newLowerBound(p *problem, blind [][]float64) *lowerBound {
	l := &lowerBound{shelves: make([]shelf[alpha], p.visible), fallback: make([]*alpha, p.visible), writing: make([]sync.Mutex, p.visible)}
	for x := range l.shelves {
		l.shelves[x].rows = p.hidden
		best := math.Inf(-1)
		for a, values := range blind {
			v, sum := &alpha{Vector: tabular.Vector{Action: a, Visible: x, Values: values[x*p.hidden:][:p.hidden]}}, 0.0
			for _, value := range v.Values {
				sum += value
			}
			if l.add(v); sum > best {
				l.fallback[x], best = v, sum
			}
		}
	}
	return l
}

// blank returns a vector of n stale values.
func (l *lowerBound) blank(n int) (v *alpha) {
	l.Lock()
	if last := len(l.free) - 1; last >= 0 {
		v, l.free = l.free[last], l.free[:last]
	}
	if l.Unlock(); v == nil {
		v = &alpha{Vector: tabular.Vector{Values: make([]float64, n)}}
	}
	return v
}

func (l *lowerBound) add(v *alpha) {
	acquire(&l.writing[v.Visible])
	defer l.writing[v.Visible].Unlock()
	shelf := &l.shelves[v.Visible]
	shelf.add(v, shelf.last.Load()+1, v.Values, 1)
	l.size.Add(1)
}

// raise brings f up to date, looking only at the vectors that it has not seen.
func (w *worker) raise(f *floor, x int, b tabular.Row) {
	shelf := &w.lower.shelves[x]
	serial := shelf.last.Load()
	if serial <= f.seen {
		return
	}
	first, n := w.first(x), len(b.Index)
	rows, weights := w.rows[:padded(n)], w.weights[:padded(n)]
	for k, s := range b.Index {
		rows[k], weights[k] = s-first, float32(b.P[k]+1e-20)
	}
	clear(rows[n:])
	clear(weights[n:])
	var best *alpha
	top := float32(math.Inf(-1))
	for tile, lanes := range shelf.since(f.seen) {
		w.work += 10 + int64(n)/2
		kernel.Dots(tile.rows, rows, weights, lanes, &w.lanes)
		for lane := lanes - 1; lane >= 0; lane-- {
			if w.lanes[lane] > top {
				best, top = tile.items[lane], w.lanes[lane]
			}
		}
	}
	if f.seen = serial; f.vector == nil || float64(top) > f.lower-1e-5*math.Abs(f.lower) {
		f.offer(best, b, first)
	}
}

// offer takes v if it is better at b.
func (f *floor) offer(v *alpha, b tabular.Row, first int32) {
	if v != nil && v != f.vector {
		if value := dot(b, first, v.Values); f.vector == nil || value > f.lower {
			f.lower, f.vector = value, v
		}
	}
}

func padded(n int) int { return (n + kernel.Unroll - 1) / kernel.Unroll * kernel.Unroll }

// backUp returns the vector of the plan that takes a, and then follows the
// best vector of each of its edges.
func (w *worker) backUp(x, a int, edges []edge) *alpha {
	v, first := w.lower.blank(w.hidden), x*w.hidden
	v.Action, v.Visible = a, x
	w.epoch++
	w.work += 20 * int64(w.hidden)
	loaded := span{1, 0} // the states that w.follow is for
	for y := range v.Values {
		row, future := w.Transition(first+y, a), 0.0
		for k, next := range row.Index {
			known := &w.futures[next]
			if known.epoch != w.epoch {
				if at := float64(next); at < loaded.least || at > loaded.most {
					loaded = w.load(int(next)/w.hidden, edges)
				}
				observations, value := w.Observation(a, int(next)), 0.0
				for j, o := range observations.Index {
					value += observations.P[j] * w.follow[o][next-int32(loaded.least)]
				}
				known.value, known.epoch = value, w.epoch
			}
			future += row.P[k] * known.value
		}
		v.Values[y] = w.Reward(first+y, a) + w.Discount()*future
	}
	return v
}

// load sets the vector to follow after each observation with the visible value
// x, and returns the span of x's states. What the belief rules out may follow
// any vector; the likeliest edge's is a good guess.
func (w *worker) load(x int, edges []edge) span {
	guess, most := w.lower.fallback[x], 0.0
	for i := range edges {
		if e := &edges[i]; int(e.visible) == x && e.p > most {
			guess, most = e.vector, e.p
		}
	}
	for o := range w.follow {
		w.follow[o] = guess.Values
	}
	for i := range edges {
		if e := &edges[i]; int(e.visible) == x {
			w.follow[e.observation] = e.vector.Values
		}
	}
	return span{float64(w.first(x)), float64(w.first(x+1) - 1)}
}

// vectors returns the lower bound as a policy's vectors, which share its memory.
func (l *lowerBound) vectors() (vectors []tabular.Vector) {
	for x := range l.shelves {
		for tile, lanes := range l.shelves[x].since(0) {
			for _, v := range tile.items[:lanes] {
				vectors = append(vectors, v.Vector)
			}
		}
	}
	return vectors
}

// prune drops the vectors that are not marked as used, and clears the marks.
func (l *lowerBound) prune(threads int) {
	parallel.For(threads, len(l.shelves), func(_, x int) {
		l.shelves[x].keep(func(v *alpha) bool {
			keep := v.used.Swap(false) || v == l.fallback[x]
			if !keep {
				l.size.Add(-1)
				l.Lock()
				l.free = append(l.free, v)
				l.Unlock()
			}
			return keep
		})
	})
}
