package reproduce

import (
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
)

// Write puts table.md, results.csv and the paper's figures 4 to 7 in dir.
func Write(dir string, results []Result) error {
	if err := atomicfile.Write(filepath.Join(dir, "table.md"), func(w io.Writer) error { return Table(w, results) }); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, "results.csv"), func(w io.Writer) error { return writeCSV(w, results) }); err != nil {
		return err
	}
	return writeFigures(dir, results)
}

// Table writes the results as Markdown, aligned so that it reads well as text.
func Table(w io.Writer, results []Result) error {
	interval := func(format string, scale float64, e eval.Estimate) string {
		return fmt.Sprintf(format+" ("+format+" to "+format+")", scale*e.Value, scale*e.Low, scale*e.High)
	}
	head := []string{"planner", "room", "episodes", "success % (95%)", "paper", "score (95%)", "paper", "mean reward (95%)"}
	rows := [][]string{head, strings.Fields(strings.Repeat("--- ", len(head)))}
	for _, r := range results {
		var success, score string
		if r.paper != nil {
			success, score = fmt.Sprintf("%.0f", 100*r.paper.success), fmt.Sprint(r.paper.score)
		}
		rows = append(rows, []string{
			r.Planner, r.Room, strconv.Itoa(r.Episodes),
			interval("%.0f", 100, r.Success), success, interval("%.2f", 1, r.Score), score, interval("%.1f", 1, r.Reward),
		})
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	for _, row := range rows {
		if _, err := fmt.Fprintf(aligned, "| %s\t|\n", strings.Join(row, "\t| ")); err != nil {
			return err
		}
	}
	return aligned.Flush()
}

func writeCSV(w io.Writer, results []Result) error {
	rows := [][]string{strings.Fields(`planner room episodes success_rate success_rate_low success_rate_high
		score score_low score_high mean_reward mean_reward_low mean_reward_high paper_success_rate paper_score`)}
	for _, r := range results {
		row := []string{r.Planner, r.Room, strconv.Itoa(r.Episodes)}
		for _, e := range []eval.Estimate{r.Success, r.Score, r.Reward} {
			row = append(row, fmt.Sprintf("%.6g", e.Value), fmt.Sprintf("%.6g", e.Low), fmt.Sprintf("%.6g", e.High))
		}
		if r.paper == nil {
			row = append(row, "", "")
		} else {
			row = append(row, fmt.Sprint(r.paper.success), fmt.Sprint(r.paper.score))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
