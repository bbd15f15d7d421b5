package macro

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/tile"
)

// vectors is a set of alpha vectors over the grid, each with its course.
type vectors[M any] struct {
	// table has a row for each grid point. A lane that has no vector yet is -Inf.
	table   []kernel.LongRow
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
	if v.table == nil {
		empty := kernel.LongRow(slices.Repeat([]float32{float32(math.Inf(-1))}, maxVectors))
		v.table = slices.Repeat([]kernel.LongRow{empty}, len(alpha))
	}
	v.courses[k] = course
	v.use[k] = max(v.use[k], 1)
	for point, value := range alpha {
		v.table[point][k] = value
	}
}

// at returns vector k's value at a grid point.
func (v *vectors[M]) at(k int, point int32) float32 { return v.table[point][k] }

// value returns the highest dot product of a vector with b, whose weights are
// positive. It leaves all the products in scores, unless b is empty.
func (v *vectors[M]) value(b tile.Belief, scores *kernel.LongRow) float64 {
	if len(b.States) == 0 {
		return 0
	}
	return float64(kernel.Best(v.table, b.States, b.Weights, scores))
}

// best is value, and also returns the vector that has it.
func (v *vectors[M]) best(b tile.Belief, scores *kernel.LongRow) (k int, value float64) {
	if len(b.States) == 0 {
		return 0, 0
	}
	value = v.value(b, scores)
	return max(0, slices.Index(scores[:], float32(value))), value
}

// gridBelief is a belief over grid points that is not normalised.
type gridBelief struct {
	tile.Belief
	counts []int32 // scratch for each grid point, which add leaves at 0
}

// add appends each distinct one of points, with a weight for each time that it occurs.
func (b *gridBelief) add(points []int32, weight float32) {
	// Each point is written past the end, and then counted or not, so that no branch is mispredicted.
	counts, n := b.counts, len(b.States)
	states := slices.Grow(b.States, len(points))[:n+len(points)]
	for _, point := range points {
		states[n] = point
		if counts[point] == 0 {
			n++
		}
		counts[point]++
	}
	weights := b.Weights
	for _, point := range states[len(weights):n] {
		weights = append(weights, weight*float32(counts[point]))
		counts[point] = 0
	}
	b.States = states[:n]
	b.Weights = weights
}
