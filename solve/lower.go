package solve

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// alpha is a vector of the lower bound.
type alpha struct {
	tabular.Vector
	witness *node // where it was made; nil for an initial vector

	// For pruning.
	generation  uint32      // how often its memory has been released
	used        atomic.Bool // whether it survives
	replacement *alpha      // itself, or a vector that dominates it
}

// use marks v. Threads that only read the mark do not contend for its cache line.
func (v *alpha) use() {
	if !v.used.Load() {
		v.used.Store(true)
	}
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
	lower      float64
	vector     *alpha
	seen       uint32
	generation uint32 // the vector's, when it was taken
}

// isStale reports whether c has no vector, or one that has since been pruned.
func (c *lowerCache) isStale() bool { return c.vector == nil || c.vector.generation != c.generation }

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
				l.fallback[x] = v
				best = sum
			}
		}
	})
	return l
}

// blank returns a vector of n stale values.
func (l *lowerBound) blank(n int) *alpha {
	spinLock(&l.Mutex)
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
	spinLock(&l.writing[v.Visible])
	defer l.writing[v.Visible].Unlock()
	store := &l.stores[v.Visible]
	store.add(v, store.last.Load()+1, v.Values, l.scale)
	l.size.Add(1)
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
