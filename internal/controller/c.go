package controller

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

//go:embed policy.c.tmpl
var cTemplate string

// cTable is a constant array of C.
type cTable struct {
	Name, Type string
	Values     []string
}

// Rows returns the values, so many to a line.
func (t cTable) Rows() (rows []string) {
	const width = 100
	row := ""
	for _, v := range t.Values {
		if len(row)+len(v) > width {
			rows = append(rows, row)
			row = ""
		}
		row += " " + v + ","
	}
	return append(rows, row)
}

// Reader returns the macro that reads one value from flash.
func (t cTable) Reader() string {
	return map[string]string{"unsigned char": "RECKON_BYTE", "unsigned short": "RECKON_WORD", "float": "RECKON_FLOAT"}[t.Type]
}

// integers returns a table of the narrowest type.
func integers(name string, values []int) cTable {
	t := cTable{Name: name, Type: "unsigned char"}
	for _, v := range values {
		if v > math.MaxUint8 {
			t.Type = "unsigned short"
		}
		t.Values = append(t.Values, strconv.Itoa(v))
	}
	return t
}

func floats(name string, values []float32) cTable {
	t := cTable{Name: name, Type: "float"}
	for _, v := range values {
		t.Values = append(t.Values, cFloat(v))
	}
	return t
}

func cFloat(x float32) string {
	finite := max(-math.MaxFloat32, min(float64(x), math.MaxFloat32))
	return strconv.FormatFloat(finite, 'e', -1, 32) + "f"
}

// enumerator is a constant of an enum, with the name that it stands for.
type enumerator struct{ Identifier, Comment string }

var (
	notInIdentifier = regexp.MustCompile(`[^A-Z0-9]+`)
	// A comment has nothing that could end it, begin another, or make a trigraph or a splice.
	notInComment = regexp.MustCompile(`[^ -~]|[*?\\]`)
)

func cComment(text string) string {
	return notInComment.ReplaceAllString(fmt.Sprintf("%.80s", text), "_")
}

// enumerators gives each name an identifier of its own, which begins with prefix.
func enumerators(prefix string, names []string) (all []enumerator) {
	taken := map[string]bool{}
	for i, name := range names {
		name = shown(name)
		words := notInIdentifier.ReplaceAllString(strings.ToUpper(name), "_")
		identifier := fmt.Sprintf("%s%.40s", prefix, strings.Trim(words, "_"))
		for identifier == prefix || taken[identifier] {
			identifier = fmt.Sprintf("%s_%d", strings.TrimSuffix(identifier, "_"), i)
		}
		taken[identifier] = true
		all = append(all, enumerator{identifier, cComment(name)})
	}
	return all
}

// cTables returns the arrays that the controller needs, by their names.
func (c *Controller) cTables() map[string]*cTable {
	var actions, usual, edges []int
	for _, n := range c.Nodes {
		actions = append(actions, n.Action)
		usual = append(usual, n.Usual())
		edges = append(edges, n.Next...)
	}
	var numbers, centres []float32
	for _, a := range c.Actions {
		for k := range c.actionNumbers() {
			numbers = append(numbers, 0)
			if k < len(a.Numbers) {
				numbers[len(numbers)-1] = float32(a.Numbers[k])
			}
		}
	}
	for _, centre := range c.Readings.Centres {
		centres = append(centres, centre...)
	}
	tables := map[string]*cTable{}
	for _, t := range []cTable{
		integers("actions", actions), integers("usual", usual), integers("edges", edges), integers("first", c.First),
		floats("numbers", numbers), floats("cuts", c.Readings.Cuts), floats("centres", centres), floats("scale", c.Readings.Scale),
	} {
		if len(t.Values) > 0 {
			tables[t.Name] = &t
		}
	}
	return tables
}

// actionNumbers returns the most numbers in an action.
func (c *Controller) actionNumbers() (most int) {
	for _, a := range c.Actions {
		most = max(most, len(a.Numbers))
	}
	return most
}

// WriteC writes the controller as C99 that needs no library.
func (c *Controller) WriteC(w io.Writer) error {
	if max(len(c.Actions), len(c.Readings.Names)) > math.MaxUint16 {
		return fmt.Errorf("a controller in C can have at most %d actions, and as many readings", math.MaxUint16)
	}
	var actions []string
	for _, a := range c.Actions {
		actions = append(actions, a.Name)
	}
	period := ""
	if c.Period > 0 {
		period = cFloat(float32(c.Period))
	}
	return template.Must(template.New("").Parse(cTemplate)).Execute(w, map[string]any{
		"Signature":      Signature,
		"World":          cComment(c.World),
		"Nodes":          len(c.Nodes),
		"Actions":        enumerators("RECKON_ACTION_", actions),
		"Observations":   enumerators("RECKON_OBSERVATION_", c.Readings.Names),
		"Tables":         c.cTables(),
		"ActionNumbers":  c.actionNumbers(),
		"ReadingNumbers": max(1, len(c.Readings.Scale)),
		"Continuous":     c.Readings.Continuous(),
		"Period":         period,
	})
}
