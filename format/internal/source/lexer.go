package source

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// The most bytes between two tags, and in one tag.
const (
	maxText = 256 << 20
	maxTag  = 1 << 20
)

// lexer finds the tags of what APPL takes for XML. APPL reads and writes much
// that encoding/xml refuses: a bare &, -- in a comment, < in an attribute,
// values without quotes, control characters, and any version.
type lexer struct {
	File
	in       *bufio.Reader
	line     int
	afterCR  bool              // the last byte was a carriage return
	declared encoding.Encoding // nil if the file declares none that is known

	text    []byte // before the last tag, without comments
	markup  []byte
	unended string // the name of an element such as <a/>, whose end comes next
}

type tagKind int

const (
	startTag tagKind = iota
	endTag
	endOfFile
)

// next reads the next tag, and keeps the text before it.
func (l *lexer) next() (Element, tagKind) {
	l.text = l.text[:0]
	if name := l.unended; name != "" {
		l.unended = ""
		return Element{Name: name, Line: l.line}, endTag
	}
	for l.readThrough(&l.text, "<") {
		start, _ := l.in.Peek(len("![CDATA[")) // an error recurs at the next read
		if len(start) > 0 && start[0] <= ' ' {
			l.text = append(l.text, '<') // as in "a < b"
			continue
		}
		l.markup = l.markup[:0]
		switch {
		case bytes.HasPrefix(start, []byte("!--")):
			l.readMarkup(&l.markup, "!--", "-->")
		case bytes.HasPrefix(start, []byte("![CDATA[")):
			l.readMarkup(&l.text, "![CDATA[", "]]>")
		case bytes.HasPrefix(start, []byte("!")):
			l.readMarkup(&l.markup, "!", ">")
		case bytes.HasPrefix(start, []byte("?")):
			l.readMarkup(&l.markup, "?", ">")
			l.noteEncoding()
		default:
			return l.readTag()
		}
	}
	return Element{Line: l.line}, endOfFile
}

// readThrough reads past the next end, and appends what was before that. It
// returns false if the file ends first.
func (l *lexer) readThrough(to *[]byte, end string) bool {
	for first := len(*to); ; {
		part, err := l.in.ReadSlice(end[len(end)-1])
		if bytes.IndexByte(part, 0) >= 0 {
			l.Fail(l.line, "%w", errNotText)
		}
		if len(*to)+len(part) > maxText {
			l.Fail(l.line, "this element is past the limit of %d MB of text", maxText>>20)
		}
		l.countLines(part)
		*to = append(*to, part...)
		switch {
		case err == nil && bytes.HasSuffix((*to)[first:], []byte(end)):
			*to = (*to)[:len(*to)-len(end)]
			return true
		case err == nil || errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF):
			return false
		default:
			l.Fail(l.line, "%w", err)
		}
	}
}

func (l *lexer) countLines(text []byte) {
	for _, c := range text {
		if c == '\r' || c == '\n' && !l.afterCR {
			l.line++
		}
		l.afterCR = c == '\r'
	}
}

// readMarkup appends what stands between begin, which comes next, and end.
func (l *lexer) readMarkup(to *[]byte, begin, end string) {
	line := l.line
	_, _ = l.in.Discard(len(begin)) // it has been peeked at
	if !l.readThrough(to, end) {
		l.Fail(line, "this is not well-formed XML: <%s is never closed by %s", begin, end)
	}
}

// readTag reads a tag whose < has been read.
func (l *lexer) readTag() (Element, tagKind) {
	e := Element{Line: l.line}
	var quotes quoting
	for {
		scanned := len(l.markup)
		l.readMarkup(&l.markup, "", ">")
		quotes.scan(l.markup[scanned:])
		if quotes.open == 0 {
			break
		}
		if len(l.markup) > maxTag {
			l.Fail(e.Line, "this is not well-formed XML: a quote in this tag is never closed")
		}
		l.markup = append(l.markup, '>')
	}
	if len(l.markup) > maxTag {
		l.Fail(e.Line, "this element is past the limit of %d MB for a tag", maxTag>>20)
	}
	inside, isEnd := bytes.CutPrefix(l.markup, []byte("/"))
	inside, isEmpty := bytes.CutSuffix(inside, []byte("/"))
	name := inside
	if i := bytes.IndexAny(inside, " \t\r\n"); i >= 0 {
		name = inside[:i]
		e.attributes = l.attributes(e.Line, inside[i:])
	}
	e.Name = string(name[bytes.IndexByte(name, ':')+1:]) // without a namespace
	if isEnd {
		return e, endTag
	}
	if isEmpty {
		l.unended = e.Name
	}
	return e, startTag
}

// quoting tells whether a > is inside an attribute's value.
type quoting struct {
	open        byte // the quote that is open, or 0
	afterEquals bool
}

func (q *quoting) scan(text []byte) {
	for _, c := range text {
		switch {
		case c == q.open:
			q.open = 0
		case q.open != 0 || c <= ' ':
		case q.afterEquals && (c == '"' || c == '\''):
			q.open = c
			q.afterEquals = false
		default:
			q.afterEquals = c == '='
		}
	}
}

var attributePattern = regexp.MustCompile(`^\s*([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))`)

func (l *lexer) attributes(line int, raw []byte) (list []attribute) {
	text, _ := l.decode(raw) // APPL writes a model's path here, in whatever encoding it had
	for text = strings.TrimSpace(text); text != ""; {
		match := attributePattern.FindStringSubmatch(text)
		if match == nil {
			l.Fail(line, "this is not well-formed XML: expected an attribute such as name=\"value\", not %s", Quote(text))
		}
		list = append(list, attribute{match[1], html.UnescapeString(match[2] + match[3] + match[4])})
		text = text[len(match[0]):]
	}
	return list
}

var encodingPattern = regexp.MustCompile(`(?i)^xml\s[^>]*encoding\s*=\s*["']?([\w:.-]+)`)

// noteEncoding reads the encoding from markup, if that is the XML declaration.
func (l *lexer) noteEncoding() {
	if match := encodingPattern.FindSubmatch(l.markup); match != nil {
		l.declared, _ = htmlindex.Get(string(match[1])) // an unknown one matters only if it is needed
	}
}

// decode returns raw as UTF-8, and whether that lost nothing. What is valid
// UTF-8 stays so, since files declare ISO-8859-1 by habit, whatever their editor
// saved them as.
func (l *lexer) decode(raw []byte) (text string, ok bool) {
	if utf8.Valid(raw) {
		return string(raw), true
	}
	if l.declared == nil {
		return strings.ToValidUTF8(string(raw), string(utf8.RuneError)), false
	}
	text, err := l.declared.NewDecoder().String(string(raw))
	return text, err == nil && !strings.ContainsRune(text, utf8.RuneError)
}
