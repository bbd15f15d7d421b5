package pomdpx

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/suggest"
)

// table is a compiled function. Integer strides lead from its parents' values
// to a sparse row, which all the cases that one entry covers share. The row of
// a Func has one column.
type table struct {
	line     int
	variable *variable
	parents  []parent
	rowOf    []int32
	// rowOfFew replaces rowOf in a Func with very many cases, such as one of both
	// states of a large model. It has only the cases that an entry covers.
	rowOfFew map[int]int32
	rows     []row // the first is empty, for the cases that no entry covers
}

type parent struct {
	*variable
	slot, stride int
}

// row is what an entry made of a row. If it set one cell only, earlier is the
// row that it changed, until resolve merges them.
type row struct {
	cells   []cell
	line    int32
	earlier int32
}

type cell struct {
	column int32
	value  float64
}

// at returns the row for an assignment of values to all variables.
func (t *table) at(values []int32) *row {
	i := 0
	for k := range t.parents {
		p := &t.parents[k]
		i += int(values[p.slot]) * p.stride
	}
	return &t.rows[t.rowAt(i)]
}

// rowAt returns the row of the i'th case.
func (t *table) rowAt(i int) int32 {
	if t.rowOfFew != nil {
		return t.rowOfFew[i]
	}
	return t.rowOf[i]
}

func (t *table) setRowAt(i int, row int32) {
	if t.rowOfFew != nil {
		t.rowOfFew[i] = row
	} else {
		t.rowOf[i] = row
	}
}

// rowsInUse yields the row of each case that has one.
func (t *table) rowsInUse() iter.Seq[int32] {
	if t.rowOfFew != nil {
		return maps.Values(t.rowOfFew)
	}
	return slices.Values(t.rowOf)
}

// A word of an instance is a value, or one of these.
const (
	every = -1 - iota // *: the same numbers for each value
	each              // -: the next numbers for each value
)

func (d *document) compile(f function, v *variable, parents []*variable) *table {
	slots := parents
	if v.role != reward {
		slots = append(slices.Clip(parents), v)
	}
	var words []int32
	matters := make([]bool, len(slots))
	for _, e := range f.entries {
		words = d.instance(words, e, slots)
		for k, word := range words[len(words)-len(slots):] {
			matters[k] = matters[k] || word != every
		}
	}
	// A parent that no entry tells apart takes no room.
	t := &table{line: f.line, variable: v, rows: []row{{}}}
	strides := make([]int, len(parents))
	size := 1
	most := mostCases() - d.cells
	if v.role == reward {
		most = math.MaxInt
	}
	for k, p := range slices.Backward(parents) {
		if !matters[k] {
			continue
		}
		if size > most/p.Len {
			d.Fail(f.line, "with the table for %s, the tables pass the limit of %d cases of their parents", v.name, mostCases())
		}
		strides[k] = size
		t.parents = append(t.parents, parent{p, p.slot, size})
		size *= p.Len
	}
	d.allocate(t, size)
	for i, e := range f.entries {
		d.apply(t, e, slots, words[i*len(slots):][:len(slots)], strides)
	}
	d.resolve(t)
	return t
}

// mostCases limits the cases of the parents that all tables together have room for.
func mostCases() int { return 2 * source.MaxRows }

// allocate makes room for the rows of so many cases.
func (d *document) allocate(t *table, cases int) {
	if cases > mostCases()-d.cells {
		t.rowOfFew = map[int]int32{}
		return
	}
	if err := memory.Check("the table for "+t.variable.name, 4*int64(cases)); err != nil {
		d.Fail(t.line, "%w", err)
	}
	d.cells += cases
	t.rowOf = make([]int32, cases)
}

// instance appends the words of an entry's instance.
func (d *document) instance(words []int32, e entry, slots []*variable) []int32 {
	fields := strings.Fields(e.instance)
	if len(fields) != len(slots) {
		names := make([]string, len(slots))
		for k, v := range slots {
			names[k] = v.name
		}
		d.Fail(e.line, "the instance has %s, but needs %d: for %s",
			source.Plural(len(fields), "word"), len(slots), strings.Join(names, ", "))
	}
	for k, field := range fields {
		words = append(words, d.word(e.line, slots[k], field))
	}
	return words
}

// word returns what one word of an instance says of a variable.
func (d *document) word(line int, v *variable, field string) int32 {
	if value, ok := v.index[field]; ok {
		return value
	}
	switch field {
	case "*":
		return every
	case "-":
		return each
	}
	value, ok := v.Index(field)
	switch {
	case ok && !v.numeric:
	case v.Names != nil:
		d.Fail(line, "%w", suggest.Unknown("value of "+v.name, field, v.Names))
	default:
		d.Fail(line, "%s has the values %s to %s, not %s", v.name, v.Name(0), v.Name(v.Len-1), source.Quote(field))
	}
	return int32(value)
}

func isWholeNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }

// spend counts work, which wildcards could otherwise make endless.
func (d *document) spend(line, work int) {
	d.work += work
	if d.work > 8*source.MaxRows {
		d.Fail(line, "the tables are too dense: with their wildcards, the entries pass the limit of size")
	}
}

// cellCost is the work that a stored cell counts for, since it takes memory too.
const cellCost = 8

// apply writes an entry over the rows that it covers.
func (d *document) apply(t *table, e entry, slots []*variable, words []int32, strides []int) {
	var walked, repeated []axis
	base := 0
	walks, repeats := 1, 1
	for k, stride := range strides {
		switch n := slots[k].Len; {
		case words[k] >= 0:
			base += int(words[k]) * stride
		case words[k] == each:
			walked = append(walked, axis{n, stride})
			walks *= n
		case stride > 0:
			repeated = append(repeated, axis{n, stride})
			repeats *= n
		}
	}
	// A Func has one column. A CondProb has one for each value of its variable.
	word := int32(every)
	columns := 1
	if len(slots) > len(strides) {
		word = words[len(strides)]
		columns = t.variable.Len
	}
	d.checkCount(e, slots, words, walks, word, columns)
	d.spend(e.line, min(walks*repeats, math.MaxInt32))
	if t.rowOfFew != nil {
		d.spend(e.line, 2*cellCost*walks*repeats)
	}
	if e.keyword == "uniform" {
		repeated = append(walked, repeated...)
		walked = nil
	}
	i := 0
	walk(walked, base, func(first int) {
		fresh := row{cells: d.cellsOf(e, i, word, columns), line: int32(e.line)}
		i++
		// Cases that shared a row before share one after.
		before, after := int32(-1), int32(0)
		walk(repeated, first, func(at int) {
			if old := t.rowAt(at); before < 0 || word >= 0 && old != before {
				before = old
				after = int32(len(t.rows))
				if word >= 0 {
					fresh.earlier = old
				}
				t.rows = append(t.rows, fresh)
				d.spend(e.line, 2*cellCost)
			}
			t.setRowAt(at, after)
		})
	})
}

// cellsOf returns the cells that an entry sets in the i'th row that it walks.
func (d *document) cellsOf(e entry, i int, word int32, columns int) (cells []cell) {
	value := 1 / float64(columns)
	switch {
	case e.keyword == "identity":
		return []cell{{int32(i), 1}}
	case e.keyword == "" && word == each:
		for column, x := range e.numbers[i*columns:][:columns] {
			if x != 0 {
				cells = append(cells, cell{int32(column), x})
			}
		}
		return cells
	case e.keyword == "":
		value = e.numbers[i]
	}
	if word >= 0 {
		return []cell{{word, value}}
	}
	if value != 0 {
		d.spend(e.line, cellCost*columns)
		cells = make([]cell, columns)
		for column := range cells {
			cells[column] = cell{int32(column), value}
		}
	}
	return cells
}

// checkCount fails unless an entry has a number for each case that it walks.
func (d *document) checkCount(e entry, slots []*variable, words []int32, walks int, word int32, columns int) {
	if e.keyword == "identity" && (word != each || walks != columns) {
		d.Fail(e.line, "identity needs - for the variable, and for one parent with as many values")
	}
	if word == each {
		walks *= columns
	}
	if e.keyword != "" || len(e.numbers) == walks {
		return
	}
	var sizes []string
	hint := ""
	for k, v := range slots {
		if words[k] == each {
			size := source.Plural(v.Len, "value")
			sizes = append(sizes, fmt.Sprintf("%s has %s (declared on line %d)", v.name, size, v.line))
			if name := v.Name(0); v.Len == 1 && isWholeNumber(name) {
				hint = fmt.Sprintf("; ValueEnum lists names, so for %s values write <NumValues>%[1]s</NumValues>", name)
			}
		}
	}
	needed := cmp.Or(strings.Join(sizes, " and "), "an instance without - takes one number")
	d.Fail(e.line, "%s but the table has %s%s", needed, source.Plural(len(e.numbers), "entry"), hint)
}

type axis struct{ size, stride int }

// walk visits every index that the axes span from base, the last axis fastest.
func walk(axes []axis, base int, visit func(int)) {
	if len(axes) == 0 {
		visit(base)
		return
	}
	for i := range axes[0].size {
		walk(axes[1:], base+i*axes[0].stride, visit)
	}
}

// resolve merges each row in use with those that it changed.
func (d *document) resolve(t *table) {
	done := make([]bool, len(t.rows))
	merged := make([]row, len(t.rows))
	var cells []cell
	for i := range t.rowsInUse() {
		if done[i] {
			continue
		}
		cells = cells[:0]
		for k := i; k != 0; k = t.rows[k].earlier {
			cells = append(cells, t.rows[k].cells...)
		}
		d.spend(int(t.rows[i].line), cellCost*len(cells))
		slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
		cells = slices.CompactFunc(cells, func(a, b cell) bool { return a.column == b.column })
		cells = slices.DeleteFunc(cells, func(c cell) bool { return c.value == 0 })
		merged[i] = row{cells: slices.Clone(cells), line: t.rows[i].line}
		done[i] = true
	}
	t.rows = merged
}

// normalise makes each row of a CondProb sum to 1, or fails if one is far off.
func (d *document) normalise(t *table) {
	done := make([]bool, len(t.rows))
	for at, i := range t.rowOf {
		if done[i] {
			continue
		}
		done[i] = true
		r := t.rows[i]
		sum := 0.0
		for _, c := range r.cells {
			sum += c.value
		}
		if sum < 1-sparse.Tolerance || sum > 1+sparse.Tolerance {
			given := ""
			for _, p := range slices.Backward(t.parents) {
				given += fmt.Sprintf(" %s=%s", p.name, p.Name(at/p.stride%p.Len))
			}
			if given != "" {
				given = " given" + given
			}
			d.Fail(cmp.Or(int(r.line), t.line), "the probabilities of %s%s sum to %.6g, not 1", t.variable.name, given, sum)
		}
		for k := range r.cells {
			r.cells[k].value /= sum
		}
	}
}
