package geom

import (
	"math"
	"strconv"
)

// Point is a position or a direction, in metres.
type Point struct{ X, Y float64 }

// String returns the point as a room file has it.
func (p Point) String() string {
	return "[" + strconv.FormatFloat(p.X, 'f', -1, 64) + ", " + strconv.FormatFloat(p.Y, 'f', -1, 64) + "]"
}

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale returns k·p.
func (p Point) Scale(k float64) Point { return Point{k * p.X, k * p.Y} }

// Dot returns the dot product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Cross returns the cross product, which is positive if q is to the left of p.
func (p Point) Cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

// Norm returns p's length.
func (p Point) Norm() float64 { return math.Sqrt(p.Dot(p)) }

// Distance returns how far q is from p.
func (p Point) Distance(q Point) float64 { return p.Sub(q).Norm() }

// Rotate returns p turned by the angle of the unit vector q.
func (p Point) Rotate(q Point) Point { return Point{p.X*q.X - p.Y*q.Y, p.Y*q.X + p.X*q.Y} }

// reach returns the larger size of p's two coordinates.
func (p Point) reach() float64 { return max(math.Abs(p.X), math.Abs(p.Y)) }

// Box is a rectangle along the axes.
type Box struct{ Min, Max Point }

// BoxOf returns the least box that holds the points, or the zero Box for none.
func BoxOf(points ...Point) Box {
	if len(points) == 0 {
		return Box{}
	}
	b := Box{points[0], points[0]}
	for _, p := range points[1:] {
		b.Min = Point{min(b.Min.X, p.X), min(b.Min.Y, p.Y)}
		b.Max = Point{max(b.Max.X, p.X), max(b.Max.Y, p.Y)}
	}
	return b
}

// Size returns b's width and height.
func (b Box) Size() Point { return b.Max.Sub(b.Min) }

// Diagonal returns the length of b's diagonal.
func (b Box) Diagonal() float64 { return b.Size().Norm() }

// Contains reports whether p is in b or on its edge.
func (b Box) Contains(p Point) bool {
	return p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y
}

func (b Box) middle() Point { return b.Min.Add(b.Max).Scale(0.5) }

func (b Box) corners() []Point { return []Point{b.Min, {b.Max.X, b.Min.Y}, b.Max, {b.Min.X, b.Max.Y}} }

// Clamp limits x to [low, high]. It is quicker than min and max, which spend
// instructions on NaN and -0.
func Clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// signs holds a truth value in its top bit, as a float64 holds its sign. They
// are joined by & and |, so a test of several numbers takes a single branch.
type signs uint64

func negative(x float64) signs { return signs(math.Float64bits(x)) }

// bit returns the truth value as 0 or 1.
func (s signs) bit() uint64 { return uint64(s) >> 63 }

// inRange reports whether 0 ≤ i < n, by one comparison.
func inRange(i, n int) bool { return uint(i) < uint(n) }
