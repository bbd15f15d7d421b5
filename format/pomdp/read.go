// Package pomdp reads and writes Cassandra's .pomdp format, and its form for
// MDPs. docs/files.md describes it.
package pomdp

import (
	"io"
	"slices"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/tabular"
)

// Read reads a model. Its errors begin with name and the line at fault.
//
// A file without observations is an MDP, whose whole state is visible. States
// that are never left and pay nothing become terminal.
func Read(name string, r io.Reader) (m *tabular.Model, err error) {
	defer source.Catch(&err)
	p := &parser{Scanner: source.NewScanner(name, r), lines: map[string]int{}}
	p.states.kind = "state"
	p.actions.kind = "action"
	p.observations.kind = "observation"
	p.preamble()
	for p.keyword() != "" {
		p.rule()
	}
	return p.model()
}

type parser struct {
	*source.Scanner
	lines                         map[string]int // of the headers
	discount                      float64
	costs, mdp                    bool
	states, actions, observations set
	start                         []cell // nil for uniform

	transitions, sightings rows // the tables T and O
	rewards                cells
	// sourced has the OO rules, whose observations depend on the state left too.
	sourced cells
	rules   int32       // read so far
	list    tabular.Row // the row that is being read
}

// rule reads a rule: some of its table's slots, and values for all the rest.
func (p *parser) rule() {
	line := p.Line
	table := p.Next()
	slots := []*set{&p.actions, &p.states, &p.states, &p.observations}
	switch {
	case slices.Contains(headers, table):
		p.Fail(line, "%s is out of place: the order is the headers, then start, then the rules", table)
	case !slices.Contains(tables, table):
		p.Fail(line, "%w", suggest.Unknown("keyword", table, tables))
	case table == "T":
		slots = slots[:3]
	case p.mdp && table != "R":
		p.Fail(line, "an %s rule needs an observations line in the preamble", table)
	case table == "O":
		slots = slices.Delete(slots, 1, 2)
	}
	p.colon(table)
	at := append(make([]int32, 0, 4), p.member(slots[0]))
	for len(at) < len(slots) && p.Accept(":") {
		if p.mdp && len(at) == 3 && p.Word != "*" {
			break // a colon before the value
		}
		at = append(at, p.member(slots[len(at)]))
	}
	p.Accept(":")
	p.rules++
	r := origin{p.rules, int32(line)}
	switch table {
	case "T":
		p.rowRule(&p.transitions, "T rule", r, at, p.states.Len)
	case "O":
		p.rowRule(&p.sightings, "O rule", r, at, p.observations.Len)
	case "R":
		if len(at) == 1 && !p.mdp {
			p.Fail(line, "an R rule needs at least an action and a state")
		}
		p.cellRule(&p.rewards, "R rule", r, at, slots, false)
	default:
		if len(at) < 3 {
			p.Fail(line, "an OO rule needs an action and two states")
		}
		p.cellRule(&p.sourced, "OO rule", r, at, slots, true)
	}
}

// rowRule reads the values of a T or an O rule.
func (p *parser) rowRule(t *rows, what string, r origin, at []int32, columns int) {
	given := len(at)
	a, s := at[0], int32(all)
	if given > 1 {
		s = at[1]
	}
	set := func(s, column int32, value float64) {
		t.add(rowRule{a, s, cell{r, column, 0, value}})
	}
	switch {
	case given == 3:
		value := 0.0
		p.numbers(int(r.line), what, 1, true, func(_, _ int, x float64) { value = x })
		set(s, at[2], value)
	case p.Accept("uniform"):
		set(s, all, 1/float64(columns))
	case given == 1 && columns == p.states.Len && p.Accept("identity"):
		set(s, diagonal, 1)
	case t == &p.transitions && p.Accept("reset"):
		set(s, restart, 1)
	case given == 2:
		p.listRows(t, what, r, a, s, 1, columns)
	default:
		set(all, all, 0)
		p.listRows(t, what, r, a, 0, p.states.Len, columns)
	}
}

// listRows reads the numbers of n rows, from the row of state s on.
func (p *parser) listRows(t *rows, what string, r origin, a, s int32, n, columns int) {
	row := 0
	list := &p.list
	keep := func() {
		t.add(rowRule{a, s + int32(row), cell{r, listed, int32(len(t.lists)), 0}})
		t.lists = append(t.lists, tabular.Row{Index: slices.Clone(list.Index), P: slices.Clone(list.P)})
		list.Index = list.Index[:0]
		list.P = list.P[:0]
	}
	p.numbers(int(r.line), what, n*columns, true, func(i, line int, x float64) {
		if i/columns != row {
			keep()
		}
		row = i / columns
		r.line = int32(line) // an error then points at the row
		list.Index = append(list.Index, int32(i%columns))
		list.P = append(list.P, x)
	})
	keep()
}

// cellRule reads the values of an R or an OO rule.
func (p *parser) cellRule(t *cells, what string, r origin, at []int32, slots []*set, probabilities bool) {
	key := [4]int32{all, all, all, all}
	copy(key[:], at)
	n := 1
	for _, slot := range slots[len(at):] {
		n *= slot.Len
	}
	set := func(x float64) {
		t.set(key, r, x)
		if len(t.values) > source.MaxRows/8 {
			p.Fail(int(r.line), "the %ss set more than the limit of %d values; * sets many as one", what, source.MaxRows/8)
		}
	}
	set(0)
	p.numbers(int(r.line), what, n, probabilities, func(i, _ int, x float64) {
		for k := len(slots) - 1; k >= len(at); k-- {
			if slots[k].Len > 1 {
				key[k] = int32(i % slots[k].Len)
				i /= slots[k].Len
			}
		}
		set(x)
	})
}
