package steplog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/learn/steps"
)

// table is a file's cells as text, column by column.
type table struct {
	columns   []*column
	lines     []int32 // of each row
	restarts  []int   // the rows after a repeat of the header
	named     bool
	separator rune
}

// column keeps a cell that recurs only once, since most sensors repeat themselves.
type column struct {
	name string
	// text has the cells end to end, in order of first appearance.
	text  strings.Builder
	ends  []int32
	index map[string]int32 // of the first few
	rows  []int32
}

func (c *column) add(cell string) {
	const indexed = 4096
	i, ok := c.index[cell]
	if !ok {
		c.text.WriteString(cell)
		if i, c.ends = int32(len(c.ends)), append(c.ends, int32(c.text.Len())); i < indexed {
			c.index[strings.Clone(cell)] = i
		}
	}
	c.rows = append(c.rows, i)
}

func (c *column) cell(i int) string {
	if i == 0 {
		return c.text.String()[:c.ends[0]]
	}
	return c.text.String()[c.ends[i-1]:c.ends[i]]
}

// lineOf returns the line on which the i'th of a column's cells first stands.
func (t *table) lineOf(c *column, i int) int { return int(t.lines[slices.Index(c.rows, int32(i))]) }

type record struct {
	line  int
	cells []string
}

func (r record) filled() int {
	return len(r.cells) - len(slices.DeleteFunc(slices.Clone(r.cells), func(c string) bool { return c != "" }))
}

// records calls yield with each row that has something in it, until yield fails.
func records(r io.Reader, separator rune, yield func(record) error) error {
	reader := csv.NewReader(&guard{r: r})
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.ReuseRecord = separator, '#', -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); strings.Contains(cells[i], "\n") {
				return faultf(line, "a cell runs on to the next line; is a closing quote missing?")
			}
		}
		if separator == ' ' && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if slices.ContainsFunc(cells, func(c string) bool { return c != "" }) {
			if err := yield(record{line, cells}); err != nil {
				return err
			}
		}
	}
}

// guard enforces the limits that the CSV reader has none of.
type guard struct {
	r           io.Reader
	total, line int
}

func (g *guard) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if g.total, g.line = g.total+n, g.line+n; bytes.IndexByte(p[:n], '\n') >= 0 {
		g.line = n - bytes.LastIndexByte(p[:n], '\n')
	}
	switch {
	case g.total > maxBytes || g.line > maxLine:
		return 0, fmt.Errorf("a log can have at most %d MB, in lines of at most %d MB", maxBytes>>20, maxLine>>20)
	case bytes.IndexByte(p[:n], 0) >= 0:
		return 0, errors.New("it is not text; save the log as CSV")
	}
	return n, err
}

// shape is how the start of a file divides into cells with some separator.
type shape struct {
	separator rune
	records   []record
	width     int     // the commonest
	share     float64 // of the records that have it
}

func shapeOf(start []byte, separator rune) shape {
	s, widths := shape{separator: separator}, map[int]int{}
	// An error here only cuts the sample short. It recurs in the real reading.
	_ = records(bytes.NewReader(start), separator, func(r record) error {
		s.records, widths[len(r.cells)] = append(s.records, record{r.line, slices.Clone(r.cells)}), widths[len(r.cells)]+1
		if len(r.cells) > 1 && widths[len(r.cells)] >= widths[s.width] {
			s.width = len(r.cells)
		}
		if len(s.records) == 300 {
			return io.EOF
		}
		return nil
	})
	s.share = float64(widths[s.width]) / float64(len(s.records)+1)
	return s
}

// sniff finds the separator that divides most lines alike. Those that are less
// often part of a cell win when it is close: decimal commas divide evenly too.
func sniff(start []byte) (best shape) {
	for _, separator := range "\t;|, " {
		if s := shapeOf(start, separator); s.width > 1 && (best.width == 0 || s.share > 2*best.share) {
			best = s
		}
	}
	return best
}

var actionNames = []string{"action", "actions", "act", "command", "cmd", "move"}

// header returns the record of column names, if any, and the line on which the data starts.
func (s shape) header(action string) (names []string, first int) {
	const deepest = 40
	top, body := s.records[:min(len(s.records), deepest)], s.records[len(s.records)/2:]
	// wordy counts the cells that are words where the rows below have values.
	wordy := func(r record) (n int) {
		for i, cell := range r.cells {
			values := 0
			for _, below := range body {
				if i < len(below.cells) && isValue(below.cells[i]) {
					values++
				}
			}
			if 2*values > len(body) && !isValue(cell) && !isMissing(cell) {
				n++
			}
		}
		return n
	}
	// A title may be padded to the table's width, but fills little of it.
	full := func(r record) bool { return len(r.cells) >= s.width-1 && r.filled() >= max(2, (s.width+1)/2) }
	for _, r := range top {
		if full(r) && slices.ContainsFunc(r.cells, func(c string) bool {
			return strings.EqualFold(c, action) && !isValue(c) && c != "" || steps.Find(actionNames[:2], c) >= 0
		}) {
			return r.cells, r.line + 1
		}
	}
	for i, r := range top {
		switch {
		case !full(r):
		case wordy(r) > 0 && !slices.ContainsFunc(r.cells, isValue):
			names = r.cells
		case names == nil && s.unique(i):
			return r.cells, r.line + 1
		case names == nil:
			for i > 0 && len(top[i-1].cells) == s.width && wordy(top[i-1]) == 0 && s.recurs(i-1) {
				i-- // a first row with many empty cells
			}
			return nil, top[i].line
		default:
			return names, s.records[slices.IndexFunc(s.records, func(r record) bool { return slices.Equal(r.cells, names) })].line + 1
		}
	}
	return nil, 0
}

// recurs reports whether any cell of the i'th record is seen again below it.
func (s shape) recurs(i int) bool {
	return slices.ContainsFunc(s.records[i+1:], func(r record) bool {
		for k, cell := range s.records[i].cells {
			if k < len(r.cells) && cell != "" && strings.EqualFold(cell, r.cells[k]) {
				return true
			}
		}
		return false
	})
}

// unique reports whether the i'th record must be the header of a table of words.
func (s shape) unique(i int) bool {
	return len(s.records) > i+10 && !s.recurs(i) && !slices.ContainsFunc(s.records[i].cells, isValue)
}

func readTable(r io.Reader, l steps.Layout) (*table, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 1<<18)
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var rest io.Reader = text
	if !bytes.Contains(start, []byte("\n")) { // a Mac's spreadsheet ends lines with a carriage return
		feeds := runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		})
		start, rest = feeds.Bytes(start), transform.NewReader(text, feeds)
	}
	s := sniff(start)
	names, first := s.header(l.Action)
	width := cmp.Or(len(names), s.width)
	t := &table{separator: cmp.Or(s.separator, ','), named: names != nil}
	if width > steps.MaxColumns {
		return nil, fmt.Errorf("it has %d columns, but the limit is %d", width, steps.MaxColumns)
	}
	for i := range width {
		t.columns = append(t.columns, &column{name: fmt.Sprint("column", i+1), index: map[string]int32{}})
		if names != nil {
			t.columns[i].name = names[i]
		}
	}
	if err := records(rest, t.separator, func(r record) error {
		if r.line < first || width == 0 {
			return nil
		}
		return t.add(r, names)
	}); err != nil {
		return nil, err
	}
	if len(t.lines) == 0 {
		return nil, errors.New("it has no rows of data; a log has an action and its readings on each line, such as forward,true,64.1")
	}
	if first, last := t.columns[0], len(t.lines)-1; summary.MatchString(first.cell(int(first.rows[last]))) && slices.Index(first.rows, first.rows[last]) == last {
		return nil, faultf(int(t.lines[last]), "this row sums up the others, and is no step; delete it")
	}
	return t, nil
}

var summary = regexp.MustCompile(`(?i)^((grand )?totals?|sum|mean|average):?$`)

func (t *table) add(r record, names []string) error {
	width := len(t.columns)
	for len(r.cells) > width && r.cells[len(r.cells)-1] == "" {
		r.cells = r.cells[:len(r.cells)-1]
	}
	switch {
	case len(r.cells) > width:
		return faultf(r.line, "this row has %d cells, but the others have %d; put quotes round a cell that has %q in it", len(r.cells), width, t.separator)
	case len(r.cells) < width:
		return faultf(r.line, "this row has %d cells, but the others have %d; complete it or delete it, or begin a comment with #", len(r.cells), width)
	case slices.EqualFunc(r.cells, names, strings.EqualFold):
		t.restarts = append(t.restarts, len(t.lines))
		return nil
	case len(t.lines) == 0 && !slices.ContainsFunc(r.cells, func(c string) bool { return !isMissing(c) }):
		return nil // a row of units, none of which apply
	case (len(t.lines)+1)*width > steps.MaxCells:
		return faultf(r.line, "a log can have at most %d cells", steps.MaxCells)
	}
	for i, cell := range r.cells {
		t.columns[i].add(cell)
	}
	t.lines = append(t.lines, int32(r.line))
	return nil
}
