// Package policy reads and writes alpha-vector policies, as APPL's .policy and
// as pomdp-solve's .alpha and .pg. docs/files.md describes them.
//
// The errors of a reader begin with the name that it is given and the line at
// fault. Numbers are written with all their digits. A policy's origin is written
// where the other programs' readers pass over it.
package policy

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// ReadAPPL reads a .policy file.
func ReadAPPL(name string, r io.Reader) (p *tabular.Policy, err error) {
	defer source.Catch(&err)
	x, root := source.NewXML(name, r, "Policy")
	reader := &applReader{XML: x}
	origin := readOrigin(x.File, root)
	for list := range x.Children("AlphaVector", "LaterStep") {
		switch first := list.Name == "AlphaVector"; {
		case first && p == nil:
			reader.readShape(list)
			p = reader.readVectors(list)
		case first:
			x.Fail(list.Line, "a policy has only one <AlphaVector>")
		case p == nil || len(p.Later) >= origin.Steps-1:
			x.Fail(list.Line, "<LaterStep> must follow <AlphaVector>, once for each of the policy's steps after the first")
		default:
			p.Later = append(p.Later, reader.readVectors(list))
		}
	}
	if p == nil {
		x.Fail(root.Line, "<AlphaVector> is missing from <Policy>")
	}
	p.Origin = origin
	return p, nil
}

type applReader struct {
	*source.XML
	visible, hidden int
	sparseValues    int // so far, zeros included
}

func (x *applReader) count(e source.Element, attribute string, least, most int) int {
	return x.Count(e.Line, e.Attribute(attribute), attribute, least, most)
}

func (x *applReader) readShape(list source.Element) {
	most := min(sparse.MaxLen, source.MaxRows)
	x.hidden = x.count(list, "vectorLength", 1, most)
	x.visible = x.count(list, "numObsValue", 1, most/x.hidden)
}

func (x *applReader) readVectors(list source.Element) *tabular.Policy {
	var vectors []tabular.Vector
	for e := range x.Children("Vector", "SparseVector") {
		v := tabular.Vector{Action: x.count(e, "action", 0, sparse.MaxLen), Visible: x.count(e, "obsValue", 0, x.visible-1)}
		if e.Name == "Vector" {
			v.Values = x.denseVector(e)
		} else {
			v.Values = x.sparseVector(e)
		}
		vectors = append(vectors, v)
	}
	if stated := list.Attribute("numVectors"); stated != "" && stated != strconv.Itoa(len(vectors)) {
		x.Fail(list.Line, "numVectors is %s, but the file has %s", source.Quote(stated), source.Plural(len(vectors), "vector"))
	}
	p, err := tabular.NewPolicy(x.visible, vectors)
	if err != nil {
		x.Fail(list.Line, "%w", err)
	}
	return p
}

func (x *applReader) denseVector(e source.Element) []float64 {
	text, n := x.Text(e), x.hidden
	values := make([]float64, 0, min(n, len(text)))
	for word := range strings.FieldsSeq(text) {
		values = append(values, x.Number(e.Line, word, "a number"))
	}
	if len(values) != n {
		x.Fail(e.Line, "this vector has %s, but vectorLength is %d", source.Plural(len(values), "value"), n)
	}
	return values
}

func (x *applReader) sparseVector(vector source.Element) []float64 {
	n := x.hidden
	x.sparseValues += n
	if x.sparseValues > source.MaxRows {
		x.Fail(vector.Line, "the sparse vectors have more values than the limit of %d", source.MaxRows)
	}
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

// WriteAPPL writes a .policy file, which records the name of its model. APPL stops
// reading where the vectors of the first step end.
func WriteAPPL(to io.Writer, p *tabular.Policy, model string) error {
	w := source.NewWriter(to)
	visible, hidden := p.Size()
	w.Print(`<?xml version="1.0" encoding="ISO-8859-1"?>`, "\n", `<Policy version="0.1" type="value" model="`)
	if err := xml.EscapeText(w, []byte(model)); err != nil {
		return err
	}
	w.Print(`"`, originAttributes(p.Origin), ">\n")
	writeVectors(w, "AlphaVector", fmt.Sprintf(` vectorLength="%d" numObsValue="%d"`, hidden, visible), p)
	for _, later := range p.Later {
		w.Print("\n")
		writeVectors(w, "LaterStep", "", later)
	}
	w.Print(" </Policy>\n")
	return w.Flush()
}

func writeVectors(w source.Writer, element, attributes string, p *tabular.Policy) {
	w.Print("<", element, attributes, ` numVectors="`, strconv.Itoa(len(p.Vectors())), "\">\n")
	for _, v := range p.Vectors() {
		w.Print(`<Vector action="`, strconv.Itoa(v.Action), `" obsValue="`, strconv.Itoa(v.Visible), `">`)
		w.Numbers(v.Values...) // APPL misreads a last number with no blank after it
		w.Print("</Vector>\n")
	}
	w.Print("</", element, ">")
}
