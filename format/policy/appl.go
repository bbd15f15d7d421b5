// Package policy reads and writes alpha-vector policies, as APPL's .policy and
// as pomdp-solve's .alpha and .pg. docs/files.md describes them.
//
// The errors of a reader begin with the name that it is given and the line at
// fault. Numbers are written with all their digits.
package policy

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/tabular"
)

// ReadAPPL reads a .policy file.
func ReadAPPL(name string, r io.Reader) (p *tabular.Policy, err error) {
	defer source.Catch(&err)
	x, root := source.NewXML(name, r, "Policy")
	for list := range x.Children("AlphaVector") {
		if p != nil {
			x.Fail(list.Line, "a policy has only one <AlphaVector>")
		}
		count := func(e source.Element, attribute string, least, most int) int {
			return x.Count(e.Line, e.Attribute(attribute), attribute, least, most)
		}
		most := min(tabular.MaxLen, source.MaxRows)
		hidden := count(list, "vectorLength", 1, most)
		visible := count(list, "numObsValue", 1, most/hidden)
		var vectors []tabular.Vector
		unwritten := 0
		for e := range x.Children("Vector", "SparseVector") {
			v := tabular.Vector{Action: count(e, "action", 0, tabular.MaxLen), Visible: count(e, "obsValue", 0, visible-1)}
			if e.Name == "Vector" {
				v.Values = dense(x, e, hidden)
			} else if unwritten += hidden; unwritten > source.MaxRows {
				x.Fail(e.Line, "the sparse vectors have more values than the limit of %d", source.MaxRows)
			} else {
				v.Values = sparse(x, hidden)
			}
			vectors = append(vectors, v)
		}
		if stated := list.Attribute("numVectors"); stated != "" && stated != strconv.Itoa(len(vectors)) {
			x.Fail(list.Line, "numVectors is %s, but the file has %s", source.Quote(stated), source.Plural(len(vectors), "vector"))
		}
		if p, err = tabular.NewPolicy(visible, vectors); err != nil {
			x.Fail(list.Line, "%w", err)
		}
	}
	if p == nil {
		x.Fail(root.Line, "<AlphaVector> is missing from <Policy>")
	}
	return p, nil
}

func dense(x *source.XML, e source.Element, n int) []float64 {
	text := x.Text(e)
	values := make([]float64, 0, min(n, len(text)))
	for word := range strings.FieldsSeq(text) {
		values = append(values, x.Number(e.Line, word, "a number"))
	}
	if len(values) != n {
		x.Fail(e.Line, "this vector has %s, but vectorLength is %d", source.Plural(len(values), "value"), n)
	}
	return values
}

func sparse(x *source.XML, n int) []float64 {
	values := make([]float64, n)
	for e := range x.Children("Entry") {
		words := strings.Fields(x.Text(e))
		if len(words) != 2 {
			x.Fail(e.Line, "an <Entry> holds an index and a value")
		}
		values[x.Count(e.Line, words[0], "an index", 0, n-1)] = x.Number(e.Line, words[1], "a number")
	}
	return values
}

// WriteAPPL writes a .policy file, which records the name of its model.
func WriteAPPL(to io.Writer, p *tabular.Policy, model string) error {
	w := source.NewWriter(to)
	visible, hidden := p.Size()
	w.Print(`<?xml version="1.0" encoding="ISO-8859-1"?>`, "\n", `<Policy version="0.1" type="value" model="`)
	if err := xml.EscapeText(w, []byte(model)); err != nil {
		return err
	}
	w.Print("\">\n", `<AlphaVector vectorLength="`, strconv.Itoa(hidden), `" numObsValue="`, strconv.Itoa(visible),
		`" numVectors="`, strconv.Itoa(len(p.Vectors())), "\">\n")
	for _, v := range p.Vectors() {
		w.Print(`<Vector action="`, strconv.Itoa(v.Action), `" obsValue="`, strconv.Itoa(v.Visible), `">`)
		w.Numbers(v.Values...) // APPL misreads a last number with no blank after it
		w.Print("</Vector>\n")
	}
	w.Print("</AlphaVector> </Policy>\n")
	return w.Flush()
}
