package robot

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/contact"
	"github.com/reckon/reckon/robot/localise"
)

// beliefs are the two filters. Both follow the odometry until the first scan.
type beliefs struct {
	lidar *localise.Filter
	// touch is nil once there has been a scan.
	touch       *contact.Filter
	hypotheses  []Estimate // scratch
	weighedDock bool
	// hint is the start pose, if one was given.
	hint *Pose
}

// belief is what driving needs of either filter.
type belief interface {
	Estimate() Estimate
	// Near returns the place about a pose.
	Near(Pose) Estimate
	Sample(*reckon.Rand) Pose
}

func (b *beliefs) belief() belief {
	if b.touch != nil {
		return b.touch
	}
	return lidarBelief{b}
}

// share returns the part of the belief of which something holds.
func (b *beliefs) share(holds func(Pose) bool) float64 {
	belief := b.belief()
	rand := new(reckon.Rand)
	n := 0.0
	for range shareDraws {
		if holds(belief.Sample(rand)) {
			n++
		}
	}
	return n / shareDraws
}

// places returns the lidar's hypotheses, the likeliest first, until the next call.
func (b *beliefs) places() []Estimate {
	b.hypotheses = b.lidar.Hypotheses(b.hypotheses[:0])
	return b.hypotheses
}

type lidarBelief struct{ *beliefs }

func (b lidarBelief) Estimate() Estimate         { return b.lidar.Estimate() }
func (b lidarBelief) Sample(r *reckon.Rand) Pose { return b.lidar.Sample(r) }

func (b lidarBelief) Near(p Pose) (place Estimate) {
	for _, h := range b.places() {
		switch {
		case !samePlace(h.Pose, p):
		case place.P == 0:
			place = h
		default:
			place.P += h.P
		}
	}
	return place
}

func samePlace(p, q Pose) bool {
	return p.Distance(q) < localise.PlaceRadius && math.Abs(geom.Wrap(p.Theta-q.Theta)) < localise.PlaceAngle
}

// spread returns the deviation of an estimate's position, along the axis where it is greatest.
func spread(e Estimate) float64 {
	xx, xy, yy := e.Covariance[0], e.Covariance[1], e.Covariance[4]
	return math.Sqrt((xx+yy)/2 + math.Hypot((xx-yy)/2, xy))
}
