package steplog

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
)

const units = `[mckµu]?m|in|ft|[mµun]?s|sec|deg|rad|°[CF]?|%|m?[VA]|lu?x|k?Hz|h?Pa|dBm?|rpm|(c?m|rad|deg)/s`

var (
	unit     = regexp.MustCompile(`^(` + units + `)$`)
	withUnit = regexp.MustCompile(`^(.*[\d.]) ?(` + units + `)$`)
	// doubtful is a number whose mark may be for decimals or for thousands.
	doubtful = regexp.MustCompile(`^[+\-−]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// sensor is a column as readings.
type sensor struct {
	steps.Column
	source *column
	values []float64 // of each of the source's different cells
}

// at returns the reading in a row.
func (s sensor) at(row int) float64 { return s.values[s.source.rows[row]] }

func (s sensor) empty() bool {
	return !slices.ContainsFunc(s.values, func(x float64) bool { return !math.IsNaN(x) })
}

// commonUnit returns the unit that all of a column's cells end in, as in 30 cm, or else "".
func (t *Table) commonUnit(c *column) (common string, err error) {
	other := -1
	for i := range c.ends {
		if cell.Missing(c.cell(i)) {
			continue
		}
		parts := withUnit.FindStringSubmatch(c.cell(i))
		switch {
		case parts == nil || !cell.IsValue(parts[1]):
			return "", nil
		case common == "":
			common = parts[2]
		case parts[2] != common && other < 0:
			other = i
		}
	}
	if other >= 0 {
		return "", faultf(t.lineOf(c, other), "the column %s has %.40q among numbers in %s; "+
			"write all in one unit", c.name, c.cell(other), common)
	}
	return common, nil
}

// interpret reads a column as true and false, as numbers, or else as labels.
func (t *Table) interpret(c *column) (sensor, error) {
	s := sensor{Column: steps.Column{Name: c.name, Kind: steps.Boolean}, source: c, values: make([]float64, len(c.ends))}
	suffix, err := t.commonUnit(c)
	if err != nil {
		return s, err
	}
	isWord, parsed := make([]bool, len(c.ends)), make([]cell.Value, len(c.ends))
	for i := range c.ends {
		v, ok := cell.Parse(strings.TrimSpace(strings.TrimSuffix(c.cell(i), suffix)))
		if !ok {
			v.X = math.NaN()
			isWord[i] = !cell.Missing(c.cell(i))
		}
		parsed[i] = v
		s.values[i] = v.X
	}
	// A few words among values are slips. More than that are labels, such as n, e, s and w.
	var words, numbers, truths int
	for _, i := range c.rows {
		switch {
		case isWord[i]:
			words++
		case parsed[i].Truth:
			truths++
		case !math.IsNaN(s.values[i]):
			numbers++
		}
	}
	if words > numbers && (words >= truths || words > 2 && 100*words > truths) {
		return labels(c), nil
	}
	for i, x := range s.values {
		notTruth := x != 0 && x != 1 && !math.IsNaN(x)
		switch {
		case isWord[i] && truths > numbers, notTruth && truths > 0 && truths >= numbers:
			return s, faultf(t.lineOf(c, i), "the column %s has %.40q among true and false; correct it, or leave the cell empty",
				c.name, c.cell(i))
		case isWord[i] || math.Abs(x) > steps.MaxReading && !math.IsInf(x, 0):
			return s, faultf(t.lineOf(c, i), "the column %s has %.40q among numbers; "+
				"write it without a unit, or leave the cell empty", c.name, c.cell(i))
		case notTruth:
			s.Kind = steps.Number
		}
	}
	return s, t.checkMarks(c, parsed)
}

// checkMarks refuses a column in which a point or a comma may mark thousands.
func (t *Table) checkMarks(c *column, parsed []cell.Value) error {
	isDecimal := map[byte]bool{} // beyond doubt
	firstDoubtful := map[byte]int{}
	unmarked := false
	for i, v := range slices.Backward(parsed) {
		switch {
		case v.Mark == 0:
			unmarked = unmarked || !math.IsNaN(v.X) && !math.IsInf(v.X, 0)
		case isDecimal[v.Mark] || !doubtful.MatchString(c.cell(i)):
			isDecimal[v.Mark] = true
		default:
			firstDoubtful[v.Mark] = i
		}
	}
	usual, unusual := byte('.'), byte(',')
	if t.decimalComma {
		usual, unusual = unusual, usual
	}
	for _, marks := range [][2]byte{{usual, unusual}, {unusual, usual}} {
		mark, other := marks[0], marks[1]
		if i, ok := firstDoubtful[mark]; ok && !isDecimal[mark] && (isDecimal[other] || mark == unusual && unmarked) {
			return faultf(t.lineOf(c, i), "in the column %s, %s could have a decimal mark or a thousands mark; "+
				"save numbers without thousands marks", c.name, c.cell(i))
		}
	}
	return nil
}

// vocabulary numbers names, whatever their letter case and the spelling of their numbers.
type vocabulary struct {
	names []string
	index map[string]int
}

func (v *vocabulary) add(name string) int {
	if v.index == nil {
		v.index = map[string]int{}
	}
	key := cell.Key(name)
	i, ok := v.index[key]
	if !ok {
		i = len(v.names)
		v.index[key] = i
		v.names = append(v.names, strings.Clone(name))
	}
	return i
}

// isBlank reports whether a cell among words is empty, or is what pandas, R or a
// spreadsheet writes for that. Other marks, such as none, may be labels.
func isBlank(text string) bool {
	return slices.Contains([]string{"", "nan", "NaN", "NA", "<NA>", "#N/A"}, text)
}

// labels reads a column as text. It stops at one label too many.
func labels(c *column) sensor {
	s := sensor{Column: steps.Column{Name: c.name, Kind: steps.Text}, source: c}
	var known vocabulary
	for i := 0; i < len(c.ends) && len(known.names) <= steps.MaxLabels; i++ {
		x := math.NaN()
		if !isBlank(c.cell(i)) {
			x = float64(known.add(c.cell(i)))
		}
		s.values = append(s.values, x)
	}
	s.Labels = known.names
	return s
}

// noteSlips points out the names in a column that look like slips for a commoner one.
func (r *Report) noteSlips(column string, names []string, counts []int) {
	const (
		mostNames = 100 // more are not typed by hand
		rarer     = 5   // how many times rarer a misspelling is
		shortest  = 4   // letters, since shorter names are all alike
	)
	if len(names) > mostNames {
		return
	}
	for i, rare := range names {
		for k, common := range names {
			a, b := strings.ToLower(rare), strings.ToLower(common)
			punctuated := strings.Trim(a, ".,;:!?'\"`") == b
			misspelt := rarer*counts[i] <= counts[k] && len(b) >= shortest && len(b) < 40 &&
				!strings.ContainsAny(a+b, "0123456789") && oneSlipApart(a, b)
			if i != k && (punctuated || misspelt) {
				r.notef("the column %s has %q (%d times) beside %q (%d times); they count as two, so correct it if it is a slip",
					column, rare, counts[i], common, counts[k])
				break
			}
		}
	}
}

// oneSlipApart reports whether one letter was added, dropped, changed or moved.
func oneSlipApart(a, b string) bool {
	if len(a) > len(b)+2 {
		return false
	}
	distance := levenshtein.ComputeDistance(a, b)
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
	return distance == 1 || distance == 2 && slices.Equal(letters(a), letters(b))
}
