package steplog

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/internal/steps"
)

// ReadTable splits a CSV file into cells. The layout only helps to find the
// header. Its errors begin with name and the line at fault.
func ReadTable(name string, r io.Reader, l steps.Layout) (*Table, error) {
	t, err := readTable(name, r, l)
	if err != nil {
		return nil, located(name, err)
	}
	return t, nil
}

func readTable(name string, r io.Reader, l steps.Layout) (*Table, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), sampleBytes)
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	s := sniff(start, l.Action)
	h := s.header()
	if err := checkUTF8(h.line, h.names); err != nil {
		return nil, err
	}
	names := h.names
	if names == nil {
		names = make([]string, s.width)
	}
	if len(names) > maxWidth {
		return nil, fmt.Errorf("it has %d columns, but the limit is %d", len(names), maxWidth)
	}
	t := NewTable(name, names)
	t.decimalComma = s.separator == ';'
	for r, err := range records(text, s.separator) {
		if err != nil {
			return nil, err
		}
		if r.line < h.firstRow || s.width == 0 {
			continue
		}
		if err := t.addRecord(r, s, h); err != nil {
			return nil, err
		}
	}
	if len(t.lines) == 0 {
		return nil, errors.New("it has no rows of data; " +
			"a log has an action and its readings on each line, such as forward,true,64.1")
	}
	first, last := t.columns[0], len(t.lines)-1
	if summary.MatchString(first.at(last)) && slices.Index(first.rows, first.rows[last]) == last {
		return nil, faultf(int(t.lines[last]), "this row sums up the others, and is no step; delete it")
	}
	return t, nil
}

var summary = regexp.MustCompile(`(?i)^((grand )?totals?|sum|mean|average):?$`)

// addRecord adds a line below the header.
func (t *Table) addRecord(r record, s *sample, h header) error {
	width := len(t.columns)
	for len(r.cells) > width && r.cells[len(r.cells)-1] == "" {
		r.cells = r.cells[:len(r.cells)-1]
	}
	switch {
	case h.repeatedBy(r):
		t.BeginEpisode()
		return nil
	case s.isComment(r):
		t.skipped.leaveOut(r.line, "a comment")
		return nil
	case len(r.cells) > width:
		return faultf(r.line, "this row has %d cells, but the others have %d; put quotes round a cell that has %q in it",
			len(r.cells), width, s.separator)
	case len(r.cells) < width:
		return faultf(r.line, "this row has %d cells, but the others have %d; complete it or delete it, or begin a comment with #",
			len(r.cells), width)
	case len(t.lines) == 0 && h.names != nil && s.isUnits(r):
		t.skipped.leaveOut(r.line, "units")
		return nil
	}
	if err := checkUTF8(r.line, r.cells); err != nil {
		return err
	}
	for i := 0; h.inCells && i < width; i++ {
		name, value := splitLabel(r.cells[i])
		if name != h.names[i] {
			return faultf(r.line, "this row has %.40q where the others have %s", r.cells[i], h.names[i])
		}
		r.cells[i] = value
	}
	return t.add(r.line, r.cells)
}

// checkUTF8 refuses text in a legacy encoding, whose different letters would all read alike.
func checkUTF8(line int, cells []string) error {
	for _, text := range cells {
		if !utf8.ValidString(text) {
			return faultf(line, "the cell %.40q is not UTF-8; save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)", text)
		}
	}
	return nil
}
