package room

import (
	"math"
	"slices"
)

// MaxMapCorners is the most corners that the floor of a [Map] may have.
const MaxMapCorners = 1_000_000

// Map is a floor plan as an occupancy grid. Every cell that is not Free is a
// solid square, and so is all that lies off the grid.
type Map struct {
	Columns, Rows int
	// Resolution is the side of a cell.
	Resolution float64
	// Origin is the outer corner of the first cell. Rows run from it at the angle Yaw.
	Origin Point
	Yaw    float64
	// Cells holds one row after another, each to the left of the last.
	Cells []Occupancy
}

// Occupancy is what a Map says of a cell.
type Occupancy uint8

// Partial is between Free and Occupied. Unmapped is Unknown too: the map's
// maker marked it so, though the map's thresholds would call it known.
const (
	Free Occupancy = iota
	Occupied
	Partial
	Unknown
	Unmapped
)

// at returns the point at a position in cells.
func (m *Map) at(column, row float64) Point {
	along := direction(wrap(m.Yaw)).scale(m.Resolution)
	return m.Origin.add(along.scale(column)).add(Point{-along.Y, along.X}.scale(row))
}

// cellsOf returns the box, in cells, that covers b as far as it is on the map.
func (m *Map) cellsOf(b Box) (left, bottom, right, top int) {
	along := direction(wrap(m.Yaw)).scale(1 / m.Resolution)
	corners := b.corners()
	for i, p := range corners {
		p = p.sub(m.Origin)
		corners[i] = Point{clamp(along.dot(p), 0, float64(m.Columns-1)), clamp(along.cross(p), 0, float64(m.Rows-1))}
	}
	b = boxOf(corners...)
	return int(b.Min.X), int(b.Min.Y), int(b.Max.X), int(b.Max.Y)
}

func (m *Map) check() error {
	if min(m.Columns, m.Rows) < 1 || len(m.Cells)%m.Columns != 0 || len(m.Cells)/m.Columns != m.Rows {
		return faultf("map", "it has %d cells, which are not %d×%d", len(m.Cells), m.Columns, m.Rows)
	}
	if !(m.Resolution >= smallest/10) {
		return faultf("map", "its resolution is %g, but must be at least %g", m.Resolution, smallest/10)
	}
	if size := float64(m.Columns+m.Rows) * m.Resolution; !(m.Origin.norm()+size <= MaxCoordinate && math.Abs(m.Yaw) <= MaxCoordinate) {
		return faultf("map", "it is not within %g m of the origin", float64(MaxCoordinate))
	}
	return nil
}

// The four ways from a cell to the next, anticlockwise.
var ways = [4][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// patch is a set of a map's cells. Its other bits mark the sides already traced.
type patch struct {
	*Map
	marks []uint8
}

const (
	flooded = 1 << (4 + iota)
	chosen
)

func (p patch) has(column, row int, mark uint8) bool {
	return uint(column) < uint(p.Columns) && uint(row) < uint(p.Rows) && p.marks[row*p.Columns+column]&mark != 0
}

// flood marks the free cells that connect to one, and counts them.
func (p patch) flood(from int, mark uint8) (cells int) {
	// A ring at a time, so that only the front is held.
	var front, next []int32
	visit := func(i int) {
		if p.Cells[i] == Free && p.marks[i]&mark == 0 {
			p.marks[i] |= mark
			next, cells = append(next, int32(i)), cells+1
		}
	}
	for visit(from); len(next) > 0; {
		front, next = next, front[:0]
		for _, i := range front {
			for _, way := range ways {
				if column, row := int(i)%p.Columns+way[0], int(i)/p.Columns+way[1]; uint(column) < uint(p.Columns) && uint(row) < uint(p.Rows) {
					visit(row*p.Columns + column)
				}
			}
		}
	}
	return cells
}

// trace returns the outline and the holes of the largest patch of free cells
// that reaches into one of the zones, each with the floor on its left.
func (m *Map) trace(zones []zone) (outline []Point, holes [][]Point, err error) {
	p, seed, most := patch{m, make([]uint8, len(m.Cells))}, 0, 0
	for _, z := range zones {
		left, bottom, right, top := m.cellsOf(z.box)
		for row := bottom; row <= top; row++ {
			for column := left; column <= right; column++ {
				i := row*m.Columns + column
				if m.Cells[i] != Free || p.marks[i] != 0 || z.depth(m.at(float64(column)+0.5, float64(row)+0.5)) < -m.Resolution/math.Sqrt2 {
					continue
				}
				if n := p.flood(i, flooded); n > most {
					seed, most = i, n
				}
			}
		}
	}
	if most == 0 {
		far := m.at(float64(m.Columns), float64(m.Rows))
		return nil, nil, faultf("goals", "no goal lies on the free floor of the map, which spans %v to [%.6g, %.6g]", m.Origin, far.X, far.Y)
	}
	p.flood(seed, chosen)
	var rings [][]Point
	corners := 0
	for i := range p.marks {
		for way := 0; way < len(ways) && p.marks[i]&chosen != 0; way++ {
			column, row, right := i%m.Columns, i/m.Columns, ways[(way+3)%4]
			if p.marks[i]&(1<<way) != 0 || p.has(column+right[0], row+right[1], chosen) {
				continue
			}
			rings = append(rings, p.ring(column, row, way, MaxMapCorners-corners))
			if corners += len(rings[len(rings)-1]); corners > MaxMapCorners {
				return nil, nil, faultf("map", "its floor has more than %d corners; crop the map, clean off its specks or use a coarser resolution", MaxMapCorners)
			}
		}
	}
	// The scan meets the outline first, at the lowest cell's lower side.
	return rings[0], slices.Clip(rings[1:]), nil
}

// ring walks a way from a cell, with the wall on its right, until it is back.
// It gives up past the most corners.
func (p patch) ring(column, row, way, most int) (corners []Point) {
	for p.marks[row*p.Columns+column]&(1<<way) == 0 && len(corners) <= most {
		p.marks[row*p.Columns+column] |= 1 << way
		ahead, right, before := ways[way], ways[(way+3)%4], way
		x, y := float64(2*column+1+ahead[0]+right[0])/2, float64(2*row+1+ahead[1]+right[1])/2
		switch {
		case !p.has(column+ahead[0], row+ahead[1], chosen):
			way = (way + 1) % 4
		case p.has(column+ahead[0]+right[0], row+ahead[1]+right[1], chosen):
			column, row, way = column+ahead[0]+right[0], row+ahead[1]+right[1], (way+3)%4
		default:
			column, row = column+ahead[0], row+ahead[1]
		}
		if way != before {
			corners = append(corners, p.at(x, y))
		}
	}
	return corners
}
