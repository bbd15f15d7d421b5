package solve

import (
	"iter"
	"math"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/tile"
)

// tileStore keeps items in the order of their serial numbers, each with a vector
// in single precision for the kernels. One thread may add while others read.
type tileStore[T any] struct {
	rows  int
	pages atomic.Pointer[[]*page[T]]
	size  atomic.Int32
	last  atomic.Uint32 // the newest serial number
}

// page is a tile with the item of each lane.
type page[T any] struct {
	tile    tile.Tile
	serials [kernel.Lanes]uint32
	items   [kernel.Lanes]*T
}

// at returns the place of the i'th item.
func (s *tileStore[T]) at(i int) (p *page[T], lane int) {
	return (*s.pages.Load())[i/kernel.Lanes], i % kernel.Lanes
}

// add stores an item, whose vector is scale·values.
func (s *tileStore[T]) add(item *T, serial uint32, values []float64, scale float64) {
	size := int(s.size.Load())
	var pages []*page[T]
	if old := s.pages.Load(); old != nil {
		pages = *old
	}
	if size == len(pages)*kernel.Lanes {
		s.pages.Store(new(append(pages, &page[T]{tile: make(tile.Tile, s.rows)})))
	}
	p, lane := s.at(size)
	p.items[lane] = item
	p.serials[lane] = serial
	for k, v := range values {
		p.tile[k][lane] = single(scale * v)
	}
	s.size.Add(1)
	s.last.Store(serial)
}

// The range of numbers in single precision. It keeps clear of infinities, and
// of denormal numbers, which are slow.
const leastSingle, mostSingle = 1e-30, 1e30

func single(v float64) float32 {
	switch size := math.Abs(v); {
	case size < leastSingle:
		return 0
	case size > mostSingle:
		return float32(math.Copysign(mostSingle, v))
	}
	return float32(v)
}

// since yields, newest first, each page with an item later than a serial
// number, and how many of its lanes are filled.
func (s *tileStore[T]) since(serial uint32) iter.Seq2[*page[T], int] {
	return func(yield func(*page[T], int) bool) {
		for size := int(s.size.Load()); size > 0; {
			p, last := s.at(size - 1)
			if p.serials[last] <= serial || !yield(p, last+1) {
				return
			}
			size -= last + 1
		}
	}
}

// keep drops the items that are not wanted. No other thread may be using the store.
func (s *tileStore[T]) keep(wanted func(*T) bool) {
	kept := 0
	for i := range int(s.size.Load()) {
		from, lane := s.at(i)
		item := from.items[lane]
		from.items[lane] = nil
		if !wanted(item) {
			continue
		}
		to, free := s.at(kept)
		to.items[free] = item
		to.serials[free] = from.serials[lane]
		if kept != i {
			to.tile.Copy(free, from.tile, lane)
		}
		kept++
	}
	s.size.Store(int32(kept))
}
