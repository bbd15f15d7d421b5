package room

import "math"

// raster casts a lidar's rays on a map, several times as fast as among its
// traced walls. It is the map with a solid border, and holds for each cell the
// half-width of the largest free square around it, or 0 if it is solid.
type raster struct {
	*Map
	along   Point // a metre along a row, in cells
	columns int
	clear   []uint8
}

func newRaster(m *Map) *raster {
	g := &raster{Map: m, along: direction(wrap(m.Yaw)).scale(1 / m.Resolution), columns: m.Columns + 2}
	g.clear = make([]uint8, g.columns*(m.Rows+2))
	for i, cell := range m.Cells {
		if cell == Free {
			g.clear[(i/m.Columns+1)*g.columns+i%m.Columns+1] = math.MaxUint8 - 1
		}
	}
	pass := func(i, way int) {
		if back := i - way*g.columns; g.clear[i] > 0 {
			g.clear[i] = min(g.clear[i], 1+min(g.clear[i-way], g.clear[back-1], g.clear[back], g.clear[back+1]))
		}
	}
	for i := range g.clear {
		pass(i, 1)
	}
	for i := len(g.clear) - 1; i >= 0; i-- {
		pass(i, -1)
	}
	return g
}

// bundle is how many rays are cast at once. One alone would keep the processor
// waiting for each cell in turn.
const bundle = 4

// cast returns the distances to the walls from a pose, along unit vectors in the robot's frame.
func (g *raster) cast(p, heading Point, beams *[bundle]Point) (distances [bundle]float64) {
	inverse := Point{g.along.X, -g.along.Y}
	p, heading = p.sub(g.Origin).turn(inverse).add(Point{1, 1}), heading.turn(inverse).scale(g.Resolution)
	if !(p.X >= 0 && p.X < float64(g.columns) && p.Y >= 0 && p.Y < float64(g.Rows+2)) {
		return distances
	}
	// A ray leaves the square of half-width k round cell c after c·per + k·|per| + base.
	var rays [bundle]struct{ d, per, span, base Point }
	for i, beam := range beams {
		d := heading.turn(beam).add(Point{1e-30, 1e-30})
		per := Point{1 / d.X, 1 / d.Y}
		span := Point{math.Abs(per.X), math.Abs(per.Y)}
		rays[i].d, rays[i].per, rays[i].span, rays[i].base = d, per, span, Point{0.5 - p.X, 0.5 - p.Y}
	}
	for going := uint8(1); going != 0; {
		going = 0
		for i := range rays {
			ray := &rays[i]
			column, row := int(p.X+distances[i]*ray.d.X), int(p.Y+distances[i]*ray.d.Y)
			k := g.clear[row*g.columns+column]
			// A little more, so as to be in the next cell. A solid one gives a way back, which max undoes.
			half := float64(k) - 0.5 + 1e-9
			x := (float64(column)+ray.base.X)*ray.per.X + half*ray.span.X
			y := (float64(row)+ray.base.Y)*ray.per.Y + half*ray.span.Y
			distances[i], going = max(distances[i], min(x, y)), going|k
		}
	}
	for i := range distances {
		distances[i] *= g.Resolution
	}
	return distances
}
