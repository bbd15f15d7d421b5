package learn

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/cluster"
	"github.com/reckon/reckon/learn/steps"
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
	infinityCut = 1e3 * MaxReading
	// missing is the level, or the symbol, of no reading.
	missing = -1
)

func (q *Quantizer) level(x float64) int16 {
	switch {
	case !math.IsNaN(x):
		return int16(cluster.Level(q.Cuts, x))
	case q.sparse():
		return int16(len(q.Cuts) + 1)
	}
	return missing
}

// sparse reports whether having no reading is a level.
func (q *Quantizer) sparse() bool { return len(q.Values) == len(q.Cuts)+2 }

// equal reports whether two readings could be of the same thing.
func (q *Quantizer) equal(x, y float64) bool {
	if t := q.Tolerance; t != (Tolerance{}) && !math.IsInf(x, 0) && !math.IsInf(y, 0) {
		return math.Abs(x-y) <= 2*t.Absolute+t.Relative*(math.Abs(x)+math.Abs(y))
	}
	return q.level(x) == q.level(y) && q.level(x) != missing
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

// uniformBins returns the quantizer whose levels are the multiples of a unit, from 0 up to n units.
func uniformBins(unit float64, n int) Quantizer {
	q := Quantizer{Values: []float64{0}}
	for i := range n {
		q.Cuts = append(q.Cuts, unit*(float64(i)+0.5))
		q.Values = append(q.Values, unit*float64(i+1))
	}
	return q
}

// blank reports whether a step has no readings at all.
func blank(readings []float64) bool {
	return !slices.ContainsFunc(readings, func(x float64) bool { return !math.IsNaN(x) })
}

// byColumn turns settings by name into settings by index.
func byColumn[T any](log *Log, what string, settings map[string]T) (map[int]T, error) {
	indexed := map[int]T{}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		i := Find(log.ColumnNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("%s: %w", what, suggest.Unknown("column", name, log.ColumnNames()))
		}
		if log.Columns[i].Kind != Number {
			return nil, fmt.Errorf("%s: the column %s does not hold numbers", what, name)
		}
		indexed[i] = settings[name]
	}
	return indexed, nil
}

// stateName is that of a column whose whole numbers name things, and measure nothing.
var stateName = regexp.MustCompile(`(?i)(^|[^a-z])(state|node|tile|room|id)$`)

// findScales returns the quantizer of each column.
func findScales(log *Log, c Config, maze *mazeLayout) ([]Quantizer, error) {
	bins, err := byColumn(log, "bins", c.Bins)
	if err != nil {
		return nil, err
	}
	tolerances, err := byColumn(log, "tolerance", c.Tolerance)
	if err != nil {
		return nil, err
	}
	sensed := 0
	for step := range log.Len() {
		if log.Sensed(step) {
			sensed++
		}
	}
	quantizers := make([]Quantizer, len(log.Columns))
	for i, column := range log.Columns {
		q, t := &quantizers[i], tolerances[i]
		values := log.Values(i)
		switch {
		case !(t.Absolute >= 0 && t.Absolute <= MaxReading && t.Relative >= 0 && t.Relative < 1):
			return nil, fmt.Errorf("the tolerance of %s cannot be negative, or 100%% or more", column.Name)
		case column.Kind == Boolean:
			*q = uniformBins(1, 1)
		case column.Kind == Text:
			*q = uniformBins(1, len(column.Labels)) // the last level is for any other label
		case bins[i] != nil:
			q.Cuts = slices.Compact(slices.Sorted(slices.Values(bins[i])))
		case maze != nil && i == maze.Distance:
			*q = uniformBins(maze.Unit, int(min(2*slices.Max(values)/maze.Unit+8, 1000)))
		case t != Tolerance{}:
			q.Cuts = cluster.Within(values, t.Absolute, t.Relative)
		default:
			q.Cuts = cluster.States(values, cluster.Find(values), stateName.MatchString(column.Name), transitions(log, i))
		}
		q.Tolerance = t
		if q.Values == nil {
			q.Values = cluster.Means(values, q.Cuts)
		}
		if maze == nil || i != maze.Distance && !slices.Contains(maze.Ways[:], i) {
			read := len(values) + q.addInfinities(log, i)
			if 2*read < sensed && t == (Tolerance{}) {
				q.Values = append(q.Values, math.NaN())
			}
		}
		if !q.valid() {
			return nil, fmt.Errorf("the column %s needs finite bins, and at most %d levels; it would have %d",
				column.Name, MaxLevels, len(q.Values))
		}
	}
	return quantizers, nil
}

// addInfinities adds a level for each infinity in a column, and returns the number of such readings.
func (q *Quantizer) addInfinities(log *Log, column int) int {
	var below, above int
	for step := range log.Len() {
		switch x := log.Reading(step)[column]; {
		case math.IsInf(x, -1):
			below++
		case math.IsInf(x, 1):
			above++
		}
	}
	if below > 0 {
		q.Cuts = slices.Insert(q.Cuts, 0, -infinityCut)
		q.Values = slices.Insert(q.Values, 0, math.Inf(-1))
	}
	if above > 0 {
		q.Cuts = append(q.Cuts, infinityCut)
		q.Values = append(q.Values, math.Inf(1))
	}
	return below + above
}

// transitions yields a column's pairs of successive finite readings, with the action between them.
func transitions(log *Log, column int) iter.Seq[cluster.Transition] {
	return func(yield func(cluster.Transition) bool) {
		for step := 1; step < log.Len(); step++ {
			from, to := log.Reading(step - 1)[column], log.Reading(step)[column]
			if math.IsNaN(to-from) || math.IsInf(to-from, 0) || log.Actions[step] == NoAction || log.Begins(step) {
				continue
			}
			if !yield(cluster.Transition{From: from, Action: int(log.Actions[step]), To: to}) {
				return
			}
		}
	}
}
