package steplog

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
)

// What it takes for numbers to be a continuous action, and not codes for a few.
const (
	// Up to so many values are codes. Whole numbers are more often codes than fractions are.
	fewFractions, fewWholeNumbers = 12, 32
	// More are codes if each recurs so often, on average.
	fewestRepeats = 10
	// More fractions than this are continuous however often they recur, as a joystick's do.
	mostFractions = 64
)

// actions returns the action of each row, and sets the log's names and bins for them.
// In an action of several columns, an empty cell goes on as before.
func (t *Table) actions(log *steps.Log, columns []*column, report *Report) ([]int16, error) {
	names := make([][]string, len(columns)) // of each column's different cells
	bins := make([]steps.Bins, len(columns))
	for i, c := range columns {
		var err error
		if names[i], bins[i], err = t.actionColumn(c, log.Layout, report); err != nil {
			return nil, err
		}
	}
	log.Layout.ActionBins = nil
	if slices.ContainsFunc(bins, func(b steps.Bins) bool { return len(b.Cuts) > 0 }) {
		log.Layout.ActionBins = bins
	}

	title := strings.Join(columnNames(columns), ",")
	actions, parts := make([]int16, len(t.lines)), make([]string, len(columns))
	var known vocabulary
	var counts []int
	bySpelling := map[string]int{}
	for row := range actions {
		given := false
		for i, c := range columns {
			if name := names[i][c.rows[row]]; name != "" {
				parts[i] = name
				given = true
			}
		}
		if !given || slices.Contains(parts, "") {
			actions[row] = steps.NoAction
			continue
		}
		name := cell.Join(parts)
		action, ok := bySpelling[name]
		if !ok {
			action = known.add(name)
			bySpelling[name] = action
		}
		if action == steps.MaxActions {
			return nil, fmt.Errorf("the column %.200s has more than %d different actions; choose another with --action, "+
				"or group its values with --bins", title, steps.MaxActions)
		}
		if action == len(counts) {
			counts = append(counts, 0)
		}
		counts[action]++
		actions[row] = int16(action)
	}
	if len(counts) == 0 {
		return nil, fmt.Errorf("the column %.200s has no action in it; choose another with --action", title)
	}
	log.ActionNames = known.names
	report.noteSlips(title, known.names, counts)
	return actions, nil
}

// actionColumn returns the name of each of a column's different cells, or "" for no action, and its bins.
func (t *Table) actionColumn(c *column, l steps.Layout, report *Report) (names []string, bins steps.Bins, err error) {
	s, err := t.interpret(c)
	numeric := err == nil && s.Kind != steps.Text // words beside numbers are actions too, such as stop
	bins = steps.Bins{Column: c.name}
	if i := slices.IndexFunc(l.ActionBins, func(b steps.Bins) bool { return strings.EqualFold(b.Column, c.name) }); i >= 0 {
		bins = l.ActionBins[i]
	}
	var values []float64
	for row := 0; numeric && row < len(c.rows); row++ {
		if x := s.at(row); !math.IsNaN(x) && !math.IsInf(x, 0) {
			values = append(values, x)
		}
	}
	switch isFirstLog := l.Header == nil; {
	case bins.Values != nil:
	case bins.Cuts != nil && values == nil:
		return nil, bins, fmt.Errorf("bins: the column %s does not hold numbers", c.name)
	case bins.Cuts != nil:
		bins = steps.NewBins(bins.Column, bins.Cuts, values)
	case isFirstLog && continuous(values):
		bins = steps.NewBins(c.name, nil, values)
		report.notef("the action %s is continuous, so its values are grouped round %.200s; "+
			"to cut them elsewhere, add --bins %[1]s=CUT,...", c.name, strings.Trim(fmt.Sprint(bins.Values), "[]"))
	}
	for i := range c.ends {
		text := c.cell(i)
		switch {
		case isBlank(text) || s.Kind == steps.Number && numeric && math.IsNaN(s.values[i]) && !strings.EqualFold(text, "none"):
			text = ""
		case numeric && len(bins.Cuts) > 0 && !math.IsNaN(s.values[i]):
			text = cell.Format(s.values[i]) // without its unit
		}
		names = append(names, bins.Name(text))
	}
	return names, bins, nil
}

// continuous reports whether an action's values are too many to learn each on its own.
func continuous(values []float64) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	seldom := len(values) < fewestRepeats*len(distinct)
	if slices.ContainsFunc(distinct, func(x float64) bool { return x != math.Trunc(x) }) {
		return len(distinct) > mostFractions || len(distinct) > fewFractions && seldom
	}
	return len(distinct) > steps.MaxActions || len(distinct) > fewWholeNumbers && seldom
}
