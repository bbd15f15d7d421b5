package symbols

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/steps"
)

// extent is where a column's readings lay in the log that was learned from.
type extent struct {
	levels []interval
	// known is the range outside which a finite reading is unlike any in the log.
	known interval
	// drifts is whether the last reading, kept within the next one's level, is
	// nearer to the next one than that level's typical reading is.
	drifts bool
	// numbered is whether each level is one whole number, as states are.
	numbered bool
}

// interval spans count readings.
type interval struct {
	low, high float64
	count     int
}

func (in interval) clamp(x float64) float64 { return max(in.low, min(x, in.high)) }

func newExtents(d *Data) []extent {
	extents := make([]extent, len(d.Quantizers))
	for i := range extents {
		extents[i] = newExtent(d.Log, i, &d.Quantizers[i])
	}
	return extents
}

func newExtent(log *steps.Log, column int, q *Quantizer) extent {
	var e extent
	for _, typical := range q.Values {
		e.levels = append(e.levels, interval{low: typical, high: typical})
	}
	for _, x := range log.Values(column) {
		level := &e.levels[q.Level(x)]
		level.low = min(level.low, x)
		level.high = max(level.high, x)
		level.count++
	}

	e.numbered = !slices.ContainsFunc(e.levels[:len(q.Cuts)+1], func(in interval) bool {
		return in.count == 0 || in.low != in.high || in.low != math.Trunc(in.low)
	})

	first, last := int(q.Level(-steps.MaxReading)), int(q.Level(steps.MaxReading))
	lowest, highest := e.levels[first], e.levels[last]
	var gapAbove, gapBelow float64 // from those two levels to their neighbours
	if first < last {
		gapAbove = q.Cuts[first] - lowest.high
		gapBelow = highest.low - q.Cuts[last-1]
	}
	e.known.low = lowest.low - lowest.margin(gapAbove, q.Tolerance)
	e.known.high = highest.high + highest.margin(gapBelow, q.Tolerance)

	var byLast, byTypical float64
	for t := range transitions(log, column) {
		level := q.Level(t.To)
		byLast += math.Abs(e.levels[level].clamp(t.From) - t.To)
		byTypical += math.Abs(q.Values[level] - t.To)
	}
	e.drifts = byLast < 0.9*byTypical && q.Tolerance == Tolerance{}
	return e
}

// margin returns how far beyond an outermost level a reading may lie and still be
// of that level: half as far as the cut on its other side, or a part of its width that
// is larger the fewer readings it has.
func (in interval) margin(gap float64, t Tolerance) float64 {
	size := max(math.Abs(in.low), math.Abs(in.high))
	byWidth := (in.high - in.low) * max(0.25, 8/float64(in.count+1))
	byError := 2 * (t.Absolute + t.Relative*size)
	const rounding = 1e-6 // of a number that was saved in single precision
	if size > 0 {         // 0.4 is not a low reading of 40
		gap = min(gap, size)
	}
	return max(gap/2, byWidth, byError, rounding*size)
}

// Unseen reports whether a reading is unlike any that the model learned from: a
// new label or state, or a number far outside the range of the others.
func (d *Data) Unseen(column int, x float64) bool {
	q, c := &d.Quantizers[column], &d.Log.Columns[column]
	switch {
	case math.IsNaN(x):
		return false
	case c.Kind == steps.Text:
		return int(x) >= len(c.Labels)
	case math.IsInf(x, 0):
		return q.Values[q.Level(x)] != x
	}
	e := &d.extents()[column]
	if level := int(q.Level(x)); e.numbered && len(q.Cuts) > 0 {
		// Nearer to a cut than to its level's number, it is a state that the log skipped.
		miss := math.Abs(x - q.Values[level])
		if level > 0 && x-q.Cuts[level-1] < miss || level < len(q.Cuts) && q.Cuts[level]-x < miss {
			return true
		}
	}
	return x < e.known.low || x > e.known.high
}

// FollowDrift moves each predicted number that drifts, within its level, towards its last reading.
func (d *Data) FollowDrift(predicted []float64, levels []int16, last []float64) {
	for i, e := range d.extents() {
		switch {
		case !e.drifts || math.IsNaN(last[i]) || levels[i] == Missing:
		case d.Quantizers[i].Level(last[i]) == levels[i]:
			predicted[i] = last[i]
		default:
			predicted[i] = e.levels[levels[i]].clamp(last[i])
		}
	}
}
