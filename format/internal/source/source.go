// Package source holds what the readers of model and policy files share: text
// decoding, numbers, and errors that name a file and a line.
package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/sparse"
)

// MaxRows bounds what a reader builds or does for the counts that a file
// declares. It is a variable so that fuzzing can keep models small.
var MaxRows = sparse.MaxRows

// buffered reads r without its byte-order mark, and as UTF-8 if that mark is UTF-16's.
func buffered(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(&memoryGuard{Reader: r}, unicode.BOMOverride(transform.Nop)), 1<<16)
}

// memoryGuard fails before what has been made of a file fills the memory.
type memoryGuard struct {
	io.Reader
	read, checked int64
}

func (g *memoryGuard) Read(p []byte) (int, error) {
	// A reader's lists are copied as they grow, and may be twice the size of their text.
	const interval, copied, mostCopied = memory.MB, 2, 1024 * memory.MB
	if g.read-g.checked >= interval {
		g.checked = g.read
		if err := memory.Check("reading on", min(copied*g.read, mostCopied)); err != nil {
			return 0, err
		}
	}
	n, err := g.Reader.Read(p)
	g.read += int64(n)
	return n, err
}

var (
	errNotText = errors.New("this is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8")
	errNotUTF8 = errors.New("there are bytes here that are not UTF-8; save the file as UTF-8")
)

// File is the name of a file that is being read.
type File string

type fault struct{ error }

// Fail abandons the reading with an error at a line. [Catch] returns it.
func (f File) Fail(line int, format string, args ...any) {
	panic(fault{f.Errorf(line, format, args...)})
}

// Errorf returns an error at a line.
func (f File) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", string(f), max(line, 1), fmt.Errorf(format, args...))
}

// Catch is deferred, and stores the error of a Fail. A recursive-descent reader
// is far plainer this way than with a check after every token.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case fault:
		*err = r.error
	default:
		panic(r)
	}
}

// Number reads a finite decimal number, or fails.
func (f File) Number(line int, word, what string) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil || math.IsInf(x, 0) || math.IsNaN(x) || strings.ContainsAny(word, "xX_") {
		hint := ""
		if strings.Contains(word, ",") {
			hint = "; write numbers with a decimal point, and with blanks between them"
		}
		f.Fail(line, "expected %s, not %s%s", what, Quote(word), hint)
	}
	return x
}

// Probability reads a number from 0 to 1, give or take rounding, or fails.
func (f File) Probability(line int, word string) float64 {
	p := f.Number(line, word, "a probability")
	if p < 0 || p > 1.001 {
		f.Fail(line, "%s is not a probability: it must lie in [0, 1]", Quote(word))
	}
	return p
}

// Discount reads a discount, or fails.
func (f File) Discount(line int, word string) float64 {
	discount := f.Number(line, word, "a discount")
	if discount < 0 || discount > 1 {
		f.Fail(line, "the discount is %v, but must lie in [0, 1]", discount)
	}
	return discount
}

// Count reads a whole number from least to most, or fails.
func (f File) Count(line int, word, what string, least, most int) int {
	n, err := strconv.Atoi(word)
	if err != nil || n < least || n > most {
		f.Fail(line, "%s must be a whole number from %d to the limit of %d, not %s", what, least, most, Quote(word))
	}
	return n
}

// Quote shows a word of the file in a message.
func Quote(word string) string {
	if word == "" {
		return "nothing"
	}
	return fmt.Sprintf("%.40q", word)
}

// Plural returns a count with its noun, which takes an s or turns y to ies.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
