package localise

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
)

// rangeNoise is how readings scatter about the map's walls. It is estimated as the robot goes.
type rangeNoise struct {
	// variance is that of the distance from a beam's end to its wall, at short range.
	variance float64
	// relative is a reading's own deviation, as a share of its length.
	relative float64
	// depth is how far behind the map's surfaces the beams end, on average.
	depth float64
}

// tolerance is how far from a wall a reading of some length may end and still be of that wall.
func (n *rangeNoise) tolerance(length float64) float64 {
	return 3 * math.Sqrt(n.variance+square(n.relative*length))
}

// learn moves towards the residuals of a pose that is trusted, on a map with cells of a side.
func (n *rangeNoise) learn(r residuals, rate, side float64) {
	if r.weight == 0 {
		return
	}
	n.depth = geom.Clamp(n.depth-rate*r.sum/r.weight, -side/2, side)
	excess := geom.Clamp(residualInflation*r.squares/r.variances, 0, 3) - 1
	n.variance = geom.Clamp(n.variance*(1+rate*excess), square(leastWallNoise*side), square(mostWallNoise*side))
}

// roughness estimates a lidar's relative noise with no map, from how far each
// reading lies from the mean of its neighbours. It needs closely spaced beams.
func roughness(s *Scan) (relative float64, ok bool) {
	if math.Abs(s.AngleIncrement) > denseIncrement {
		return 0, false
	}
	var buffer [64]float64
	bends := buffer[:0]
	for i := 1; i < len(s.Ranges)-1; i += 1 + len(s.Ranges)/len(buffer) {
		if s.Returned(i-1) && s.Returned(i) && s.Returned(i+1) {
			bends = append(bends, math.Abs(s.Ranges[i-1]+s.Ranges[i+1]-2*s.Ranges[i])/s.Ranges[i])
		}
	}
	if len(bends) < len(buffer)/4 {
		return 0, false
	}
	slices.Sort(bends)
	// Clutter bends a scan too, so take a low quantile.
	const lowerThird = 0.4307 * 2.449 // of unit normal noise: that quantile of |z|, times √6
	return bends[len(bends)/3] / lowerThird, true
}

// odometryNoise is how a robot's true moves differ from what its wheels reckon.
// It too is estimated as the robot goes.
type odometryNoise struct {
	// scale multiplies the usual variances: along the heading, across it, and of the heading.
	scale vec3
	// The steady errors: of distance by the metre, and of heading by the metre and by the radian.
	stretch, drift, overturn slope
}

// slope is a least-squares line through the origin, which forgets old points.
type slope struct{ value, weight float64 }

// learn takes the error that remained at x after value was applied.
func (s *slope) learn(x, remaining float64) {
	s.weight = min(s.weight+math.Abs(x), calibrationMemory)
	s.value += math.Copysign(1, x) * geom.Clamp(remaining, -math.Abs(x), math.Abs(x)) / (s.weight + calibrationPrior)
	s.value = geom.Clamp(s.value, -mostCalibration, mostCalibration)
}

// correct returns a reckoned move without its steady errors.
func (n *odometryNoise) correct(move Pose) Pose {
	extra := n.drift.value*move.X + n.overturn.value*move.Theta
	way := move.position().Scale(1 + n.stretch.value).Rotate(unit(extra / 2))
	return Pose{way.X, way.Y, move.Theta + extra}
}

// covariance returns that of a move, in the frame where it ends. It is
// proportional to the move, so that the rate of the odometry does not matter.
func (n *odometryNoise) covariance(move Pose) matrix {
	distance, turn := move.position().Norm(), math.Abs(move.Theta)
	return matrix{
		xx: n.scale[0] * (square(slipPerMetre)*distance + square(slipPerRadian)*turn),
		yy: n.scale[1] * (square(slipPerMetre)*distance + square(slipPerRadian)*turn),
		tt: n.scale[2] * (square(spinPerMetre)*distance + square(spinPerRadian)*turn),
	}
}

// predict returns a belief after a move whose own covariance is given.
func predict(g gaussian, move Pose, noise matrix) gaussian {
	heading := unit(g.mean.Theta)
	way := move.position().Rotate(heading)
	// What is left of the steady errors adds to the deviations, not to the variances.
	distance := way.Norm()
	noise.xx += 2 * steadyError * distance * math.Sqrt(g.covariance.form(vec3{heading.X, heading.Y, 0}))
	noise.tt += 2 * steadyError * distance * math.Sqrt(g.covariance.tt)
	// Half of the noise comes early enough to swing the move sideways.
	noise = noise.turn(heading).scale(0.5)
	return gaussian{g.mean.plus(vec3{way.X, way.Y, move.Theta}), g.covariance.add(noise).carry(way).add(noise)}
}

// learn takes how a scan corrected the belief after a move.
func (n *odometryNoise) learn(move Pose, prior, posterior gaussian, rate float64) {
	back := unit(-prior.mean.Theta)
	change := posterior.mean.minus(prior.mean)
	shift := vec{X: change[0], Y: change[1]}.Rotate(back)
	change = vec3{shift.X, shift.Y, change[2]}
	before, after := prior.covariance.turn(back), posterior.covariance.turn(back)

	// A correction's variance should be what the scan took from the belief's.
	variances := vec3{before.xx, before.yy, before.tt}
	taken := variances.add(vec3{after.xx, after.yy, after.tt}.scale(-1))
	for k := range n.scale {
		excess := (correctionInflation*square(change[k]) - taken[k]) / variances[k]
		n.scale[k] = geom.Clamp(n.scale[k]*(1+rate*min(excess, 8)), leastOdometryScale, mostOdometryScale)
	}
	if taken[0] > variances[0]/10 {
		n.stretch.learn(move.X, change[0])
	}
	if taken[2] > variances[2]/10 && math.Abs(move.X) > math.Abs(move.Theta) {
		n.drift.learn(move.X, change[2])
	} else if taken[2] > variances[2]/10 {
		n.overturn.learn(move.Theta, change[2])
	}
}
