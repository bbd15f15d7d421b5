package features

import (
	"math"
	"math/bits"
	"slices"
)

// Axis is a number that varies among some samples.
type Axis struct {
	// Index is its place among a value's numbers.
	Index int
	// Mean and Deviation are the samples'.
	Mean, Deviation float64
	// Whole is whether all the samples are integers.
	Whole bool
	// Levels has their values in order, unless those are more than mostLevels.
	Levels []float64
	// Flags has the bits that vary, if the number seems to be a set of flags.
	Flags uint64
}

const mostLevels = 32

// Standard returns a number in deviations from the mean.
func (a *Axis) Standard(x float64) float32 { return float32((x - a.Mean) / a.Deviation) }

// Space places values as points, with a standardised coordinate for each of their
// numbers that varies. Threads may share it.
type Space[T any] struct {
	Numbers Numbers[T]
	Axes    []Axis
}

// NewSpace returns the space of some samples.
func NewSpace[T any](numbers Numbers[T], samples []T) *Space[T] {
	const enough = 8192
	var columns [][]float64
	var row []float64
	for i := 0; i < len(samples); i += 1 + len(samples)/enough {
		row = numbers(row[:0], &samples[i])
		if columns == nil {
			columns = make([][]float64, len(row))
		}
		for k := range min(len(row), len(columns)) {
			columns[k] = append(columns[k], row[k])
		}
	}
	s := &Space[T]{Numbers: numbers}
	for k, column := range columns {
		if slices.Min(column) < slices.Max(column) {
			s.Axes = append(s.Axes, describe(k, column))
		}
	}
	return s
}

func describe(index int, column []float64) Axis {
	a := Axis{Index: index, Whole: true}
	for _, x := range column {
		a.Mean += x / float64(len(column))
		a.Whole = a.Whole && x == math.Trunc(x) && math.Abs(x) < 1<<53
	}
	for _, x := range column {
		a.Deviation += (x - a.Mean) * (x - a.Mean) / float64(len(column))
	}
	a.Deviation = max(math.Sqrt(a.Deviation), math.SmallestNonzeroFloat64)

	slices.Sort(column)
	column = slices.Compact(column)
	if len(column) <= mostLevels {
		a.Levels = slices.Clone(column)
	}
	return a
}

// FindFlags marks the axes that seem to be sets of flags, given pairs of values a
// step apart: whole numbers with many values that do not change as a count does. Half
// of a count's changes both set a bit and clear one, and they flip at least half of
// the bits up to the highest that they flip.
func (s *Space[T]) FindFlags(before, after []T) {
	if len(before) == 0 {
		return
	}
	changes, carries := make([]int, len(s.Axes)), make([]int, len(s.Axes))
	flipped, spanned := make([]int, len(s.Axes)), make([]int, len(s.Axes))
	varying := make([]uint64, len(s.Axes))
	first := s.Numbers(nil, &before[0])
	var from, to []float64
	for i := range before {
		from, to = s.Numbers(from[:0], &before[i]), s.Numbers(to[:0], &after[i])
		for k, axis := range s.Axes {
			x, y := int64(from[axis.Index]), int64(to[axis.Index])
			varying[k] |= uint64(y ^ int64(first[axis.Index]))
			if x != y {
				changes[k]++
			}
			if x&^y != 0 && y&^x != 0 {
				carries[k]++
			}
			flipped[k] += bits.OnesCount64(uint64(x ^ y))
			spanned[k] += bits.Len64(uint64(x ^ y))
		}
	}
	for k := range s.Axes {
		axis := &s.Axes[k]
		constantBits := changes[k] * bits.TrailingZeros64(varying[k])
		unlikeACount := 8*carries[k] < changes[k] || 3*flipped[k] < spanned[k]-constantBits
		if axis.Whole && axis.Levels == nil && int64(varying[k]) > 0 && unlikeACount {
			axis.Flags = varying[k]
		}
	}
}

// Dimension counts the axes, and each flag as one.
func (s *Space[T]) Dimension() (n int) {
	for _, axis := range s.Axes {
		n += max(1, bits.OnesCount64(axis.Flags))
	}
	return n
}

// Points appends the coordinates of each of the values to dst. Each flag has its own.
func (s *Space[T]) Points(dst []float32, values []T) []float32 {
	var numbers []float64
	for i := range values {
		numbers = s.Numbers(numbers[:0], &values[i])
		for k := range s.Axes {
			axis := &s.Axes[k]
			if axis.Flags == 0 {
				dst = append(dst, axis.Standard(numbers[axis.Index]))
			}
			for flags := axis.Flags; flags != 0; flags &= flags - 1 { // which drops the lowest
				dst = append(dst, float32(uint64(numbers[axis.Index])>>bits.TrailingZeros64(flags)&1))
			}
		}
	}
	return dst
}

// Distance returns the square of the distance between two points.
func Distance(p, q []float32) (sum float32) {
	for k := range p {
		sum += (p[k] - q[k]) * (p[k] - q[k])
	}
	return sum
}
