package room

import (
	"cmp"
	"math"
	"slices"
)

// wall is a side of the outline or of an obstacle, with the floor on its left.
type wall struct {
	segment
	stretches []stretch
}

// stretch is a part of a wall that is a goal or stairs.
type stretch struct {
	from, to float64 // distances along the wall
	kind     Contact
}

// contactAt returns what touching the wall at a distance along it means.
func (w *wall) contactAt(distance float64) Contact {
	kind := Wall
	for _, s := range w.stretches {
		if distance >= s.from-touch && distance <= s.to+touch {
			kind = max(kind, s.kind)
		}
	}
	return kind
}

// floor answers geometric questions about a set of walls, in a time that
// depends on the walls nearby and not on their number. It lays square cells
// over them, and lists for each the walls within reach, nearest first.
type floor struct {
	walls []wall
	box   Box
	plain bool // no wall has a stretch, as on a map

	perMetre      float64 // cells
	columns, rows int
	reach         float64
	lists         []list
	nearby        []neighbour
	bands         [][]int32 // the walls that cross each row of cells
}

// list is a cell's entry.
type list struct {
	first int32 // in nearby
	// clear is how far the cell is from all walls at the least, even past reach.
	clear float32
}

// neighbour is a wall that no point of a cell is closer to than distance. An
// infinite distance ends a list.
type neighbour struct {
	distance float32
	wall     int32
}

// newFloor indexes walls for discs up to the given radius.
func newFloor(walls []wall, box Box, radius float64) floor {
	const (
		cellsPerWall = 128
		listLength   = 8       // the mean that reach is chosen for
		mostEntries  = 4 << 20 // in all lists
	)
	size := box.size()
	cells := min(cellsPerWall*float64(len(walls)), 1<<18)
	side := max(math.Sqrt(size.X*size.Y/cells), max(size.X, size.Y)/cells, radius/2)
	entries := func(side, reach float64) (n float64) {
		for i := range walls {
			n += min((walls[i].length+2*reach+side)*(2*reach+side), (size.X+side)*(size.Y+side)) / (side * side)
		}
		return n
	}
	for entries(side, 2*radius+4*side) > mostEntries {
		side *= 2
	}
	f := floor{walls: walls, box: box, perMetre: 1 / side, columns: int(size.X/side) + 1, rows: int(size.Y/side) + 1}
	f.plain = !slices.ContainsFunc(walls, func(w wall) bool { return len(w.stretches) > 0 })
	f.reach = 2*radius + 4*side
	for f.reach < 2*size.norm() && entries(side, 2*f.reach) <= listLength*float64(f.columns*f.rows) {
		f.reach *= 2
	}
	f.index()
	f.measure()
	return f
}

// measure finds how far each cell is clear. Past the lists' reach, a chamfer
// transform does that.
func (f *floor) measure() {
	side := float32(1 / f.perMetre)
	chamfer := make([]float32, len(f.lists))
	for i, l := range f.lists {
		chamfer[i] = f.nearby[l.first].distance
	}
	for _, way := range [...]int{1, -1} {
		for k := range chamfer {
			i := k
			if way < 0 {
				i = len(chamfer) - 1 - k
			}
			for _, from := range [...][2]int{{-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
				if column, row := i%f.columns+way*from[0], i/f.columns+way*from[1]; uint(column) < uint(f.columns) && uint(row) < uint(f.rows) {
					chamfer[i] = min(chamfer[i], chamfer[row*f.columns+column]+side*(1+(math.Sqrt2-1)*float32(from[0]&from[1]&1)))
				}
			}
		}
	}
	for i := range f.lists {
		l := &f.lists[i]
		if l.clear = f.nearby[l.first].distance; l.clear > math.MaxFloat32 {
			// It is up to 8.3% too long, and ends at a cell's centre, not at the wall.
			l.clear = max(float32(f.reach)*0.999, chamfer[i]/1.083-1.5*side)
		}
	}
}

func (f *floor) index() {
	side := 1 / f.perMetre
	lists := make([][]neighbour, f.columns*f.rows)
	f.bands = make([][]int32, f.rows)
	for i := range f.walls {
		w := &f.walls[i]
		box := boxOf(w.from, w.to)
		for row := f.row(box.Min.Y); row <= f.row(box.Max.Y); row++ {
			f.bands[row] = append(f.bands[row], int32(i))
		}
		for row := f.row(box.Min.Y - f.reach); row <= f.row(box.Max.Y+f.reach); row++ {
			for column := f.column(box.Min.X - f.reach); column <= f.column(box.Max.X+f.reach); column++ {
				centre := f.centre(column, row)
				// The cell lies within its circumcircle, and to one side of the
				// wall's line. The slack covers rounding to float32.
				across := math.Abs(w.height(centre)) - side/2*(math.Abs(w.along.X)+math.Abs(w.along.Y))
				if across > f.reach {
					continue
				}
				if d := max(across, w.distance(centre)-side/math.Sqrt2); d <= f.reach {
					cell := row*f.columns + column
					lists[cell] = append(lists[cell], neighbour{float32(d - 1e-6*(math.Abs(d)+1)), int32(i)})
				}
			}
		}
	}
	for _, walls := range lists {
		slices.SortFunc(walls, func(a, b neighbour) int { return cmp.Or(cmp.Compare(a.distance, b.distance), int(a.wall-b.wall)) })
		f.lists = append(f.lists, list{first: int32(len(f.nearby))})
		f.nearby = append(append(f.nearby, walls...), neighbour{distance: float32(math.Inf(1))})
	}
}

func (f *floor) column(x float64) int {
	return max(0, min(int((x-f.box.Min.X)*f.perMetre), f.columns-1))
}
func (f *floor) row(y float64) int { return max(0, min(int((y-f.box.Min.Y)*f.perMetre), f.rows-1)) }

func (f *floor) centre(column, row int) Point {
	return f.box.Min.add(Point{float64(column) + 0.5, float64(row) + 0.5}.scale(1 / f.perMetre))
}

// near returns the walls within reach of p, nearest first, and then others.
func (f *floor) near(p Point) []neighbour { return f.nearby[f.list(p).first:] }

func (f *floor) list(p Point) list { return f.lists[f.row(p.Y)*f.columns+f.column(p.X)] }

// inside reports whether p is on the floor: within the outline, which winds
// anticlockwise, and not within an obstacle, which winds the other way.
func (f *floor) inside(p Point) bool {
	winding := 0
	for _, i := range f.bands[f.row(p.Y)] {
		winding += f.walls[i].winding(p)
	}
	return winding > 0
}

// nearest returns the wall closest to p and its distance. If none is within
// limit, which is at most f.reach, it returns nil and limit.
func (f *floor) nearest(p Point, limit float64) (closest *wall, distance float64) {
	for _, n := range f.near(p) {
		if float64(n.distance) >= limit {
			break
		}
		if d := f.walls[n.wall].distance(p); d < limit {
			closest, limit = &f.walls[n.wall], d
		}
	}
	return closest, limit
}

// fits reports whether a disc at p overlaps no wall and is on the floor.
func (f *floor) fits(p Point, radius float64) bool {
	w, _ := f.nearest(p, radius-touch)
	return w == nil && f.inside(p)
}

// sweep moves a disc from p along the unit vector d until it touches a wall or
// has gone the given distance. It returns how far it went and what it touches.
// A radius of 0 casts a ray.
func (f *floor) sweep(p, d Point, distance, radius float64) (float64, Contact) {
	leg := 0.9973 * (f.reach - radius) // nearly as far as one cell's list is complete
	for gone := 0.0; ; {
		q := p.add(d.scale(gone))
		l, left := f.list(q), distance-gone
		switch leap := float64(l.clear) - radius; {
		case leap > left:
			return distance, Clear
		case leap > leg/2:
			gone += 0.9973 * leap
		case left <= leg:
			t, contact := f.sweepNear(f.nearby[l.first:], q, d, left, radius)
			return gone + t, contact
		default:
			if t, contact := f.sweepNear(f.nearby[l.first:], q, d, leg, radius); t < leg {
				return gone + t, contact
			}
			gone += leg
		}
	}
}

// sweepNear is sweep for a distance within reach, given the walls near p.
func (f *floor) sweepNear(near []neighbour, p, d Point, distance, radius float64) (float64, Contact) {
	contact, width := Clear, radius+4*touch
	for _, n := range near {
		if float64(n.distance) > distance+radius {
			break
		}
		w := &f.walls[n.wall]
		// gap and end are the room between the disc and the wall's line, at the
		// start and at the end. If both are clear, so is all between.
		gap, approach := w.height(p)-radius, d.cross(w.along)
		end := gap - distance*approach
		// So it is if both ends of the wall lie to one side of the disc's path. The
		// signs are joined so that there is one branch, which is nearly always taken.
		q := w.from.sub(p)
		aside := q.cross(d)
		other := aside - w.length*approach
		if sign := math.Float64bits; (sign(touch-end)&sign(-touch-gap)|sign(width-aside)&sign(width-other)|sign(width+aside)&sign(width+other))>>63 != 0 {
			continue
		}
		t, kind := distance, Clear
		if gap+radius > -touch && end <= touch && (end >= -touch || approach > 0) {
			if end < -touch {
				if t = 0; gap > touch {
					t = gap / approach
				}
			}
			if foot := w.foot(p.add(d.scale(t))); foot >= -touch && foot <= w.length+touch {
				kind = w.contactAt(foot)
			}
		}
		if kind == Clear {
			// It misses the face, but may meet the corner. The wall's other
			// corner is the next wall's first.
			ahead := q.dot(d)
			if ahead <= 0 || math.Abs(aside) >= radius-touch {
				continue
			}
			t, kind = clamp(ahead-math.Sqrt(radius*radius-aside*aside), 0, ahead), w.contactAt(0)
		}
		switch {
		case t == 0 && f.plain: // no other wall can stop it sooner, or mean more
			return 0, Wall
		case t < distance-touch:
			distance, contact = t, kind
		case t <= distance+touch: // two things at once
			distance, contact = min(distance, t), max(contact, kind)
		}
	}
	return distance, contact
}

// touched returns the index of the wall that a disc at p touches, or of one near it.
func (f *floor) touched(p Point, radius float64) (closest int32) {
	least := math.Inf(1)
	for _, n := range f.near(p) {
		if float64(n.distance) > radius+1e-6 {
			break
		}
		if q := p.sub(f.walls[n.wall].closest(p)); q.dot(q) < least {
			closest, least = n.wall, q.dot(q)
		}
	}
	return closest
}
