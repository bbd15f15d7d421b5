package room

import "math"

// MaxZones is the most goal and stair zones of a room together.
const MaxZones = 100

// Zone is a region of floor: a simple Polygon or, without one, a disc.
type Zone struct {
	Polygon []Point
	Centre  Point
	Radius  float64
}

// zone is a Zone that has been checked.
type zone struct {
	Zone
	sides []segment // anticlockwise
	box   Box
}

func newZones(key string, list []Zone) (zones []zone, err error) {
	for i, given := range list {
		z := zone{Zone: given}
		if z.Polygon != nil {
			if z.sides, err = polygon(nth(key, i), z.Polygon, true); err != nil {
				return nil, err
			}
			z.box = boxOf(z.Polygon...)
		} else if reach := (Point{z.Radius, z.Radius}); z.Radius >= smallest && z.Radius <= MaxCoordinate {
			z.box = Box{z.Centre.sub(reach), z.Centre.add(reach)}
		} else {
			return nil, faultf(nth(key, i), "its radius is %g, but must be from %g to %g", z.Radius, smallest, float64(MaxCoordinate))
		}
		zones = append(zones, z)
	}
	return zones, nil
}

// middle returns the middle of z's box.
func (z *zone) middle() Point { return z.box.Min.add(z.box.Max).scale(0.5) }

// depth returns p's distance from z's edge, which is negative outside.
func (z *zone) depth(p Point) float64 {
	if z.sides == nil {
		return z.Radius - p.distance(z.Centre)
	}
	least, winding := math.Inf(1), 0
	for i := range z.sides {
		least, winding = min(least, z.sides[i].distance(p)), winding+z.sides[i].winding(p)
	}
	if winding == 0 {
		return -least
	}
	return least
}

func (z *zone) holds(p Point) bool { return z.box.contains(p) && z.depth(p) >= 0 }

// crossed reports whether the way from p to q enters z.
func (z *zone) crossed(p, q Point) bool {
	if b := &z.box; max(p.X, q.X) < b.Min.X || min(p.X, q.X) > b.Max.X || max(p.Y, q.Y) < b.Min.Y || min(p.Y, q.Y) > b.Max.Y {
		return false
	}
	if z.holds(q) || p.distance(q) < touch {
		return z.holds(q)
	}
	way := newSegment(p, q)
	for i := range z.sides {
		if way.meets(&z.sides[i]) {
			return true
		}
	}
	return z.sides == nil && way.distance(z.Centre) <= z.Radius
}

// ending returns how a move from p to q ends, given what the robot then
// touches. It cannot jump the stairs, but it can pass through a goal.
func (rm *Room) ending(p, q Point, contact Contact) Contact {
	if contact == Stairs {
		return contact
	}
	for i := range rm.stairZones {
		if rm.stairZones[i].crossed(p, q) {
			return InStairs
		}
	}
	for i := 0; i < len(rm.goalZones) && contact != Goal; i++ {
		if rm.goalZones[i].holds(q) {
			return InGoal
		}
	}
	return contact
}

// zoneDepth returns how far p is within the zones, which is negative outside.
func zoneDepth(zones []zone, p Point) float64 {
	depth := math.Inf(-1)
	for i := range zones {
		depth = max(depth, zones[i].depth(p))
	}
	return depth
}
