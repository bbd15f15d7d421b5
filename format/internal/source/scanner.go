package source

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWord is the most bytes in a name or a number.
const maxWord = 1 << 10

// Scanner splits a text into words, as Cassandra's formats do: blanks part
// them, a colon or an asterisk is a word of its own, and # hides the rest of
// its line.
type Scanner struct {
	File
	// Word is the present word, or empty at the end, and Line is its line.
	Word string
	Line int

	in     *bufio.Reader
	line   int    // of the next byte
	buffer []byte // the word that is being scanned
	ahead  []word // scanned, and not yet reached
}

type word struct {
	text string
	line int
}

// NewScanner returns a scanner at the first word of r.
func NewScanner(name string, r io.Reader) *Scanner {
	s := &Scanner{File: File(name), in: buffered(r), line: 1}
	s.Next()
	return s
}

// Next moves on, and returns the word that it leaves.
func (s *Scanner) Next() string {
	var next word
	if len(s.ahead) == 0 {
		next = s.scan()
	} else {
		next = s.ahead[0]
		s.ahead = slices.Delete(s.ahead, 0, 1)
	}
	left := s.Word
	s.Word = next.text
	if next.text != "" {
		s.Line = next.line
	}
	return left
}

// Peek returns the word after the present one.
func (s *Scanner) Peek() string { return s.PeekAt(1) }

// PeekAt returns the n'th word after the present one.
func (s *Scanner) PeekAt(n int) string {
	for len(s.ahead) < n {
		s.ahead = append(s.ahead, s.scan())
	}
	return s.ahead[n-1].text
}

// Split makes two words of the present one, of which the first has n bytes.
func (s *Scanner) Split(n int) {
	s.ahead = slices.Insert(s.ahead, 0, word{s.Word[n:], s.Line})
	s.Word = s.Word[:n]
}

// Accept moves on if the present word is this one, in any letter case.
func (s *Scanner) Accept(word string) bool {
	if !strings.EqualFold(s.Word, word) {
		return false
	}
	s.Next()
	return true
}

func (s *Scanner) scan() word {
	s.buffer = s.buffer[:0]
	for comment, previous := false, byte(0); ; {
		c, err := s.in.ReadByte()
		switch {
		case err != nil:
			if !errors.Is(err, io.EOF) {
				s.Fail(s.line, "%w", err)
			}
			return word{string(s.buffer), s.line}
		case c == 0:
			s.Fail(s.line, "%w", errNotText)
		case c > ' ' && c != ':' && c != '*' && c != '#' && !comment:
			if c < utf8.RuneSelf {
				s.buffer = append(s.buffer, c)
			} else if blank := s.scanRune(); blank && len(s.buffer) > 0 {
				return word{string(s.buffer), s.line}
			}
			if len(s.buffer) > maxWord {
				s.Fail(s.line, "a word is longer than the limit of %d bytes", maxWord)
			}
		case len(s.buffer) > 0:
			_ = s.in.UnreadByte() // it cannot fail after ReadByte
			return word{string(s.buffer), s.line}
		case c == '\r' || c == '\n':
			comment = false
			if c == '\r' || previous != '\r' {
				s.line++
			}
		case comment:
		case c == '#':
			comment = true
		case c == ':':
			return word{":", s.line}
		case c == '*':
			return word{"*", s.line}
		}
		previous = c
	}
}

// scanRune finishes a character whose first byte has been read. It adds the
// character to the word, unless it is a blank such as text from a web page has.
func (s *Scanner) scanRune() (blank bool) {
	const byteOrderMark, zeroWidthSpace = '\ufeff', '\u200b'
	_ = s.in.UnreadByte()      // it cannot fail after ReadByte
	r, _, _ := s.in.ReadRune() // nor can this, with a byte in the buffer
	if r == utf8.RuneError {
		s.Fail(s.line, "%w", errNotUTF8)
	}
	if unicode.IsSpace(r) || r == byteOrderMark || r == zeroWidthSpace {
		return true
	}
	s.buffer = utf8.AppendRune(s.buffer, r)
	return false
}
