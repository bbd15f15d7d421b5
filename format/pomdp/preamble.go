package pomdp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/tabular"
)

// set is a Set that can look up its names.
type set struct {
	tabular.Set
	kind  string
	index map[string]int32
	// numeric is set if some name is a whole number. Then no number is an index.
	numeric bool
}

// preamble reads all that comes before the rules.
func (p *parser) preamble() {
	for p.keyword() != "" && p.Word != "start" && !slices.Contains(tables, p.Word) {
		p.header()
	}
	for i, example := range []string{"0.95", "reward", "2", "2"} {
		if p.lines[headers[i]] == 0 {
			p.Fail(p.Line, `%s is missing; put a line such as "%[1]s: %s" before the start and the rules`, headers[i], example)
		}
	}
	if p.states.Len > source.MaxRows/p.actions.Len {
		p.Fail(p.lines["states"], "%d states with %d actions are past the limit of %d pairs",
			p.states.Len, p.actions.Len, source.MaxRows)
	}
	p.mdp = p.observations.Len == 0
	if p.mdp {
		p.observations.Len = 1
	}
	if p.Word == "start" {
		p.readStart()
	}
}

func (p *parser) header() {
	line := p.Line
	header := p.Next()
	if !slices.Contains(headers, header) {
		p.Fail(line, "%w", suggest.Unknown("keyword", header, keywords))
	}
	p.colon(header)
	var unchanged bool
	switch header {
	case "discount":
		discount := p.Discount(line, p.signed())
		unchanged = discount == p.discount
		p.discount = discount
	case "values":
		costs := p.readCosts(line)
		unchanged = costs == p.costs
		p.costs = costs
	case "states":
		p.declare(&p.states)
	case "actions":
		p.declare(&p.actions)
	default:
		p.declare(&p.observations)
	}
	if first, repeated := p.lines[header]; repeated && !unchanged {
		p.Fail(line, "%s was already given on line %d", header, first)
	}
	p.lines[header] = line
}

// readCosts reads whether the values are costs.
func (p *parser) readCosts(line int) bool {
	word := p.Next()
	kind := strings.TrimSuffix(strings.ToLower(word), "s")
	if kind != "cost" && kind != "reward" {
		p.Fail(line, "values must be reward or cost, not %s", source.Quote(word))
	}
	return kind == "cost"
}

// declare reads a count, or a list of names. Names may be numbers, as pomdp-py
// and POMDPFiles.jl write them, so only a lone number is a count.
func (p *parser) declare(s *set) {
	line := p.Line
	if n := len(leadingNumber.FindString(p.Word)); n > 0 && slices.Contains(keywords, p.Word[n:]) && p.Peek() == ":" {
		p.Split(n)
	}
	p.readNames(s)
	switch names := s.Names; {
	case len(names) == 0:
		p.Fail(line, "expected the number of %ss or their names, not %s", s.kind, source.Quote(p.Word))
	case len(names) == 1 && names[0] == "0" && s == &p.observations:
		// This can be no count, and is how a model that senses nothing names its observation.
	case len(names) == 1 && beginsAsNumber(names[0]):
		n := p.Count(line, names[0], "the number of "+s.kind+"s", 1, min(sparse.MaxLen, source.MaxRows))
		*s = set{Set: tabular.Set{Len: n}, kind: s.kind}
	case len(names) == 1 && strings.ContainsAny(names[0], ",;") && !strings.ContainsAny(names[0][:1], "([{"):
		p.Fail(line, "%s cannot be a name: part names with blanks", source.Quote(names[0]))
	case names[0] == strconv.Itoa(len(names)-1) && !slices.ContainsFunc(names[1:], beginsAsNumber):
		p.Fail(line, "give the number of %ss or their names, not both", s.kind)
	}
}

func (p *parser) readNames(s *set) {
	var names []string
	s.index = map[string]int32{}
	for ; !p.atStatement(); p.Next() {
		name := p.Word
		_, repeated := s.index[name]
		switch {
		case slices.Contains(keywords, name) && name != "OO": // which pomdp-solve does not know
			p.Fail(p.Line, "%s is a reserved word, so no %s can have that name; "+
				"rename it or, if it begins a statement, put a colon after it", source.Quote(name), s.kind)
		case name == "*" || name == ":" || strings.Trim(name, ",;") != name:
			p.Fail(p.Line, "%s cannot be a name: part names with blanks alone, and put no blank, : or * inside one",
				source.Quote(name))
		case repeated:
			p.Fail(p.Line, "the %s %s is named twice", s.kind, source.Quote(name))
		case len(names) == sparse.MaxLen:
			p.Fail(p.Line, "there are more %ss than the limit of %d", s.kind, sparse.MaxLen)
		}
		s.index[name] = int32(len(names))
		s.numeric = s.numeric || isIndex(name)
		names = append(names, name)
	}
	s.Set = tabular.Named(names...)
}

func (p *parser) readStart() {
	line := p.Line
	p.lines["start"] = line
	p.Next()
	exclude := p.Accept("exclude")
	listed := exclude || p.Accept("include")
	p.colon("start")
	_, isState := p.states.index[p.Word]
	switch {
	case !listed && !isState && p.Accept("uniform"):
	case !listed && p.atStartVector(isState):
		p.start = []cell{}
		p.numbers(line, "start", p.states.Len, true, func(s, _ int, probability float64) {
			p.start = append(p.start, cell{column: int32(s), value: probability})
		})
	default:
		p.readStartStates(line, exclude)
	}
}

// atStartVector reports whether probabilities follow, and not states. A lone
// whole number is a state, unless it is the whole vector of a lone state.
func (p *parser) atStartVector(isState bool) bool {
	if !beginsAsNumber(p.Word) || isState && !isNumber(p.Word) {
		return false
	}
	lone := (isState || isIndex(p.Word)) && !beginsAsNumber(p.Peek())
	return !lone || p.states.Len == 1 && p.Word != "0"
}

// readStartStates makes the start even over the states that follow, or over all the others.
func (p *parser) readStartStates(line int, exclude bool) {
	chosen := make([]bool, p.states.Len)
	for !p.atStatement() {
		s := p.member(&p.states)
		if s == all {
			p.Fail(line, `for all states, write "start: uniform"`)
		}
		chosen[s] = true
	}
	for s, in := range chosen {
		if in != exclude {
			p.start = append(p.start, cell{column: int32(s)})
		}
	}
	if len(p.start) == 0 {
		p.Fail(line, "this leaves no state to start in")
	}
	for i := range p.start {
		p.start[i].value = 1 / float64(len(p.start))
	}
}
