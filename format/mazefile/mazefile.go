// Package mazefile reads mazes in the micromouse text format, and holds two
// stand-ins for the Ratbert paper's. docs/mazes.md describes the format.
package mazefile

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"regexp"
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

var (
	topWall  = regexp.MustCompile(`^[O+.]---[O+.]`)
	postLine = regexp.MustCompile(`^[O+.]((---|   )[O+. ])+$`)
	cellLine = regexp.MustCompile(`^([| ][ SG]{3})+[| ]$`)
)

type line struct {
	number int
	text   string
}

// Read reads a maze file. Lines before and after the drawing are comments. Its
// errors begin with name and the line at fault.
func Read(name string, r io.Reader) (maze.Plan, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lines := drawing(string(data))
	if len(data) > maxBytes && len(lines) > 0 {
		return nil, fmt.Errorf("%s: a maze file can have at most %d MB", name, maxBytes>>20)
	}
	if len(lines) < 3 {
		return nil, fmt.Errorf("%s: no maze is drawn in it; one begins with a line such as o---o---o (any .txt file is read as a maze: name a log .csv, a room .yaml and a model .pomdp)", name)
	}
	for i, l := range lines {
		if problem := check(l.text, i, len(lines), len(lines[0].text)); problem != "" {
			return nil, fmt.Errorf("%s:%d: %s", name, l.number, problem)
		}
	}
	plan := make(maze.Plan, len(lines)/2)
	for y := range plan {
		above, row, below := lines[2*y].text, lines[2*y+1].text, lines[2*y+2].text
		for x := 0; x+4 < len(row); x += 4 {
			plan[y] = append(plan[y], maze.Cell{
				Open:  [4]bool{maze.East: row[x+4] == ' ', maze.North: above[x+2] == ' ', maze.West: row[x] == ' ', maze.South: below[x+2] == ' '},
				Start: strings.Contains(row[x:x+4], "S"), Goal: strings.Contains(row[x:x+4], "G"),
			})
		}
	}
	return plan, nil
}

// drawing returns the lines from the top wall to the last that looks like part
// of a maze, without blank ones and in upper case.
func drawing(text string) (lines []line) {
	number, end := 0, 0
	for l := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if l = strings.ToUpper(strings.TrimSpace(l)); l == "" || lines == nil && !topWall.MatchString(l) {
			continue
		}
		if lines = append(lines, line{number, l}); l[0] == '|' || strings.Contains(l, "---") && strings.ContainsAny(l[:1], "O+.") {
			end = len(lines)
		}
	}
	return lines[:end]
}

// check says what is wrong with the i'th of n lines.
func check(text string, i, n, width int) string {
	switch {
	case i%2 == 0 && !postLine.MatchString(text):
		return "expected a line of posts, such as o---o   o, with three characters between them"
	case i%2 == 1 && !cellLine.MatchString(text):
		return "expected a line of cells, such as | S |   G   |, with a wall at each end and no other marks than S and G"
	case len(text) != width:
		return fmt.Sprintf("this line spans %d cells, but the top wall spans %d", len(text)/4, width/4)
	case i == n-1 && i%2 == 1:
		return "the bottom wall is missing"
	case (i == 0 || i == n-1) && strings.Contains(text, "   "):
		return "the outer wall has a gap; close it, and mark a way out with G"
	}
	return ""
}
