package source

import (
	"bufio"
	"io"
	"strconv"
)

// Writer writes text and numbers. Flush returns the first error.
type Writer struct{ *bufio.Writer }

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) Writer { return Writer{bufio.NewWriterSize(w, 1<<16)} }

// Print writes strings.
func (w Writer) Print(texts ...string) {
	for _, text := range texts {
		_, _ = w.WriteString(text) // Flush reports it
	}
}

// Numbers writes each number and a blank, in the fewest digits that read back the same.
func (w Writer) Numbers(numbers ...float64) {
	for _, x := range numbers {
		if x == 0 {
			x = 0 // not -0
		}
		_, _ = w.Write(append(strconv.AppendFloat(w.AvailableBuffer(), x, 'g', -1, 64), ' ')) // Flush reports it
	}
}
