package room

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
)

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
func (m Lidar) Likelihood(_ Action, next State, o Range) float64 { return m.SenseLikelihood(next, o) }

// Sense implements [reckon.Sensor].
func (m Lidar) Sense(s State, r *reckon.Rand) Range { return m.lidar.disturb(m.lidar.cast(s, 0)[0], r) }

// SenseLikelihood implements [reckon.Sensor].
func (m Lidar) SenseLikelihood(s State, o Range) float64 {
	return m.lidar.density(m.lidar.cast(s, 0)[0], o)
}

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
func (m Scanner) Likelihood(_ Action, next State, o Scan) float64 {
	return m.lidar.scanLikelihood(next, &o)
}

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
func (m Scanner) SenseLikelihood(s State, o Scan) float64 { return m.lidar.scanLikelihood(s, &o) }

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
