// Package steplog reads and writes a robot's log as CSV, the way people and
// their spreadsheets save it. docs/learning.md describes the format.
package steplog

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/reckon/reckon/learn/steps"
)

// Limits on a log's file, besides those of a [steps.Log].
const (
	maxBytes = 256 << 20
	maxLine  = 1 << 20
)

// Read reads a log that is laid out as l says. It also returns notes on what
// it assumed. Its errors begin with name and the line at fault.
func Read(name string, r io.Reader, l steps.Layout) (log *steps.Log, notes []string, err error) {
	t, err := readTable(r, l)
	if err == nil {
		log, notes, err = t.log(l)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s%s %w", name, colon(err), err)
	}
	return log, notes, nil
}

// lineError is an error that begins with its line number.
type lineError struct {
	line    int
	message string
}

func (e lineError) Error() string { return e.message }

func faultf(line int, format string, args ...any) error {
	return lineError{line, fmt.Sprintf(format, args...)}
}

func colon(err error) string {
	if e, ok := err.(lineError); ok { //nolint:errorlint // it is never wrapped
		return fmt.Sprintf(":%d:", e.line)
	}
	return ":"
}

// Write writes a log, with a reward and an episode column if it needs them.
func Write(w io.Writer, log *steps.Log) error {
	out, row := csv.NewWriter(w), slices.Concat([]string{"action"}, log.ColumnNames())
	if log.Rewards != nil {
		row = append(row, "reward")
	}
	if log.Episodes != nil {
		row = append(row, "episode")
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	for step, episode := 0, 0; out.Write(row) == nil && step < log.Len(); step++ {
		if row = append(row[:0], ""); log.Actions[step] != steps.NoAction {
			row[0] = log.ActionNames[log.Actions[step]]
		}
		for i, x := range log.Reading(step) {
			switch c := &log.Columns[i]; {
			case math.IsNaN(x):
				row = append(row, "")
			case c.Kind == steps.Boolean:
				row = append(row, strconv.FormatBool(x != 0))
			case c.Kind == steps.Text:
				row = append(row, c.Labels[int(x)])
			default:
				row = append(row, number(x))
			}
		}
		if log.Rewards != nil {
			row = append(row, number(log.Rewards[step]))
		}
		if episode < len(log.Episodes) && log.Episodes[episode] == step {
			episode++
		}
		if log.Episodes != nil {
			row = append(row, strconv.Itoa(episode+1))
		}
	}
	out.Flush()
	return out.Error()
}
