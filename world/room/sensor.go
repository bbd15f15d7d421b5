package room

import (
	"math"

	"github.com/reckon/reckon"
)

// Bump is a bumper's reading.
type Bump uint8

// The bumper is Pressed while the robot touches anything.
const (
	Released Bump = iota
	Pressed
	MissingBump
)

// Bumper is the [reckon.Model] of a room whose robot feels only contact.
type Bumper struct{ *Room }

func feel(s State) Bump { return Bump(min(s.Contact, Wall)) }

// Step implements [reckon.Model].
func (m Bumper) Step(s State, a Action, r *reckon.Rand) (next State, o Bump, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, feel(next), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Bumper) Likelihood(_ Action, next State, o Bump) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (Bumper) Sense(s State, _ *reckon.Rand) Bump { return feel(s) }

// SenseLikelihood implements [reckon.Sensor].
func (Bumper) SenseLikelihood(s State, o Bump) float64 {
	if o == feel(s) || o == MissingBump {
		return 1
	}
	return 0
}

// Range is a lidar's reading, in metres.
type Range float64

// MissingRange stands for no reading.
const MissingRange Range = -1

// Lidar is the [reckon.Model] of a room whose robot measures the distance to
// the wall ahead, with normal noise of a tenth of that distance, cut off at 0.
type Lidar struct{ *Room }

const lidarNoise = 0.1

func deviation(distance float64) float64 { return lidarNoise * max(distance, 0.01) }

// Step implements [reckon.Model].
func (m Lidar) Step(s State, a Action, r *reckon.Rand) (next State, o Range, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Sense(next, r), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Lidar) Likelihood(_ Action, next State, o Range) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (m Lidar) Sense(s State, r *reckon.Rand) Range {
	distance := m.Range(s)
	for {
		if o := distance + deviation(distance)*r.NormFloat64(); o >= 0 {
			return Range(o)
		}
	}
}

// SenseLikelihood implements [reckon.Sensor]. It is 0 past six deviations, so
// that a filter that is lost finds out, rather than follow its least wrong
// particle. A reading from within the robot's own body counts as a wall that
// is as close as can be.
func (m Lidar) SenseLikelihood(s State, o Range) float64 {
	if o == MissingRange {
		return 1
	}
	distance := m.Range(s)
	sigma := deviation(distance)
	z := (max(float64(o), m.spec.Robot.Radius/2) - distance) / sigma
	if !(o >= 0 && math.Abs(z) <= 6) {
		return 0
	}
	return math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
}

// Coarsen implements [reckon.Coarsener]. It rounds to the nearest power of √2,
// for classes about 3.5 deviations wide.
func (Lidar) Coarsen(o Range) Range {
	if o <= 0 {
		return o
	}
	const fourthRootOf2 = 1.189207115002721
	fraction, exponent := math.Frexp(float64(o) * fourthRootOf2)
	if fraction < math.Sqrt2/2 {
		return Range(math.Ldexp(0.5, exponent))
	}
	return Range(math.Ldexp(math.Sqrt2/2, exponent))
}
