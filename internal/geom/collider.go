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
}

type colliderCell struct {
	lines [3]line
	// others is how far the robot can go before any other wall matters.
	others float64
	walls  [4]int32 // of the lines; a fourth spares a check of the bounds
}

// line is where the robot's centre is when it touches a wall's line.
type line struct {
	normal Point
	offset float64
}

func newCollider(f *Floor, radius float64) Collider {
	co := Collider{floor: f, radius: radius}
	if len(f.Walls) > maxColliderWalls {
		return co
	}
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
		c.lines[k] = line{w.Left(), w.Left().Dot(w.From) + co.radius}
		c.walls[k] = n.wall
	}
	return c
}

// gaps returns the room between the robot and l, before and after a move.
func (l *line) gaps(p, move Point) (before, after float64) {
	before = l.normal.Dot(p) - l.offset
	return before, before + l.normal.Dot(move)
}

// blocks returns 0 if the robot starts on the floor's side of l and ends well
// clear of it, and otherwise 1.
func (l *line) blocks(p, move Point, touch float64) uint64 {
	before := l.normal.Dot(p) - l.offset
	return (math.Float64bits(before+touch) | math.Float64bits(before+l.normal.Dot(move)-touch)) >> 63 // either sign bit
}

// index returns the number of p's cell, which the collider may lack.
func (co *Collider) index(p Point) int {
	f := co.floor
	return int((p.Y-f.Box.Min.Y)*f.perMetre)*f.columns + int((p.X-f.Box.Min.X)*f.perMetre)
}

// Drive moves the robot from p along the unit vector d, until it touches a wall
// or has gone the given distance.
func (co *Collider) Drive(p, d Point, distance float64) (Point, Contact) {
	f := co.floor
	move := d.Scale(distance)
	if i := co.index(p); inRange(i, len(co.cells)) {
		c := &co.cells[i]
		// Bit k is set if line k blocks the move.
		blocked := c.lines[0].blocks(p, move, f.Touch) |
			c.lines[1].blocks(p, move, f.Touch)<<1 |
			c.lines[2].blocks(p, move, f.Touch)<<2
		tooFar := negative(c.others - distance).bit()
		if blocked|tooFar == 0 {
			return p.Add(move), Clear
		}
		if k, share := c.firstHit(blocked, p, move, f.Touch); share*distance < c.others {
			w := &f.Walls[c.walls[uint(k)%4]]
			q := p.Add(move.Scale(share))
			if foot := w.Foot(q); foot > 0 && foot < w.Length {
				return q, w.contactAt(foot)
			}
		}
	}
	gone, contact := f.Sweep(p, d, distance, co.radius)
	return p.Add(d.Scale(gone)), contact
}

// firstHit returns which of the blocked lines the robot meets first, and after
// what share of the move. The share is infinite unless that is plain.
func (c *colliderCell) firstHit(blocked uint64, p, move Point, touch float64) (first int, share float64) {
	unclear := math.Inf(1)
	share = unclear
	for blocked != 0 {
		k := bits.TrailingZeros64(blocked)
		blocked &= blocked - 1 // clears bit k
		before, after := c.lines[k].gaps(p, move)
		if before < -touch || after >= -touch {
			return 0, unclear // behind the line, or grazing it
		}
		if before <= touch {
			return k, 0
		}
		hit := before / (before - after)
		if math.Abs(hit-share) < 1e-6 {
			return 0, unclear // two walls at once
		}
		if hit < share {
			first, share = k, hit
		}
	}
	return first, share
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
