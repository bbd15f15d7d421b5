package localise

import (
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// Map is a floor plan prepared for matching scans. It is immutable, so any
// number of filters may share one.
//
// Everything in this package that is not exported is in the frame of the Map's
// grid, whose first cell's corner is the origin.
type Map struct {
	grid
	frame    Pose      // of the grid, in the user's frame
	surfaces []surface // the walls, in pieces about a cell long
	nearest  []int32   // for each cell, its nearest surface
	// clearance is how many cells a ray can skip from each cell, and 0 off the floor.
	clearance []uint8
	// depth is how far behind its surfaces readings are first expected to end.
	depth   float64
	lattice lattice
}

// grid is an occupancy grid with a margin that is not free.
type grid struct {
	columns, rows int
	side          float64
	cells         []room.Occupancy // only Free, Occupied and Unknown
}

// NewMap prepares the plan of a room: its Map, or else its Walls and Obstacles.
// No other field is read, so room.Spec{Map: m} will do.
func NewMap(spec room.Spec) (*Map, error) {
	m := &Map{}
	var err error
	if spec.Map != nil {
		err = m.fromGrid(spec.Map)
	} else {
		err = m.fromPolygons(spec.Walls, spec.Obstacles)
	}
	if err != nil {
		return nil, err
	}
	if len(m.surfaces) == 0 || !slices.Contains(m.cells, room.Free) {
		return nil, errNoFloor
	}
	m.findNearest()
	m.findClearance()
	m.pairSurfaces()
	m.lattice = newLattice(m)
	return m, nil
}

var errNoFloor = errors.New("the map has no free floor to localise on")

// cellSide returns the side of the cells that a floor of a size needs.
func cellSide(size vec) float64 {
	finest := min(usualCell, max(size.X, size.Y)/fewestCellsAcross)
	return max(finest, math.Sqrt(size.X*size.Y/mostCells), (size.X+size.Y)/mostCellsAcross)
}

func newGrid(size vec, side float64) grid {
	g := grid{columns: int(size.X/side) + 2*margin + 1, rows: int(size.Y/side) + 2*margin + 1, side: side}
	g.cells = slices.Repeat([]room.Occupancy{room.Unknown}, g.columns*g.rows)
	return g
}

// index returns the cell that holds p.
func (g *grid) index(p vec) (i int, inside bool) {
	column, row := int(p.X/g.side), int(p.Y/g.side)
	return row*g.columns + column, uint(column) < uint(g.columns) && uint(row) < uint(g.rows)
}

func (g *grid) centre(i int) vec {
	return vec{X: float64(i%g.columns) + 0.5, Y: float64(i/g.columns) + 0.5}.Scale(g.side)
}

func (g *grid) free(p vec) bool {
	i, inside := g.index(p)
	return inside && g.cells[i] == room.Free
}

// fromGrid crops an occupancy map to its free cells, and coarsens one that is
// finer than a lidar needs.
func (m *Map) fromGrid(from *room.Map) error {
	origin := Pose{from.Origin.X, from.Origin.Y, from.Yaw}
	if from.Columns < 1 || len(from.Cells) != from.Columns*from.Rows || !origin.usable() ||
		!(from.Resolution > 1e-6 && from.Resolution < 1e6) {
		return errors.New("the map needs a cell for each column and row, a positive resolution and a finite origin")
	}
	left, bottom, right, top := from.Columns, from.Rows, -1, -1
	for i, cell := range from.Cells {
		if cell == room.Free {
			left, right = min(left, i%from.Columns), max(right, i%from.Columns)
			bottom, top = min(bottom, i/from.Columns), i/from.Columns
		}
	}
	if right < 0 {
		return errNoFloor
	}
	size := vec{X: float64(right - left + 1), Y: float64(top - bottom + 1)}.Scale(from.Resolution)
	merged := max(1, int(cellSide(size)/from.Resolution+0.5)) // how many of its cells span one of ours
	m.grid = newGrid(size, float64(merged)*from.Resolution)
	left, bottom = left-margin*merged, bottom-margin*merged
	m.frame = origin.Compose(Pose{X: float64(left) * from.Resolution, Y: float64(bottom) * from.Resolution})
	for row := max(bottom, 0); row < min(from.Rows, top+3*merged); row++ {
		for column := max(left, 0); column < min(from.Columns, right+3*merged); column++ {
			cell := &m.cells[(row-bottom)/merged*m.columns+(column-left)/merged]
			switch kind := from.Cells[row*from.Columns+column]; {
			case kind == room.Occupied, kind == geom.Partial:
				*cell = room.Occupied
			case kind == room.Free && *cell != room.Occupied:
				*cell = room.Free
			}
		}
	}
	// A drawn map's walls are at the cells' faces, and a measured map's at their centres.
	m.depth = m.side / 4
	m.traceFaces()
	return nil
}

// fromPolygons fills the grid from polygons, whose sides it keeps exactly.
func (m *Map) fromPolygons(walls []room.Point, obstacles [][]room.Point) error {
	if len(walls) < 3 {
		return errNoFloor
	}
	low, high := walls[0], walls[0]
	for _, p := range walls {
		low = vec{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
		high = vec{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	size := high.Sub(low)
	if !(size.X*size.Y > 1e-9 && size.X+size.Y < 1e9) {
		return errNoFloor
	}
	m.grid = newGrid(size, cellSide(size))
	m.frame = Pose{X: low.X - margin*m.side, Y: low.Y - margin*m.side}
	rings := make([][]vec, 1+len(obstacles))
	for k, polygon := range append([][]room.Point{walls}, obstacles...) {
		for _, p := range polygon {
			if !(p.X >= low.X-m.side && p.X <= high.X+m.side && p.Y >= low.Y-m.side && p.Y <= high.Y+m.side) {
				return errors.New("an obstacle lies outside the walls")
			}
			rings[k] = append(rings[k], p.Sub(m.frame.position()))
		}
	}
	m.fill(rings[0], room.Free)
	for _, ring := range rings[1:] {
		m.fill(ring, room.Unknown)
	}
	for k, ring := range rings {
		if anticlockwise := signedArea(ring) > 0; anticlockwise != (k == 0) {
			slices.Reverse(ring)
		}
		m.traceRing(ring)
	}
	// Rays stop just behind each surface, even if an obstacle is thinner than a cell.
	for _, s := range m.surfaces {
		i, _ := m.index(s.position().Sub(s.normal().Scale(m.side / 2)))
		m.cells[i] = room.Occupied
	}
	return nil
}

func signedArea(ring []vec) (area float64) {
	for i, p := range ring {
		area += p.Cross(ring[(i+1)%len(ring)]) / 2
	}
	return area
}

// fill sets the cells whose centres are inside a polygon.
func (g *grid) fill(ring []vec, kind room.Occupancy) {
	crossings := map[int][]float64{} // by row, in cells
	for i, p := range ring {
		p, q := p.Scale(1/g.side), ring[(i+1)%len(ring)].Scale(1/g.side)
		for row := int(min(p.Y, q.Y) + 0.5); row < int(max(p.Y, q.Y)+0.5); row++ {
			along := geom.Clamp((float64(row)+0.5-p.Y)/(q.Y-p.Y), 0, 1)
			crossings[row] = append(crossings[row], p.X+along*(q.X-p.X))
		}
	}
	for row, xs := range crossings {
		slices.Sort(xs)
		for span := range slices.Chunk(xs, 2) {
			for column := int(span[0] + 0.5); column < int(span[1]+0.5); column++ {
				g.cells[row*g.columns+column] = kind
			}
		}
	}
}

// findClearance takes the chessboard distance to the cells that are not free, in two passes.
func (m *Map) findClearance() {
	m.clearance = make([]uint8, len(m.cells))
	for i, cell := range m.cells {
		if cell == room.Free {
			m.clearance[i] = math.MaxUint8 - 1
		}
	}
	m.sweep(func(i, way int) {
		c, behind := m.clearance, i-way*m.columns
		c[i] = min(c[i], 1+min(c[i-way], c[behind-1], c[behind], c[behind+1]))
	})
}

// sweep visits all cells but the outermost, forwards with way 1 and then backwards with way -1.
func (g *grid) sweep(visit func(i, way int)) {
	for row := 1; row < g.rows-1; row++ {
		for i := row*g.columns + 1; i < (row+1)*g.columns-1; i++ {
			visit(i, 1)
		}
	}
	for row := g.rows - 2; row > 0; row-- {
		for i := (row+1)*g.columns - 2; i > row*g.columns; i-- {
			visit(i, -1)
		}
	}
}

// cast returns how far a ray goes before it leaves the floor, or limit if that is less.
func (m *Map) cast(from, direction vec, limit float64) float64 {
	from = from.Scale(1 / m.side)
	for gone, end := 0.0, limit/m.side; gone < end; {
		column, row := int(from.X+gone*direction.X), int(from.Y+gone*direction.Y)
		if uint(column) >= uint(m.columns) || uint(row) >= uint(m.rows) {
			break
		}
		clearance := m.clearance[row*m.columns+column]
		if clearance == 0 {
			return gone * m.side
		}
		gone += float64(clearance) - 0.3 // short of a cell, so as seldom to slip through a diagonal wall
	}
	return limit
}
