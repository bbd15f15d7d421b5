package solve

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/tile"
	"github.com/reckon/reckon/tabular"
)

// alpha is a vector of the lower bound.
type alpha struct {
	tabular.Vector
	witness *node // where it was made; nil for an initial vector

	// For pruning.
	used        atomic.Bool // whether it survives
	replacement *alpha      // itself, or a vector that dominates it
}

// use marks v. Threads that only read the mark do not contend for its cache line.
func (v *alpha) use() {
	if !v.used.Load() {
		v.used.Store(true)
	}
}

// dominates reports whether v is at least as good as other in every state.
func (v *alpha) dominates(other *alpha) bool {
	for s, value := range v.Values {
		if value < other.Values[s] {
			return false
		}
	}
	return true
}

// lowerBound is the best of a set of alpha vectors for each visible value.
type lowerBound struct {
	scale  float64 // of the values in the stores
	stores []tileStore[alpha]
	// fallback has a vector for each visible value that is never pruned.
	fallback []*alpha
	writing  []sync.Mutex // for each store
	size     atomic.Int64

	sync.Mutex // for free
	free       []*alpha
}

// lowerCache is the lower bound at one belief, as of a serial number.
type lowerCache struct {
	lower  float64
	vector *alpha
	seen   uint32
}

func newLowerBound(p *problem, blind [][]float64) *lowerBound {
	l := &lowerBound{
		scale:    p.singleScale(),
		stores:   make([]tileStore[alpha], p.visible),
		fallback: make([]*alpha, p.visible),
		writing:  make([]sync.Mutex, p.visible),
	}
	parallel.For(p.Threads, p.visible, func(_, x int) {
		l.stores[x].rows = p.hidden
		best := math.Inf(-1)
		for i, values := range blind {
			v := &alpha{Vector: tabular.Vector{Action: p.distinct[i], Visible: x, Values: values[p.first(x):][:p.hidden]}}
			l.add(v)
			sum := 0.0
			for _, value := range v.Values {
				sum += value
			}
			if sum > best {
				l.fallback[x], best = v, sum
			}
		}
	})
	return l
}

// blank returns a vector of n stale values.
func (l *lowerBound) blank(n int) *alpha {
	acquire(&l.Mutex)
	defer l.Unlock()
	last := len(l.free) - 1
	if last < 0 {
		return &alpha{Vector: tabular.Vector{Values: make([]float64, n)}}
	}
	v := l.free[last]
	l.free = l.free[:last]
	return v
}

func (l *lowerBound) add(v *alpha) {
	acquire(&l.writing[v.Visible])
	defer l.writing[v.Visible].Unlock()
	store := &l.stores[v.Visible]
	store.add(v, store.last.Load()+1, v.Values, l.scale)
	l.size.Add(1)
}

// query is the search for the best vector at one belief.
type query struct {
	cache  *lowerCache
	belief sparse.Row
	single tile.Belief
	best   *alpha
	top    float32 // the value to beat
}

// raise brings the cache of a belief with the visible value x up to date.
func (w *worker) raise(c *lowerCache, x int, b sparse.Row) {
	w.ask(c, x, b)
	w.answer(x)
}

// ask adds a query for answer, unless the cache has seen every vector.
func (w *worker) ask(c *lowerCache, x int, b sparse.Row) {
	const notDenormal = 1e-20
	if w.lower.stores[x].last.Load() <= c.seen {
		return
	}
	// An earlier query that lies past the end has memory to use again.
	w.queries = slices.Grow(w.queries, 1)[:len(w.queries)+1]
	q := &w.queries[len(w.queries)-1]
	*q = query{cache: c, belief: b, single: q.single, top: float32(math.Inf(-1))}
	if c.vector != nil {
		q.top = float32(w.lower.scale * (c.lower - singleError*math.Abs(c.lower)))
	}
	first, n := w.first(x), len(b.Index)
	states := slices.Grow(q.single.States[:0], tile.Padded(n))[:n]
	weights := slices.Grow(q.single.Weights[:0], tile.Padded(n))[:n]
	for k, s := range b.Index {
		states[k] = s - first
		weights[k] = float32(b.P[k] + notDenormal)
	}
	q.single = tile.Belief{States: states, Weights: weights}
	q.single.Pad()
}

// answer brings the queries' caches up to date, each by the vectors that it has
// not seen. They all weigh one tile before the next, which reads it from memory once.
func (w *worker) answer(x int) {
	store := &w.lower.stores[x]
	serial := store.last.Load()
	oldest := serial
	for i := range w.queries {
		oldest = min(oldest, w.queries[i].cache.seen)
	}
	for page, lanes := range store.since(oldest) {
		for i := range w.queries {
			if q := &w.queries[i]; page.serials[lanes-1] > q.cache.seen {
				w.weigh(q, page, lanes)
			}
		}
	}
	for i := range w.queries {
		q := &w.queries[i]
		q.cache.seen = serial
		q.cache.offer(q.best, q.belief, w.first(x))
	}
	w.queries = w.queries[:0]
}

// weigh looks for a better vector in a page. Of equals it takes the newest.
func (w *worker) weigh(q *query, p *page[alpha], lanes int) {
	w.work += workPerTile + int64(len(q.belief.Index))/2
	for above := p.tile.Above(&q.single, lanes, q.top, &w.lanes); above != 0; {
		lane := bits.Len32(above) - 1
		above &^= 1 << lane
		if w.lanes[lane] > q.top {
			q.best, q.top = p.items[lane], w.lanes[lane]
		}
	}
}

// offer takes v if it is better at b.
func (c *lowerCache) offer(v *alpha, b sparse.Row, first int32) {
	if v == nil || v == c.vector {
		return
	}
	if value := dot(b, first, v.Values); c.vector == nil || value > c.lower {
		c.lower, c.vector = value, v
	}
}

// future is what arriving in a state is worth, in the backup of some number.
type future struct {
	value  float64
	backup int
}

// backUpVector is the point-based backup. It returns the vector of the plan that
// takes a, and then follows the best vector of each of its edges.
func (w *worker) backUpVector(x, a int, edges []edge) *alpha {
	v := w.lower.blank(w.hidden)
	v.Action, v.Visible = a, x
	w.backups++
	w.work += workPerVectorValue * int64(w.hidden)
	action, first := &w.tables.Actions[a], int(w.first(x))
	var from, to int32 // the states that w.follow is for
	for y := range v.Values {
		row, expected := action.Transition.Row(first+y), 0.0
		for k, next := range row.Index {
			known := &w.futures[next]
			if known.backup != w.backups {
				if next < from || next >= to {
					nextX := int(next) / w.hidden
					w.chooseSuccessors(nextX, edges)
					from, to = w.first(nextX), w.first(nextX+1)
				}
				observations, value := action.Observation.Row(int(next)), 0.0
				for j, o := range observations.Index {
					value += observations.P[j] * w.follow[o][next-from]
				}
				*known = future{value, w.backups}
			}
			expected += row.P[k] * known.value
		}
		v.Values[y] = action.Reward[first+y] + w.tables.Discount*expected
	}
	return v
}

// chooseSuccessors sets the vector to follow after each observation with the
// visible value x. What the belief rules out may follow any vector; the
// likeliest edge's is a good guess.
func (w *worker) chooseSuccessors(x int, edges []edge) {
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
}

// vectors returns the lower bound as a policy's vectors, which share its memory.
func (l *lowerBound) vectors() (vectors []tabular.Vector) {
	for x := range l.stores {
		for page, lanes := range l.stores[x].since(0) {
			for _, v := range page.items[:lanes] {
				vectors = append(vectors, v.Vector)
			}
		}
	}
	return vectors
}

// findReplacements tests each vector that is not yet used against the best at its witness.
func (l *lowerBound) findReplacements(threads int) {
	parallel.For(threads, len(l.stores), func(_, x int) {
		for page, lanes := range l.stores[x].since(0) {
			for _, v := range page.items[:lanes] {
				v.replacement = v
				if !v.used.Load() && v.witness != nil && v.witness.vector.dominates(v) {
					v.replacement = v.witness.vector
				}
			}
		}
	})
}

// prune drops the vectors that are not marked as used, and clears the marks.
func (l *lowerBound) prune(threads int) {
	parallel.For(threads, len(l.stores), func(_, x int) {
		l.stores[x].keep(func(v *alpha) bool {
			keep := v.used.Swap(false) || v == l.fallback[x]
			if !keep {
				l.release(v)
			}
			return keep
		})
	})
}

// release keeps a vector's memory for a later one.
func (l *lowerBound) release(v *alpha) {
	l.size.Add(-1)
	acquire(&l.Mutex)
	defer l.Unlock()
	l.free = append(l.free, v)
}
