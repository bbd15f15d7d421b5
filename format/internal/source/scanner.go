package source

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// maxWord is the most bytes in a name or a number.
const maxWord = 1 << 10

// Scanner splits a text into words, as Cassandra's formats do: blanks part
// them, a colon is a word of its own, and # hides the rest of its line.
type Scanner struct {
	File
	// Word is the present word, or empty at the end, and Line is its line.
	Word string
	Line int

	in     *bufio.Reader
	line   int
	word   []byte
	ahead  string
	peeked bool
}

// NewScanner returns a scanner at the first word of r.
func NewScanner(name string, r io.Reader) *Scanner {
	s := &Scanner{File: File(name), in: bufio.NewReaderSize(text(r), 1<<16), line: 1}
	s.Next()
	return s
}

// Next moves on, and returns the word that it leaves.
func (s *Scanner) Next() (word string) {
	word = s.Word
	s.Word = s.Peek()
	s.peeked = false
	if s.Word != "" {
		s.Line = s.line
	}
	return word
}

// Peek returns the word after the present one.
func (s *Scanner) Peek() string {
	if !s.peeked {
		s.ahead, s.peeked = s.scan(), true
	}
	return s.ahead
}

// Accept moves on if the present word is this one, in any letter case.
func (s *Scanner) Accept(word string) bool {
	if !strings.EqualFold(s.Word, word) {
		return false
	}
	s.Next()
	return true
}

func (s *Scanner) scan() string {
	s.word = s.word[:0]
	for comment, previous := false, byte(0); ; {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return string(s.word)
		case err != nil:
			s.Fail(s.line, "%w", err)
		case c == 0:
			s.Fail(s.line, "%w", errNotText)
		case c > ' ' && c != ':' && c != '#' && !comment:
			if s.word = append(s.word, c); len(s.word) > maxWord {
				s.Fail(s.line, "a word is longer than the limit of %d bytes", maxWord)
			}
		case len(s.word) > 0:
			_ = s.in.UnreadByte() // it cannot fail after ReadByte
			return string(s.word)
		case c == '\r' || c == '\n':
			if comment = false; c == '\r' || previous != '\r' {
				s.line++
			}
		case c == '#':
			comment = true
		case c == ':' && !comment:
			return ":"
		}
		previous = c
	}
}
