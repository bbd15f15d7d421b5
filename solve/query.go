package solve

import (
	"math"
	"math/bits"
	"slices"

	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/tile"
)

// query is the search for the best vector at one belief.
type query struct {
	cache  *lowerCache
	belief sparse.Row
	single tile.Belief
	best   *alpha
	top    float32 // the value to beat
}

// updateLower brings the cache of a belief with the visible value x up to date.
func (w *worker) updateLower(c *lowerCache, x int, b sparse.Row) {
	w.addQuery(c, x, b)
	w.runQueries(x)
}

// addQuery adds a query for runQueries, unless the cache has seen every vector.
func (w *worker) addQuery(c *lowerCache, x int, b sparse.Row) {
	const notDenormal = 1e-20
	if c.isStale() {
		*c = lowerCache{}
	}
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

// runQueries brings the queries' caches up to date, each by the vectors that it has
// not seen. They all search one tile before the next, which reads it from memory once.
func (w *worker) runQueries(x int) {
	store := &w.lower.stores[x]
	serial := store.last.Load()
	oldest := serial
	for i := range w.queries {
		oldest = min(oldest, w.queries[i].cache.seen)
	}
	for page, lanes := range store.since(oldest) {
		for i := range w.queries {
			if q := &w.queries[i]; page.serials[lanes-1] > q.cache.seen {
				w.searchPage(q, page, lanes)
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

// searchPage looks for a better vector in a page. Of equals it takes the newest.
func (w *worker) searchPage(q *query, p *page[alpha], lanes int) {
	w.work += workPerTile + int64(len(q.belief.Index))/2
	for above := p.tile.Above(&q.single, lanes, q.top, &w.lanes); above != 0; {
		lane := bits.Len32(above) - 1
		above &^= 1 << lane
		if w.lanes[lane] > q.top {
			q.best = p.items[lane]
			q.top = w.lanes[lane]
		}
	}
}

// offer takes v if it is better at b.
func (c *lowerCache) offer(v *alpha, b sparse.Row, first int32) {
	if v == nil || v == c.vector {
		return
	}
	if value := dot(b, first, v.Values); c.vector == nil || value > c.lower {
		*c = lowerCache{lower: value, vector: v, seen: c.seen, generation: v.generation}
	}
}
