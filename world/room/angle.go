package room

import "math"

// Adding round to a number of ordinary size leaves the nearest integer in its
// low bits, with no branch.
const round = 0x1.8p52

// wrap returns the angle in (-π, π] that equals theta.
func wrap(theta float64) float64 {
	turns := theta*(1/(2*math.Pi)) + round - round
	if theta -= 2 * math.Pi * turns; math.Abs(theta) >= math.Pi {
		return math.Pi
	}
	return theta
}

// angleFrom returns the anticlockwise turn from one vector to another, within ±π.
func angleFrom(p, q Point) float64 { return math.Atan2(p.cross(q), p.dot(q)) }

const sectors = 512

var compass = func() (table [sectors]Point) {
	for k := range table {
		table[k].Y, table[k].X = math.Sincos(2 * math.Pi * float64(k) / sectors)
	}
	return table
}()

// direction returns the unit vector at angle theta, to within 1e-13.
// It turns the nearest of a table's vectors by the small remainder,
// without the branches that make math.Sincos cost as much as a whole step.
func direction(theta float64) Point {
	k := theta*(sectors/(2*math.Pi)) + round
	d := compass[math.Float64bits(k)%sectors]
	x := theta - (k-round)*(2*math.Pi/sectors)
	x2 := x * x
	return d.turn(Point{1 + x2*(x2*(1.0/24)-0.5), x - x*x2*(1.0/6)})
}
