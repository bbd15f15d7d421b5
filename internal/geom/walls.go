package geom

import (
	"cmp"
	"math"
	"slices"
)

// slack is how far a point may be from a wall that it is meant to lie on.
func (p *Plan) slack() float64 { return min(typingError, p.Radius/4) }

// walls turns the plan's polygons into walls, with their goals and stairs.
func (p *Plan) walls(goalZones zones) ([]Side, error) {
	rings, err := p.rings(goalZones)
	if err != nil {
		return nil, err
	}
	if len(p.Goals)+len(goalZones) == 0 {
		return nil, Faultf("goals", "missing; a room needs at least one stretch of wall as its goal, "+
			"such as [[[8, 0], [8, 5]]]")
	}
	walls := plainWalls(slices.Concat(rings...))
	if err := p.mark(walls, "goals", p.Goals, Goal); err != nil {
		return nil, err
	}
	if err := p.mark(walls, "stairs", p.Stairs, Stairs); err != nil {
		return nil, err
	}
	rest := walls
	for _, ring := range rings {
		shareCorners(rest[:len(ring)])
		rest = rest[len(ring):]
	}
	return walls, nil
}

// shareCorners makes a corner that is a goal or stairs so on both its walls.
func shareCorners(ring []Side) {
	before := &ring[len(ring)-1]
	for i := range ring {
		after := &ring[i]
		if kind := max(before.contactAt(before.Length), after.contactAt(0)); kind != Wall {
			before.stretches = append(before.stretches, stretch{before.Length, before.Length, kind})
			after.stretches = append(after.stretches, stretch{0, 0, kind})
		}
		before = after
	}
}

// rings checks the outline and the obstacles, and returns the sides of each.
func (p *Plan) rings(goalZones zones) ([][]Segment, error) {
	if p.Map != nil {
		return p.traceRings(goalZones)
	}
	if len(p.Walls) == 0 {
		return nil, Faultf("walls", "missing; a room needs its outline, such as [[0, 0], [8, 0], [8, 5], [0, 5]], or a map")
	}
	outline, err := simplePolygon("walls", p.Walls, anticlockwise)
	if err != nil {
		return nil, err
	}
	rings := [][]Segment{outline}
	for i, points := range p.Obstacles {
		obstacle, err := simplePolygon(nth("obstacles", i), points, clockwise)
		if err != nil {
			return nil, err
		}
		if err := p.checkWithin(nth("obstacles", i), obstacle, outline); err != nil {
			return nil, err
		}
		rings = append(rings, obstacle)
	}
	return rings, nil
}

// traceRings is rings for a map. It fills in the plan's Walls and Obstacles.
func (p *Plan) traceRings(goalZones zones) (rings [][]Segment, err error) {
	if len(goalZones) == 0 {
		return nil, Faultf("goals", "missing; a map needs a region of floor as its goal, "+
			"such as [{centre: [4, 7.5], radius: 0.5}]")
	}
	if err := p.Map.check(); err != nil {
		return nil, err
	}
	p.Walls, p.Obstacles, err = p.Map.trace(goalZones)
	if err != nil {
		return nil, err
	}
	rings = append(rings, edges(p.Walls))
	for _, points := range p.Obstacles {
		rings = append(rings, edges(points))
	}
	return rings, nil
}

// checkWithin checks that an obstacle does not stick out of the outline.
func (p *Plan) checkWithin(key string, obstacle, outline []Segment) error {
	slack := p.slack()
	for i := range obstacle {
		side := &obstacle[i]
		for _, q := range [...]Point{side.From, side.At(side.Length / 2)} {
			winding := 0
			onWall := false
			for j := range outline {
				w := &outline[j]
				if side.crosses(w, slack) {
					return Faultf(key, "its side %v crosses the wall %v; "+
						"an obstacle may touch the walls but not cross them", side, w)
				}
				winding += w.winding(q)
				onWall = onWall || math.Abs(w.Height(q)) <= slack && w.Distance(q) <= slack
			}
			if winding == 0 && !onWall {
				return Faultf(key, "%v lies outside the walls", q)
			}
		}
	}
	return nil
}

// mark gives the walls under each polyline its kind.
func (p *Plan) mark(walls []Side, key string, polylines [][]Point, kind Contact) error {
	for i, points := range polylines {
		points = distinct(points)
		if len(points) < 2 {
			return Faultf(nth(key, i), "a stretch of wall needs 2 different points")
		}
		for _, line := range edges(points)[:len(points)-1] {
			if err := markLine(walls, nth(key, i), &line, kind, p.slack()); err != nil {
				return err
			}
		}
	}
	return nil
}

func markLine(walls []Side, key string, line *Segment, kind Contact, slack float64) error {
	var covered []stretch // of line
	for j := range walls {
		w := &walls[j]
		part, ok := w.under(line, slack)
		if !ok {
			continue
		}
		for _, other := range w.stretches {
			if other.kind != kind && min(other.to, part.to)-max(other.from, part.from) > slack {
				return Faultf(key, "%v overlaps a goal", line)
			}
		}
		part.kind = kind
		w.stretches = append(w.stretches, part)
		from, to := line.Foot(w.At(part.from)), line.Foot(w.At(part.to))
		covered = append(covered, stretch{from: min(from, to), to: max(from, to)})
	}
	if !covers(covered, line.Length, 2*slack) {
		return Faultf(key, "%v is not on a wall; it must run along one, with a point at each corner that it turns", line)
	}
	return nil
}

// under returns the part of w that line runs along, to within slack.
func (w *Side) under(line *Segment, slack float64) (part stretch, ok bool) {
	a, b := w.Foot(line.From), w.Foot(line.To)
	part = stretch{from: max(0, min(a, b)), to: min(w.Length, max(a, b))}
	// A short overlap is a stretch that ends at this wall, unless the wall or the
	// stretch is itself that short.
	short := part.to-part.from < min(2*slack, w.Length/2, line.Length/2)
	apart := math.Abs(line.Height(w.At(part.from))) > slack || math.Abs(line.Height(w.At(part.to))) > slack
	return part, !short && !apart
}

// covers reports whether parts leave no gap above slack in [0, length].
func covers(parts []stretch, length, slack float64) bool {
	slices.SortFunc(parts, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	reached := 0.0
	for _, p := range parts {
		if p.from <= reached+slack {
			reached = max(reached, p.to)
		}
	}
	return len(parts) > 0 && reached >= length-slack
}
