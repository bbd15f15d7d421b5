package source

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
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
	File
	decoder *xml.Decoder
	in      meter
	text    []byte
}

// meter refuses what the decoder would hold at once, and could not: it counts
// from one tag to the next.
type meter struct {
	io.Reader
	bytes, equals int
}

const maxText, maxAttributes = 256 << 20, 1 << 20

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.bytes, m.equals = m.bytes+n, m.equals+bytes.Count(p[:n], []byte("="))
	switch {
	case bytes.IndexByte(p[:n], 0) >= 0:
		return 0, errNotText
	case m.bytes > maxText || m.equals > maxAttributes:
		return 0, fmt.Errorf("this element is past the limit of %d MB of text and %d attributes", maxText>>20, maxAttributes)
	}
	return n, err
}

// Element is the start of an element.
type Element struct {
	Name       string
	Line       int
	attributes []xml.Attr
}

// Attribute returns an attribute's value, or "".
func (e Element) Attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// NewXML returns a walker inside the root element of r, which must have that name.
func NewXML(name string, r io.Reader, root string) (*XML, Element) {
	x := &XML{File: File(name), in: meter{Reader: text(r)}}
	x.decoder = xml.NewDecoder(&x.in)
	// Files declare ISO-8859-1 by habit, whatever their editor saved them as.
	x.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for e := range x.Children(root) {
		return x, e
	}
	panic("unreachable: the end of the file is a failure")
}

func (x *XML) token() (xml.Token, int) {
	line, _ := x.decoder.InputPos()
	token, err := x.decoder.Token()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		x.Fail(syntax.Line, "this is not well-formed XML: %.200s", syntax.Msg)
	} else if errors.Is(err, io.EOF) {
		x.Fail(line, "there is no XML element in the file")
	} else if err != nil {
		x.Fail(line, "%w", err)
	}
	switch token.(type) {
	case xml.StartElement, xml.EndElement:
		x.in.bytes, x.in.equals = 0, 0
	}
	return token, line
}

// Children yields the elements inside the present one, which must have the
// known names. The loop's body reads each to its end, by Children or Text.
func (x *XML) Children(known ...string) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for {
			token, line := x.token()
			switch token := token.(type) {
			case xml.EndElement:
				return
			case xml.CharData:
				if text := bytes.TrimSpace(token); len(text) > 0 {
					x.Fail(line, "expected an XML element such as <%s>, not %s", known[0], Quote(string(text)))
				}
			case xml.StartElement:
				if !slices.Contains(known, token.Name.Local) {
					x.Fail(line, "%w", suggest.Unknown("element", token.Name.Local, known))
				}
				if !yield(Element{token.Name.Local, line, token.Attr}) {
					return
				}
			}
		}
	}
}

// Text reads to the end of e, which holds no elements, and returns its text.
func (x *XML) Text(e Element) string {
	for x.text = x.text[:0]; ; {
		token, line := x.token()
		switch token := token.(type) {
		case xml.EndElement:
			return string(bytes.TrimSpace(x.text))
		case xml.CharData:
			x.text = append(x.text, token...)
		case xml.StartElement:
			x.Fail(line, "<%s> holds only text, not <%.40s>", e.Name, token.Name.Local)
		}
	}
}
