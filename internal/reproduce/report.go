// Package reproduce runs a paper's experiments, and writes our results beside its own.
package reproduce

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/atomicfile"
)

// Report is the results for one paper.
type Report interface {
	table() table
	draw(dir string) error
}

// table has cells that are nil, text, counts, numbers or estimates.
type table struct {
	columns []column
	rows    [][]any
}

// column has a key for programs, and a title and a format for people. A format
// that ends in % shows a share as a percentage.
type column struct{ key, title, format string }

// Empty reports whether a report has no results.
func Empty(r Report) bool { return len(r.table().rows) == 0 }

// Print writes a report's table as Markdown or as one JSON object.
func Print(w io.Writer, r Report, asJSON bool) error {
	if asJSON {
		return r.table().json(w)
	}
	return r.table().markdown(w)
}

// Write puts table.md, results.csv and the figures in dir.
func Write(dir string, r Report) error {
	if err := atomicfile.Write(filepath.Join(dir, "table.md"), r.table().markdown); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, "results.csv"), r.table().csv); err != nil {
		return err
	}
	return r.draw(dir)
}

func (c column) text(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case eval.Estimate:
		return fmt.Sprintf("%s (%s to %s)", c.text(v.Value), c.text(v.Low), c.text(v.High))
	case float64:
		if strings.HasSuffix(c.format, "%") {
			v *= 100
		}
		return fmt.Sprintf(c.format, v)
	default:
		return fmt.Sprint(v)
	}
}

// markdown is aligned, so that it reads well as text too.
func (t table) markdown(w io.Writer) error {
	var text strings.Builder
	line := func(cell func(i int, c column) string) {
		for i, c := range t.columns {
			fmt.Fprintf(&text, "| %s\t", cell(i, c))
		}
		text.WriteString("|\n")
	}
	line(func(_ int, c column) string { return c.title })
	line(func(int, column) string { return "---" })
	for _, row := range t.rows {
		line(func(i int, c column) string { return c.text(row[i]) })
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	if _, err := fmt.Fprintf(aligned, "%s\nBrackets are 95%% intervals.\n", &text); err != nil {
		return err
	}
	return aligned.Flush()
}

func (t table) csv(w io.Writer) error {
	lines := make([][]string, len(t.rows)+1)
	for i, c := range t.columns {
		lines[0] = append(lines[0], c.key)
		estimates := slices.ContainsFunc(t.rows, func(row []any) bool {
			_, ok := row[i].(eval.Estimate)
			return ok
		})
		if estimates {
			lines[0] = append(lines[0], c.key+"_low", c.key+"_high")
		}
		for k, row := range t.rows {
			cells := []any{row[i]}
			if e, ok := row[i].(eval.Estimate); ok {
				cells = []any{e.Value, e.Low, e.High}
			} else if estimates {
				cells = []any{row[i], nil, nil}
			}
			for _, cell := range cells {
				lines[k+1] = append(lines[k+1], column{format: "%.6g"}.text(cell))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

func (t table) json(w io.Writer) error {
	var results []map[string]any
	for _, row := range t.rows {
		fields := map[string]any{}
		for i, c := range t.columns {
			if e, ok := row[i].(eval.Estimate); ok {
				fields[c.key], fields[c.key+"_ci95"] = e.Value, [2]float64{e.Low, e.High}
			} else if row[i] != nil {
				fields[c.key] = row[i]
			}
		}
		results = append(results, fields)
	}
	return json.NewEncoder(w).Encode(map[string]any{"results": results})
}
