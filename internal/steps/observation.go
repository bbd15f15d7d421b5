package steps

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/suggest"
)

// Observation has readings by the names of their columns: each a bool, a float64
// or a string. One that is nil or left out is missing. The empty name stands for
// the only column of a log that has one.
//
// An infinite number is "inf" or "-inf", since JSON has none. A list under the
// name ranges gives the columns ranges[0], ranges[1] and so on.
type Observation map[string]any

var kindNames = [...]string{Number: "a number", Boolean: "true or false", Text: "a string"}

// Reading returns a value as a log holds it. A label that the column lacks is
// the one after its last.
func (c *Column) Reading(value any) (float64, error) {
	if value == nil {
		return math.NaN(), nil
	}
	var v cell.Value
	var isScalar, isValue bool
	switch value := value.(type) {
	case bool:
		isScalar, isValue = true, true
		v.Truth = true
		if value {
			v.X = 1
		}
	case float64:
		isScalar, isValue = true, !math.IsNaN(value)
		v.X = value
	case string: // a sender's labels may be such that its log seemed to have none
		isScalar = true
		v, isValue = cell.Parse(value)
	}
	switch {
	case c.Kind == Text && isScalar:
		if label := Find(c.Labels, fmt.Sprint(value)); label >= 0 {
			return float64(label), nil
		}
		return float64(len(c.Labels)), nil
	case c.Kind == Boolean && isValue && (v.X == 0 || v.X == 1),
		c.Kind == Number && isValue && !v.Truth && c.admits(v.X):
		return v.X, nil
	}
	text, _ := json.Marshal(value) // what cannot be shown is left out of the message
	return 0, fmt.Errorf("%q must be %s, not %.40s", c.Name, kindNames[c.Kind], text)
}

// column returns the index of a column, or -1.
func (l *Log) column(name string) int {
	if name == "" && len(l.Columns) == 1 {
		return 0
	}
	name = strings.TrimSpace(name)
	return slices.IndexFunc(l.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// flatten returns o with a reading for each item of its lists. A string counts as
// a list only where the log has columns for one.
func (l *Log) flatten(o Observation) Observation {
	flat := make(Observation, len(o))
	for name, value := range o {
		list := name
		if name == "" && len(l.Columns) > 0 {
			list, _, _ = strings.Cut(l.Columns[0].Name, "[")
		}
		var items []any
		switch value := value.(type) {
		case []any:
			items = value
		case []float64:
			for _, x := range value {
				items = append(items, x)
			}
		case string:
			if words, ok := cell.List(value); ok && l.column(list+"[0]") >= 0 {
				for _, word := range words {
					items = append(items, word)
				}
			}
		}
		if len(items) == 0 || list == "" || l.column(list) >= 0 {
			flat[name] = value
			continue
		}
		for i, item := range items {
			flat[fmt.Sprintf("%s[%d]", list, i)] = item
		}
	}
	return flat
}

// Row returns an observation as a row of the log's readings.
func (l *Log) Row(o Observation) (readings []float64, err error) {
	o = l.flatten(o)
	readings = slices.Repeat([]float64{math.NaN()}, len(l.Columns))
	for _, name := range slices.Sorted(maps.Keys(o)) {
		i := l.column(name)
		switch {
		case i < 0 && name == "":
			return nil, fmt.Errorf("expected an object with the keys %s", strings.Join(l.ColumnNames(), ", "))
		case i < 0:
			return nil, suggest.Unknown("column", name, l.ColumnNames())
		}
		if readings[i], err = l.Columns[i].Reading(o[name]); err != nil {
			return nil, err
		}
	}
	return readings, nil
}

// Observation undoes Row.
func (l *Log) Observation(readings []float64) Observation {
	const digits = 12 // drops the tail that rounding leaves on a mean
	o := Observation{}
	for i, x := range readings {
		switch c := &l.Columns[i]; {
		case math.IsNaN(x):
		case math.IsInf(x, 0):
			o[c.Name] = cell.Format(x)
		case c.Kind == Boolean:
			o[c.Name] = x != 0
		case c.Kind == Number:
			o[c.Name], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		case int(x) < len(c.Labels):
			o[c.Name] = c.Labels[int(x)]
		}
	}
	return o
}

// Describe names a row of readings.
func (l *Log) Describe(readings []float64) string {
	var parts []string
	o := l.Observation(readings)
	for _, c := range l.Columns {
		value, ok := o[c.Name]
		if !ok {
			continue
		}
		text := fmt.Sprint(value)
		if x, ok := value.(float64); ok && x != math.Trunc(x) { // a whole number may be a state's, and keeps its digits
			text = fmt.Sprintf("%.4g", x)
		}
		if len(l.Columns) > 1 {
			text = c.Name + "-" + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "_")
}

// Widened returns the log with room for all of o: with its new labels, with
// numbers where there were only 0 and 1 and, if addColumns is set, with its new
// columns. If l has room it is returned itself, and otherwise it stays as it was.
func (l *Log) Widened(o Observation, addColumns bool) *Log {
	wide := l
	copyOnce := func() {
		if wide == l {
			wide = new(*l)
			wide.Columns = slices.Clone(l.Columns)
		}
	}
	o = l.flatten(o)
	for _, name := range slices.Sorted(maps.Keys(o)) {
		i := wide.column(name)
		if i < 0 && addColumns && len(wide.Columns) < MaxColumns && (name != "" || len(wide.Columns) == 0) {
			added := Column{Name: strings.TrimSpace(name), Kind: Boolean}
			if name == "" {
				added.Name = "observation"
			}
			copyOnce()
			i = len(wide.Columns)
			wide.Columns = append(wide.Columns, added)
		}
		if i < 0 || o[name] == nil {
			continue
		}
		unread := func() bool { return i >= len(l.Columns) || len(l.Values(i)) == 0 }
		if c, changed := wide.Columns[i].widened(o[name], unread); changed {
			copyOnce()
			wide.Columns[i] = c
		}
	}
	if added := len(wide.Columns) - len(l.Columns); added > 0 {
		padding := slices.Repeat([]float64{math.NaN()}, added)
		wide.Readings = nil
		for step := range l.Len() {
			wide.Readings = append(wide.Readings, l.Reading(step)...)
			wide.Readings = append(wide.Readings, padding...)
		}
	}
	return wide
}

// widened returns the column with room for a value. unread reports whether it has no reading yet.
func (c Column) widened(value any, unread func() bool) (_ Column, changed bool) {
	x, err := c.Reading(value)
	word, isLabel := value.(string)
	if v, _ := cell.Parse(word); math.IsInf(v.X, 0) {
		isLabel = false
	}
	switch {
	case c.Kind == Text && int(x) == len(c.Labels) && len(c.Labels) < MaxLabels,
		c.Kind == Boolean && isLabel && unread():
		c.Kind = Text
		c.Labels = append(slices.Clip(c.Labels), strings.TrimSpace(fmt.Sprint(value)))
	case c.Kind == Boolean && err != nil && !isLabel:
		c.Kind = Number
	default:
		return c, false
	}
	return c, true
}
