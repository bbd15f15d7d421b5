package room

import (
	"cmp"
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

// ranges returns what a bundle of beams would read without noise, from the first on.
func (rm *Room) ranges(s State, first int) (distances [bundle]float64) {
	beams, heading := rm.beams[first:min(first+bundle, len(rm.beams))], direction(s.Theta)
	if rm.raster != nil && len(beams) > 1 {
		all := [bundle]Point{beams[0], beams[0], beams[0], beams[0]}
		copy(all[:], beams)
		for k, distance := range rm.raster.cast(s.position(), heading, &all) {
			distances[k] = clamp(distance, 0, rm.sight)
		}
		return distances
	}
	for k, beam := range beams {
		distances[k], _ = rm.floor.sweep(s.position(), heading.turn(beam), rm.sight, 0)
	}
	return distances
}

func (rm *Room) deviation(distance float64) float64 { return rm.spec.Lidar.Noise * max(distance, 0.01) }

func (rm *Room) read(distance float64, r *reckon.Rand) Range {
	for {
		if o := distance + rm.deviation(distance)*r.NormFloat64(); o >= 0 {
			return Range(o)
		}
	}
}

// reading returns what o stands for. One from within the robot's own body is a
// wall that is as close as can be, and one from past the lidar's range is that range.
func (rm *Room) reading(o Range) float64 {
	return clamp(float64(o), rm.spec.Robot.Radius/2, cmp.Or(rm.spec.Lidar.MaxRange, math.MaxFloat32))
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
	return m.read(m.ranges(s, 0)[0], r)
}

// SenseLikelihood implements [reckon.Sensor]. It is 0 past six deviations, so
// that a filter that is lost finds out, rather than follow its least wrong
// particle.
func (m Lidar) SenseLikelihood(s State, o Range) float64 {
	if o == MissingRange {
		return 1
	}
	distance := m.ranges(s, 0)[0]
	sigma := m.deviation(distance)
	z := (m.reading(o) - distance) / sigma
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
	var distances [bundle]float64
	for k := range m.beams {
		if k%bundle == 0 {
			distances = m.ranges(s, k)
		}
		o[k] = m.read(distances[k%bundle], r)
	}
	return o
}

// SenseLikelihood implements [reckon.Sensor].
func (m Scanner) SenseLikelihood(s State, o Scan) float64 { return m.likelihood(s, &o) }

// likelihood is not the density of the simulated readings, which would be so
// sharp that no particle fits and one passer-by rules out the truth. Each beam
// counts by Student's t with 4 degrees of freedom, cut off at 6 deviations and
// scaled to at most 1.
func (m Scanner) likelihood(s State, o *Scan) float64 {
	// The likelihood is misfit to the power of -2.5. Most poses are hopeless after half the beams.
	misfit, distances := 1.0, [bundle]float64{}
	for k := 0; k < len(m.beams) && misfit < m.hopeless; k++ {
		if k%bundle == 0 {
			distances = m.ranges(s, k)
		}
		if o[k] == MissingRange {
			continue
		}
		distance := distances[k%bundle]
		// A particle is never quite at the truth, however good the lidar.
		off, sigma, slack := m.reading(o[k])-distance, max(m.spec.Lidar.Noise, 0.05)*distance, m.spec.Robot.Radius/4
		misfit *= 1 + clamp(off*off/(sigma*sigma+slack*slack), 0, 36)/4
	}
	misfit = min(misfit, m.hopeless)
	return 1 / (misfit * misfit * math.Sqrt(misfit))
}

// Usual implements [reckon.Calibrated]. A beam costs the true pose 0.5 nats on
// average, and the belief's spread costs a few in all.
func (m Scanner) Usual(o Scan) float64 {
	nats := 3.0
	for k := range m.beams {
		if o[k] != MissingRange {
			nats += 0.7
		}
	}
	return math.Exp(-nats)
}

// Jitter implements [reckon.Jitterer], for particles that lie close together.
func (m Scanner) Jitter(s State, r *reckon.Rand) State { return m.jitter(s, m.spec.Robot.Radius, r) }

// Coarsen implements [reckon.Coarsener].
func (m Scanner) Coarsen(o Scan) Scan {
	for k := range m.beams {
		o[k] = coarsen(o[k])
	}
	return o
}
