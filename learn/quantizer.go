package learn

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/cluster"
)

// Quantizer divides a column's readings into levels. Learners see only the levels.
type Quantizer struct {
	// Cuts ascend. A reading's level is the number of cuts at or below it.
	Cuts []float64
	// Values has the reading that is predicted for each level. If most steps have no
	// reading, as with a landmark that is seldom seen, having none is a last level, NaN.
	Values    []float64
	Tolerance Tolerance
}

// MaxLevels is the most levels, or labels, of a column.
const MaxLevels = 10_000

const missing = -1 // level or symbol

func (s *Quantizer) level(x float64) int16 {
	switch {
	case !math.IsNaN(x):
		return int16(cluster.Level(s.Cuts, x))
	case s.sparse():
		return int16(len(s.Cuts) + 1)
	}
	return missing
}

func (s *Quantizer) sparse() bool { return len(s.Values) == len(s.Cuts)+2 }

// equal reports whether two readings could be of the same thing.
func (s *Quantizer) equal(x, y float64) bool {
	if t := s.Tolerance; t != (Tolerance{}) {
		return math.Abs(x-y) <= 2*t.Absolute+t.Relative*(math.Abs(x)+math.Abs(y))
	}
	return s.level(x) == s.level(y) && s.level(x) != missing
}

// uniformBins returns the scale of the multiples of a unit, from 0 up to n units.
func uniformBins(unit float64, n int) Quantizer {
	s := Quantizer{Values: []float64{0}}
	for i := range n {
		s.Cuts, s.Values = append(s.Cuts, unit*(float64(i)+0.5)), append(s.Values, unit*float64(i+1))
	}
	return s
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

func findScales(log *Log, c Config, maze *mazeLayout) ([]Quantizer, error) {
	bins, err := byColumn(log, "bins", c.Bins)
	if err != nil {
		return nil, err
	}
	tolerances, err := byColumn(log, "tolerance", c.Tolerance)
	if err != nil {
		return nil, err
	}
	scales, read := make([]Quantizer, len(log.Columns)), 0
	for step := range log.Len() {
		if !blank(log.Reading(step)) {
			read++
		}
	}
	for i, column := range log.Columns {
		s, values, t := &scales[i], log.Values(i), tolerances[i]
		switch {
		case !(t.Absolute >= 0 && t.Absolute <= MaxReading && t.Relative >= 0 && t.Relative < 1):
			return nil, fmt.Errorf("the tolerance of %s cannot be negative, or 100%% or more", column.Name)
		case column.Kind == Boolean:
			*s = uniformBins(1, 1)
		case column.Kind == Text:
			*s = uniformBins(1, len(column.Labels)) // the last level is for any other label
		case bins[i] != nil:
			s.Cuts = slices.Compact(slices.Sorted(slices.Values(bins[i])))
		case maze != nil && i == maze.Distance:
			*s = uniformBins(maze.Unit, int(min(2*slices.Max(values)/maze.Unit+8, 1000)))
		case t != Tolerance{}:
			s.Cuts = cluster.Within(values, t.Absolute, t.Relative)
		default:
			s.Cuts = cluster.Find(values)
		}
		if s.Tolerance = t; s.Values == nil {
			s.Values = cluster.Means(values, s.Cuts)
		}
		ofMaze := maze != nil && (i == maze.Distance || slices.Contains(maze.Ways[:], i))
		if 2*len(values) < read && !ofMaze && t == (Tolerance{}) {
			s.Values = append(s.Values, math.NaN())
		}
		if !s.valid() {
			return nil, fmt.Errorf("the column %s needs finite bins, and at most %d levels; it would have %d", column.Name, MaxLevels, len(s.Values))
		}
	}
	return scales, nil
}

func (s *Quantizer) valid() bool {
	wild := func(x float64) bool { return !(math.Abs(x) <= 1e4*MaxReading) }
	return len(s.Cuts) <= MaxLevels && slices.IsSorted(s.Cuts) &&
		(len(s.Values) == len(s.Cuts)+1 || s.sparse() && math.IsNaN(s.Values[len(s.Cuts)+1])) &&
		!slices.ContainsFunc(s.Cuts, wild) && !slices.ContainsFunc(s.Values[:len(s.Cuts)+1], wild)
}
