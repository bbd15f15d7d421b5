package solve

import (
	"math"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
)

// shelf keeps items in the order of their serial numbers, each with a column
// in single precision for the kernels. One thread may add while others read.
type shelf[T any] struct {
	rows  int
	tiles atomic.Pointer[[]*tile[T]]
	size  atomic.Int32
	last  atomic.Uint32 // the newest serial number
}

type tile[T any] struct {
	rows    []kernel.Row
	serials [kernel.Lanes]uint32
	items   [kernel.Lanes]*T
}

// add shelves an item, whose column is scale·values.
func (s *shelf[T]) add(item *T, serial uint32, values []float64, scale float64) {
	size := int(s.size.Load())
	var tiles []*tile[T]
	if old := s.tiles.Load(); old != nil {
		tiles = *old
	}
	if size == len(tiles)*kernel.Lanes {
		s.tiles.Store(new(append(tiles, &tile[T]{rows: make([]kernel.Row, s.rows)})))
	}
	t, lane := (*s.tiles.Load())[size/kernel.Lanes], size%kernel.Lanes
	t.items[lane], t.serials[lane] = item, serial
	for k, v := range values {
		t.rows[k][lane] = single(scale * v)
	}
	s.size.Add(1)
	s.last.Store(serial)
}

// single rounds v. It keeps clear of infinities, and of denormal numbers, which are slow.
func single(v float64) float32 {
	switch size := math.Abs(v); {
	case size < 1e-30:
		return 0
	case size > 1e30:
		return float32(math.Copysign(1e30, v))
	}
	return float32(v)
}

// since yields, newest first, each tile with an item later than a serial
// number, and how many of its lanes are filled.
func (s *shelf[T]) since(serial uint32) func(yield func(*tile[T], int) bool) {
	return func(yield func(*tile[T], int) bool) {
		for size := int(s.size.Load()); size > 0; {
			t, lanes := (*s.tiles.Load())[(size-1)/kernel.Lanes], (size-1)%kernel.Lanes+1
			if t.serials[lanes-1] <= serial || !yield(t, lanes) {
				return
			}
			size -= lanes
		}
	}
}

// keep drops the items that are not wanted, and returns how many are left. No
// other thread may be using the shelf.
func (s *shelf[T]) keep(wanted func(*T) bool) (kept int) {
	for i := range int(s.size.Load()) {
		tiles := *s.tiles.Load()
		from, lane := tiles[i/kernel.Lanes], i%kernel.Lanes
		item := from.items[lane]
		if from.items[lane] = nil; !wanted(item) {
			continue
		}
		to, free := tiles[kept/kernel.Lanes], kept%kernel.Lanes
		to.items[free], to.serials[free] = item, from.serials[lane]
		if kept != i {
			for k := range to.rows {
				to.rows[k][free] = from.rows[k][lane]
			}
		}
		kept++
	}
	s.size.Store(int32(kept))
	return kept
}
