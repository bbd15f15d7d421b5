package geom

import "math"

// Zone is a region of floor: a simple Polygon or, without one, a disc.
type Zone struct {
	Polygon []Point
	Centre  Point
	Radius  float64
}

// zone is a Zone that has been checked.
type zone struct {
	Zone
	sides []Segment // anticlockwise
	box   Box
}

func newZone(key string, z Zone) (zone, error) {
	if z.Polygon != nil {
		sides, err := simplePolygon(key, z.Polygon, anticlockwise)
		return zone{z, sides, BoxOf(z.Polygon...)}, err
	}
	if !(z.Radius >= MinLength && z.Radius <= MaxSize) {
		return zone{}, Faultf(key, "its radius is %g, but must be from %g to %g", z.Radius, MinLength, float64(MaxSize))
	}
	reach := Point{z.Radius, z.Radius}
	return zone{Zone: z, box: Box{z.Centre.Sub(reach), z.Centre.Add(reach)}}, nil
}

// depth returns p's distance from z's edge, which is negative outside.
func (z *zone) depth(p Point) float64 {
	if z.sides == nil {
		return z.Radius - p.Distance(z.Centre)
	}
	least := math.Inf(1)
	winding := 0
	for i := range z.sides {
		least = min(least, z.sides[i].Distance(p))
		winding += z.sides[i].winding(p)
	}
	if winding == 0 {
		return -least
	}
	return least
}

func (z *zone) holds(p Point) bool { return z.box.Contains(p) && z.depth(p) >= 0 }

// crossed reports whether the way from p to q enters z.
func (z *zone) crossed(p, q Point) bool {
	b := &z.box
	if max(p.X, q.X) < b.Min.X || min(p.X, q.X) > b.Max.X || max(p.Y, q.Y) < b.Min.Y || min(p.Y, q.Y) > b.Max.Y {
		return false
	}
	if z.holds(q) {
		return true
	}
	if p.Distance(q) < epsilon {
		return false
	}
	way := NewSegment(p, q)
	for i := range z.sides {
		if way.meets(&z.sides[i]) {
			return true
		}
	}
	return z.sides == nil && way.Distance(z.Centre) <= z.Radius
}

// zones is a union of zones.
type zones []zone

func newZones(key string, list []Zone) (zones, error) {
	var all zones
	for i, given := range list {
		z, err := newZone(nth(key, i), given)
		if err != nil {
			return nil, err
		}
		all = append(all, z)
	}
	return all, nil
}

// depth returns how far p is within the zones, which is negative outside.
func (zs zones) depth(p Point) float64 {
	depth := math.Inf(-1)
	for i := range zs {
		depth = max(depth, zs[i].depth(p))
	}
	return depth
}

// Region is a checked Zone, for use outside a Layout.
type Region struct{ zone zone }

// NewRegion checks a zone. Its error is a *[Fault] with the given key.
func NewRegion(key string, z Zone) (*Region, error) {
	for _, p := range zonePoints([]Zone{z}) {
		if !(p.reach() <= MaxCoordinate) {
			return nil, Faultf(key, "[%g, %g] is not within %g m of the origin", p.X, p.Y, float64(MaxCoordinate))
		}
	}
	checked, err := newZone(key, z)
	return &Region{checked}, err
}

// Depth returns p's distance from the region's edge, which is negative outside.
func (r *Region) Depth(p Point) float64 { return r.zone.depth(p) }

// Box returns the least box that holds the region.
func (r *Region) Box() Box { return r.zone.box }

// Grow returns b with a margin on every side.
func (b Box) Grow(margin float64) Box {
	return Box{b.Min.Sub(Point{margin, margin}), b.Max.Add(Point{margin, margin})}
}
