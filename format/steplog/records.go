package steplog

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/reckon/reckon/internal/cell"
)

// record is a line of a file, in cells.
type record struct {
	line  int
	text  string
	cells []string
}

// filled counts the cells that are not empty.
func (r record) filled() (n int) {
	for _, text := range r.cells {
		if text != "" {
			n++
		}
	}
	return n
}

// hashed reports whether the line begins with #, as a comment does.
func (r record) hashed() bool { return strings.HasPrefix(r.text, "#") }

var (
	errTooLarge = fmt.Errorf("a log can have at most %d MB, in lines of at most %d MB", maxBytes>>20, maxLine>>20)
	// monitorStamp is what Arduino's serial monitor puts before each line.
	monitorStamp = regexp.MustCompile(`^\d\d:\d\d:\d\d[.:]\d{3} -> ?`)
	// openList is the start of a quoted array that NumPy has wrapped over several lines.
	openList = regexp.MustCompile(`^(array\(|tensor\()?\[`)
)

// records yields each line that has something in it, or else an error. The cells
// are valid until the next one.
func records(r io.Reader, separator rune) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, maxLine)
		lines.Split(scanLines)
		split := splitter(separator)
		var rec record
		var open bool // whether rec ends inside quotes
		line, total := 0, 0
		for lines.Scan() {
			line++
			total += len(lines.Bytes()) + 1
			if open {
				rec.text += " " + lines.Text()
			} else {
				rec = record{line: line, text: withoutStamp(strings.TrimLeft(lines.Text(), " "))}
			}
			var err error
			switch {
			case total > maxBytes || len(rec.text) > maxLine:
				err = errTooLarge
			case bytes.IndexByte(lines.Bytes(), 0) >= 0:
				err = errors.New("it is not text; save the log as CSV")
			case open && !bytes.ContainsRune(lines.Bytes(), '"'):
				continue
			default:
				rec.cells, open = split(rec.text)
				open = open && !rec.hashed()
			}
			if err == nil && open && !openList.MatchString(rec.cells[len(rec.cells)-1]) {
				break
			}
			if err != nil {
				yield(rec, err)
				return
			}
			if !open && rec.filled() > 0 && !yield(rec, nil) {
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(rec, errTooLarge)
		case err != nil:
			yield(rec, err)
		case open:
			yield(rec, faultf(rec.line, "a cell runs on to the next line; close its quote, or take the line break out"))
		}
	}
}

func withoutStamp(text string) string {
	if !strings.Contains(text, " ->") {
		return text
	}
	return monitorStamp.ReplaceAllString(text, "")
}

// scanLines is [bufio.ScanLines], but also ends a line at a lone carriage return, as a Mac's spreadsheet does.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// splitter returns a function that splits one line into cells, and reports whether it ends inside quotes.
func splitter(separator rune) func(line string) (cells []string, open bool) {
	source := strings.NewReader("")
	reader := csv.NewReader(source)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	return func(line string) (cells []string, open bool) {
		if strings.HasPrefix(line, "(") || strings.HasPrefix(line, "[") {
			line = unwrapped(line)
		}
		source.Reset(line + "\n")
		cells, err := reader.Read()
		if err != nil { // with lazy quotes, only for an empty line
			return nil, false
		}
		open = strings.HasSuffix(cells[len(cells)-1], "\n")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if separator == ' ' && !open && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 1 && strings.ContainsAny(line, "[(") {
			cells = joinLists(cells, separator)
		}
		return cells, open
	}
}

// joinLists puts together the cells of a list that was written without quotes.
func joinLists(cells []string, separator rune) []string {
	joined := cells[:0]
	start, depth := 0, 0
	for i, text := range cells {
		depth += strings.Count(text, "[") + strings.Count(text, "(") - strings.Count(text, "]") - strings.Count(text, ")")
		if depth > 0 {
			continue
		}
		group := cells[start : i+1]
		start, depth = i+1, 0
		if len(group) > 1 {
			list := strings.Join(group, string(separator))
			if _, ok := cell.List(list); ok {
				group = []string{list}
			}
		}
		joined = append(joined, group...)
	}
	return append(joined, cells[start:]...)
}

// unwrapped returns a row that Python printed as a tuple or a list without its
// brackets and with CSV's quotes. Any other line is returned as it is.
func unwrapped(line string) string {
	depth := 0
	for i, r := range line {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth == 0 && i == len(line)-1 {
			return strings.ReplaceAll(line[1:i], "'", `"`)
		} else if depth == 0 {
			break
		}
	}
	return line
}
