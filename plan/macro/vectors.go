package macro

import (
	"slices"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/tile"
)

// vectors is a set of alpha vectors over the grid, each with its course.
type vectors[M any] struct {
	tiles   []tile.Tile
	courses [][]M
	// use says how much each has been chosen of late.
	use []float64
	// least is the lowest value of the blind policies.
	least float64
}

// add adds a vector, in place of the least used one if the set is full.
func (v *vectors[M]) add(course []M, alpha []float32) {
	k := len(v.courses)
	if k == maxVectors {
		k = slices.Index(v.use, slices.Min(v.use))
	} else {
		v.courses = append(v.courses, nil)
		v.use = append(v.use, 0)
	}
	if k/kernel.Lanes == len(v.tiles) {
		v.tiles = append(v.tiles, make(tile.Tile, len(alpha)))
	}
	v.courses[k] = course
	v.use[k] = max(v.use[k], 1)
	v.tiles[k/kernel.Lanes].Set(k%kernel.Lanes, alpha)
}

// at returns vector k's value at a grid point.
func (v *vectors[M]) at(k int, point int32) float32 {
	return v.tiles[k/kernel.Lanes][point][k%kernel.Lanes]
}

// best returns the vector whose dot product with b is highest, and that product.
// It leaves all the products in b.scores.
func (v *vectors[M]) best(b *gridBelief) (k int, value float64) {
	if len(b.States) == 0 {
		return 0, 0
	}
	b.Pad()
	for i, t := range v.tiles {
		t.Dots(&b.Belief, kernel.Lanes, (*kernel.Row)(b.scores[i*kernel.Lanes:]))
	}
	top := b.scores[0]
	for i, score := range b.scores[:len(v.courses)] {
		if score > top {
			k, top = i, score
		}
	}
	return k, float64(top)
}

// gridBelief is a belief over grid points that is not normalised. It is a sparse
// set, so clearing it costs nothing.
type gridBelief struct {
	tile.Belief
	slots  []int32 // where each point is in States, if it is
	scores []float32
}

func newGridBelief(points int) gridBelief {
	return gridBelief{slots: make([]int32, points), scores: make([]float32, maxVectors)}
}

// merge adds weight to a point.
func (b *gridBelief) merge(point int, weight float32) {
	if slot := b.slots[point]; int(slot) < len(b.States) && b.States[slot] == int32(point) {
		b.Weights[slot] += weight
		return
	}
	b.slots[point] = int32(len(b.States))
	b.States = append(b.States, int32(point))
	b.Weights = append(b.Weights, weight)
}
