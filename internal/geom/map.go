package geom

import "math"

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
	along := Direction(Wrap(m.Yaw)).Scale(m.Resolution)
	return m.Origin.Add(along.Scale(column)).Add(Point{-along.Y, along.X}.Scale(row))
}

// cellsOf returns the box, in cells, that covers b as far as it is on the map.
func (m *Map) cellsOf(b Box) (left, bottom, right, top int) {
	along := Direction(Wrap(m.Yaw)).Scale(1 / m.Resolution)
	corners := b.corners()
	for i, p := range corners {
		p = p.Sub(m.Origin)
		corners[i] = Point{Clamp(along.Dot(p), 0, float64(m.Columns-1)), Clamp(along.Cross(p), 0, float64(m.Rows-1))}
	}
	b = BoxOf(corners...)
	return int(b.Min.X), int(b.Min.Y), int(b.Max.X), int(b.Max.Y)
}

func (m *Map) check() error {
	const finest, mostYaw = MinLength / 10, 1e5
	switch {
	case min(m.Columns, m.Rows) < 1 || len(m.Cells)%m.Columns != 0 || len(m.Cells)/m.Columns != m.Rows:
		return Faultf("map", "it has %d cells, which are not %d×%d", len(m.Cells), m.Columns, m.Rows)
	case !(m.Resolution >= finest):
		return Faultf("map", "its resolution is %g, but must be at least %g", m.Resolution, finest)
	case !(m.Origin.reach() <= MaxCoordinate):
		return Faultf("map", "its origin is not within %g m of [0, 0]", float64(MaxCoordinate))
	case !(math.Abs(m.Yaw) <= mostYaw):
		return Faultf("map", "its yaw is %g, which is no angle in radians", m.Yaw)
	}
	return CheckSize("map", Box{Max: Point{float64(m.Columns), float64(m.Rows)}.Scale(m.Resolution)})
}
