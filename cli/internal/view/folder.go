package view

import (
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/cli/internal/sweep"
)

// Limits on what a page is sent of a folder.
const (
	maxFiles    = 200
	maxLines    = 1000
	maxDocument = 1 << 20
)

// folder is the results of reckon reproduce or reckon sweep.
type folder struct {
	Documents []document `json:"documents"`
	Pictures  []string   `json:"pictures"`
	// These are for a sweep. Missing counts the episodes that it still lacks.
	Played  int            `json:"played,omitempty"`
	Missing int            `json:"missing,omitempty"`
	Leaders []sweep.Leader `json:"leaders,omitempty"`
}

// document is a file of tables.
type document struct {
	Name   string  `json:"name"`
	Blocks []block `json:"blocks"`
	// Raw is whether it is meant for programs rather than for people.
	Raw bool `json:"raw"`
}

// block is a line of text, or a table whose first row is its header.
type block struct {
	Text string     `json:"text,omitempty"`
	Rows [][]string `json:"rows,omitempty"`
}

func suffix(name string) string { return strings.ToLower(path.Ext(name)) }

func isPicture(name string) bool {
	return slices.Contains([]string{".png", ".svg", ".gif"}, suffix(name))
}

func (v *Viewer) openFolder() (err error) {
	if v.folder, err = os.OpenRoot(v.config.Name); err != nil {
		return err
	}
	names, err := results(v.folder)
	if err == nil && names == nil && !isSweep(v.folder) {
		err = fmt.Errorf("%s has no tables or pictures; give a folder that reckon reproduce or reckon sweep wrote", v.config.Name)
	}
	return err
}

// results lists the tables and pictures that lie in a folder itself. Links are left out.
func results(root *os.Root) (names []string, err error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, e := range entries {
		name := e.Name()
		isResult := isPicture(name) || suffix(name) == ".md" || suffix(name) == ".csv"
		if isResult && e.Type().IsRegular() && name[0] != '.' {
			names = append(names, name)
		}
	}
	return names[:min(len(names), maxFiles)], err
}

func readFolder(root *os.Root) (*folder, error) {
	names, err := results(root)
	if err != nil {
		return nil, err
	}
	f := &folder{}
	for _, name := range names {
		if isPicture(name) {
			f.Pictures = append(f.Pictures, name)
			continue
		}
		d := document{Name: name, Raw: suffix(name) == ".csv"}
		if err := d.read(root); err != nil {
			d.Blocks = append(d.Blocks, block{Text: "It cannot be read: " + err.Error()})
		}
		f.Documents = append(f.Documents, d)
	}
	if isSweep(root) {
		err = f.addSweep(root.Name())
	}
	return f, err
}

func isSweep(root *os.Root) bool { return sweep.IsFolder(root.Name()) }

// addSweep reads a sweep's records. Its tables are written only when it stops, so those
// of an incomplete one are made here.
func (f *folder) addSweep(dir string) error {
	summary, err := sweep.ReadSummary(dir)
	if err != nil {
		return err
	}
	f.Missing = summary.Missing
	f.Leaders = summary.Leaders()
	for _, cell := range summary.Results {
		f.Played += cell.Episodes
	}
	if f.Missing == 0 && len(f.Documents) > 0 {
		return nil
	}
	var text strings.Builder
	if err := summary.Markdown(&text); err != nil {
		return err
	}
	soFar := document{Name: "The episodes so far"}
	err = soFar.parse(strings.NewReader(text.String()))
	f.Documents = slices.Insert(f.Documents, 0, soFar)
	return err
}

func (d *document) read(root *os.Root) error {
	file, err := root.Open(d.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return d.parse(file)
}

func (d *document) parse(file io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(file, maxDocument))
	if err != nil {
		return err
	}
	lines := strings.SplitAfterN(strings.TrimPrefix(string(data), "\uFEFF"), "\n", maxLines+1)
	cut := len(data) == maxDocument || len(lines) > maxLines && lines[maxLines] != ""
	if cut {
		lines = lines[:len(lines)-1]
	}
	if d.Raw {
		r := csv.NewReader(strings.NewReader(strings.Join(lines, "")))
		r.FieldsPerRecord = -1
		r.LazyQuotes = true
		d.Blocks = make([]block, 1)
		d.Blocks[0].Rows, err = r.ReadAll()
	} else {
		d.Blocks = markdown(lines)
	}
	if cut {
		d.Blocks = append(d.Blocks, block{Text: fmt.Sprintf("These are the file's first %d lines. It has more.", len(lines))})
	}
	return err
}

var (
	rule    = regexp.MustCompile(`^[-:| ]*$`)
	cell    = regexp.MustCompile(`((?:\\.|[^|\\])*)\|`)
	escaped = regexp.MustCompile(`\\(.)`)
)

// markdown reads what package table writes: rows between bars, and lines of text.
func markdown(lines []string) (blocks []block) {
	inTable := false
	for _, line := range lines {
		line = strings.TrimSpace(line)
		isRow := strings.HasPrefix(line, "|")
		if line != "" && !isRow {
			blocks = append(blocks, block{Text: line})
		} else if isRow && !inTable {
			blocks = append(blocks, block{})
		}
		inTable = isRow
		if isRow && !rule.MatchString(line) {
			row := []string{}
			for _, match := range cell.FindAllStringSubmatch(line[1:], -1) {
				row = append(row, escaped.ReplaceAllString(strings.TrimSpace(match[1]), "$1"))
			}
			table := &blocks[len(blocks)-1]
			table.Rows = append(table.Rows, row)
		}
	}
	return blocks
}

func (v *Viewer) servePicture(w http.ResponseWriter, r *http.Request) {
	var names []string
	if v.folder != nil {
		names, _ = results(v.folder) // what cannot be listed is not found
	}
	name := r.PathValue("name")
	if !isPicture(name) || !slices.Contains(names, name) {
		http.NotFound(w, r)
		return
	}
	// An SVG that is opened in a tab of its own could otherwise run scripts.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	http.ServeFileFS(w, r, v.folder.FS(), name)
}
