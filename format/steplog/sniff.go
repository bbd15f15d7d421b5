package steplog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/cell"
)

// The separator, the header and the comments are told from the start of a file.
const (
	sampleBytes   = 2 * maxLine
	sampleRecords = 300
	// deepestHeader is the most rows of a title.
	deepestHeader = 40
)

// sample is how the start of a file divides into cells with some separator.
type sample struct {
	separator rune
	action    string // the column of actions, if the user named it
	width     int    // the commonest
	// share is the part of the rows that have that width.
	share          float64
	rows, comments []record
	// valued is whether each column holds mostly values, and numeric whether those are mostly numbers.
	valued, numeric []bool
	// firstCells has those of the rows that begin without #, in lower case.
	firstCells map[string]bool
	// hashedLabels is whether the first column has labels that begin with #.
	hashedLabels bool
}

// sniff finds the separator that gives a header with an action, or else divides most lines alike.
// Those that are less often part of a cell win when it is close: decimal commas divide evenly too.
func sniff(start []byte, action string) *sample {
	best := &sample{separator: ','}
	for _, separator := range "\t;|, " {
		s := newSample(start, separator, action)
		if s.share > 0.5 && separator != ' ' && slices.ContainsFunc(s.top(), s.namesAction) {
			return s
		}
		if s.width > 1 && (best.width == 0 || s.share > 2*best.share) {
			best = s
		}
	}
	return best
}

func newSample(start []byte, separator rune, action string) *sample {
	s := &sample{separator: separator, firstCells: map[string]bool{}}
	s.action, _, _ = strings.Cut(action, ",")
	var all []record
	widths, counted := map[int]int{}, 0
	for r, err := range records(bytes.NewReader(start), separator) {
		if err != nil || counted == sampleRecords { // an error recurs in the real reading
			break
		}
		r.cells = slices.Clone(r.cells)
		all = append(all, r)
		if r.hashed() && !mayBeLabel(r.cells[0]) {
			continue
		}
		counted++
		widths[len(r.cells)]++
		if len(r.cells) > 1 && widths[len(r.cells)] >= widths[s.width] {
			s.width = len(r.cells)
		}
		if !r.hashed() {
			s.rows = append(s.rows, r)
			s.firstCells[strings.ToLower(r.cells[0])] = true
		}
	}
	s.share = float64(widths[s.width]) / float64(counted+1)

	s.classifyColumns()
	s.hashedLabels = s.findHashedLabels(all)
	s.rows = nil
	for _, r := range all {
		if s.isComment(r) {
			s.comments = append(s.comments, r)
		} else {
			s.rows = append(s.rows, r)
		}
	}
	s.classifyColumns()
	return s
}

// classifyColumns goes by the lower half of the rows, which is clear of any title.
func (s *sample) classifyColumns() {
	s.valued = make([]bool, s.width)
	s.numeric = make([]bool, s.width)
	for i := range s.width {
		var numbers, truths, words int
		for _, r := range s.rows[len(s.rows)/2:] {
			if i >= len(r.cells) || cell.Missing(r.cells[i]) {
				continue
			}
			v, isValue := cell.Parse(r.cells[i])
			switch {
			case v.Truth:
				truths++
			case isValue || isList(r.cells[i]):
				numbers++
			default:
				words++
			}
		}
		s.valued[i] = numbers+truths > words
		s.numeric[i] = numbers > words && truths == 0
	}
}

func isList(text string) bool {
	_, ok := cell.List(text)
	return ok
}

// wordy counts the cells that are words where the rows below have values. Among
// numbers t, y and n are words, and not true or false.
func (s *sample) wordy(r record) (n int) {
	for i, text := range r.cells[:min(len(r.cells), s.width)] {
		v, isValue := cell.Parse(text)
		if s.valued[i] && !isValue && !cell.Missing(text) && !isList(text) || s.numeric[i] && v.Truth && len(text) == 1 {
			n++
		}
	}
	return n
}

var colour = regexp.MustCompile(`^#([[:xdigit:]]{6}|[[:xdigit:]]{8})$`)

// mayBeLabel reports whether a cell that begins with # is one word.
func mayBeLabel(text string) bool {
	return len(text) > 1 && text[1] != '#' && !strings.ContainsAny(text, " \t")
}

// mayBeRow reports whether a line that begins with # has a row's shape, and is no row that was commented out.
func (s *sample) mayBeRow(r record) bool {
	rest := strings.ToLower(r.cells[0][1:])
	commentedOut := s.firstCells[rest] || s.width > 0 && s.valued[0] && cell.IsValue(rest)
	return len(r.cells) == s.width && mayBeLabel(r.cells[0]) && !commentedOut
}

// findHashedLabels reports whether lines that begin with # are rows: their first cells recur, or they are the most.
func (s *sample) findHashedLabels(all []record) bool {
	seen := map[string]bool{}
	for _, r := range all {
		if !r.hashed() || !s.mayBeRow(r) || s.wordy(r) > 0 || s.namesAction(uncommented(r)) {
			continue
		}
		if seen[r.cells[0]] {
			return true
		}
		seen[r.cells[0]] = true
	}
	return len(seen) > len(s.rows)
}

// isComment tells a comment from a row that begins with a cell such as #ff0000 or #N/A.
func (s *sample) isComment(r record) bool {
	if !r.hashed() || cell.Missing(r.cells[0]) {
		return false
	}
	return !s.mayBeRow(r) || !s.hashedLabels && !colour.MatchString(r.cells[0]) || s.namesAction(uncommented(r))
}

var commentMark = regexp.MustCompile(`(?i)^#+\s*((columns|fields):\s*)?`)

// uncommented returns a record without its #.
func uncommented(r record) record {
	spaced := r.cells[0] == "#" && strings.HasPrefix(r.text, "# ")
	r.cells = slices.Clone(r.cells)
	r.cells[0] = commentMark.ReplaceAllString(r.cells[0], "")
	if spaced {
		r.cells = r.cells[1:]
	}
	return r
}
