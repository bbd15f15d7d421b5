package room

import (
	"cmp"
	"math"
	"slices"
)

// typed is how far a point may be from a wall that it is meant to lie on, as
// one on a slanted wall is when typed to the centimetre.
func (s *Spec) typed() float64 { return min(0.01, s.Robot.Radius/4) }

// rings checks the spec's polygons and returns their sides. For a map it first
// traces them.
func (s *Spec) rings(goals []zone) (rings [][]segment, err error) {
	if len(s.Walls) == 0 && s.Map == nil {
		return nil, faultf("walls", "missing; a room needs its outline, such as [[0, 0], [8, 0], [8, 5], [0, 5]], or a map")
	}
	if s.Map != nil {
		if len(goals) == 0 {
			return nil, faultf("goals", "missing; a map needs a region of floor as its goal, such as [{centre: [4, 7.5], radius: 0.5}]")
		}
		if err = s.Map.check(); err == nil {
			s.Walls, s.Obstacles, err = s.Map.trace(goals)
		}
		for _, points := range append([][]Point{s.Walls}, s.Obstacles...) {
			rings = append(rings, edges(points))
		}
		return rings, err
	}
	outline, err := polygon("walls", s.Walls, true)
	if err != nil {
		return nil, err
	}
	rings = append(rings, outline)
	for i, points := range s.Obstacles {
		obstacle, err := polygon(nth("obstacles", i), points, false)
		if err != nil {
			return nil, err
		}
		if err := s.checkWithin(nth("obstacles", i), obstacle, outline); err != nil {
			return nil, err
		}
		rings = append(rings, obstacle)
	}
	return rings, nil
}

// walls turns the spec's polygons into walls.
func (s *Spec) walls(goals []zone) ([]wall, error) {
	rings, err := s.rings(goals)
	if err != nil {
		return nil, err
	}
	var walls []wall
	for _, side := range slices.Concat(rings...) {
		walls = append(walls, wall{segment: side})
	}
	if len(s.Goals)+len(goals) == 0 {
		return nil, faultf("goals", "missing; a room needs at least one stretch of wall as its goal, such as [[[8, 0], [8, 5]]]")
	}
	if err := s.mark(walls, "goals", s.Goals, Goal); err != nil {
		return nil, err
	}
	if err := s.mark(walls, "stairs", s.Stairs, Stairs); err != nil {
		return nil, err
	}
	// A corner belongs to both its walls.
	rest := walls
	for _, ring := range rings {
		before := &rest[len(ring)-1]
		for i := range ring {
			if kind := max(before.contactAt(before.length), rest[i].contactAt(0)); kind != Wall {
				before.stretches = append(before.stretches, stretch{before.length, before.length, kind})
				rest[i].stretches = append(rest[i].stretches, stretch{0, 0, kind})
			}
			before = &rest[i]
		}
		rest = rest[len(ring):]
	}
	return walls, nil
}

// distinct returns points without those that repeat the one before.
func distinct(points []Point) []Point {
	return slices.CompactFunc(slices.Clone(points), func(p, q Point) bool { return p.distance(q) < 1e-6 })
}

// polygon returns the sides of a simple polygon, in the direction asked for.
func polygon(key string, points []Point, anticlockwise bool) ([]segment, error) {
	points = distinct(points)
	if n := len(points); n > 1 && len(distinct([]Point{points[0], points[n-1]})) == 1 {
		points = points[:n-1] // closed by hand
	}
	if len(points) < 3 {
		return nil, faultf(key, "a polygon needs at least 3 different points, but this has %d", len(points))
	}
	sides := edges(points)
	if a, b := tangle(sides); a != nil {
		return nil, faultf(key, "the sides %v and %v cross or overlap; list the corners in order round the polygon", a, b)
	}
	if signedArea(points) > 0 != anticlockwise {
		slices.Reverse(points)
		sides = edges(points)
	}
	return sides, nil
}

// tangle returns two sides of a polygon that meet elsewhere than at a shared
// corner, or nil. It compares only sides whose boxes overlap.
func tangle(sides []segment) (a, b *segment) {
	n := len(sides)
	boxes, order := make([]Box, n), make([]int, n)
	for i := range sides {
		boxes[i], order[i] = boxOf(sides[i].from, sides[i].to), i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(boxes[i].Min.X, boxes[j].Min.X) })
	for k, i := range order {
		for _, j := range order[k+1:] {
			if boxes[j].Min.X > boxes[i].Max.X+touch {
				break
			}
			if boxes[j].Min.Y > boxes[i].Max.Y+touch || boxes[i].Min.Y > boxes[j].Max.Y+touch {
				continue
			}
			a, b := &sides[min(i, j)], &sides[max(i, j)]
			if neighbours := (i+1)%n == j || (j+1)%n == i; !neighbours && a.meets(b) ||
				neighbours && a.along.dot(b.along) < 0 && math.Abs(a.along.cross(b.along)) < touch {
				return a, b
			}
		}
	}
	return nil, nil
}

// checkWithin checks that an obstacle does not stick out of the outline.
func (s *Spec) checkWithin(key string, obstacle, outline []segment) error {
	for i := range obstacle {
		side := &obstacle[i]
		for _, p := range [...]Point{side.from, side.at(side.length / 2)} {
			winding, on := 0, false
			for j := range outline {
				w := &outline[j]
				if side.crosses(w, s.typed()) {
					return faultf(key, "its side %v crosses the wall %v; an obstacle may touch the walls but not cross them", side, w)
				}
				winding += w.winding(p)
				on = on || math.Abs(w.height(p)) <= s.typed() && w.distance(p) <= s.typed()
			}
			if winding == 0 && !on {
				return faultf(key, "%v lies outside the walls", p)
			}
		}
	}
	return nil
}

// mark gives the walls under each stretch its kind.
func (s *Spec) mark(walls []wall, key string, stretches [][]Point, kind Contact) error {
	for i, points := range stretches {
		if points = distinct(points); len(points) < 2 {
			return faultf(nth(key, i), "a stretch of wall needs 2 different points")
		}
		for _, line := range edges(points)[:len(points)-1] {
			var covered []stretch // of line
			for j := range walls {
				w := &walls[j]
				part, ok := w.under(&line, s.typed())
				if !ok {
					continue
				}
				if slices.ContainsFunc(w.stretches, func(o stretch) bool {
					return o.kind != kind && min(o.to, part.to)-max(o.from, part.from) > s.typed()
				}) {
					return faultf(nth(key, i), "%v overlaps a goal", &line)
				}
				part.kind = kind
				w.stretches = append(w.stretches, part)
				from, to := line.foot(w.at(part.from)), line.foot(w.at(part.to))
				covered = append(covered, stretch{from: min(from, to), to: max(from, to)})
			}
			if !covers(covered, line.length, 2*s.typed()) {
				return faultf(nth(key, i), "%v is not on a wall; it must run along one, with a point at each corner that it turns", &line)
			}
		}
	}
	return nil
}

// under returns the part of w that line runs along, to within slack.
func (w *wall) under(line *segment, slack float64) (part stretch, ok bool) {
	a, b := w.foot(line.from), w.foot(line.to)
	part = stretch{from: max(0, min(a, b)), to: min(w.length, max(a, b))}
	// A short overlap is a stretch that ends at this wall, unless the wall or
	// the stretch is itself that short.
	if part.to-part.from < min(2*slack, w.length/2, line.length/2) ||
		math.Abs(line.height(w.at(part.from))) > slack || math.Abs(line.height(w.at(part.to))) > slack {
		return part, false
	}
	return part, true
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
