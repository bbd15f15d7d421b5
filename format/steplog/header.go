package steplog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
)

// header is a file's names for its columns.
type header struct {
	names []string // nil if it has none
	// line is that of the names, and firstRow the first line that may have data.
	line, firstRow int
	// inCells is whether each cell has its name in it, as in range:0.4.
	inCells bool
}

func headerAt(r record) header { return header{names: r.cells, line: r.line, firstRow: r.line + 1} }

// repeatedBy reports whether a line is the header again, as where two files were joined.
func (h header) repeatedBy(r record) bool {
	if r.hashed() && h.names != nil {
		return slices.EqualFunc(commentedNames(r, len(h.names)), h.names, strings.EqualFold)
	}
	// Where the names are numbers, as pandas gives by default, a row may happen to equal them.
	return slices.EqualFunc(r.cells, h.names, strings.EqualFold) && !countsColumns(h.names)
}

// commentedNames returns the names in a comment, or nil if there are not so many.
// NumPy's savetxt writes a header with commas over rows with spaces, if asked to.
func commentedNames(r record, width int) []string {
	names := uncommented(r).cells
	if len(names) != width {
		text := commentMark.ReplaceAllString(r.text, "")
		names = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \t", r) })
		if !strings.Contains(text, ",") && !slices.ContainsFunc(names, isActionName) {
			return nil // a few words of prose
		}
	}
	if len(names) != width {
		return nil
	}
	return names
}

func isActionName(name string) bool { return steps.Find(actionNames[:2], name) >= 0 }

// top returns the rows among which the header is.
func (s *sample) top() []record { return s.rows[:min(len(s.rows), deepestHeader)] }

// full tells a row from a title, which may be padded to the table's width but fills little of it.
func (s *sample) full(r record) bool {
	return len(r.cells) >= s.width-1 && r.filled() >= max(2, (s.width+1)/2)
}

// namesAction reports whether a row has the name of the column of actions.
func (s *sample) namesAction(r record) bool {
	return s.full(r) && slices.ContainsFunc(r.cells, func(text string) bool {
		return isActionName(text) || text != "" && strings.EqualFold(text, s.action) && !cell.IsValue(text)
	})
}

func (s *sample) header() header {
	top := s.top()
	if i := slices.IndexFunc(top, s.namesAction); i >= 0 {
		return headerAt(top[i])
	}
	first := slices.IndexFunc(top, s.full)
	if first < 0 {
		return header{}
	}
	if len(s.rows) == 1 && !slices.ContainsFunc(top[0].cells, cell.IsValue) {
		return headerAt(top[0])
	}
	if s.looksLikeNames(top[first]) {
		// A title may fill its row too, so the header is the last such row.
		last := first
		for i := first + 1; i < len(top) && !s.isUnits(top[i]); i++ {
			if s.looksLikeNames(top[i]) && s.full(top[i]) {
				last = i
			} else if s.full(top[i]) {
				break
			}
		}
		return headerAt(top[last])
	}
	start := first
	for start > 0 && len(top[start-1].cells) == s.width && s.wordy(top[start-1]) == 0 && s.recurs(start-1) {
		start-- // a first row with many empty cells
	}
	if h, ok := s.commentedHeader(top[first].line); ok {
		return h
	}
	if names := s.labels(); names != nil {
		return header{names: names, line: top[first].line, firstRow: top[first].line, inCells: true}
	}
	if s.unique(first) {
		return headerAt(top[first])
	}
	return header{firstRow: top[start].line}
}

// looksLikeNames reports whether a row has words above values, and is no row with a slip in it.
func (s *sample) looksLikeNames(r record) bool {
	isNumber := func(text string) bool {
		v, ok := cell.Parse(text)
		return ok && (!v.Truth || len(text) > 1)
	}
	hasDigit := func(text string) bool { return !isNumber(text) && strings.IndexAny(text, "0123456789") == 0 }
	wordy := s.wordy(r)
	// Some names may be numbers, such as the angles of beams.
	return wordy > 0 && !slices.ContainsFunc(r.cells, isNumber) || wordy > 1 && !slices.ContainsFunc(r.cells, hasDigit)
}

// commentedHeader returns the last comment above the first row that has a name for each column.
func (s *sample) commentedHeader(firstRow int) (header, bool) {
	for _, r := range slices.Backward(s.comments) {
		r.cells = commentedNames(r, s.width)
		if r.line < firstRow && r.cells != nil && (s.namesAction(r) || s.looksLikeNames(r)) {
			return headerAt(r), true
		}
	}
	return header{}, false
}

var labelled = regexp.MustCompile(`^(\pL[\w ]*?)\s*[:=]\s*(.*)$`)

// splitLabel splits a cell such as range:0.4, the form that Arduino's serial plotter takes.
func splitLabel(text string) (name, value string) {
	if parts := labelled.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return "", text
}

// labels returns the names in the cells of a row from the middle, or nil unless each cell has one.
func (s *sample) labels() (names []string) {
	for _, text := range s.rows[len(s.rows)/2].cells {
		name, _ := splitLabel(text)
		if name == "" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// recursBelow reports whether a cell of the i'th row is seen again in its column.
func (s *sample) recursBelow(i, column int) bool {
	text := s.rows[i].cells[column]
	return text != "" && slices.ContainsFunc(s.rows[i+1:], func(r record) bool {
		return column < len(r.cells) && strings.EqualFold(text, r.cells[column])
	})
}

// recurs reports whether any cell of the i'th row is seen again below it.
func (s *sample) recurs(i int) bool {
	for column := range s.rows[i].cells {
		if s.recursBelow(i, column) {
			return true
		}
	}
	return false
}

// unique reports whether the i'th row is so unlike the others that it must be
// the header: of a table of words, or the numbers that pandas gives to columns.
func (s *sample) unique(i int) bool {
	const enough = 10 // rows to compare with
	cells := s.rows[i].cells
	if len(s.rows) <= i+enough {
		return false
	}
	if !countsColumns(cells) {
		return !s.recurs(i) && !slices.ContainsFunc(cells, cell.IsValue)
	}
	for column := 1; column < len(cells); column++ {
		if !s.recursBelow(i, column) {
			return true
		}
	}
	return false
}

// countsColumns reports whether cells are 0, 1, 2 and so on, perhaps after the empty name of an index.
func countsColumns(cells []string) bool {
	if len(cells) < 3 {
		return false
	}
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, text := range cells {
		if text != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// isUnits reports whether a row gives the columns' units, such as s, -, [cm].
// A word that recurs below is no unit: in and s may be actions.
func (s *sample) isUnits(r record) bool {
	i := slices.IndexFunc(s.rows, func(row record) bool { return row.line == r.line })
	for column, text := range r.cells {
		bare := strings.Trim(text, "[]()")
		if !cell.Missing(bare) && (i < 0 || !unit.MatchString(bare) || s.recursBelow(i, column)) {
			return false
		}
	}
	return true
}
