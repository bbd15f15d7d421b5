package steplog

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
)

// Write writes a log, with a reward and an episode column if it needs them.
func Write(w io.Writer, log *steps.Log) error {
	row := slices.Concat([]string{"action"}, log.ColumnNames())
	if log.Rewards != nil {
		row = append(row, "reward")
	}
	if log.Episodes != nil {
		row = append(row, "episode")
	}
	out := csv.NewWriter(w)
	if err := out.Write(row); err != nil {
		return err
	}
	episode := 0
	for step, action := range log.Actions {
		row = append(row[:0], "")
		if action != steps.NoAction {
			row[0] = log.ActionNames[action]
		}
		for i, x := range log.Reading(step) {
			row = append(row, formatReading(&log.Columns[i], x))
		}
		if log.Rewards != nil {
			row = append(row, cell.Format(log.Rewards[step]))
		}
		if log.Begins(step) {
			episode++
		}
		if log.Episodes != nil {
			row = append(row, strconv.Itoa(episode))
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func formatReading(c *steps.Column, x float64) string {
	switch {
	case math.IsNaN(x):
		return ""
	case c.Kind == steps.Boolean:
		return strconv.FormatBool(x != 0)
	case c.Kind == steps.Text:
		return c.Labels[int(x)]
	}
	return cell.Format(x)
}
