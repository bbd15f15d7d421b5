// Package reproduce runs a paper's experiments, and writes our results beside its own.
package reproduce

import (
	"io"
	"path/filepath"

	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/internal/atomicfile"
)

// Report is the results for one paper.
type Report interface {
	table() table.Table
	draw(dir string) error
}

// Empty reports whether a report has no results.
func Empty(r Report) bool { return len(r.table().Rows) == 0 }

// Print writes a report's table as Markdown or as one JSON object.
func Print(w io.Writer, r Report, asJSON bool) error {
	if asJSON {
		return r.table().JSON(w)
	}
	return r.table().Markdown(w)
}

// Write puts table.md, results.csv and the figures in dir.
func Write(dir string, r Report) error {
	if err := atomicfile.Write(filepath.Join(dir, "table.md"), func(w io.Writer) error { return r.table().Markdown(w) }); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, "results.csv"), r.table().CSV); err != nil {
		return err
	}
	return r.draw(dir)
}
