package geom

import (
	"math"
	"math/bits"
)

// Collider is the fast path of [Floor.Sweep] for the robot's radius, on which
// planners and filters spend most of their time. Sweep's cost is in branches
// that the processor cannot predict. A collider tests the lines of a cell's
// three nearest walls at once, with one branch, and leaves to Sweep only the
// moves that involve a corner or a farther wall.
type Collider struct {
	floor  *Floor
	radius float64
	cells  []colliderCell // those of the floor, or none
	// These are the floor's, one pointer nearer. Without cells, perMetre is 0.
	origin          Point
	perMetre, touch float64
	columns         int
}

type colliderCell struct {
	lines [3]line
	// others is how far the robot can go before any other wall matters.
	others float64
	walls  [3]int32 // of the lines
}

// line is where the robot's centre is when it touches a wall's line.
type line struct {
	normal Point
	offset float64
	// A robot at p on the line touches the wall, and no goal or stairs, if p×normal lies between these.
	low, high float64
}

func newCollider(f *Floor, radius float64) Collider {
	co := Collider{floor: f, radius: radius, touch: f.Touch}
	if len(f.Walls) > fewWalls {
		return co
	}
	co.origin = f.Box.Min
	co.perMetre = f.perMetre
	co.columns = f.columns
	co.cells = make([]colliderCell, len(f.cells))
	for i := range co.cells {
		co.cells[i] = co.newCell(f.centre(i%f.columns, i/f.columns))
	}
	return co
}

func (co *Collider) newCell(centre Point) colliderCell {
	f := co.floor
	unused := line{offset: -1} // a metre from everywhere
	c := colliderCell{lines: [3]line{unused, unused, unused}, others: f.reach - co.radius - 2*f.Touch}
	for k, n := range f.near(centre) {
		distance := float64(n.distance) - co.radius - 2*f.Touch
		if distance >= c.others {
			break
		}
		// The line of a wall that lies beside or behind the cell would stop moves
		// that come nowhere near the wall.
		w := &f.Walls[n.wall]
		if k == len(c.lines) || distance > 0 && w.Height(centre) < co.radius+math.Sqrt2/2/f.perMetre {
			c.others = distance
			break
		}
		from, to := w.plainPart()
		start := w.From.Cross(w.Left())
		c.lines[k] = line{w.Left(), w.Left().Dot(w.From) + co.radius, start + from, start + to}
		c.walls[k] = n.wall
	}
	return c
}

// gaps returns the room between the robot and l, before and after a move.
func (l *line) gaps(p, move Point) (before, after float64) {
	before = l.normal.Dot(p) - l.offset
	return before, before + l.normal.Dot(move)
}

// blocks is false if the robot starts on the floor's side of l and ends well clear of it.
func (l *line) blocks(p, move Point, touch float64) signs {
	before := l.normal.Dot(p) - l.offset
	return negative(before+touch) | negative(before-touch+l.normal.Dot(move))
}

// index returns the number of p's cell, which the collider may lack.
func (co *Collider) index(p Point) int {
	return int((p.Y-co.origin.Y)*co.perMetre)*co.columns + int((p.X-co.origin.X)*co.perMetre)
}

// Drive moves the robot from p along the unit vector d, until it touches a wall
// or has gone the given distance.
func (co *Collider) Drive(p, d Point, distance float64) (Point, Contact) {
	i := co.index(p)
	if !inRange(i, len(co.cells)) {
		return co.sweep(p, d, distance)
	}
	c := &co.cells[i]
	move := d.Scale(distance)
	touch := co.touch
	first, second, third := c.lines[0].blocks(p, move, touch), c.lines[1].blocks(p, move, touch), c.lines[2].blocks(p, move, touch)
	tooFar := negative(c.others - distance)
	if (first | second | third | tooFar).bit() == 0 {
		return p.Add(move), Clear
	}
	return co.hit(c, first.bit()|second.bit()<<1|third.bit()<<2, p, d, distance)
}

// hit is Drive for a move that line k of its cell may block if bit k is set. It settles
// the plain case, in which the robot meets the face of one wall before all else.
func (co *Collider) hit(c *colliderCell, blocked uint64, p, d Point, distance float64) (Point, Contact) {
	move := d.Scale(distance)
	touch := co.touch
	first, share := 0, math.Inf(1) // the line that is met first, and after what share of the move
	for blocked != 0 {
		k := bits.TrailingZeros64(blocked)
		blocked &= blocked - 1 // clears bit k
		before, after := c.lines[k].gaps(p, move)
		if before < -touch || after >= -touch { // behind the line, or grazing it
			return co.sweep(p, d, distance)
		}
		if before <= touch {
			first, share = k, 0
			break
		}
		meeting := before / (before - after)
		if math.Abs(meeting-share) < 1e-6 { // two walls at once
			return co.sweep(p, d, distance)
		}
		if meeting < share {
			first, share = k, meeting
		}
	}
	if share*distance < c.others {
		l, q := &c.lines[first], p.Add(move.Scale(share))
		if along := q.Cross(l.normal); along > l.low && along < l.high {
			return q, Wall
		}
		w := &co.floor.Walls[c.walls[first]]
		if foot := w.Foot(q); foot > 0 && foot < w.Length {
			return q, w.contactAt(foot)
		}
	}
	return co.sweep(p, d, distance)
}

// sweep is Drive in general.
func (co *Collider) sweep(p, d Point, distance float64) (Point, Contact) {
	gone, contact := co.floor.Sweep(p, d, distance, co.radius)
	return p.Add(d.Scale(gone)), contact
}

// Touched returns the index of the wall that the robot at p touches.
func (co *Collider) Touched(p Point) int32 {
	f := co.floor
	if i := co.index(p); inRange(i, len(co.cells)) {
		c := &co.cells[i]
		for k := range c.lines {
			if gap, _ := c.lines[k].gaps(p, Point{}); math.Abs(gap) < 100*f.Touch {
				w := &f.Walls[c.walls[k]]
				if foot := w.Foot(p); foot >= 0 && foot <= w.Length {
					return c.walls[k]
				}
			}
		}
	}
	return f.touched(p, co.radius)
}
