package geom

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Segment is a straight line of positive length.
type Segment struct {
	From, To Point
	Along    Point // the unit vector from one to the other
	Length   float64
}

// NewSegment returns the segment between two different points.
func NewSegment(from, to Point) Segment {
	length := from.Distance(to)
	return Segment{from, to, to.Sub(from).Scale(1 / length), length}
}

func (s *Segment) String() string { return fmt.Sprintf("%v–%v", s.From, s.To) }

func (s *Segment) ends() []Point { return []Point{s.From, s.To} }

// At returns the point at a distance along s.
func (s *Segment) At(distance float64) Point { return s.From.Add(s.Along.Scale(distance)) }

// Foot returns how far along s's line p lies.
func (s *Segment) Foot(p Point) float64 { return s.Along.Dot(p.Sub(s.From)) }

// Height returns how far to the left of s's line p lies.
func (s *Segment) Height(p Point) float64 { return s.Along.Cross(p.Sub(s.From)) }

// Left returns the unit vector to the left of s.
func (s *Segment) Left() Point { return Point{-s.Along.Y, s.Along.X} }

// Closest returns the point of s that is closest to p.
func (s *Segment) Closest(p Point) Point { return s.At(Clamp(s.Foot(p), 0, s.Length)) }

// Distance returns how far p is from s.
func (s *Segment) Distance(p Point) float64 { return p.Distance(s.Closest(p)) }

// crosses reports whether each segment has its ends more than slack to either
// side of the other.
func (s *Segment) crosses(t *Segment, slack float64) bool {
	apart := func(a, b float64) bool { return a > slack && b < -slack || a < -slack && b > slack }
	return apart(s.Height(t.From), s.Height(t.To)) && apart(t.Height(s.From), t.Height(s.To))
}

// gap returns the distance between two segments.
func (s *Segment) gap(t *Segment) float64 {
	if s.crosses(t, 0) {
		return 0
	}
	return min(s.Distance(t.From), s.Distance(t.To), t.Distance(s.From), t.Distance(s.To))
}

// meets reports whether two segments have a point in common.
func (s *Segment) meets(t *Segment) bool { return s.gap(t) <= epsilon }

// reverses reports whether two segments run in opposite directions.
func (s *Segment) reverses(t *Segment) bool {
	return s.Along.Dot(t.Along) < 0 && math.Abs(s.Along.Cross(t.Along)) < epsilon
}

// winding returns s's share of the number of times that a boundary winds
// anticlockwise round p.
func (s *Segment) winding(p Point) int {
	switch {
	case s.From.Y <= p.Y && p.Y < s.To.Y && s.Height(p) > 0:
		return 1
	case s.To.Y <= p.Y && p.Y < s.From.Y && s.Height(p) < 0:
		return -1
	}
	return 0
}

// edges returns the sides of a polygon.
func edges(polygon []Point) []Segment {
	sides := make([]Segment, len(polygon))
	for i, p := range polygon {
		sides[i] = NewSegment(p, polygon[(i+1)%len(polygon)])
	}
	return sides
}

// signedArea is positive for a polygon that runs anticlockwise.
func signedArea(polygon []Point) (area float64) {
	for i := 2; i < len(polygon); i++ {
		area += polygon[i-1].Sub(polygon[0]).Cross(polygon[i].Sub(polygon[0])) / 2
	}
	return area
}

func coincide(p, q Point) bool { return p.Distance(q) < samePoint }

// distinct returns points without those that repeat the one before.
func distinct(points []Point) []Point { return slices.CompactFunc(slices.Clone(points), coincide) }

// The directions in which a polygon may run.
const anticlockwise, clockwise = true, false

// simplePolygon checks a polygon, and returns its sides in the direction asked for.
func simplePolygon(key string, points []Point, direction bool) ([]Segment, error) {
	points = distinct(points)
	if n := len(points); n > 1 && coincide(points[0], points[n-1]) {
		points = points[:n-1] // closed by hand
	}
	if len(points) < 3 {
		return nil, Faultf(key, "a polygon needs at least 3 different points, but this has %d", len(points))
	}
	if err := CheckSize(key, BoxOf(points...)); err != nil {
		return nil, err
	}
	sides := edges(points)
	if a, b := selfIntersection(sides); a != nil {
		return nil, Faultf(key, "the sides %v and %v cross or overlap; list the corners in order round the polygon", a, b)
	}
	if runs := signedArea(points) > 0; runs != direction {
		slices.Reverse(points)
		sides = edges(points)
	}
	return sides, nil
}

// CheckSize refuses a box that is wider or higher than MaxSize.
func CheckSize(key string, b Box) error {
	if size := b.Size().reach(); !(size <= MaxSize) {
		return Faultf(key, "it spans %.6g m, but the limit is %g m; lengths are in metres", size, float64(MaxSize))
	}
	return nil
}

// selfIntersection returns two sides of a polygon that meet elsewhere than at a
// shared corner, or nil. It compares only sides whose boxes overlap.
func selfIntersection(sides []Segment) (a, b *Segment) {
	n := len(sides)
	boxes := make([]Box, n)
	order := make([]int, n)
	for i := range sides {
		boxes[i] = BoxOf(sides[i].From, sides[i].To)
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(boxes[i].Min.X, boxes[j].Min.X) })
	for k, i := range order {
		for _, j := range order[k+1:] {
			if boxes[j].Min.X > boxes[i].Max.X+epsilon {
				break
			}
			if boxes[j].Min.Y > boxes[i].Max.Y+epsilon || boxes[i].Min.Y > boxes[j].Max.Y+epsilon {
				continue
			}
			a, b := &sides[min(i, j)], &sides[max(i, j)]
			adjacent := (i+1)%n == j || (j+1)%n == i
			if adjacent && a.reverses(b) || !adjacent && a.meets(b) {
				return a, b
			}
		}
	}
	return nil, nil
}
