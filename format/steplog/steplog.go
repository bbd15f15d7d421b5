// Package steplog reads and writes a robot's log as CSV, the way people, their
// spreadsheets and their robots save it. docs/learning.md describes the format.
//
// Reading has two stages: [ReadTable] splits a file into a [Table] of named cells,
// and [Table.Log] decides what the columns are and turns rows into steps. A
// reader of another format fills a Table itself.
package steplog

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/reckon/reckon/internal/steps"
)

// Limits on a log's file, besides those of a [steps.Log].
const (
	maxBytes = 256 << 20
	maxLine  = 1 << 20
	// maxWidth is more than a log's columns, so that some of a wide file's can be chosen.
	maxWidth = 20_000
)

// Read reads a log that is laid out as l says. It also returns notes on what
// it assumed. Its errors begin with name and the line at fault.
func Read(name string, r io.Reader, l steps.Layout) (log *steps.Log, notes []string, err error) {
	t, err := ReadTable(name, r, l)
	if err != nil {
		return nil, nil, err
	}
	log, report, err := t.Log(l)
	return log, report.Notes, err
}

// Report says what became of a table's rows and columns.
type Report struct {
	// Rows counts those below the header, and LeftOut has the ones that are in no step.
	Rows    int
	LeftOut []Omission
	// Notes says what was assumed.
	Notes []string
	// Unread names the columns that look like sensors, but that the layout does not list.
	Unread []string
	// Empty names those that were left out because they have no reading.
	Empty []string
}

// Omission is the rows that were left out for one reason.
type Omission struct {
	Reason          string
	Rows, FirstLine int
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) leaveOut(line int, reason string) {
	i := slices.IndexFunc(r.LeftOut, func(o Omission) bool { return o.Reason == reason })
	if i < 0 {
		i = len(r.LeftOut)
		r.LeftOut = append(r.LeftOut, Omission{Reason: reason, FirstLine: line})
	}
	r.LeftOut[i].Rows++
}

// lineError is a fault on one line.
type lineError struct {
	line    int
	message string
}

func (e lineError) Error() string { return e.message }

func faultf(line int, format string, args ...any) error {
	return lineError{line, fmt.Sprintf(format, args...)}
}

// located puts a file's name, and the line if there is one, before an error.
func located(name string, err error) error {
	if fault, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, fault.line, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
