package fitted

import (
	"math"
	"math/bits"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/features"
	"github.com/reckon/reckon/plan/auto/internal/neural"
)

const (
	// mostCorrelated is the most quantities whose every pair has a correlation.
	mostCorrelated = 6
	mostQuantities = 64
	// mostColumns is the width past which an axis gets no indicators.
	mostColumns = 160
	// ridges is how many rectified random projections describe a belief's shape.
	ridges = kernel.ProductColumns
	// sharpest is the deviation, as a share of the survey's, below which beliefs look alike.
	sharpest = 0.01
	// farthest bounds a coordinate, in deviations.
	farthest = 30
)

// encoder gives each particle a row of numbers, whose weighted means describe a
// belief. A row has the quantities, their products, an indicator for each flag and
// for each level of a quantity with few, and then the ridges.
type encoder[S any] struct {
	numbers    features.Numbers[S]
	quantities []features.Axis
	pairs      [][2]int // the squares first
	flags      []features.Axis
	levelled   []features.Axis
	// used is the width of a row before its padding and its ridges.
	used, width int
	projection  []float32 // a row for each quantity, and one of offsets; nil for no ridges

	scratch []float64
}

func newEncoder[S any](space *features.Space[S]) *encoder[S] {
	e := &encoder[S]{numbers: space.Numbers}
	continuous := false
	for _, axis := range space.Axes {
		if axis.Flags != 0 {
			e.flags = append(e.flags, axis)
			e.used += flagColumns(axis)
		} else if len(e.quantities) < mostQuantities {
			e.quantities = append(e.quantities, axis)
			continuous = continuous || axis.Levels == nil
		}
	}
	for i := range e.quantities {
		e.pairs = append(e.pairs, [2]int{i, i})
	}
	for i := 0; i < len(e.quantities) && len(e.quantities) <= mostCorrelated; i++ {
		for j := range i {
			e.pairs = append(e.pairs, [2]int{j, i})
		}
	}
	e.used += len(e.quantities) + len(e.pairs)
	for _, axis := range e.quantities {
		if len(axis.Levels) > 2 && e.used+len(axis.Levels) <= mostColumns {
			e.levelled = append(e.levelled, axis)
			e.used += len(axis.Levels)
		}
	}
	e.width = (e.used + kernel.ProductColumns - 1) / kernel.ProductColumns * kernel.ProductColumns
	if continuous {
		e.width += ridges
		e.projection = randomProjection(len(e.quantities))
	}
	return e
}

// flagColumns is a multiple of 8, since flags are spread out a byte at a time.
func flagColumns(axis features.Axis) int { return (bits.Len64(axis.Flags) + 7) / 8 * 8 }

var flagsOfByte = func() (flags [256][8]float32) {
	for b := range flags {
		for bit := range flags[b] {
			flags[b][bit] = float32(b >> bit & 1)
		}
	}
	return flags
}()

// randomProjection makes each ridge depend on two quantities.
func randomProjection(quantities int) []float32 {
	r := reckon.NewRand(0)
	weights := make([]float32, (quantities+1)*ridges)
	for ridge := range ridges {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		weights[ridge%quantities*ridges+ridge] += float32(cos)
		weights[r.IntN(quantities)*ridges+ridge] += float32(sin)
		weights[quantities*ridges+ridge] = float32(r.NormFloat64() / 2)
	}
	return weights
}

// inputs returns the number of a network's inputs.
func (e *encoder[S]) inputs() int {
	if e.projection != nil {
		return neural.Padded(e.used + ridges)
	}
	return neural.Padded(e.used)
}

// cost is the work of encoding a state.
func (e *encoder[S]) cost() float64 {
	return float64(6 + 3*len(e.quantities) + len(e.pairs) + 4*len(e.flags) + 4*len(e.levelled) + e.width/16)
}

// encode returns the states' rows, in the memory of dst.
func (e *encoder[S]) encode(dst []float32, states []S) []float32 {
	padded := neural.Padded(len(states))
	dst = search.Sized(dst, padded*e.width)
	clear(dst)
	for i := range states {
		e.scratch = e.numbers(e.scratch[:0], &states[i])
		e.fill(dst[i*e.width:][:e.width], e.scratch)
	}
	if n := len(e.quantities); e.projection != nil {
		kernel.Multiply(&kernel.Product{
			Out: kernel.Dense(dst[e.width-ridges:], e.width), Add: kernel.Dense(e.projection[n*ridges:], 0),
			Left: kernel.Dense(dst, e.width), Right: kernel.Dense(e.projection, ridges),
			Rows: padded, Depth: n, Columns: ridges,
		})
	}
	return dst
}

func (e *encoder[S]) fill(row []float32, numbers []float64) {
	for k := range e.quantities {
		axis := &e.quantities[k]
		x := axis.Standard(numbers[axis.Index])
		if !(x >= -farthest && x <= farthest) {
			x = float32(math.Copysign(farthest, float64(x)))
		}
		row[k] = x
	}
	at := len(e.quantities)
	for _, pair := range e.pairs {
		row[at] = row[pair[0]] * row[pair[1]]
		at++
	}
	for k := range e.flags {
		set := uint64(numbers[e.flags[k].Index])
		for end := at + flagColumns(e.flags[k]); at < end; at += 8 {
			*(*[8]float32)(row[at:]) = flagsOfByte[uint8(set)]
			set >>= 8
		}
	}
	for k := range e.levelled {
		levels, x := e.levelled[k].Levels, numbers[e.levelled[k].Index]
		level := int(x - levels[0]) // right if the levels are consecutive integers
		if level < 0 || level >= len(levels) || levels[level] != x {
			level, _ = slices.BinarySearch(levels[:len(levels)-1], x)
		}
		row[at+level] = 1
		at += len(levels)
	}
}

// describe appends a network's inputs for a belief, given the mean of its rows. The
// products become the logarithms of deviations, and correlations.
func (e *encoder[S]) describe(dst, mean []float32) []float32 {
	start, n := len(dst), len(e.quantities)
	dst = append(dst, mean[:e.used]...)
	if e.projection != nil {
		dst = append(dst, mean[e.width-ridges:e.width]...)
	}
	dst = append(dst, make([]float32, start+e.inputs()-len(dst))...)

	spread := dst[start+n:][:len(e.pairs)]
	for k, pair := range e.pairs {
		spread[k] -= mean[pair[0]] * mean[pair[1]]
		if k < n {
			spread[k] = float32(math.Sqrt(float64(max(0, spread[k]) + sharpest*sharpest)))
		} else {
			spread[k] /= spread[pair[0]] * spread[pair[1]]
		}
	}
	for k := range n {
		spread[k] = float32(math.Log(float64(spread[k] / sharpest)))
	}
	return dst
}

// spread returns where the inputs lie that are 0 for a single state.
func (e *encoder[S]) spread() (from, to int) {
	return len(e.quantities), len(e.quantities) + len(e.pairs)
}
