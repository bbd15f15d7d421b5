package symbols

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/reckon/reckon/internal/cluster"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/suggest"
)

// mostUnits bounds the levels of a column that has a unit.
const mostUnits = 1000

// uniformBins returns the quantizer whose levels are the multiples of a unit, from 0 up to n units.
func uniformBins(unit float64, n int) Quantizer {
	q := Quantizer{Values: []float64{0}}
	for i := range n {
		q.Cuts = append(q.Cuts, unit*(float64(i)+0.5))
		q.Values = append(q.Values, unit*float64(i+1))
	}
	return q
}

// byColumn turns settings by name into settings by index.
func byColumn[T any](log *steps.Log, what string, settings map[string]T) (map[int]T, error) {
	indexed := map[int]T{}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		i := steps.Find(log.ColumnNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("%s: %w", what, suggest.Unknown("column", name, log.ColumnNames()))
		}
		if log.Columns[i].Kind != steps.Number {
			return nil, fmt.Errorf("%s: the column %s does not hold numbers", what, name)
		}
		indexed[i] = settings[name]
	}
	return indexed, nil
}

// stateName is that of a column whose whole numbers name things, and measure nothing.
var stateName = regexp.MustCompile(`(?i)(^|[^a-z])(state|node|tile|room|id)$`)

// Settings says what is known of some columns.
type Settings struct {
	// Bins has the cuts between levels, and Tolerances the errors, by the columns' names.
	Bins       map[string][]float64
	Tolerances map[string]Tolerance
	// Units has, by index, the columns whose readings are multiples of a unit. Such a
	// column has no level for an infinity, or for no reading.
	Units map[int]float64
}

// Quantize returns the quantizer of each column.
func Quantize(log *steps.Log, c Settings) ([]Quantizer, error) {
	bins, err := byColumn(log, "bins", c.Bins)
	if err != nil {
		return nil, err
	}
	tolerances, err := byColumn(log, "tolerance", c.Tolerances)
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
		unit, hasUnit := c.Units[i]
		switch {
		case !(t.Absolute >= 0 && t.Absolute <= steps.MaxReading && t.Relative >= 0 && t.Relative < 1):
			return nil, fmt.Errorf("the tolerance of %s cannot be negative, or 100%% or more", column.Name)
		case column.Kind == steps.Boolean:
			*q = uniformBins(1, 1)
		case column.Kind == steps.Text:
			*q = uniformBins(1, len(column.Labels)) // the last level is for any other label
		case bins[i] != nil:
			q.Cuts = slices.Compact(slices.Sorted(slices.Values(bins[i])))
		case hasUnit:
			*q = uniformBins(unit, int(min(2*slices.Max(values)/unit+8, mostUnits))) // with room for longer ones
		case t != Tolerance{}:
			q.Cuts = cluster.Within(values, t.Absolute, t.Relative)
		default:
			q.Cuts = cluster.States(values, cluster.Find(values), stateName.MatchString(column.Name), transitions(log, i))
		}
		q.Tolerance = t
		if q.Values == nil {
			q.Values = cluster.Means(values, q.Cuts)
		}
		if !hasUnit {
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
func (q *Quantizer) addInfinities(log *steps.Log, column int) int {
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
func transitions(log *steps.Log, column int) iter.Seq[cluster.Transition] {
	return func(yield func(cluster.Transition) bool) {
		for step := 1; step < log.Len(); step++ {
			from, to := log.Reading(step - 1)[column], log.Reading(step)[column]
			if math.IsNaN(to-from) || math.IsInf(to-from, 0) || log.Actions[step] == steps.NoAction || log.Begins(step) {
				continue
			}
			if !yield(cluster.Transition{From: from, Action: int(log.Actions[step]), To: to}) {
				return
			}
		}
	}
}
