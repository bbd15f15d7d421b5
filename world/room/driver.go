package room

import (
	"math"
	"math/bits"
)

// driver is a shortcut for floor.sweep with the robot's radius, on which
// planners and filters spend most of their time. Sweep's cost is in branches
// that the processor cannot predict. The driver tests the lines of a cell's
// three nearest walls at once, with one branch, and leaves to sweep only the
// moves that involve a corner or a farther wall.
type driver struct {
	floor  *floor
	radius float64
	cells  []cell
}

type cell struct {
	lines [3]line
	// others is how far the robot can go before any other wall matters.
	others float64
	walls  [4]int32
}

// line is where the robot's centre is when it touches a wall's line.
type line struct {
	normal Point
	offset float64
}

func newDriver(f *floor, radius float64) driver {
	// Among many small walls, as on a map, three lines settle little.
	if len(f.walls) > 200 {
		return driver{f, radius, nil}
	}
	dr := driver{f, radius, make([]cell, len(f.lists))}
	for i := range dr.cells {
		c, centre, k := &dr.cells[i], f.centre(i%f.columns, i/f.columns), 0
		far := line{offset: -1}
		c.lines, c.others = [3]line{far, far, far}, f.reach-radius-2*touch
		for _, n := range f.near(centre) {
			distance := float64(n.distance) - radius - 2*touch
			if distance >= c.others {
				break
			}
			// The line of a wall that lies beside or behind the cell would stop
			// moves that come nowhere near the wall.
			w := &f.walls[n.wall]
			if k == len(c.lines) || distance > 0 && w.height(centre) < radius+math.Sqrt2/2/f.perMetre {
				c.others = distance
				break
			}
			c.lines[k], c.walls[k] = line{w.left(), w.left().dot(w.from) + radius}, n.wall
			k++
		}
	}
	return dr
}

// gaps returns the room between the robot and l, before and after a move.
func (l *line) gaps(p, move Point) (before, after float64) {
	before = l.normal.dot(p) - l.offset
	return before, before + l.normal.dot(move)
}

// blocks returns 0 if the robot starts on the floor's side of l and ends well
// clear of it, and otherwise 1.
func (l *line) blocks(p, move Point) uint64 {
	before, after := l.gaps(p, move)
	return (math.Float64bits(before+touch) | math.Float64bits(after-touch)) >> 63
}

// index returns the number of p's cell, which the driver may lack.
func (dr *driver) index(p Point) int {
	f := dr.floor
	return int((p.Y-f.box.Min.Y)*f.perMetre)*f.columns + int((p.X-f.box.Min.X)*f.perMetre)
}

// drive moves the robot from p along the unit vector d, until it touches a
// wall or has gone the given distance.
func (dr *driver) drive(p, d Point, distance float64) (Point, Contact) {
	f, move := dr.floor, d.scale(distance)
	if i := dr.index(p); uint(i) < uint(len(dr.cells)) {
		c := &dr.cells[i]
		blocked := c.lines[0].blocks(p, move) | c.lines[1].blocks(p, move)<<1 | c.lines[2].blocks(p, move)<<2
		if blocked|math.Float64bits(c.others-distance)>>63 == 0 {
			return p.add(move), Clear
		}
		if k, share := c.first(blocked, p, move); share*distance < c.others {
			w, q := &f.walls[c.walls[k&3]], p.add(move.scale(share))
			if foot := w.foot(q); foot > 0 && foot < w.length {
				return q, w.contactAt(foot)
			}
		}
	}
	gone, contact := f.sweep(p, d, distance, dr.radius)
	return p.add(d.scale(gone)), contact
}

// first returns which of the blocked lines the robot meets first, and after
// what share of the move. The share is infinite unless that is plain.
func (c *cell) first(blocked uint64, p, move Point) (first int, share float64) {
	unclear := math.Inf(1)
	for share = unclear; blocked != 0; blocked &= blocked - 1 {
		k := bits.TrailingZeros64(blocked)
		before, after := c.lines[k].gaps(p, move)
		if before < -touch || after >= -touch {
			return 0, unclear // behind the line, or grazing it
		}
		if before <= touch {
			return k, 0
		}
		if s := before / (before - after); math.Abs(s-share) < 1e-6 {
			return 0, unclear // two walls at once
		} else if s < share {
			first, share = k, s
		}
	}
	return first, share
}

// touched returns the index of the wall that the robot at p touches.
func (dr *driver) touched(p Point) int32 {
	f := dr.floor
	if i := dr.index(p); uint(i) < uint(len(dr.cells)) {
		c := &dr.cells[i]
		for k := range c.lines {
			if gap, _ := c.lines[k].gaps(p, Point{}); math.Abs(gap) < 1e-7 {
				w := &f.walls[c.walls[k]]
				if foot := w.foot(p); foot >= 0 && foot <= w.length {
					return c.walls[k]
				}
			}
		}
	}
	return f.touched(p, dr.radius)
}
