package geom

import (
	"cmp"
	"math"
	"slices"
)

// Side is a side of the outline or of an obstacle, with the floor on its left.
type Side struct {
	Segment
	stretches []stretch
}

// stretch is a part of a wall that is a goal or stairs.
type stretch struct {
	from, to float64 // distances along the wall
	kind     Contact
}

func plainWalls(segments []Segment) []Side {
	walls := make([]Side, len(segments))
	for i, s := range segments {
		walls[i].Segment = s
	}
	return walls
}

// contactAt returns what touching the wall at a distance along it means.
func (w *Side) contactAt(distance float64) Contact {
	kind := Wall
	for _, s := range w.stretches {
		if distance >= s.from-epsilon && distance <= s.to+epsilon {
			kind = max(kind, s.kind)
		}
	}
	return kind
}

// plainPart returns the wall's longest part that is well clear of its stretches.
func (w *Side) plainPart() (from, to float64) {
	for _, before := range append([]stretch{{}}, w.stretches...) {
		end := w.Length
		for _, s := range w.stretches {
			if s.to > before.to {
				end = min(end, s.from)
			}
		}
		if end-before.to > to-from {
			from, to = before.to, end
		}
	}
	return from + samePoint, to - samePoint
}

// contactNear returns what touching the wall at its closest to p means.
func (w *Side) contactNear(p Point) Contact { return w.contactAt(Clamp(w.Foot(p), 0, w.Length)) }

// Floor answers geometric questions about a set of walls, in a time that
// depends on the walls nearby and not on their number. It lays square cells
// over them, and lists for each cell the walls within reach, nearest first.
type Floor struct {
	Walls []Side
	Box   Box
	// Touch is the distance within which a disc touches a wall. It is far above
	// the rounding error of the floor's coordinates.
	Touch float64
	plain bool // no wall has a stretch, as on a map

	perMetre      float64 // cells
	columns, rows int
	reach         float64
	cells         []cell
	nearby        []neighbour
	bands         [][]int32 // the walls that cross each row of cells
}

type cell struct {
	first int32 // of its list, in nearby
	// clearance is how far the cell is from all walls at the least, even past reach.
	clearance float32
}

// neighbour is a wall that no point of a cell is closer to than distance. An
// infinite distance ends a list.
type neighbour struct {
	distance float32
	wall     int32
}

// newFloor indexes walls for discs up to the given radius.
func newFloor(walls []Side, box Box, radius float64) *Floor {
	size := box.Size()
	// entries estimates the length of all lists together.
	entries := func(side, reach float64) (n float64) {
		for i := range walls {
			around := (walls[i].Length + 2*reach + side) * (2*reach + side)
			n += min(around, (size.X+side)*(size.Y+side)) / (side * side)
		}
		return n
	}
	cells := min(cellsPerWall*float64(len(walls)), maxCells)
	side := max(math.Sqrt(size.X*size.Y/cells), size.reach()/cells, radius/2)
	for entries(side, 2*radius+4*side) > maxListEntries {
		side *= 2
	}
	f := &Floor{
		Walls:    walls,
		Box:      box,
		Touch:    max(epsilon, relativeEpsilon*max(box.Min.reach(), box.Max.reach())),
		plain:    !slices.ContainsFunc(walls, func(w Side) bool { return len(w.stretches) > 0 }),
		perMetre: 1 / side,
		columns:  int(size.X/side) + 1,
		rows:     int(size.Y/side) + 1,
		reach:    2*radius + 4*side,
	}
	for f.reach < 2*size.Norm() && entries(side, 2*f.reach) <= meanListLength*float64(f.columns*f.rows) {
		f.reach *= 2
	}
	f.listWalls()
	f.measureClearance()
	return f
}

// listWalls counts each cell's walls before it lists them, so that a large map leaves no garbage.
func (f *Floor) listWalls() {
	f.bands = make([][]int32, f.rows)
	for i := range f.Walls {
		box := BoxOf(f.Walls[i].From, f.Walls[i].To)
		for row := f.row(box.Min.Y); row <= f.row(box.Max.Y); row++ {
			f.bands[row] = append(f.bands[row], int32(i))
		}
	}
	f.cells = make([]cell, f.columns*f.rows)
	lengths := make([]int32, len(f.cells))
	f.eachNeighbour(func(k int, _ neighbour) { lengths[k]++ })
	total := int32(0)
	for k, length := range lengths {
		f.cells[k].first = total
		total += length + 1
	}
	f.nearby = slices.Repeat([]neighbour{{distance: float32(math.Inf(1))}}, int(total))
	clear(lengths)
	f.eachNeighbour(func(k int, n neighbour) {
		f.nearby[f.cells[k].first+lengths[k]] = n
		lengths[k]++
	})
	for k, c := range f.cells {
		slices.SortFunc(f.nearby[c.first:c.first+lengths[k]], func(a, b neighbour) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), int(a.wall-b.wall))
		})
	}
}

// eachNeighbour visits each cell with each wall that is within its reach.
func (f *Floor) eachNeighbour(visit func(cell int, n neighbour)) {
	side := 1 / f.perMetre
	for i := range f.Walls {
		w := &f.Walls[i]
		box := BoxOf(w.From, w.To)
		for row := f.row(box.Min.Y - f.reach); row <= f.row(box.Max.Y+f.reach); row++ {
			for column := f.column(box.Min.X - f.reach); column <= f.column(box.Max.X+f.reach); column++ {
				// The cell lies to one side of the wall's line, and within its circumcircle.
				centre := f.centre(column, row)
				across := math.Abs(w.Height(centre)) - side/2*(math.Abs(w.Along.X)+math.Abs(w.Along.Y))
				if across > f.reach {
					continue
				}
				if d := max(across, w.Distance(centre)-side/math.Sqrt2); d <= f.reach {
					rounding := 1e-6 * (math.Abs(d) + 1) // to float32
					visit(row*f.columns+column, neighbour{float32(d - rounding), int32(i)})
				}
			}
		}
	}
}

// measureClearance takes each cell's clearance from its list or, past the
// lists' reach, from a chamfer distance transform.
func (f *Floor) measureClearance() {
	side := float32(1 / f.perMetre)
	chamfer := make([]float32, len(f.cells))
	for i, c := range f.cells {
		chamfer[i] = f.nearby[c.first].distance
	}
	// The neighbours that a pass has already visited.
	mask := [...]struct {
		column, row int
		distance    float32
	}{{-1, 0, side}, {-1, -1, side * math.Sqrt2}, {0, -1, side}, {1, -1, side * math.Sqrt2}}
	relax := func(i, sign int) {
		for _, m := range mask {
			column, row := i%f.columns+sign*m.column, i/f.columns+sign*m.row
			if inRange(column, f.columns) && inRange(row, f.rows) {
				chamfer[i] = min(chamfer[i], chamfer[row*f.columns+column]+m.distance)
			}
		}
	}
	for i := range chamfer {
		relax(i, 1)
	}
	for i := range slices.Backward(chamfer) {
		relax(i, -1)
	}
	for i := range f.cells {
		c := &f.cells[i]
		c.clearance = f.nearby[c.first].distance
		if c.clearance > math.MaxFloat32 {
			// A chamfer distance is up to 8.3% too long, and ends at a cell's centre, not at the wall.
			c.clearance = max(float32(f.reach)*0.999, chamfer[i]/1.083-1.5*side)
		}
	}
}

func (f *Floor) column(x float64) int {
	return max(0, min(int((x-f.Box.Min.X)*f.perMetre), f.columns-1))
}

func (f *Floor) row(y float64) int { return max(0, min(int((y-f.Box.Min.Y)*f.perMetre), f.rows-1)) }

func (f *Floor) centre(column, row int) Point {
	return f.Box.Min.Add(Point{float64(column) + 0.5, float64(row) + 0.5}.Scale(1 / f.perMetre))
}

func (f *Floor) cellAt(p Point) cell { return f.cells[f.row(p.Y)*f.columns+f.column(p.X)] }

// near returns the walls within reach of p, nearest first, and then others.
func (f *Floor) near(p Point) []neighbour { return f.nearby[f.cellAt(p).first:] }

// Candidates returns how many walls a question about a disc at p must look at.
func (f *Floor) Candidates(p Point, radius float64) int {
	return slices.IndexFunc(f.near(p), func(n neighbour) bool { return float64(n.distance) > radius })
}

// Inside reports whether p is on the floor: within the outline, which winds
// anticlockwise, and not within an obstacle, which winds the other way.
func (f *Floor) Inside(p Point) bool {
	winding := 0
	for _, i := range f.bands[f.row(p.Y)] {
		winding += f.Walls[i].winding(p)
	}
	return winding > 0
}

// Nearest returns the wall closest to p and its distance. If none is within
// limit, it returns nil and limit. The floor's reach bounds limit, and is over
// twice the robot's radius.
func (f *Floor) Nearest(p Point, limit float64) (closest *Side, distance float64) {
	for _, n := range f.near(p) {
		if float64(n.distance) >= limit {
			break
		}
		if d := f.Walls[n.wall].Distance(p); d < limit {
			closest, limit = &f.Walls[n.wall], d
		}
	}
	return closest, limit
}

// Depth returns p's distance from the walls, up to the floor's reach. It is
// negative off the floor.
func (f *Floor) Depth(p Point) float64 {
	_, distance := f.Nearest(p, f.reach)
	if !f.Inside(p) {
		return -distance
	}
	return distance
}

// Fits reports whether a disc at p overlaps no wall and is on the floor.
func (f *Floor) Fits(p Point, radius float64) bool {
	w, _ := f.Nearest(p, radius-f.Touch)
	return w == nil && f.Inside(p)
}

// contact returns what a disc that stands at p touches.
func (f *Floor) contact(p Point, radius float64) Contact {
	contact := Clear
	for _, n := range f.near(p) {
		if float64(n.distance) > radius+f.Touch {
			break
		}
		if w := &f.Walls[n.wall]; w.Distance(p) <= radius+f.Touch {
			contact = max(contact, w.contactNear(p))
		}
	}
	return contact
}

// touched returns the index of the wall that a disc at p touches, or of one near it.
func (f *Floor) touched(p Point, radius float64) (closest int32) {
	least := math.Inf(1)
	for _, n := range f.near(p) {
		if float64(n.distance) > radius+1000*f.Touch {
			break
		}
		if q := p.Sub(f.Walls[n.wall].Closest(p)); q.Dot(q) < least {
			closest, least = n.wall, q.Dot(q)
		}
	}
	return closest
}

// AgainstWall returns a position near p at which a disc touches a wall, and
// whether it found one. If not, it returns p.
func (f *Floor) AgainstWall(p Point, radius float64) (Point, bool) {
	q := p
	for range 8 { // in a corner, each wall pushes the disc into the other
		w, distance := f.Nearest(q, f.reach)
		if w == nil {
			break
		}
		foot, away := w.Closest(q), w.Left()
		if distance > f.Touch && f.Inside(q) {
			away = q.Sub(foot).Scale(1 / distance)
		}
		q = foot.Add(away.Scale(radius))
		if f.Fits(q, radius) {
			return q, true
		}
	}
	return p, false
}
