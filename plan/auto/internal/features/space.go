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
// step apart: whole numbers with many values that do not change as a count does.
func (s *Space[T]) FindFlags(before, after []T) {
	if len(before) == 0 {
		return
	}
	tallies := make([]bitChanges, len(s.Axes))
	first := s.Numbers(nil, &before[0])
	var from, to []float64
	for i := range before {
		from, to = s.Numbers(from[:0], &before[i]), s.Numbers(to[:0], &after[i])
		for k, axis := range s.Axes {
			tallies[k].add(int64(first[axis.Index]), int64(from[axis.Index]), int64(to[axis.Index]))
		}
	}
	for k, tally := range tallies {
		axis := &s.Axes[k]
		if axis.Whole && axis.Levels == nil && int64(tally.varying) > 0 && tally.unlikeACount() {
			axis.Flags = tally.varying
		}
	}
}

// bitChanges is a tally of how the bits of a whole number change from step to step.
type bitChanges struct {
	// varying has the bits that ever differ from the first value's.
	varying uint64
	// carries counts the changes that both set a bit and clear one.
	changes, carries int
	// flipped counts the bits that changed, and spanned those up to the highest of each change.
	flipped, spanned int
}

func (c *bitChanges) add(first, from, to int64) {
	c.varying |= uint64(to ^ first)
	if from != to {
		c.changes++
	}
	if from&^to != 0 && to&^from != 0 {
		c.carries++
	}
	c.flipped += bits.OnesCount64(uint64(from ^ to))
	c.spanned += bits.Len64(uint64(from ^ to))
}

// unlikeACount goes by two traits of a count: half of its changes carry, and they flip
// at least half of the bits that they span.
func (c *bitChanges) unlikeACount() bool {
	constantBits := c.changes * bits.TrailingZeros64(c.varying)
	return 8*c.carries < c.changes || 3*c.flipped < c.spanned-constantBits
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
