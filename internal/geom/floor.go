package geom

import (
	"math"
	"slices"
)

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
