package room

import (
	"fmt"
	"math"
)

// Point is a position or a direction, in metres.
type Point struct{ X, Y float64 }

// String returns the point as a room file has it.
func (p Point) String() string { return fmt.Sprintf("[%g, %g]", p.X, p.Y) }

func (p Point) add(q Point) Point        { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) sub(q Point) Point        { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) scale(k float64) Point    { return Point{k * p.X, k * p.Y} }
func (p Point) dot(q Point) float64      { return p.X*q.X + p.Y*q.Y }
func (p Point) cross(q Point) float64    { return p.X*q.Y - p.Y*q.X }
func (p Point) norm() float64            { return math.Sqrt(p.dot(p)) }
func (p Point) distance(q Point) float64 { return p.sub(q).norm() }

// turn returns p turned by the angle of the unit vector q.
func (p Point) turn(q Point) Point { return Point{p.X*q.X - p.Y*q.Y, p.Y*q.X + p.X*q.Y} }

// Box is a rectangle along the axes.
type Box struct{ Min, Max Point }

func boxOf(points ...Point) Box {
	b := Box{points[0], points[0]}
	for _, p := range points[1:] {
		b = Box{Point{min(b.Min.X, p.X), min(b.Min.Y, p.Y)}, Point{max(b.Max.X, p.X), max(b.Max.Y, p.Y)}}
	}
	return b
}

func (b Box) size() Point { return b.Max.sub(b.Min) }

func (b Box) corners() []Point { return []Point{b.Min, {b.Max.X, b.Min.Y}, b.Max, {b.Min.X, b.Max.Y}} }

func (b Box) contains(p Point) bool {
	return p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y
}

// touch is the distance within which two things touch. It is far above the
// rounding error of a coordinate up to MaxCoordinate.
const touch = 1e-9

// segment is a straight line of positive length.
type segment struct {
	from, to Point
	along    Point // the unit vector from one to the other
	length   float64
}

func newSegment(from, to Point) segment {
	length := from.distance(to)
	return segment{from, to, to.sub(from).scale(1 / length), length}
}

// edges returns the sides of a polygon.
func edges(polygon []Point) []segment {
	sides := make([]segment, len(polygon))
	for i, p := range polygon {
		sides[i] = newSegment(p, polygon[(i+1)%len(polygon)])
	}
	return sides
}

func (s *segment) String() string { return fmt.Sprintf("%v–%v", s.from, s.to) }

// at returns the point at a distance along s.
func (s *segment) at(distance float64) Point { return s.from.add(s.along.scale(distance)) }

// foot returns how far along s's line p lies.
func (s *segment) foot(p Point) float64 { return s.along.dot(p.sub(s.from)) }

// height returns how far to the left of s's line p lies.
func (s *segment) height(p Point) float64 { return s.along.cross(p.sub(s.from)) }

// left returns the unit vector to the left of s.
func (s *segment) left() Point { return Point{-s.along.Y, s.along.X} }

// closest returns the point of s that is closest to p.
func (s *segment) closest(p Point) Point { return s.at(clamp(s.foot(p), 0, s.length)) }

func (s *segment) distance(p Point) float64 { return p.distance(s.closest(p)) }

// crosses reports whether each segment has its ends more than slack to either
// side of the other.
func (s *segment) crosses(t *segment, slack float64) bool {
	apart := func(a, b float64) bool { return a > slack && b < -slack || a < -slack && b > slack }
	return apart(s.height(t.from), s.height(t.to)) && apart(t.height(s.from), t.height(s.to))
}

// meets reports whether two segments have a point in common.
func (s *segment) meets(t *segment) bool {
	return s.crosses(t, 0) || min(s.distance(t.from), s.distance(t.to), t.distance(s.from), t.distance(s.to)) <= touch
}

// winding returns s's share of the number of times that a boundary winds
// anticlockwise round p.
func (s *segment) winding(p Point) int {
	switch {
	case s.from.Y <= p.Y && p.Y < s.to.Y && s.height(p) > 0:
		return 1
	case s.to.Y <= p.Y && p.Y < s.from.Y && s.height(p) < 0:
		return -1
	}
	return 0
}

// signedArea is positive for a polygon that runs anticlockwise.
func signedArea(polygon []Point) (area float64) {
	for i := 2; i < len(polygon); i++ {
		area += polygon[i-1].sub(polygon[0]).cross(polygon[i].sub(polygon[0])) / 2
	}
	return area
}

// clamp is quicker than min and max, which spend instructions on NaN and -0.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}
