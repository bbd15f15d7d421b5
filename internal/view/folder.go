package view

import (
	"bytes"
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
)

// Limits on what a page is sent of a folder.
const (
	maxFiles      = 200
	maxRows       = 500
	maxTableBytes = 1 << 20
)

// folder is the results of reckon reproduce or reckon sweep.
type folder struct {
	Tables   []table  `json:"tables"`
	Pictures []string `json:"pictures"`
}

// table is one file, whose first row is its header.
type table struct {
	Name  string     `json:"name"`
	Rows  [][]string `json:"rows"`
	Notes []string   `json:"notes"`
	// Raw is whether it is meant for programs rather than for people.
	Raw bool `json:"raw"`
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
	if err == nil && names == nil {
		err = fmt.Errorf("%s has no tables or pictures; give a folder that reckon reproduce or reckon sweep wrote", v.config.Name)
	}
	return err
}

// results lists the tables and pictures that lie in a folder itself. Links are left out.
func results(root *os.Root) (names []string, err error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, e := range entries {
		if name := e.Name(); e.Type().IsRegular() && name[0] != '.' && (isPicture(name) || suffix(name) == ".md" || suffix(name) == ".csv") {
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
		t, err := readTable(root, name)
		if err != nil {
			t.Notes = append(t.Notes, "It cannot be read: "+err.Error())
		}
		f.Tables = append(f.Tables, t)
	}
	return f, nil
}

func readTable(root *os.Root, name string) (t table, err error) {
	t = table{Name: name, Raw: suffix(name) == ".csv"}
	file, err := root.Open(name)
	if err != nil {
		return t, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxTableBytes))
	if err != nil {
		return t, err
	}
	long := len(data) == maxTableBytes
	if long {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); t.Raw {
		r := csv.NewReader(bytes.NewReader(data))
		r.FieldsPerRecord, r.LazyQuotes = -1, true
		t.Rows, err = r.ReadAll()
	} else {
		t.readMarkdown(string(data))
	}
	if t.Notes = t.Notes[:min(len(t.Notes), maxRows)]; long || len(t.Rows) > 1+maxRows {
		t.Rows = slices.Clone(t.Rows[:min(len(t.Rows), 1+maxRows)])
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d rows. The file has more.", max(0, len(t.Rows)-1)))
	}
	return t, err
}

var (
	rule    = regexp.MustCompile(`^[-:| ]*$`)
	cell    = regexp.MustCompile(`((?:\\.|[^|\\])*)\|`)
	escaped = regexp.MustCompile(`\\(.)`)
)

// readMarkdown reads what package table writes: rows between bars, and lines of text.
func (t *table) readMarkdown(text string) {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case rule.MatchString(line):
		case line[0] != '|':
			t.Notes = append(t.Notes, line)
		default:
			row := []string{}
			for _, match := range cell.FindAllStringSubmatch(line[1:], -1) {
				row = append(row, escaped.ReplaceAllString(strings.TrimSpace(match[1]), "$1"))
			}
			t.Rows = append(t.Rows, row)
		}
	}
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
