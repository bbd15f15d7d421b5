package steplog

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/learn/steps"
)

func isMissing(cell string) bool {
	return len(cell) < 10 && slices.Contains([]string{"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "inf", "-inf", "infinity"}, strings.ToLower(cell))
}

var (
	decimal = regexp.MustCompile(`^[+\-−]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$`)
	// grouped has its thousands marked, beyond doubt; doubtful may have.
	grouped  = regexp.MustCompile(`^[+\-−]?[1-9]\d{0,2}((,\d{3})+\.\d+|(\.\d{3})+,\d+|(,\d{3}){2,}|(\.\d{3}){2,}|([ '\x{a0}\x{202f}]\d{3})+([.,]\d+)?)$`)
	doubtful = regexp.MustCompile(`^[+\-−]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// value is what a cell says, if it is a number or true or false.
type value struct {
	x    float64
	word bool // true or false
	mark byte // its decimal mark, or 0
}

func parse(cell string) (v value, ok bool) {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && !strings.ContainsAny(cell, "xXnN_") { // the usual case, quickly
		if v.x = x; strings.Contains(cell, ".") {
			v.mark = '.'
		}
		return v, true
	}
	if x, ok := steps.Truth(cell); ok {
		return value{x: x, word: true}, true
	}
	if !decimal.MatchString(cell) && !grouped.MatchString(cell) {
		return v, false
	}
	if i := strings.LastIndexAny(cell, ".,"); i >= 0 && strings.Count(cell, cell[i:i+1]) == 1 {
		v.mark = cell[i]
	}
	x, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == rune(v.mark):
			return '.'
		case r == '−':
			return '-'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, cell), 64)
	v.x = x
	return v, err == nil
}

func isValue(cell string) bool {
	_, ok := parse(cell)
	return ok
}

// sensor is a column as readings.
type sensor struct {
	steps.Column
	values []float64 // of each of the column's cells
}

// interpret reads a column as true and false, as numbers, or else as labels.
func (t *table) interpret(c *column) (sensor, error) {
	s := sensor{Column: steps.Column{Name: c.name, Kind: steps.Boolean}, values: make([]float64, len(c.ends))}
	isWord, values := make([]bool, len(c.ends)), make([]value, len(c.ends))
	for i := range c.ends {
		cell, ok := c.cell(i), false
		if values[i], ok = parse(cell); ok {
			s.values[i] = values[i].x
		} else {
			s.values[i], isWord[i] = math.NaN(), !isMissing(cell)
		}
	}
	// A few words among values are slips. More than that are labels, such as n, e, s and w.
	var words, numbers, truths int
	for _, i := range c.rows {
		switch {
		case isWord[i]:
			words++
		case values[i].word:
			truths++
		case !math.IsNaN(s.values[i]):
			numbers++
		}
	}
	if words > numbers && (words >= truths || words > 2 && 100*words > truths) {
		return labels(c), nil
	}
	for i, x := range s.values {
		switch cell := c.cell(i); {
		case isWord[i] && truths > numbers, truths > 0 && truths >= numbers && x != 0 && x != 1 && !math.IsNaN(x):
			return s, faultf(t.lineOf(c, i), "the column %s has %.40q among true and false; correct it, or leave the cell empty", c.name, cell)
		case isWord[i] || math.Abs(x) > steps.MaxReading:
			return s, faultf(t.lineOf(c, i), "the column %s has %.40q among numbers; write it without a unit, or leave the cell empty", c.name, cell)
		case x != 0 && x != 1 && !math.IsNaN(x):
			s.Kind = steps.Number
		}
	}
	return s, t.checkMarks(c, values)
}

// checkMarks refuses a column in which a point or a comma may mark thousands.
func (t *table) checkMarks(c *column, values []value) error {
	plain, unsure, bare := map[byte]bool{}, map[byte]int{}, false
	for i, v := range slices.Backward(values) {
		if v.mark == 0 {
			bare = bare || !isMissing(c.cell(i))
		} else if plain[v.mark] || !doubtful.MatchString(c.cell(i)) {
			plain[v.mark] = true
		} else {
			unsure[v.mark] = i + 1
		}
	}
	// Files with semicolons come from where the comma is the decimal mark.
	usual, other := byte('.'), byte(',')
	if t.separator == ';' {
		usual, other = other, usual
	}
	for _, mark := range []byte{usual, other} {
		if i := unsure[mark] - 1; i >= 0 && !plain[mark] && (plain[usual^other^mark] || mark == other && bare) {
			return faultf(t.lineOf(c, i), "in the column %s, %s could have a decimal mark or a thousands mark; save numbers without thousands marks", c.name, c.cell(i))
		}
	}
	return nil
}

// labels reads a column as text, in any letter case. It stops at one label too many.
func labels(c *column) sensor {
	s, index := sensor{Column: steps.Column{Name: c.name, Kind: steps.Text}}, map[string]int{}
	for k := 0; k < len(c.ends) && len(s.Labels) <= steps.MaxLabels; k++ {
		cell := c.cell(k)
		i, ok := index[strings.ToLower(cell)]
		if cell == "" {
			s.values = append(s.values, math.NaN())
			continue
		}
		if !ok {
			i, index[strings.ToLower(cell)], s.Labels = len(s.Labels), len(s.Labels), append(s.Labels, strings.Clone(cell))
		}
		s.values = append(s.values, float64(i))
	}
	return s
}
