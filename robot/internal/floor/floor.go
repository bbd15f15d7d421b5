// Package floor holds a floor plan as signed distance fields: how far each point
// is from the walls, and from the stairs. Unlike a room's layout, it needs no goal.
package floor

import (
	"errors"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

const (
	// cellsPerRadius resolves a door that is a third of the robot wider than it.
	cellsPerRadius = 3.5
	mostCells      = 1.5e6
	mostAcross     = 2e4
	// border is the cells around the floor, which spare its readers checks of the bounds.
	border = 3
	// far stands for the distance to stairs that a floor does not have.
	far = 1e9
)

// Lattice is a grid of square cells along the axes.
type Lattice struct {
	// Origin is the centre of the first cell.
	Origin        geom.Point
	Side          float64
	Columns, Rows int
	perMetre      float64
}

// Len returns the number of cells.
func (l *Lattice) Len() int { return l.Columns * l.Rows }

// Cell returns the column and row of the cell nearest to p, short of the outermost.
func (l *Lattice) Cell(p geom.Point) (column, row int) {
	p = p.Sub(l.Origin).Scale(l.perMetre)
	return int(geom.Clamp(p.X+0.5, 1, float64(l.Columns-2))), int(geom.Clamp(p.Y+0.5, 1, float64(l.Rows-2)))
}

// Index is Cell as an index.
func (l *Lattice) Index(p geom.Point) int {
	column, row := l.Cell(p)
	return row*l.Columns + column
}

// Centre returns the centre of a cell.
func (l *Lattice) Centre(i int) geom.Point {
	return l.Origin.Add(geom.Point{X: float64(i % l.Columns), Y: float64(i / l.Columns)}.Scale(l.Side))
}

// Each visits the cells that cover a box.
func (l *Lattice) Each(b geom.Box, visit func(i int, centre geom.Point)) {
	left, bottom := l.Cell(b.Min)
	right, top := l.Cell(b.Max)
	for row := bottom; row <= top; row++ {
		for column := left; column <= right; column++ {
			visit(row*l.Columns+column, l.Origin.Add(geom.Point{X: float64(column), Y: float64(row)}.Scale(l.Side)))
		}
	}
}

// Floor is a plan, for a robot of some radius. It is immutable.
type Floor struct {
	Lattice
	Radius float64
	// Walls and Stairs are negative within them.
	Walls, Stairs Field
	// Area is that in which the robot's centre can be, and Perimeter is its edge's length.
	Area, Perimeter float64

	open []int32 // the cells of that area
}

// New measures the plan of a spec, which [localise.NewMap] has accepted.
func New(spec room.Spec) (*Floor, error) {
	box := geom.BoxOf(spec.Walls...)
	if spec.Map != nil {
		box = freeBox(spec.Map)
	}
	size := box.Size()
	side := max(spec.Robot.Radius/cellsPerRadius, math.Sqrt(size.X*size.Y/mostCells), (size.X+size.Y)/mostAcross)
	f := &Floor{Radius: spec.Robot.Radius, Lattice: Lattice{
		Origin:   box.Grow(border * side).Min,
		Side:     side,
		Columns:  int(size.X/side) + 2*border + 2,
		Rows:     int(size.Y/side) + 2*border + 2,
		perMetre: 1 / side,
	}}
	f.Walls = measureWalls(&f.Lattice, spec)
	var err error
	if f.Stairs, err = measureStairs(&f.Lattice, spec); err != nil {
		return nil, err
	}
	for i, distance := range f.Walls.Values {
		if gap := float64(distance) - f.Radius; gap >= 0 && f.Stairs.Of(i) > 0 {
			f.open = append(f.open, int32(i))
			f.Area += side * side
			f.Perimeter += max(0, side-gap/2)
		}
	}
	if len(f.open) == 0 {
		return nil, errors.New("robot.radius: the robot fits nowhere on the floor")
	}
	return f, nil
}

// HasStairs reports whether the plan has any.
func (f *Floor) HasStairs() bool { return f.Stairs.Values != nil }

// Draw returns a uniform position at which the robot fits, to within half a cell.
func (f *Floor) Draw(r *reckon.Rand) geom.Point {
	centre := f.Centre(int(f.open[r.IntN(len(f.open))]))
	return centre.Add(geom.Point{X: r.Float64() - 0.5, Y: r.Float64() - 0.5}.Scale(f.Side))
}

// Field has a distance for each cell of a lattice.
type Field struct {
	*Lattice
	// Values is nil if there is nothing to be near.
	Values []float32
}

// Of returns the distance at the centre of a cell.
func (f Field) Of(i int) float64 {
	if f.Values == nil {
		return far
	}
	return float64(f.Values[i])
}

// At returns the distance at a point.
func (f Field) At(p geom.Point) float64 {
	distance, _ := f.Slope(p)
	return distance
}

// Slope returns the distance at a point and its gradient, by bilinear interpolation.
func (f Field) Slope(p geom.Point) (distance float64, gradient geom.Point) {
	if f.Values == nil {
		return far, gradient
	}
	p = p.Sub(f.Origin).Scale(f.perMetre)
	x, y := geom.Clamp(p.X, 0, float64(f.Columns-2)), geom.Clamp(p.Y, 0, float64(f.Rows-2))
	i := int(y)*f.Columns + int(x)
	x -= float64(int(x))
	y -= float64(int(y))
	lowSlope := float64(f.Values[i+1] - f.Values[i])
	highSlope := float64(f.Values[i+f.Columns+1] - f.Values[i+f.Columns])
	low := float64(f.Values[i]) + x*lowSlope
	high := float64(f.Values[i+f.Columns]) + x*highSlope
	return low + y*(high-low), geom.Point{X: lowSlope + y*(highSlope-lowSlope), Y: high - low}.Scale(f.perMetre)
}

// Cast returns how far a disc can go along a unit vector, up to a limit. One that
// overlaps already may go on for as long as it gets no deeper.
func (f Field) Cast(p, direction geom.Point, radius, limit float64) float64 {
	distance := f.At(p)
	radius = min(radius, distance-f.Side/16)
	for gone := 0.0; ; {
		step := max(distance-radius, f.Side/2)
		if gone+step >= limit {
			return limit
		}
		distance = f.At(p.Add(direction.Scale(gone + step)))
		if distance < radius {
			return gone
		}
		gone += step
	}
}
