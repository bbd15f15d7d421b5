package pomdp

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/suggest"
)

var (
	headers  = []string{"discount", "values", "states", "actions", "observations", "start"}
	tables   = []string{"T", "O", "R", "OO"}
	keywords = slices.Concat(headers, tables)
)

// keyword returns the word that begins a statement, which may be in any letter case.
func (p *parser) keyword() string {
	if i := slices.IndexFunc(keywords, func(k string) bool { return strings.EqualFold(k, p.Word) }); i >= 0 {
		p.Word = keywords[i]
	}
	return p.Word
}

// atStatement reports whether a statement begins here, or the file ends.
func (p *parser) atStatement() bool {
	if p.Word == "" || p.Peek() == ":" {
		return true
	}
	return strings.EqualFold(p.Word, "start") && p.PeekAt(2) == ":" &&
		(strings.EqualFold(p.Peek(), "include") || strings.EqualFold(p.Peek(), "exclude"))
}

func (p *parser) colon(after string) {
	if !p.Accept(":") {
		p.Fail(p.Line, "expected a colon after %s, not %s", after, source.Quote(p.Word))
	}
}

// beginsAsNumber reports whether a word is a number, or a failed try at one.
func beginsAsNumber(word string) bool {
	return word != "" && strings.IndexByte("0123456789.+-", word[0]) >= 0
}

func isNumber(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil && beginsAsNumber(word)
}

func isIndex(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

var leadingNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// endNumber parts a number from a sign or a keyword that follows it with no
// blank between, as pomdp-solve does in 1.0-2.0 and in 0.5T.
func (p *parser) endNumber() {
	if isPlainNumber(p.Word) {
		return
	}
	n := len(leadingNumber.FindString(p.Word))
	rest := p.Word[n:]
	if n > 0 && rest != "" && (rest[0] == '-' || rest[0] == '+' || slices.Contains(keywords, rest)) {
		p.Split(n)
	}
}

// isPlainNumber is a quick test that passes most numbers, and none that
// endNumber would split.
func isPlainNumber(word string) bool {
	for i := 1; i < len(word); i++ {
		c := word[i]
		exponent := c == 'e' || c == '-' && word[i-1] == 'e'
		if (c < '0' || c > '9') && c != '.' && !exponent {
			return false
		}
	}
	return true
}

// signed reads a number, whose sign may stand apart.
func (p *parser) signed() string {
	sign := ""
	if p.Word == "-" || p.Word == "+" {
		sign = p.Next()
	}
	p.endNumber()
	return sign + p.Next()
}

// numbers reads exactly n numbers, and passes on those that are not 0.
func (p *parser) numbers(line int, what string, n int, probabilities bool, each func(i, line int, x float64)) {
	for i := range n {
		if p.Word == "" || !beginsAsNumber(p.Word) && slices.Contains(keywords, p.Word) {
			p.Fail(line, "this %s needs %s, but has %d", what, source.Plural(n, "number"), i)
		}
		at := p.Line
		var x float64
		if word := p.signed(); probabilities {
			x = p.Probability(at, word)
		} else {
			x = p.Number(at, word, "a number")
		}
		if x != 0 {
			each(i, at, x)
		}
	}
	if beginsAsNumber(p.Word) {
		p.Fail(p.Line, "the %s on line %d needs %s, but has more", what, line, source.Plural(n, "number"))
	}
}

// member reads a name, an index, or * for all.
func (p *parser) member(s *set) int32 {
	i, named := s.index[p.Word]
	if !named {
		p.endNumber()
		i, named = s.index[p.Word]
	}
	line := p.Line
	word := p.Next()
	if named {
		return i
	}
	if word == "*" {
		return all
	}
	index, err := strconv.Atoi(word)
	switch {
	case s.numeric || s.Names != nil && !isIndex(word) && word != "":
		p.Fail(line, "%w", suggest.Unknown(s.kind, word, s.Names))
	case err != nil || index < 0 || index >= s.Len:
		p.Fail(line, "there is no %s %s: they are numbered from 0 to %d", s.kind, source.Quote(word), s.Len-1)
	}
	return int32(index)
}
