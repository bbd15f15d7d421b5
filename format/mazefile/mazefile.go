// Package mazefile reads the micromouse formats of a maze: a drawing, lines of
// numbers, and a byte for each cell. It also holds two stand-ins for the Ratbert
// paper's mazes. docs/mazes.md describes the formats.
package mazefile

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reckon/reckon/world/maze"
)

// maxBytes is the size of the largest maze file, enough for 700×700 cells.
const maxBytes = 4 << 20

// Names lists the built-in mazes.
var Names = []string{"cubicle1", "cubicle2"}

//go:embed mazes/*.txt
var builtin embed.FS

// Builtin returns the plan of one of the mazes in Names.
func Builtin(name string) (maze.Plan, error) {
	data, err := builtin.ReadFile("mazes/" + name + ".txt")
	if err != nil {
		return nil, fmt.Errorf("there is no built-in maze %q", name)
	}
	return Read(name, bytes.NewReader(data))
}

// Detect reports whether a file is meant as a maze, by its name or by how it
// starts. start is its first 4 KB or more, or all of a shorter file.
func Detect(name string, start []byte) bool {
	if slices.Contains([]string{".maze", ".maz", ".num"}, strings.ToLower(filepath.Ext(name))) {
		return true
	}
	lines := splitLines(start)
	picture := drawing(lines)
	return len(picture) > 1 && picture[1].text[0] == '|' || isNumbered(lines) || isBinary(start)
}

// Read reads a maze file, whose format it tells by its contents. Its errors
// begin with name and the line or the cell at fault.
func Read(name string, r io.Reader) (maze.Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lines := splitLines(data)
	picture, listing := drawing(lines), numbered(lines)
	switch {
	case len(picture) == 0 && !isNumbered(lines) && len(data) > maxBytes:
	case len(data) > maxBytes:
		return nil, fmt.Errorf("%s: a maze file can have at most %d MB", name, maxBytes>>20)
	case len(picture) > 0:
		return readDrawing(name, picture)
	case isBinary(data):
		return assemble(name, binaryCells(data))
	case len(listing) > 0:
		return readNumbered(name, listing)
	}
	return nil, fmt.Errorf("%s: no maze is drawn in it; a maze begins with a line such as o---o---o, "+
		"or has lines of \"x y north east south west\", or is 256 or 1024 bytes with one for each cell "+
		"(name a log .csv, a room .yaml and a model .pomdp)", name)
}

type line struct {
	number int
	text   string
}

// plainText evens out line ends, and the blanks of web pages and of DOS.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\x1a", " ")

// splitLines returns the lines that are not blank, trimmed and in upper case.
func splitLines(data []byte) (lines []line) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // bad bytes become U+FFFD
	number := 0
	for l := range strings.Lines(plainText.Replace(string(text))) {
		number++
		if l = strings.TrimSpace(l); l != "" {
			lines = append(lines, line{number, strings.ToUpper(l)})
		}
	}
	return lines
}
