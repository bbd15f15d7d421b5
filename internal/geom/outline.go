package geom

import (
	"math"
	"slices"
)

// This file traces the outline and the holes of a map's free cells.

// Outline returns the outline and the holes of a map's largest patch of free cells.
func Outline(m *Map) (outline []Point, holes [][]Point, err error) {
	if err := m.check(); err != nil {
		return nil, nil, err
	}
	everywhere, err := newZones("map", []Zone{{
		Centre: m.at(float64(m.Columns)/2, float64(m.Rows)/2),
		Radius: float64(max(m.Columns, m.Rows)) * m.Resolution,
	}})
	if err != nil {
		return nil, nil, err
	}
	return m.trace(everywhere)
}

// cellDirection is one of the four ways from a cell to the next, anticlockwise
// from along the row.
type cellDirection uint8

var cellSteps = [4]struct{ column, row int }{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

func (c cellDirection) left() cellDirection  { return (c + 1) % 4 }
func (c cellDirection) right() cellDirection { return (c + 3) % 4 }

// mark is a set of flags on a cell.
type mark uint8

const (
	counted mark = 1 << (4 + iota) // it is in a patch of free cells that was measured
	chosen                         // it is in the largest patch
)

// walked marks a cell whose side was traced while heading this way.
func (c cellDirection) walked() mark { return 1 << c }

// tracer finds the contours of a map's free cells.
type tracer struct {
	*Map
	marks []mark
}

func (t tracer) isChosen(column, row int) bool {
	return inRange(column, t.Columns) && inRange(row, t.Rows) && t.marks[row*t.Columns+column]&chosen != 0
}

// flood marks the free cells that connect to one, and counts them. It goes
// breadth first, so that only the front is held.
func (t tracer) flood(from int, m mark) (cells int) {
	var current, next []int32
	visit := func(i int) {
		if t.Cells[i] == Free && t.marks[i]&m == 0 {
			t.marks[i] |= m
			next = append(next, int32(i))
			cells++
		}
	}
	visit(from)
	for len(next) > 0 {
		current, next = next, current[:0]
		for _, i := range current {
			for _, step := range cellSteps {
				column, row := int(i)%t.Columns+step.column, int(i)/t.Columns+step.row
				if inRange(column, t.Columns) && inRange(row, t.Rows) {
					visit(row*t.Columns + column)
				}
			}
		}
	}
	return cells
}

// choose marks the largest patch of free cells that reaches into one of the
// zones, and reports whether there is any.
func (t tracer) choose(goals zones) bool {
	seed, most := 0, 0
	for _, z := range goals {
		left, bottom, right, top := t.cellsOf(z.box)
		for row := bottom; row <= top; row++ {
			for column := left; column <= right; column++ {
				i := row*t.Columns + column
				if t.Cells[i] != Free || t.marks[i] != 0 {
					continue
				}
				if z.depth(t.at(float64(column)+0.5, float64(row)+0.5)) < -t.Resolution/math.Sqrt2 {
					continue
				}
				if n := t.flood(i, counted); n > most {
					seed, most = i, n
				}
			}
		}
	}
	if most == 0 {
		return false
	}
	t.flood(seed, chosen)
	return true
}

// trace returns the outline and the holes of the largest patch of free cells
// that reaches into one of the zones, each with the floor on its left.
func (m *Map) trace(goals zones) (outline []Point, holes [][]Point, err error) {
	t := tracer{m, make([]mark, len(m.Cells))}
	if !t.choose(goals) {
		far := m.at(float64(m.Columns), float64(m.Rows))
		return nil, nil, Faultf("goals", "no goal lies on the free floor of the map, which spans %v to [%.10g, %.10g]",
			m.Origin, far.X, far.Y)
	}
	var rings [][]Point
	corners := 0
	for i := range t.marks {
		if t.marks[i]&chosen == 0 {
			continue
		}
		column, row := i%m.Columns, i/m.Columns
		for way := range cellDirection(4) {
			right := cellSteps[way.right()]
			if t.marks[i]&way.walked() != 0 || t.isChosen(column+right.column, row+right.row) {
				continue
			}
			ring := t.ring(column, row, way, MaxMapCorners-corners)
			rings = append(rings, ring)
			corners += len(ring)
			if corners > MaxMapCorners {
				return nil, nil, Faultf("map", "its floor has more than %d corners; "+
					"crop the map, clean off its specks or use a coarser resolution", MaxMapCorners)
			}
		}
	}
	// The scan meets the outline first, at the lowest cell's lower side.
	return rings[0], slices.Clip(rings[1:]), nil
}

// ring walks from a cell, with the wall on its right, until it is back. It gives
// up past the most corners.
func (t tracer) ring(column, row int, way cellDirection, most int) (corners []Point) {
	for t.marks[row*t.Columns+column]&way.walked() == 0 && len(corners) <= most {
		t.marks[row*t.Columns+column] |= way.walked()
		ahead, right := cellSteps[way], cellSteps[way.right()]
		// The cell's corner that is ahead and to the right.
		x := float64(2*column+1+ahead.column+right.column) / 2
		y := float64(2*row+1+ahead.row+right.row) / 2
		before := way
		switch {
		case !t.isChosen(column+ahead.column, row+ahead.row):
			way = way.left()
		case t.isChosen(column+ahead.column+right.column, row+ahead.row+right.row):
			column, row = column+ahead.column+right.column, row+ahead.row+right.row
			way = way.right()
		default:
			column, row = column+ahead.column, row+ahead.row
		}
		if way != before {
			corners = append(corners, t.at(x, y))
		}
	}
	return corners
}
