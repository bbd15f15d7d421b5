package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// lidar simulates and weighs the readings of any number of beams. [Lidar] and
// [Scanner] give it the type of their observation.
type lidar struct {
	Beams
	floor      *geom.Floor
	raster     *geom.Raster // on a map
	directions []Point      // in the robot's frame
	sight      float64      // how far a beam reaches
	radius     float64      // the robot's
	misfitCap  float64
}

func newLidar(spec *Spec, layout *geom.Layout) lidar {
	l := lidar{
		Beams:      spec.Lidar,
		floor:      layout.Floor,
		directions: spec.Lidar.Directions(),
		sight:      cmp.Or(spec.Lidar.MaxRange, layout.Floor.Box.Diagonal()),
		radius:     spec.Robot.Radius,
		misfitCap:  math.Exp(capBase + capPerBeam*float64(spec.Lidar.Count)),
	}
	l.Count = min(l.Count, robot.MaxBeams) // a Real robot may have more than a Scan holds
	if spec.Map != nil && spec.Sensor == LidarSensor {
		l.raster = geom.NewRaster(spec.Map)
	}
	return l
}

// Angles returns the angle of the first beam from straight ahead, and that from each to the next.
func (b Beams) Angles() (first, gap float64) {
	// A whole turn is often typed as 6.28.
	if b.Count > 1 && b.Field < 2*math.Pi-0.01 {
		return -b.Field / 2, b.Field / float64(b.Count-1)
	}
	return 0, 2 * math.Pi / float64(b.Count)
}

// Directions returns the beams' directions for a robot that heads along x.
func (b Beams) Directions() (list []Point) {
	first, gap := b.Angles()
	for k := range b.Count {
		list = append(list, geom.Direction(first+gap*float64(k)))
	}
	return list
}

// cast returns what a bundle of beams would read without noise, from the first on.
func (l *lidar) cast(s State, first int) (distances [geom.Bundle]float64) {
	beams := l.directions[first:min(first+geom.Bundle, len(l.directions))]
	heading := geom.Direction(s.Theta)
	if l.raster != nil && len(beams) > 1 {
		bundle := [geom.Bundle]Point{beams[0], beams[0], beams[0], beams[0]}
		copy(bundle[:], beams)
		for k, distance := range l.raster.Cast(s.Position(), heading, &bundle) {
			distances[k] = geom.Clamp(distance, 0, l.sight)
		}
		return distances
	}
	for k, beam := range beams {
		distances[k], _ = l.floor.Sweep(s.Position(), heading.Rotate(beam), l.sight, 0)
	}
	return distances
}

// deviation is that of a reading. As in the paper, it has a least value.
func (l *lidar) deviation(distance float64) float64 { return l.Noise * max(distance, 0.01) }

// disturb draws the reading of a beam that meets a wall at a distance.
func (l *lidar) disturb(distance float64, r *reckon.Rand) Range {
	for {
		if o := distance + l.deviation(distance)*r.NormFloat64(); o > 0 {
			return Range(o)
		}
	}
}

// distance returns what a reading stands for. One from within the robot's own
// body is a wall that is as close as can be, and one from past the lidar's range
// is that range.
func (l *lidar) distance(o Range) float64 {
	return geom.Clamp(float64(o), l.radius/2, cmp.Or(l.MaxRange, math.MaxFloat32))
}

// density is that of the first beam's reading, cut off at maxDeviations.
func (l *lidar) density(s State, o Range) float64 {
	if !o.Returned() {
		return 1
	}
	expected := l.cast(s, 0)[0]
	sigma := l.deviation(expected)
	z := (l.distance(o) - expected) / sigma
	if !(math.Abs(z) <= maxDeviations) {
		return 0
	}
	return math.Exp(-z*z/2) / (sigma * math.Sqrt(2*math.Pi))
}

// fit is the product over the beams of (1 + z²/4)^-2.5, for a reading that is z
// deviations off: Student's t with 4 degrees of freedom, scaled to at most 1.
func (l *lidar) fit(s State, o *Scan) float64 {
	var distances [geom.Bundle]float64
	misfit := 1.0
	for k := 0; k < l.Count && misfit < l.misfitCap; k++ {
		if k%geom.Bundle == 0 {
			distances = l.cast(s, k)
		}
		if !o[k].Returned() {
			continue
		}
		expected := distances[k%geom.Bundle]
		off := l.distance(o[k]) - expected
		sigma := max(l.Noise, minScanNoise) * expected
		slack := scanSlack * l.radius
		misfit *= 1 + geom.Clamp(off*off/(sigma*sigma+slack*slack), 0, maxDeviations*maxDeviations)/4
	}
	misfit = min(misfit, l.misfitCap)
	return 1 / (misfit * misfit * math.Sqrt(misfit))
}

// coarsen rounds to the nearest power of √2, for classes about 3.5 of the
// paper's deviations wide.
func coarsen(o Range) Range {
	if !o.Returned() {
		return robot.MissingRange
	}
	const fourthRootOf2 = 1.189207115002721
	fraction, exponent := math.Frexp(float64(o) * fourthRootOf2)
	if fraction < math.Sqrt2/2 {
		return Range(math.Ldexp(0.5, exponent))
	}
	return Range(math.Ldexp(math.Sqrt2/2, exponent))
}

// Lidar is the [reckon.Model] of a room whose robot has one beam, as in the paper.
type Lidar struct{ *Room }

// Step implements [reckon.Model].
func (m Lidar) Step(s State, a Action, r *reckon.Rand) (next State, o Range, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Sense(next, r), reward, done
}

// Likelihood implements [reckon.Observer]. It is the reading's density, but 0
// past six deviations, so that a filter that is lost finds out, rather than
// follow its least wrong particle.
func (m Lidar) Likelihood(_ Action, next State, o Range) float64 { return m.lidar.density(next, o) }

// Sense implements [reckon.Sensor].
func (m Lidar) Sense(s State, r *reckon.Rand) Range { return m.lidar.disturb(m.lidar.cast(s, 0)[0], r) }

// SenseLikelihood implements [reckon.Sensor].
func (m Lidar) SenseLikelihood(s State, o Range) float64 { return m.lidar.density(s, o) }

// Coarsen implements [reckon.Coarsener].
func (Lidar) Coarsen(o Range) Range { return coarsen(o) }

// Scanner is the [reckon.Model] of a room whose robot has several beams.
type Scanner struct{ *Room }

// Step implements [reckon.Model].
func (m Scanner) Step(s State, a Action, r *reckon.Rand) (next State, o Scan, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Sense(next, r), reward, done
}

// Likelihood implements [reckon.Observer]. It is not the density of the simulated
// readings, which would be so sharp that no particle fits and one passer-by rules
// out the truth. Each beam counts by a heavy-tailed curve whose peak is 1.
func (m Scanner) Likelihood(_ Action, next State, o Scan) float64 { return m.lidar.fit(next, &o) }

// Sense implements [reckon.Sensor].
func (m Scanner) Sense(s State, r *reckon.Rand) (o Scan) {
	var distances [geom.Bundle]float64
	for k := range m.lidar.Count {
		if k%geom.Bundle == 0 {
			distances = m.lidar.cast(s, k)
		}
		o[k] = m.lidar.disturb(distances[k%geom.Bundle], r)
	}
	return o
}

// SenseLikelihood implements [reckon.Sensor].
func (m Scanner) SenseLikelihood(s State, o Scan) float64 { return m.lidar.fit(s, &o) }

// Usual implements [reckon.Calibrated].
func (m Scanner) Usual(o Scan) float64 {
	nats := float64(usualNats)
	for _, reading := range o[:m.lidar.Count] {
		if reading.Returned() {
			nats += usualNatsPerBeam
		}
	}
	return math.Exp(-nats)
}

// Jitter implements [reckon.Jitterer], for particles that lie close together.
func (m Scanner) Jitter(s State, r *reckon.Rand) State { return m.jitter(s, m.spec.Robot.Radius, r) }

// Coarsen implements [reckon.Coarsener].
func (m Scanner) Coarsen(o Scan) Scan {
	for k := range m.lidar.Count {
		o[k] = coarsen(o[k])
	}
	return o
}
