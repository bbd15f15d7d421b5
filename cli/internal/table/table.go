// Package table writes results with their intervals as Markdown, CSV and JSON.
package table

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/reckon/reckon/eval"
)

// Table has cells that are nil, text, counts, numbers or estimates.
type Table struct {
	Columns []Column
	Rows    [][]any
}

// Column has a key for programs, and a title and a format of [Figures] for people.
type Column struct{ key, title, format string }

// Col returns a Column.
func Col(key, title, format string) Column { return Column{key, title, format} }

// Text returns a CSV cell that a spreadsheet does not take for a formula.
func Text(s string) string {
	if strings.IndexAny(s, "=+-@\t\r") != 0 {
		return s
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil && !strings.ContainsAny(s, "iIxX_") {
		return s // a plain number, such as -9
	}
	return "'" + s
}

// Ends returns the two ends of an interval for JSON, in which the largest number
// stands for infinity.
func Ends(e eval.Estimate) [2]float64 {
	return [2]float64{max(e.Low, -math.MaxFloat64), min(e.High, math.MaxFloat64)}
}

// plain keeps text from ending a Markdown cell, or from becoming a link or a tag.
var plain = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "\t", " ", "\n", " ", "\r", " ")

// Figures returns an estimate's value and the ends of its interval in a format. A format
// that ends in % shows a share as a percentage. One of a fixed number of decimals gives
// way to significant digits where it would hide a small figure or spell out a huge one.
func Figures(format string, e eval.Estimate) (value, low, high string) {
	size := math.Abs(e.Value)
	if e.Bounded() {
		size = max(size, math.Abs(e.Low), math.Abs(e.High))
	}
	scale := 1.0
	if strings.HasSuffix(format, "%") {
		scale = 100
	} else if strings.HasSuffix(format, "f") && size != 0 && (size < 0.1 || size >= 1e9) {
		flags, _, _ := strings.Cut(format, ".")
		format = flags + ".3g"
	}
	figure := func(x float64) string { return fmt.Sprintf(format, x*scale) }
	return figure(e.Value), figure(e.Low), figure(e.High)
}

func (c Column) text(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case eval.Estimate:
		value, low, high := Figures(c.format, v)
		if !v.Bounded() {
			return value
		}
		return fmt.Sprintf("%s (%s to %s)", value, low, high)
	case float64:
		value, _, _ := Figures(c.format, eval.Estimate{Value: v, Low: v, High: v})
		return value
	default:
		return fmt.Sprint(v)
	}
}

// Markdown writes it aligned, so that it reads well as text too, and some notes below it.
func (t Table) Markdown(w io.Writer, notes ...string) error {
	var text strings.Builder
	line := func(cell func(i int, c Column) string) {
		for i, c := range t.Columns {
			fmt.Fprintf(&text, "| %s\t", cell(i, c))
		}
		text.WriteString("|\n")
	}
	line(func(_ int, c Column) string { return c.title })
	line(func(int, Column) string { return "---" })
	for _, row := range t.Rows {
		line(func(i int, c Column) string { return plain.Replace(c.text(row[i])) })
	}
	for _, note := range append([]string{"Brackets are 95% intervals."}, notes...) {
		fmt.Fprintf(&text, "\n%s\n", plain.Replace(note))
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	if _, err := io.WriteString(aligned, text.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

// CSV writes it with the ends of each interval in columns of their own.
func (t Table) CSV(w io.Writer) error {
	lines := make([][]string, len(t.Rows)+1)
	for i, c := range t.Columns {
		lines[0] = append(lines[0], c.key)
		estimates := slices.ContainsFunc(t.Rows, func(row []any) bool {
			_, ok := row[i].(eval.Estimate)
			return ok
		})
		if estimates {
			lines[0] = append(lines[0], c.key+"_low", c.key+"_high")
		}
		for k, row := range t.Rows {
			cells := []any{row[i]}
			if e, ok := row[i].(eval.Estimate); ok && e.Bounded() {
				cells = []any{e.Value, e.Low, e.High}
			} else if ok {
				cells = []any{e.Value, nil, nil}
			} else if s, ok := row[i].(string); ok {
				cells = []any{Text(s)}
			} else if estimates {
				cells = []any{row[i], nil, nil}
			}
			for _, cell := range cells {
				lines[k+1] = append(lines[k+1], Column{format: "%.6g"}.text(cell))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// JSON writes it as one object.
func (t Table) JSON(w io.Writer) error {
	return json.NewEncoder(w).Encode(map[string]any{"results": t.Objects()})
}

// Objects returns its rows as JSON has them.
func (t Table) Objects() []map[string]any {
	results := []map[string]any{}
	for _, row := range t.Rows {
		fields := map[string]any{}
		for i, c := range t.Columns {
			if e, ok := row[i].(eval.Estimate); ok {
				fields[c.key], fields[c.key+"_ci95"] = e.Value, Ends(e)
			} else if row[i] != nil {
				fields[c.key] = row[i]
			}
		}
		results = append(results, fields)
	}
	return results
}
