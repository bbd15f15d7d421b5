package geom

import "math"

// Adding rounder to a number of ordinary size leaves the nearest integer in the
// sum's low bits, with no branch.
const rounder = 0x1.8p52

// Wrap returns the angle in (-π, π] that equals theta.
func Wrap(theta float64) float64 {
	turns := theta*(1/(2*math.Pi)) + rounder - rounder
	theta -= 2 * math.Pi * turns
	if math.Abs(theta) >= math.Pi {
		return math.Pi
	}
	return theta
}

// AngleFrom returns the anticlockwise turn from one vector to another, within ±π.
func AngleFrom(p, q Point) float64 { return math.Atan2(p.Cross(q), p.Dot(q)) }

const sectors = 512

// sectorVectors has the unit vector of each sector.
var sectorVectors = func() (table [sectors]Point) {
	for k := range table {
		table[k].Y, table[k].X = math.Sincos(2 * math.Pi * float64(k) / sectors)
	}
	return table
}()

// Direction returns the unit vector at angle theta, to within 1e-13. It turns
// the nearest sector's vector by the Taylor series of the small remainder,
// without the branches that make math.Sincos cost as much as a whole step.
func Direction(theta float64) Point {
	sector := theta*(sectors/(2*math.Pi)) + rounder
	nearest := sectorVectors[math.Float64bits(sector)%sectors]
	x := theta - (sector-rounder)*(2*math.Pi/sectors)
	x2 := x * x
	return nearest.Rotate(Point{1 + x2*(x2*(1.0/24)-0.5), x - x*x2*(1.0/6)})
}
