package steps

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
)

// Observation has readings by the names of their columns: each a bool, a float64
// or a string. One that is nil or left out is missing. The empty name stands for
// the only column of a log that has one.
type Observation map[string]any

var truths = map[string]float64{"true": 1, "yes": 1, "y": 1, "t": 1, "on": 1, "false": 0, "no": 0, "n": 0, "f": 0, "off": 0}

// Truth returns the Boolean reading that a word stands for, in any letter case.
func Truth(word string) (x float64, ok bool) {
	x, ok = truths[strings.ToLower(word)]
	return x, ok
}

// parse returns the number that a word would be in a log's file, or else the word.
func (c *Column) parse(word string) any {
	if x, err := strconv.ParseFloat(word, 64); err == nil {
		return x
	}
	if x, ok := Truth(word); ok && c.Kind == Boolean {
		return x
	}
	return word
}

// Reading returns a value as a log holds it. A label that the column lacks is
// the one after its last.
func (c *Column) Reading(value any) (float64, error) {
	truth, isTruth := value.(bool)
	x, isNumber := value.(float64)
	word, isLabel := value.(string)
	if isLabel && c.Kind != Text { // a sender's labels may be such that its log seemed to have none
		x, isNumber = c.parse(word).(float64)
	}
	switch {
	case value == nil:
		return math.NaN(), nil
	case c.Kind == Text && (isTruth || isNumber || isLabel):
		return float64(min(uint(Find(c.Labels, fmt.Sprint(value))), uint(len(c.Labels)))), nil
	case c.Kind == Boolean && isTruth:
		return map[bool]float64{true: 1}[truth], nil
	case isNumber && math.Abs(x) <= MaxReading && (c.Kind == Number || x == 0 || x == 1):
		return x, nil
	}
	text, _ := json.Marshal(value) // what cannot be shown is left out of the message
	return 0, fmt.Errorf("%q must be %s, not %.40s", c.Name, [...]string{Number: "a number", Boolean: "true or false", Text: "a string"}[c.Kind], text)
}

func (l *Log) column(name string) int {
	if name == "" && len(l.Columns) == 1 {
		return 0
	}
	return slices.IndexFunc(l.Columns, func(c Column) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
}

// Row returns an observation as a row of the log's readings.
func (l *Log) Row(o Observation) (readings []float64, err error) {
	readings = slices.Repeat([]float64{math.NaN()}, len(l.Columns))
	for _, name := range slices.Sorted(maps.Keys(o)) {
		i := l.column(name)
		if i < 0 && name == "" {
			return nil, fmt.Errorf("expected an object with the keys %s", strings.Join(l.ColumnNames(), ", "))
		} else if i < 0 {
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
	o := Observation{}
	for i, x := range readings {
		switch c := &l.Columns[i]; {
		case math.IsNaN(x):
		case c.Kind == Boolean:
			o[c.Name] = x != 0
		case c.Kind == Number:
			o[c.Name], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // without rounding's tail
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
		if value, ok := o[c.Name]; ok {
			text := fmt.Sprint(value)
			if x, ok := value.(float64); ok {
				text = fmt.Sprintf("%.4g", x)
			}
			if len(l.Columns) > 1 {
				text = c.Name + "-" + text
			}
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "_")
}

// Widened returns the log with room for all of o: with its new labels, with
// numbers where there were only 0 and 1 and, if more is set, with its new columns.
// If l has room it is returned itself, and otherwise it stays as it was.
func (l *Log) Widened(o Observation, more bool) *Log {
	wide := l
	edit := func() {
		if wide == l {
			wide = new(*l)
			wide.Columns = slices.Clone(l.Columns)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		i := wide.column(name)
		if i < 0 && more && len(wide.Columns) < MaxColumns && (name != "" || len(wide.Columns) == 0) {
			if edit(); name == "" {
				wide.Columns = []Column{{Name: "observation", Kind: Boolean}}
			} else {
				wide.Columns = append(wide.Columns, Column{Name: strings.TrimSpace(name), Kind: Boolean})
			}
			i = len(wide.Columns) - 1
		}
		if i < 0 || o[name] == nil {
			continue
		}
		c := wide.Columns[i]
		x, err := c.Reading(o[name])
		switch _, isLabel := o[name].(string); {
		case c.Kind == Text && int(x) == len(c.Labels) && len(c.Labels) < MaxLabels,
			c.Kind == Boolean && isLabel && (i >= len(l.Columns) || l.Values(i) == nil):
			c.Kind, c.Labels = Text, append(slices.Clip(c.Labels), strings.TrimSpace(fmt.Sprint(o[name])))
		case c.Kind == Boolean && err != nil && !isLabel:
			c.Kind = Number
		default:
			continue
		}
		edit()
		wide.Columns[i] = c
	}
	if added := len(wide.Columns) - len(l.Columns); added > 0 {
		wide.Readings = nil
		for step := range l.Len() {
			wide.Readings = append(append(wide.Readings, l.Reading(step)...), slices.Repeat([]float64{math.NaN()}, added)...)
		}
	}
	return wide
}
