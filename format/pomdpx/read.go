// Package pomdpx reads and writes APPL's factored POMDPX format, with tables.
// docs/files.md describes it.
package pomdpx

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/tabular"
)

const maxVariables = 1000

// Read reads a model. Its errors begin with name and the line at fault.
//
// The fully observed variables make the model's visible part. States that are
// never left and pay nothing become terminal.
func Read(name string, r io.Reader) (m *tabular.Model, err error) {
	defer source.Catch(&err)
	x, root := source.NewXML(name, r, "pomdpx")
	d := &document{XML: x, variables: map[string]*variable{}, lines: map[string]int{}}
	for e := range x.Sections(append([]string{"Description", "Discount", "Variable"}, sections[:]...)...) {
		if e.Name == "Description" {
			d.costs = x.Prose(e) == negatedCosts || d.costs
			continue
		}
		d.once(d.lines, e)
		switch e.Name {
		case "Discount":
			d.discount = d.Discount(e.Line, x.Text(e))
		case "Variable":
			d.readVariables()
		default:
			d.readSection(sparse.Table(slices.Index(sections[:], e.Name)))
		}
	}
	for _, needed := range []string{"Discount", "Variable", sections[sparse.TransitionTable]} {
		if d.lines[needed] == 0 {
			d.Fail(root.Line, "<%s> is missing from <pomdpx>", needed)
		}
	}
	return d.model()
}

// negatedCosts is the description of a model of costs. The format has only
// rewards, so nothing else could tell.
const negatedCosts = "The rewards are negated costs."

var sections = [...]string{
	sparse.StartTable:       "InitialStateBelief",
	sparse.TransitionTable:  "StateTransitionFunction",
	sparse.ObservationTable: "ObsFunction",
	sparse.RewardTable:      "RewardFunction",
}

// document is a file's contents. Its sections may come in any order, so names
// are looked up only at its end.
type document struct {
	*source.XML
	lines     map[string]int // of the sections
	discount  float64
	costs     bool
	variables map[string]*variable
	byRole    [roles][]*variable
	functions [len(sections)][]function
	// These count toward the limits.
	cells, work int
}

type role int

const (
	action role = iota
	previous
	current
	observation
	reward
	roles
)

var roleNames = [roles]string{"an action variable", "a vnamePrev", "a vnameCurr", "an observation variable", "a reward variable"}

type variable struct {
	tabular.Set
	name    string
	role    role
	visible bool
	line    int
	index   map[string]int32
	numeric bool // some value is named by a whole number, so no number is an index
	slot    int  // of its value in an assignment
}

// function is a CondProb or a Func, as written.
type function struct {
	line     int
	variable string
	parents  []string
	entries  []entry
}

type entry struct {
	line     int
	instance string
	keyword  string // identity or uniform, in place of numbers
	numbers  []float64
}

// once notes the line of an element that may not be repeated.
func (d *document) once(lines map[string]int, e source.Element) {
	if first, ok := lines[e.Name]; ok {
		d.Fail(e.Line, "<%s> was already given on line %d", e.Name, first)
	}
	lines[e.Name] = e.Line
}

// fullyObserved reads a StateVar's fullyObs. APPL takes all but exactly
// fullyObs="true" for false, so a file that seems to say true in another way has
// two meanings.
func (d *document) fullyObserved(e source.Element) bool {
	for name, value := range e.Attributes {
		switch word := strings.ToLower(strings.TrimSpace(value)); {
		case name == "fullyObs" && value == "true":
			return true
		case !strings.HasPrefix(strings.ToLower(name), "full"):
		case !slices.Contains([]string{"", "false", "f", "0", "no"}, word):
			d.Fail(e.Line, `APPL reads %.40s=%s as false; write exactly fullyObs="true" or fullyObs="false"`,
				name, source.Quote(value))
		}
	}
	return false
}

func (d *document) readVariables() {
	for e := range d.Children("StateVar", "ObsVar", "ActionVar", "RewardVar") {
		v := variable{line: e.Line, name: e.Attribute("vname")}
		switch e.Name {
		case "StateVar":
			d.readValues(e, &v, "s")
			v.visible = d.fullyObserved(e)
			v.name = e.Attribute("vnamePrev")
			d.declare(v, previous)
			v.name = e.Attribute("vnameCurr")
			d.declare(v, current)
		case "ObsVar":
			d.readValues(e, &v, "o")
			d.declare(v, observation)
		case "ActionVar":
			d.readValues(e, &v, "a")
			d.declare(v, action)
		default:
			d.Text(e)
			d.declare(v, reward)
		}
	}
}

func (d *document) declare(v variable, r role) {
	switch first := d.variables[v.name]; {
	case v.name == "":
		d.Fail(v.line, "%s has no name: a StateVar needs vnamePrev and vnameCurr, and any other vname", roleNames[r])
	case first != nil:
		d.Fail(v.line, "the variable %s was already declared on line %d", source.Quote(v.name), first.line)
	case len(d.variables) == maxVariables:
		d.Fail(v.line, "there are more variables than the limit of %d", maxVariables)
	}
	v.role = r
	v.slot = len(d.variables)
	d.variables[v.name] = &v
	d.byRole[r] = append(d.byRole[r], &v)
}

func (d *document) readValues(parent source.Element, v *variable, prefix string) {
	var names []string
	for e := range d.Children("ValueEnum", "NumValues") {
		if names != nil {
			d.Fail(e.Line, "give one ValueEnum or one NumValues")
		}
		if text := d.Text(e); e.Name == "ValueEnum" {
			names = strings.Fields(text)
		} else {
			v.Set = tabular.Counted(prefix, d.Count(e.Line, text, "NumValues", 1, min(sparse.MaxLen, source.MaxRows)))
			names = []string{}
		}
	}
	if v.Len > 0 {
		return
	}
	if len(names) == 0 {
		d.Fail(parent.Line, "this %s has no values: give it a ValueEnum or a NumValues", parent.Name)
	}
	v.Set = tabular.Named(names...)
	v.index = make(map[string]int32, len(names))
	for i, name := range names {
		if _, repeated := v.index[name]; repeated || name == "*" || name == "-" {
			d.Fail(parent.Line, "the value %s is named twice, or is * or -", source.Quote(name))
		}
		v.index[name] = int32(i)
		v.numeric = v.numeric || isWholeNumber(name)
	}
}

func (d *document) readSection(table sparse.Table) {
	kind, numbers := "CondProb", "ProbTable"
	if table == sparse.RewardTable {
		kind, numbers = "Func", "ValueTable"
	}
	for e := range d.Children(kind) {
		if len(d.functions[table]) == maxVariables {
			d.Fail(e.Line, "there are more functions than the limit of %d variables", maxVariables)
		}
		d.functions[table] = append(d.functions[table], d.readFunction(e, numbers))
	}
}

// readFunction reads a CondProb or a Func, whose entries have their numbers in
// elements of that name.
func (d *document) readFunction(parent source.Element, numbers string) function {
	f := function{line: parent.Line}
	lines := map[string]int{}
	for e := range d.Children("Var", "Parent", "Parameter") {
		d.once(lines, e)
		switch e.Name {
		case "Var":
			f.variable = d.Text(e)
		case "Parent":
			if text := d.Text(e); text != "null" {
				f.parents = strings.Fields(text)
			}
		default:
			if form := e.Attribute("type"); form != "" && !strings.EqualFold(form, "TBL") {
				d.Fail(e.Line, `parameters of type %s are not read: write decision diagrams (DD) as tables, with type="TBL"`,
					source.Quote(form))
			}
			for e := range d.Children("Entry") {
				f.entries = append(f.entries, d.readEntry(e, numbers))
			}
		}
	}
	return f
}

func (d *document) readEntry(parent source.Element, numbers string) entry {
	result := entry{line: parent.Line}
	probabilities := numbers == "ProbTable"
	for e := range d.Children("Instance", numbers) {
		switch text := d.Text(e); {
		case e.Name == "Instance" && result.instance != "":
			d.Fail(e.Line, "an <Entry> has one <Instance>; give each its own")
		case e.Name == "Instance":
			result.instance = text
		case probabilities && (strings.EqualFold(text, "identity") || strings.EqualFold(text, "uniform")):
			result.keyword = strings.ToLower(text)
		default:
			for word := range strings.FieldsSeq(text) {
				word = strings.TrimRight(word, ",;") // APPL stops at the end of the number
				if probabilities {
					result.numbers = append(result.numbers, d.Probability(e.Line, word))
				} else {
					result.numbers = append(result.numbers, d.Number(e.Line, word, "a number"))
				}
			}
		}
	}
	if result.keyword == "" && result.numbers == nil {
		d.Fail(parent.Line, "this <Entry> needs a <%s> with numbers", numbers)
	}
	return result
}

func (d *document) lookUp(line int, name string) *variable {
	v := d.variables[name]
	if v == nil {
		d.Fail(line, "%w", suggest.Unknown("variable", name, slices.Sorted(maps.Keys(d.variables))))
	}
	return v
}
