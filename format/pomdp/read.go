// Package pomdp reads and writes Cassandra's .pomdp format, and its form for
// MDPs. docs/files.md describes it.
package pomdp

import (
	"io"
	"slices"
	"strconv"
	"strings"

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
	p.states.kind, p.actions.kind, p.observations.kind = "state", "action", "observation"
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

	transitions, sightings rows
	rewards                cells
	// sourced has the OO rules, whose observations depend on the state left too.
	sourced cells
	rules   int32       // read so far
	list    tabular.Row // the row that is being read
}

// set is a Set that can look up its names.
type set struct {
	tabular.Set
	kind  string
	index map[string]int32
}

var (
	headers  = []string{"discount", "values", "states", "actions", "observations", "start"}
	tables   = []string{"T", "O", "R", "OO"}
	keywords = slices.Concat(headers, tables)
)

// keyword returns the word that begins a statement, which may be in any letter case.
func (p *parser) keyword() string {
	if i := slices.IndexFunc(keywords, func(k string) bool { return strings.EqualFold(k, p.Word) }); i >= 0 {
		p.Word = keywords[i]
	}
	return p.Word
}

// atKeyword reports whether a list of names has ended.
func (p *parser) atKeyword() bool {
	return p.Word == "" || p.Peek() == ":" || strings.EqualFold(p.Word, "start") && (strings.EqualFold(p.Peek(), "include") || strings.EqualFold(p.Peek(), "exclude"))
}

func (p *parser) colon(after string) {
	if !p.Accept(":") {
		p.Fail(p.Line, "expected a colon after %s, not %s", after, source.Quote(p.Word))
	}
}

func (p *parser) preamble() {
	for p.keyword() != "" && p.Word != "start" && !slices.Contains(tables, p.Word) {
		line, header := p.Line, p.Word
		if !slices.Contains(headers, header) {
			p.Fail(line, "%w", suggest.Unknown("keyword", header, keywords))
		}
		if first, ok := p.lines[header]; ok {
			p.Fail(line, "%s was already given on line %d", header, first)
		}
		p.lines[header] = line
		p.Next()
		p.colon(header)
		switch header {
		case "discount":
			p.discount = p.Discount(line, p.signed())
		case "values":
			kind := strings.TrimSuffix(strings.ToLower(p.Word), "s")
			if p.costs = kind == "cost"; !p.costs && kind != "reward" {
				p.Fail(line, "values must be reward or cost, not %s", source.Quote(p.Word))
			}
			p.Next()
		case "states":
			p.declare(&p.states)
		case "actions":
			p.declare(&p.actions)
		default:
			p.declare(&p.observations)
		}
	}
	for i, example := range []string{"0.95", "reward", "2", "2"} {
		if p.lines[headers[i]] == 0 {
			p.Fail(p.Line, "%s is missing; put a line such as \"%[1]s: %s\" before the start and the rules", headers[i], example)
		}
	}
	if p.states.Len > source.MaxRows/p.actions.Len {
		p.Fail(p.lines["states"], "%d states with %d actions are past the limit of %d pairs", p.states.Len, p.actions.Len, source.MaxRows)
	}
	if p.mdp = p.observations.Len == 0; p.mdp {
		p.observations.Len = 1
	}
	if p.Word == "start" {
		p.readStart()
	}
}

func isNumber(word string) bool {
	return word != "" && strings.IndexByte("0123456789.+-", word[0]) >= 0
}

func isIndex(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func (p *parser) declare(s *set) {
	line := p.Line
	if isNumber(p.Word) {
		s.Len = p.Count(line, p.Next(), "the number of "+s.kind+"s", 1, min(tabular.MaxLen, source.MaxRows))
		if isNumber(p.Word) {
			p.Fail(line, "give one count of %ss, or names that begin with a letter", s.kind)
		}
		return
	}
	s.index = map[string]int32{}
	for ; !p.atKeyword() && !slices.Contains(keywords, p.Word); p.Next() {
		if _, repeated := s.index[p.Word]; repeated {
			p.Fail(p.Line, "the %s %s is named twice", s.kind, source.Quote(p.Word))
		}
		if isNumber(p.Word) || strings.ContainsAny(p.Word, "*,;") {
			p.Fail(p.Line, "%s cannot be a name: begin with a letter, and part names with blanks", source.Quote(p.Word))
		}
		if len(s.Names) == tabular.MaxLen {
			p.Fail(line, "there are more %ss than the limit of %d", s.kind, tabular.MaxLen)
		}
		s.index[p.Word], s.Names = int32(len(s.Names)), append(s.Names, p.Word)
	}
	if s.Set = tabular.Named(s.Names...); s.Len == 0 {
		p.Fail(line, "expected the number of %ss or their names, not %s", s.kind, source.Quote(p.Word))
	}
}

// member reads a name, an index, or * for all.
func (p *parser) member(s *set) int32 {
	line := p.Line
	word := p.Next()
	if i, ok := s.index[word]; ok {
		return i
	}
	if word == "*" {
		return all
	}
	i, err := strconv.Atoi(word)
	switch {
	case err == nil && i >= 0 && i < s.Len:
	case s.Names == nil || isIndex(word) || word == "":
		p.Fail(line, "there is no %s %s: they are numbered from 0 to %d", s.kind, source.Quote(word), s.Len-1)
	default:
		p.Fail(line, "%w", suggest.Unknown(s.kind, word, s.Names))
	}
	return int32(i)
}

// signed reads a number, whose sign may stand apart.
func (p *parser) signed() string {
	word := p.Next()
	if word == "-" || word == "+" {
		word += p.Next()
	}
	return word
}

func (p *parser) readStart() {
	line, n := p.Line, p.states.Len
	p.lines["start"] = line
	p.Next()
	exclude := p.Accept("exclude")
	named := exclude || p.Accept("include")
	p.colon("start")
	if _, state := p.states.index[p.Word]; !named && !state && p.Accept("uniform") {
		return
	}
	// A lone whole number is a state, unless it is the whole vector of a lone state.
	if lone := isIndex(p.Word) && !isNumber(p.Peek()) && (n > 1 || p.Word == "0"); !named && !lone && isNumber(p.Word) {
		p.start = []cell{}
		p.numbers(line, "start", n, true, func(s, _ int, chance float64) { p.start = append(p.start, cell{column: int32(s), value: chance}) })
		return
	}
	chosen, size := make([]bool, n), 0
	for !p.atKeyword() {
		s := p.member(&p.states)
		if s == all {
			p.Fail(line, "for all states, write \"start: uniform\"")
		}
		chosen[s] = true
	}
	for s, in := range chosen {
		if in != exclude {
			p.start, size = append(p.start, cell{column: int32(s)}), size+1
		}
	}
	if size == 0 {
		p.Fail(line, "this leaves no state to start in")
	}
	for i := range p.start {
		p.start[i].value = 1 / float64(size)
	}
}

// numbers reads exactly n numbers, and passes on those that are not 0.
func (p *parser) numbers(line int, what string, n int, probabilities bool, each func(i, line int, x float64)) {
	for i := range n {
		if p.Word == "" || !isNumber(p.Word) && slices.Contains(keywords, p.Word) {
			p.Fail(line, "this %s needs %s, but has %d", what, source.Plural(n, "number"), i)
		}
		at, x := p.Line, 0.0
		if word := p.signed(); probabilities {
			x = p.Probability(at, word)
		} else {
			x = p.Number(at, word, "a number")
		}
		if x != 0 {
			each(i, at, x)
		}
	}
	if isNumber(p.Word) {
		p.Fail(p.Line, "the %s on line %d needs %s, but has more", what, line, source.Plural(n, "number"))
	}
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
	at := []int32{p.member(slots[0]), all, all, all}[:1]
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
	a, s, given := at[0], at[:2][1], len(at)
	set := func(s, column int32, value float64) {
		t.rules = append(t.rules, rowRule{a, s, cell{r, column, 0, value}})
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

// listRows reads the numbers of so many rows, from that of state s on.
func (p *parser) listRows(t *rows, what string, r origin, a, s int32, n, columns int) {
	row, list := 0, &p.list
	keep := func() {
		t.rules = append(t.rules, rowRule{a, s + int32(row), cell{r, listed, int32(len(t.lists)), 0}})
		t.lists = append(t.lists, tabular.Row{Index: slices.Clone(list.Index), P: slices.Clone(list.P)})
		list.Index, list.P = list.Index[:0], list.P[:0]
	}
	p.numbers(int(r.line), what, n*columns, true, func(i, line int, x float64) {
		if i/columns != row {
			keep()
		}
		row, r.line = i/columns, int32(line) // an error then points at the row
		list.Index, list.P = append(list.Index, int32(i%columns)), append(list.P, x)
	})
	keep()
}

// cellRule reads the values of an R or an OO rule.
func (p *parser) cellRule(t *cells, what string, r origin, at []int32, slots []*set, probabilities bool) {
	key, n := [4]int32(at[:4]), 1
	for _, slot := range slots[len(at):] {
		n *= slot.Len
	}
	set := func(x float64) {
		if t.set(key, r, x); len(t.values) > source.MaxRows/8 {
			p.Fail(int(r.line), "the %ss set more than the limit of %d values; * sets many as one", what, source.MaxRows/8)
		}
	}
	set(0)
	p.numbers(int(r.line), what, n, probabilities, func(i, _ int, x float64) {
		for k := len(slots) - 1; k >= len(at); k-- {
			if slots[k].Len > 1 {
				key[k], i = int32(i%slots[k].Len), i/slots[k].Len
			}
		}
		set(x)
	})
}
