package floor

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// transform finds each cell's distance from some lines, by passing the nearest
// point from cell to cell (Danielsson, "Euclidean Distance Mapping", 1980).
type transform struct {
	*Lattice
	// nearest is the offset from each cell's centre to that point, in cells.
	nearest []offset
	solid   []bool
}

type offset struct{ x, y float32 }

func (o offset) square() float32 { return o.x*o.x + o.y*o.y }

func newTransform(l *Lattice) *transform {
	return &transform{l, slices.Repeat([]offset{{x: far}}, l.Len()), make([]bool, l.Len())}
}

func (t *transform) offer(i int, o offset) {
	if o.square() < t.nearest[i].square() {
		t.nearest[i] = o
	}
}

func (t *transform) addPoint(p geom.Point) {
	i := t.Index(p)
	p = p.Sub(t.Centre(i)).Scale(t.perMetre)
	t.offer(i, offset{float32(p.X), float32(p.Y)})
}

// addLine adds a polyline.
func (t *transform) addLine(points ...geom.Point) {
	for k := 1; k < len(points); k++ {
		way := points[k].Sub(points[k-1])
		steps := min(math.Ceil(2*way.Norm()*t.perMetre), 4*mostAcross)
		for step := 0.0; step <= steps; step++ {
			t.addPoint(points[k-1].Add(way.Scale(step / max(steps, 1))))
		}
	}
}

// addPolygon adds a polygon's sides, and sets whether what is inside it is solid.
func (t *transform) addPolygon(polygon []geom.Point, solid bool) {
	ring := append(slices.Clip(polygon), polygon[0])
	t.addLine(ring...)
	_, bottom := t.Cell(geom.BoxOf(polygon...).Min)
	_, top := t.Cell(geom.BoxOf(polygon...).Max)
	var crossings []int
	for row := bottom; row <= top; row++ {
		y := t.Centre(row * t.Columns).Y
		crossings = crossings[:0]
		for k, p := range polygon {
			if q := ring[k+1]; (p.Y <= y) != (q.Y <= y) {
				x := p.X + (y-p.Y)/(q.Y-p.Y)*(q.X-p.X)
				crossings = append(crossings, t.Index(geom.Point{X: x + t.Side/2, Y: y}))
			}
		}
		slices.Sort(crossings)
		for span := range slices.Chunk(crossings, 2) {
			for i := span[0]; i < span[1]; i++ {
				t.solid[i] = solid
			}
		}
	}
}

func (t *transform) field() Field {
	pull := func(i, columns, rows int) {
		o := t.nearest[i+rows*t.Columns+columns]
		t.offer(i, offset{o.x + float32(columns), o.y + float32(rows)})
	}
	sweepRow := func(row, from int) {
		first, last := row*t.Columns, (row+1)*t.Columns-1
		for i := first + 1; i < last; i++ {
			pull(i, -1, 0)
			pull(i, -1, from)
			pull(i, 0, from)
			pull(i, 1, from)
		}
		pull(last, -1, 0)
		for i := last - 1; i >= first; i-- {
			pull(i, 1, 0)
		}
	}
	for row := 1; row < t.Rows; row++ {
		sweepRow(row, -1)
	}
	for row := t.Rows - 2; row >= 0; row-- {
		sweepRow(row, 1)
	}
	values := make([]float32, t.Len())
	for i, o := range t.nearest {
		values[i] = float32(math.Sqrt(float64(o.square())) * t.Side)
		if t.solid[i] {
			values[i] = -values[i]
		}
	}
	return Field{t.Lattice, values}
}

func measureWalls(l *Lattice, spec room.Spec) Field {
	t := newTransform(l)
	if spec.Map != nil {
		t.addMap(spec.Map)
		return t.field()
	}
	for i := range t.solid {
		t.solid[i] = true
	}
	t.addPolygon(spec.Walls, false)
	for _, obstacle := range spec.Obstacles {
		if len(obstacle) > 0 {
			t.addPolygon(obstacle, true)
		}
	}
	return t.field()
}

func measureStairs(l *Lattice, spec room.Spec) (Field, error) {
	if len(spec.Stairs)+len(spec.StairZones) == 0 {
		return Field{Lattice: l}, nil
	}
	t := newTransform(l)
	for _, stretch := range spec.Stairs {
		t.addLine(stretch...)
	}
	for k, zone := range spec.StairZones {
		if _, err := geom.NewRegion(fmt.Sprintf("stairs[%d]", k+1), zone); err != nil {
			return Field{}, err
		}
		t.addPolygon(outline(zone), true)
	}
	return t.field(), nil
}

// outline returns a zone's polygon, or one that follows its circle.
func outline(z geom.Zone) []geom.Point {
	const corners = 64
	if z.Polygon != nil {
		return z.Polygon
	}
	polygon := make([]geom.Point, corners)
	for k := range polygon {
		polygon[k] = z.Centre.Add(geom.Direction(2 * math.Pi * float64(k) / corners).Scale(z.Radius))
	}
	return polygon
}

// corner returns the first corner of a map's cell.
func corner(m *room.Map, column, row int) geom.Point {
	return m.Origin.Add(geom.Point{X: float64(column), Y: float64(row)}.Rotate(geom.Direction(m.Yaw)).Scale(m.Resolution))
}

func free(m *room.Map, column, row int) bool {
	return uint(column) < uint(m.Columns) && uint(row) < uint(m.Rows) && m.Cells[row*m.Columns+column] == room.Free
}

// eachFace visits the sides of a map's cells that part free floor from the rest.
func eachFace(m *room.Map, visit func(from, to geom.Point)) {
	for row := range m.Rows + 1 {
		for column := range m.Columns + 1 {
			here := free(m, column, row)
			if here != free(m, column-1, row) {
				visit(corner(m, column, row), corner(m, column, row+1))
			}
			if here != free(m, column, row-1) {
				visit(corner(m, column, row), corner(m, column+1, row))
			}
		}
	}
}

// freeBox returns the box around a map's free cells.
func freeBox(m *room.Map) geom.Box {
	var box geom.Box
	first := true
	eachFace(m, func(from, to geom.Point) {
		if first {
			box = geom.BoxOf(from)
			first = false
		}
		box = geom.BoxOf(box.Min, box.Max, from, to)
	})
	return box
}

func (t *transform) addMap(m *room.Map) {
	eachFace(m, func(from, to geom.Point) { t.addLine(from, to) })
	back := geom.Direction(-m.Yaw).Scale(1 / m.Resolution)
	for i := range t.solid {
		p := t.Centre(i).Sub(m.Origin).Rotate(back)
		t.solid[i] = !free(m, int(math.Floor(p.X)), int(math.Floor(p.Y)))
	}
}
