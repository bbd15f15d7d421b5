package room

import (
	"math"

	"github.com/reckon/reckon"
)

// MaxBeams is the most beams that a lidar can have.
const MaxBeams = 64

// Beams describes a lidar. Each beam measures the distance from the robot's
// centre to a wall.
type Beams struct {
	Count int
	// Field is the angle that they span. If that is a whole turn, the first
	// points ahead; otherwise the first is the rightmost and the last the
	// leftmost. They follow anticlockwise, evenly spaced.
	Field float64
	// Noise is the deviation of a reading as a share of the distance. The noise
	// is normal, and cut off at 0.
	Noise float64
	// MaxRange, unless 0, is what a beam reads if the wall is farther.
	MaxRange float64
}

// directions returns the beams' unit vectors for a robot that heads along x.
func (b Beams) directions() (list []Point) {
	first, gap := 0.0, 2*math.Pi/float64(b.Count)
	// A whole turn is often typed as 6.28.
	if b.Count > 1 && b.Field < 2*math.Pi-0.01 {
		first, gap = -b.Field/2, b.Field/float64(b.Count-1)
	}
	for k := range b.Count {
		list = append(list, direction(first+gap*float64(k)))
	}
	return list
}

// Range is a beam's reading, in metres.
type Range float64

// MissingRange stands for no reading.
const MissingRange Range = -1

// Range returns the distance from the robot's centre to the wall ahead.
func (rm *Room) Range(s State) float64 {
	distance, _ := rm.floor.sweep(s.position(), direction(s.Theta), rm.floor.box.size().norm(), 0)
	return distance
}

// beam returns what the k'th beam would read without noise.
func (rm *Room) beam(p, heading Point, k int) float64 {
	distance, _ := rm.floor.sweep(p, heading.turn(rm.beams[k]), rm.sight, 0)
	return distance
}

func (rm *Room) deviation(distance float64) float64 { return rm.spec.Lidar.Noise * max(distance, 0.01) }

func (rm *Room) read(distance float64, r *reckon.Rand) Range {
	for {
		if o := distance + rm.deviation(distance)*r.NormFloat64(); o >= 0 {
			return Range(o)
		}
	}
}

// misfit returns by how many deviations a reading is off, and the deviation. A
// reading from within the robot's own body counts as a wall that is as close
// as can be, and one from past the lidar's range as that range.
func (rm *Room) misfit(o Range, distance float64) (z, sigma float64) {
	reading, sigma := max(float64(o), rm.spec.Robot.Radius/2), rm.deviation(distance)
	if rm.spec.Lidar.MaxRange > 0 {
		reading = min(reading, rm.sight)
	}
	return (reading - distance) / sigma, sigma
}

// coarsen rounds to the nearest power of √2, for classes about 3.5 of the
// paper's deviations wide.
func coarsen(o Range) Range {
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

// Lidar is the [reckon.Model] of a room whose robot has one beam.
type Lidar struct{ *Room }

// Step implements [reckon.Model].
func (m Lidar) Step(s State, a Action, r *reckon.Rand) (next State, o Range, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Sense(next, r), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Lidar) Likelihood(_ Action, next State, o Range) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (m Lidar) Sense(s State, r *reckon.Rand) Range {
	return m.read(m.beam(s.position(), direction(s.Theta), 0), r)
}

// SenseLikelihood implements [reckon.Sensor]. It is 0 past six deviations, so
// that a filter that is lost finds out, rather than follow its least wrong
// particle.
func (m Lidar) SenseLikelihood(s State, o Range) float64 {
	if o == MissingRange {
		return 1
	}
	z, sigma := m.misfit(o, m.beam(s.position(), direction(s.Theta), 0))
	if !(o >= 0 && math.Abs(z) <= 6) {
		return 0
	}
	return math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
}

// Coarsen implements [reckon.Coarsener].
func (Lidar) Coarsen(o Range) Range { return coarsen(o) }

// Scan has a reading for each beam, and then zeros.
type Scan [MaxBeams]Range

// Scanner is the [reckon.Model] of a room whose robot has several beams.
type Scanner struct{ *Room }

// Step implements [reckon.Model].
func (m Scanner) Step(s State, a Action, r *reckon.Rand) (next State, o Scan, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Sense(next, r), reward, done
}

// Likelihood implements [reckon.Observer].
func (m Scanner) Likelihood(_ Action, next State, o Scan) float64 { return m.likelihood(next, &o) }

// Sense implements [reckon.Sensor].
func (m Scanner) Sense(s State, r *reckon.Rand) (o Scan) {
	for k := range m.beams {
		o[k] = m.read(m.beam(s.position(), direction(s.Theta), k), r)
	}
	return o
}

// SenseLikelihood implements [reckon.Sensor].
func (m Scanner) SenseLikelihood(s State, o Scan) float64 { return m.likelihood(s, &o) }

func (m Scanner) likelihood(s State, o *Scan) float64 {
	likelihood, heading := 1.0, direction(s.Theta)
	for k := range m.beams {
		if o[k] == MissingRange {
			continue
		}
		z, sigma := m.misfit(o[k], m.beam(s.position(), heading, k))
		likelihood *= math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
	}
	return likelihood
}

// Coarsen implements [reckon.Coarsener].
func (m Scanner) Coarsen(o Scan) Scan {
	for k := range m.beams {
		o[k] = coarsen(o[k])
	}
	return o
}
