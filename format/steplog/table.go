package steplog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/steps"
)

// Table is a log as text: rows of cells under named columns. A row may be a whole
// step, or one message that fills only its own topic's cells.
type Table struct {
	name     string
	columns  []*column
	lines    []int32 // of each row
	episodes []int   // the rows that were said to begin one
	// index is the first column if it alone has no name, as pandas and R write their row numbers.
	index *column
	// decimalComma is whether the file comes from where the comma is the decimal mark.
	decimalComma bool
	// skipped has the lines of a file that were no rows.
	skipped Report
}

// NewTable returns an empty table. Its errors begin with name. A column whose name
// is empty gets one by its place.
func NewTable(name string, columns []string) *Table {
	t := &Table{name: name}
	for _, name := range columns {
		t.columns = append(t.columns, &column{name: name})
	}
	if len(columns) > 1 && columns[0] == "" && columns[1] != "" {
		t.index = t.columns[0]
	}
	return t
}

// Add adds a row, with a cell for each column. Messages refer to it by its line.
func (t *Table) Add(line int, cells []string) error {
	if err := t.add(line, cells); err != nil {
		return located(t.name, err)
	}
	return nil
}

func (t *Table) add(line int, cells []string) error {
	switch {
	case len(cells) != len(t.columns):
		return faultf(line, "this row has %d cells, but there are %d columns", len(cells), len(t.columns))
	case (len(t.lines)+1)*len(cells) > steps.MaxCells:
		return faultf(line, "%v", steps.ErrFull)
	}
	for i, text := range cells {
		t.columns[i].add(text)
	}
	t.lines = append(t.lines, int32(line))
	return nil
}

// BeginEpisode makes the next row the first of an episode.
func (t *Table) BeginEpisode() { t.episodes = append(t.episodes, len(t.lines)) }

// column keeps a cell that recurs only once, since most sensors repeat themselves.
type column struct {
	name string
	// text has the cells end to end, in order of first appearance.
	text  strings.Builder
	ends  []int32
	index map[string]int32 // of the first few cells
	rows  []int32          // the cell of each row
	// items has a column for each place in its lists, if it holds lists.
	items []*column
	// split is whether it was searched for lists.
	split bool
}

func (c *column) add(text string) {
	const indexed = 4096
	if c.index == nil {
		c.index = map[string]int32{}
	}
	i, ok := c.index[text]
	if !ok {
		i = int32(len(c.ends))
		c.text.WriteString(text)
		c.ends = append(c.ends, int32(c.text.Len()))
		if i < indexed {
			c.index[strings.Clone(text)] = i
		}
	}
	c.rows = append(c.rows, i)
}

// cell returns the i'th of the column's different cells.
func (c *column) cell(i int) string {
	if i == 0 {
		return c.text.String()[:c.ends[0]]
	}
	return c.text.String()[c.ends[i-1]:c.ends[i]]
}

// at returns the cell in a row.
func (c *column) at(row int) string { return c.cell(int(c.rows[row])) }

// leaves returns the columns of a list's items, or else the column itself.
func (c *column) leaves() []*column {
	if c.items != nil {
		return c.items
	}
	return []*column{c}
}

// lineOf returns the line on which the i'th of a column's cells first stands.
func (t *Table) lineOf(c *column, i int) int { return int(t.lines[slices.Index(c.rows, int32(i))]) }

// splitLists gives a column of lists of one length its items. Lists of unlike
// lengths, such as the tags in view, stay labels if they recur.
func (t *Table) splitLists(c *column) error {
	if c.split {
		return nil
	}
	c.split = true
	length, uneven := 0, -1
	for i := range c.ends {
		if cell.Missing(c.cell(i)) {
			continue
		}
		items, ok := cell.List(c.cell(i))
		switch {
		case !ok && length > 0 && 2*len(c.ends) > len(c.rows) && i > 1:
			return faultf(t.lineOf(c, i), "the column %s has %.40q among lists of numbers; "+
				"correct it, or leave the cell empty", c.name, c.cell(i))
		case !ok:
			return nil
		case slices.Contains(items, "..."):
			return faultf(t.lineOf(c, i), "the column %s has a list that was shortened with ...; "+
				"save it whole, as with tolist()", c.name)
		case length == 0:
			length = len(items)
		case len(items) != length && len(items) > 0 && uneven < 0:
			uneven = i
		}
	}
	switch {
	case uneven >= 0 && 2*len(c.ends) > len(c.rows):
		return faultf(t.lineOf(c, uneven), "the lists in the column %s have %d items, but this one has not; "+
			"pad it with nan, or leave the column out of --columns", c.name, length)
	case uneven >= 0 || length == 0:
		return nil
	case length > maxWidth || length*len(c.rows) > steps.MaxCells:
		return fmt.Errorf("the column %s has lists of %d items, and %w", c.name, length, steps.ErrFull)
	}
	for k := range length {
		c.items = append(c.items, &column{name: fmt.Sprintf("%s[%d]", c.name, k), split: true})
	}
	none := make([]string, length)
	for row := range c.rows {
		items, _ := cell.List(c.at(row))
		if len(items) != length {
			items = none
		}
		for k, text := range items {
			c.items[k].add(text)
		}
	}
	return nil
}
