package geom

import "math"

// Sweep moves a disc from p along the unit vector d until it touches a wall or
// has gone the given distance. It returns how far it went and what it touches.
// A radius of 0 casts a ray.
func (f *Floor) Sweep(p, d Point, distance, radius float64) (float64, Contact) {
	// Hops stop a little short, by a share that no round distance is a multiple of.
	const nearly = 0.9973
	hop := nearly * (f.reach - radius) // one cell's list is complete that far
	for gone := 0.0; ; {
		q := p.Add(d.Scale(gone))
		c := f.cellAt(q)
		left := distance - gone
		switch free := float64(c.clearance) - radius; {
		case free > left:
			return distance, Clear
		case free > hop/2:
			gone += nearly * free
		case left <= hop:
			t, contact := f.sweepNear(f.nearby[c.first:], q, d, left, radius)
			return gone + t, contact
		default:
			if t, contact := f.sweepNear(f.nearby[c.first:], q, d, hop, radius); t < hop {
				return gone + t, contact
			}
			gone += hop
		}
	}
}

// sweepNear is Sweep for a distance within reach, given the walls near p.
func (f *Floor) sweepNear(near []neighbour, p, d Point, distance, radius float64) (float64, Contact) {
	contact := Clear
	touch := f.Touch
	width := radius + 4*touch
	for _, n := range near {
		if float64(n.distance) > distance+radius {
			break
		}
		w := &f.Walls[n.wall]
		// The gaps between the disc and the wall's line, before and after the move.
		approach := d.Cross(w.Along)
		before := w.Height(p) - radius
		after := before - distance*approach
		// How far to the right of the path the wall's two ends lie.
		corner := w.From.Sub(p)
		aside := corner.Cross(d)
		otherAside := aside - w.Length*approach

		// One branch, which is nearly always taken, covers the three ways to miss.
		staysClear := negative(touch-after) &^ negative(before+touch)
		allRight := negative(width-aside) & negative(width-otherAside)
		allLeft := negative(width+aside) & negative(width+otherAside)
		if (staysClear | allRight | allLeft).bit() != 0 {
			continue
		}

		t, kind := distance, Clear
		if before+radius > -touch && after <= touch && (after >= -touch || approach > 0) {
			if after < -touch {
				t = 0
				if before > touch {
					t = before / approach
				}
			}
			if foot := w.Foot(p.Add(d.Scale(t))); foot >= -touch && foot <= w.Length+touch {
				kind = w.contactAt(foot)
			}
		}
		if kind == Clear {
			// The disc misses the face, but may meet the corner. The wall's other
			// corner is the next wall's first.
			ahead := corner.Dot(d)
			if ahead <= 0 || math.Abs(aside) >= radius-touch {
				continue
			}
			t = Clamp(ahead-math.Sqrt(radius*radius-aside*aside), 0, ahead)
			kind = w.contactAt(0)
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
