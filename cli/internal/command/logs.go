package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/learn"
)

func layoutFlags(cmd *cobra.Command, l *learn.Layout) {
	addAction := func(columns string) error {
		if l.Action != "" {
			l.Action += ","
		}
		l.Action += columns
		return nil
	}
	f := cmd.Flags()
	f.StringSliceVar(&l.Names, "names", nil, "`NAMES` for all the columns, in place of a header")
	f.Var(&value{kind: "COLUMNS", set: addAction}, "action", "the column of actions, or several, by name or number")
	f.StringVar(&l.Reward, "reward", "", "the `COLUMN` of rewards")
	f.StringVar(&l.Episode, "episode", "", "the `COLUMN` that changes with each episode")
	f.StringSliceVar(&l.Columns, "columns", nil, "the `COLUMNS` that are observed (default all others)")
	f.BoolVar(&l.ActionAfter, "action-after", false, "each row's action was taken after its readings")
}

// rowCounts is what became of the rows of some logs.
type rowCounts struct {
	read, leftOut int
	reasons       []string
}

func (c *rowCounts) add(name string, report steplog.Report) {
	c.read += report.Rows
	for _, o := range report.LeftOut {
		c.leftOut += o.Rows
		c.reasons = append(c.reasons, fmt.Sprintf("%s (%d, first at %s:%d)", o.Reason, o.Rows, name, o.FirstLine))
	}
}

func (c rowCounts) facts() []worlds.Fact {
	facts := []worlds.Fact{{Name: "rows_read", Value: c.read}, {Name: "rows_left_out", Value: c.leftOut}}
	if c.leftOut > 0 {
		facts = append(facts, worlds.Fact{Name: "why_left_out", Value: strings.Join(c.reasons, "; ")})
	}
	return facts
}

// readLogs reads logs as one, each beginning an episode. The first one's layout is that of the rest.
func readLogs(cmd *cobra.Command, names []string, layout learn.Layout) (all *learn.Log, rows rowCounts, err error) {
	chosen := layout.Columns != nil
	var emptyInFirst []string
	for _, name := range names {
		log, report, err := readLog(cmd.Context(), name, layout)
		if err != nil {
			return nil, rows, err
		}
		rows.add(name, report)
		for _, note := range report.Notes {
			cmd.PrintErrf("reckon: %s: %s\n", name, note)
		}
		if all == nil {
			all = log
			layout = log.Layout
			emptyInFirst = report.Empty
			continue
		}
		// What the first log showed to be a clock is no sensor in the others either.
		extra := slices.DeleteFunc(report.Unread, func(column string) bool {
			return chosen || learn.Find(layout.Header, column) >= 0 && learn.Find(emptyInFirst, column) < 0
		})
		switch err := all.Append(log); {
		case err != nil && len(extra) > 0:
			return nil, rows, fmt.Errorf("%s does not go with %s: %w, and only %[1]s has the column %[4]s; "+
				"give the logs the same header", name, names[0], err, extra[0])
		case err != nil:
			return nil, rows, fmt.Errorf("%s does not go with %s: %w", name, names[0], err)
		case len(extra) > 0:
			return nil, rows, fmt.Errorf("%s does not go with %s: only %[1]s has readings in the column %[3]s; "+
				"list the columns that all have in --columns", name, names[0], extra[0])
		}
	}
	return all, rows, nil
}

func readLog(ctx context.Context, name string, layout learn.Layout) (*learn.Log, steplog.Report, error) {
	if files.IsBag(name) {
		return files.ReadBagLog(ctx, name, layout)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, steplog.Report{}, err
	}
	defer f.Close()
	table, err := steplog.ReadTable(name, f, layout)
	if err != nil {
		return nil, steplog.Report{}, cmp.Or(mistaken(name), err)
	}
	log, report, err := table.Log(layout)
	if err != nil {
		return nil, report, cmp.Or(mistaken(name), err)
	}
	return log, report, nil
}

// mistaken says so if a file that is no log is of another kind that reckon knows.
func mistaken(name string) error {
	switch kind := files.KindOf(name); kind {
	case files.Learned, files.Model, files.Policy, files.Trace, files.Map, files.PythonModel:
		return fmt.Errorf("%s is %s, not a log", name, kind)
	case files.Carmen:
		return fmt.Errorf("%s is %s, which has no actions; to find its robot, run: reckon locate MAP %[1]s", name, kind)
	case files.Maze:
		return fmt.Errorf("%s is a maze, not a log; record one in it with: reckon walk %[1]s -o walk.csv", name)
	}
	return nil
}
