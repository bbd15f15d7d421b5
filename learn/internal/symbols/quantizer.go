package symbols

import (
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/cluster"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/wire"
)

// Quantizer divides a column's readings into levels. Learners see only the levels.
type Quantizer struct {
	// Cuts ascend. A reading's level is the number of cuts at or below it.
	Cuts []float64
	// Values has the typical reading of each level. Each infinity that the log has
	// is a level. If most steps have no reading, as with a landmark that is seldom
	// seen, having none is a last level, NaN.
	Values    []float64
	Tolerance Tolerance
}

const (
	// MaxLevels is the most levels of a column.
	MaxLevels = steps.MaxLabels
	// infinityCut parts the finite readings from an infinite one.
	infinityCut = 1e3 * steps.MaxReading
)

// Tolerance is the most that a reading is off by: Absolute, plus Relative times its size.
type Tolerance struct{ Absolute, Relative float64 }

// Tolerant reports whether q compares readings within a tolerance.
func (q *Quantizer) Tolerant() bool { return q.Tolerance != Tolerance{} }

// Level returns a reading's.
func (q *Quantizer) Level(x float64) int16 {
	switch {
	case !math.IsNaN(x):
		return int16(cluster.Level(q.Cuts, x))
	case q.sparse():
		return int16(len(q.Cuts) + 1)
	}
	return Missing
}

// sparse reports whether having no reading is a level.
func (q *Quantizer) sparse() bool { return len(q.Values) == len(q.Cuts)+2 }

// equal reports whether two readings could be of the same thing.
func (q *Quantizer) equal(x, y float64) bool {
	if t := q.Tolerance; q.Tolerant() && !math.IsInf(x, 0) && !math.IsInf(y, 0) {
		return math.Abs(x-y) <= 2*t.Absolute+t.Relative*(math.Abs(x)+math.Abs(y))
	}
	return q.Level(x) == q.Level(y) && q.Level(x) != Missing
}

func (q *Quantizer) valid() bool {
	levels := len(q.Cuts) + 1
	switch {
	case len(q.Cuts) > MaxLevels || !slices.IsSorted(q.Cuts):
		return false
	case len(q.Values) != levels && !(q.sparse() && math.IsNaN(q.Values[levels])):
		return false
	}
	wildCut := func(x float64) bool { return !(math.Abs(x) <= 10*infinityCut) }
	wildValue := func(x float64) bool { return wildCut(x) && !math.IsInf(x, 0) }
	return !slices.ContainsFunc(q.Cuts, wildCut) && !slices.ContainsFunc(q.Values[:levels], wildValue)
}

// ToWire returns q as a file has it.
func (q Quantizer) ToWire() wire.Scale {
	return wire.Scale{Cuts: q.Cuts, Values: q.Values, Tolerance: wire.Tolerance(q.Tolerance)}
}

// QuantizersFromWire checks and restores those of a log's columns.
func QuantizersFromWire(stored []wire.Scale, log *steps.Log) (quantizers []Quantizer, err error) {
	errUnfit := errors.New("its levels do not fit its log")
	if len(stored) != len(log.Columns) {
		return nil, errUnfit
	}
	for i, s := range stored {
		q := Quantizer{Cuts: s.Cuts, Values: s.Values, Tolerance: Tolerance(s.Tolerance)}
		if !q.valid() || log.Columns[i].Kind == steps.Boolean && len(q.Cuts) != 1 {
			return nil, errUnfit
		}
		quantizers = append(quantizers, q)
	}
	return quantizers, nil
}
