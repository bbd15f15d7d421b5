package geom

import (
	"math"
	"slices"
)

// Raster casts rays on a map, several times as fast as among its traced walls.
type Raster struct {
	*Map
	along   Point // a metre along a row, in cells
	columns int   // with a solid border
	// clearance is each cell's chessboard distance to a solid cell, so a ray can
	// leap across the free square around it. It is 0 in a solid cell.
	clearance []uint8
}

// NewRaster prepares a map that a [Layout] has accepted.
func NewRaster(m *Map) *Raster {
	g := &Raster{Map: m, along: Direction(Wrap(m.Yaw)).Scale(1 / m.Resolution), columns: m.Columns + 2}
	g.clearance = make([]uint8, g.columns*(m.Rows+2))
	for i, cell := range m.Cells {
		if cell == Free {
			g.clearance[(i/m.Columns+1)*g.columns+i%m.Columns+1] = math.MaxUint8 - 1
		}
	}
	relax := func(i, sign int) {
		if c := g.clearance; c[i] > 0 {
			behind := i - sign*g.columns
			c[i] = min(c[i], 1+min(c[i-sign], c[behind-1], c[behind], c[behind+1]))
		}
	}
	for i := range g.clearance {
		relax(i, 1)
	}
	for i := range slices.Backward(g.clearance) {
		relax(i, -1)
	}
	return g
}

// Bundle is how many rays are cast at once. One alone would keep the processor
// waiting for each cell in turn.
const Bundle = 4

// Cast returns the distances to the walls from a pose, along unit vectors in the
// robot's frame.
func (g *Raster) Cast(p, heading Point, beams *[Bundle]Point) (distances [Bundle]float64) {
	toCells := Point{g.along.X, -g.along.Y}
	p = p.Sub(g.Origin).Rotate(toCells).Add(Point{1, 1})
	heading = heading.Rotate(toCells).Scale(g.Resolution)
	if !(p.X >= 0 && p.X < float64(g.columns) && p.Y >= 0 && p.Y < float64(g.Rows+2)) {
		return distances
	}
	// On each axis, a ray leaves the square of half-width h round cell c after
	// (c + base)·inverse + h·|inverse|.
	var rays [Bundle]struct{ d, inverse, span, base Point }
	for i, beam := range beams {
		ray := &rays[i]
		ray.d = heading.Rotate(beam).Add(Point{1e-30, 1e-30}) // never 0
		ray.inverse = Point{1 / ray.d.X, 1 / ray.d.Y}
		ray.span = Point{math.Abs(ray.inverse.X), math.Abs(ray.inverse.Y)}
		ray.base = Point{0.5 - p.X, 0.5 - p.Y}
	}
	// anyFree joins the clearances of the rays' cells, so it is 0 when all are solid.
	for anyFree := uint8(1); anyFree != 0; {
		anyFree = 0
		for i := range rays {
			ray := &rays[i]
			column, row := int(p.X+distances[i]*ray.d.X), int(p.Y+distances[i]*ray.d.Y)
			clearance := g.clearance[row*g.columns+column]
			// A little more, so as to be in the next cell. A solid cell gives a way back, which max undoes.
			half := float64(clearance) - 0.5 + epsilon
			x := (float64(column)+ray.base.X)*ray.inverse.X + half*ray.span.X
			y := (float64(row)+ray.base.Y)*ray.inverse.Y + half*ray.span.Y
			distances[i] = max(distances[i], min(x, y))
			anyFree |= clearance
		}
	}
	for i := range distances {
		distances[i] *= g.Resolution
	}
	return distances
}
