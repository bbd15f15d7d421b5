package mazefile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/reckon/reckon/world/maze"
)

// Two formats list the walls of each cell, and mark no start and no goal. Both
// count x to the east and y to the north, from (0, 0).

// place is a cell's x and y.
type place struct{ x, y int }

// sides are a cell's, in the order of a line's numbers and of a byte's bits.
var sides = [4]struct {
	name                string
	direction, opposite int
	dx, dy              int
}{
	{"north", maze.North, maze.South, 0, 1},
	{"east", maze.East, maze.West, 1, 0},
	{"south", maze.South, maze.North, 0, -1},
	{"west", maze.West, maze.East, -1, 0},
}

// listedCell is a cell, with its line in the file or 0.
type listedCell struct {
	place
	maze.Cell
	line int
}

// cellLine matches "x y north east south west", as the simulator mms writes it.
var cellLine = regexp.MustCompile(`^(\d{1,6})[\s,;]+(\d{1,6})` +
	`[\s,;]+([01])[\s,;]+([01])[\s,;]+([01])[\s,;]+([01])[\s,;]*(#.*)?$`)

// numbered returns the lines from the first cell on that begin with a digit.
// The others are comments.
func numbered(lines []line) []line {
	first := slices.IndexFunc(lines, func(l line) bool { return cellLine.MatchString(l.text) })
	if first < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lines[first:]), func(l line) bool { return l.text[0] < '0' || l.text[0] > '9' })
}

func parseCell(l line) (c listedCell, ok bool) {
	match := cellLine.FindStringSubmatch(l.text)
	if match == nil {
		return c, false
	}
	c.line = l.number
	c.x, _ = strconv.Atoi(match[1]) // both are a few digits
	c.y, _ = strconv.Atoi(match[2])
	for i, side := range sides {
		c.Open[side.direction] = match[3+i] == "0"
	}
	return c, true
}

// isNumbered tells the start of a list of cells from that of a log of six
// numbers: no cell comes twice, and those on the edges have their outer walls.
func isNumbered(lines []line) bool {
	const enough = 64
	lines = numbered(lines[:min(len(lines), enough)])
	seen := map[place]bool{}
	for _, l := range lines {
		c, ok := parseCell(l)
		if !ok || seen[c.place] || c.x == 0 && c.Open[maze.West] || c.y == 0 && c.Open[maze.South] {
			return false
		}
		seen[c.place] = true
	}
	return len(seen) > 1 && seen[place{}]
}

func readNumbered(name string, lines []line) (maze.Plan, error) {
	cells := make([]listedCell, len(lines))
	for i, l := range lines {
		c, ok := parseCell(l)
		if !ok {
			return nil, fmt.Errorf("%s:%d: expected x y north east south west, with 1 for a wall and 0 for none",
				name, l.number)
		}
		cells[i] = c
	}
	return assemble(name, cells)
}

// isBinary reports whether data has a byte for each cell of a classic or a
// half-size maze: the corner cell has its two outer walls, and some byte is one
// that no text has.
func isBinary(data []byte) bool {
	if len(data) != 16*16 && len(data) != 32*32 {
		return false
	}
	corner := binaryCells(data)[0]
	return !corner.Open[maze.West] && !corner.Open[maze.South] &&
		slices.ContainsFunc(data, func(b byte) bool { return b > 0 && b < '\t' })
}

// binaryCells reads a square maze, column by column. Solvers keep marks of their
// own in a byte's upper bits.
func binaryCells(data []byte) []listedCell {
	rows := int(math.Sqrt(float64(len(data))))
	cells := make([]listedCell, len(data))
	for i, walls := range data {
		cells[i].place = place{i / rows, i % rows}
		for bit, side := range sides {
			cells[i].Open[side.direction] = walls&(1<<bit) == 0
		}
	}
	return cells
}

// assemble returns the plan of cells that fill a rectangle, and agree on their walls.
func assemble(name string, cells []listedCell) (maze.Plan, error) {
	fail := func(c listedCell, format string, args ...any) (maze.Plan, error) {
		if c.line > 0 {
			name += ":" + strconv.Itoa(c.line)
		}
		return nil, fmt.Errorf("%s: %s", name, fmt.Sprintf(format, args...))
	}
	at := make(map[place]listedCell, len(cells))
	var columns, rows int
	for _, c := range cells {
		if first, repeated := at[c.place]; repeated {
			return fail(c, "cell (%d, %d) was already given on line %d", c.x, c.y, first.line)
		}
		at[c.place] = c
		columns, rows = max(columns, c.x+1), max(rows, c.y+1)
	}
	if int64(columns)*int64(rows) != int64(len(cells)) {
		return fail(listedCell{}, "the maze is %d×%d, but has only %d cells; list each, from (0, 0) on",
			columns, rows, len(cells))
	}
	plan := make(maze.Plan, rows)
	for row := range plan {
		plan[row] = make([]maze.Cell, columns)
	}
	for _, c := range cells {
		for _, side := range sides {
			next, inside := at[place{c.x + side.dx, c.y + side.dy}]
			switch {
			case !c.Open[side.direction]:
			case !inside:
				return fail(c, "the outer wall has a gap: cell (%d, %d) is open to the %s", c.x, c.y, side.name)
			case !next.Open[side.opposite]:
				return fail(c, "cell (%d, %d) is open to the %s, but cell (%d, %d) has a wall on that side",
					c.x, c.y, side.name, next.x, next.y)
			}
		}
		plan[rows-1-c.y][c.x] = c.Cell
	}
	return plan, nil
}
