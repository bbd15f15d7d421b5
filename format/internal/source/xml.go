package source

import (
	"html"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
)

// XML walks a document from the top down, without building a tree. A reader
// names the elements that it expects at each level and any other is an error,
// so nesting is no deeper than the format's own.
type XML struct {
	lexer
	open []Element // from the root down to the present element
}

// Element is the start of an element.
type Element struct {
	Name       string
	Line       int
	attributes []attribute
}

type attribute struct{ name, value string }

// Attribute returns an attribute's value without the blanks around it, or "".
func (e Element) Attribute(name string) string {
	for _, a := range e.attributes {
		if a.name == name {
			return strings.TrimSpace(a.value)
		}
	}
	return ""
}

// Attributes yields the name and the value of each attribute, as written.
func (e Element) Attributes(yield func(name, value string) bool) {
	for _, a := range e.attributes {
		if !yield(a.name, a.value) {
			return
		}
	}
}

// NewXML returns a walker inside the root element of r, which must have that name.
func NewXML(name string, r io.Reader, root string) (*XML, Element) {
	x := &XML{lexer: lexer{File: File(name), in: buffered(r), line: 1}}
	e, kind := x.next()
	switch {
	case kind == startTag && e.Name != root:
		x.Fail(e.Line, "%w", suggest.Unknown("element", e.Name, []string{root}))
	case kind != startTag:
		x.Fail(1, "there is no XML element in the file; it must hold <%s>", root)
	}
	x.open = append(x.open, e)
	return x, e
}

// child reads to the start of the next element inside the present one, and
// enters it. At the end of the present one it leaves that, and returns false.
func (x *XML) child() (Element, bool) {
	e, kind := x.next()
	if kind == startTag {
		x.open = append(x.open, e)
		return e, true
	}
	present := x.open[len(x.open)-1]
	if kind == endOfFile {
		x.Fail(e.Line, "this is not well-formed XML: the file ends inside the <%.40s> of line %d",
			present.Name, present.Line)
	}
	if e.Name != present.Name {
		x.Fail(e.Line, "this is not well-formed XML: </%.40s> closes the <%.40s> of line %d",
			e.Name, present.Name, present.Line)
	}
	x.open = x.open[:len(x.open)-1]
	return e, false
}

// Children yields the elements inside the present one, which must have the
// known names. The loop's body reads each to its end, by Children, Text or Prose.
func (x *XML) Children(known ...string) iter.Seq[Element] { return x.children(known, false) }

// Sections is Children, but passes over the other elements that hold only text,
// such as an author's name.
func (x *XML) Sections(known ...string) iter.Seq[Element] { return x.children(known, true) }

func (x *XML) children(known []string, allowNotes bool) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for {
			e, ok := x.child()
			// APPL ignores text between elements. Numbers there were meant to count.
			if slices.ContainsFunc(x.text, isDigit) {
				x.Fail(e.Line, "expected an XML element such as <%s>, not %s",
					known[0], Quote(strings.TrimSpace(string(x.text))))
			}
			if !ok {
				return
			}
			if slices.Contains(known, e.Name) {
				if !yield(e) {
					return
				}
			} else if !allowNotes || x.hasChild() {
				x.Fail(e.Line, "%w", suggest.Unknown("element", e.Name, known))
			}
		}
	}
}

func (x *XML) hasChild() bool {
	_, ok := x.child()
	return ok
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// Text reads to the end of e, which holds no elements, and returns its text.
func (x *XML) Text(e Element) string {
	if inner, ok := x.child(); ok {
		x.Fail(inner.Line, "<%s> holds only text, not <%.40s>", e.Name, inner.Name)
	}
	text, ok := x.decode(x.text)
	if !ok {
		x.Fail(e.Line, "%w, or name its encoding in the first line, "+
			"as in <?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>", errNotUTF8)
	}
	return strings.TrimSpace(html.UnescapeString(text))
}

// Prose reads to the end of e, which may hold any markup and any bytes, and
// returns the text after its last inner tag.
func (x *XML) Prose(e Element) string {
	for {
		tag, kind := x.next()
		if kind == endOfFile {
			x.Fail(e.Line, "this is not well-formed XML: <%s> is never closed", e.Name)
		}
		if kind == endTag && tag.Name == e.Name {
			x.open = x.open[:len(x.open)-1]
			text, _ := x.decode(x.text)
			return strings.TrimSpace(text)
		}
	}
}
