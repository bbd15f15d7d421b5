package localise

import (
	"math"

	"github.com/reckon/reckon/world/room"
)

// matcher fits poses to views of a scan.
type matcher struct {
	*Map
	noise rangeNoise
	// fits holds how well each beam fitted in the last pass, from 0 to 1.
	fits [mostBeams]float64
}

// match is the outcome of fitting a pose.
type match struct {
	gaussian // the posterior, by Laplace's approximation
	// hits is the mean fit of the beams, and through the share that pass through walls.
	hits, through float64
	// crowd is the fit that is granted for beams that end near the robot on nothing in the map.
	crowd float64
	// surprise is how far the pose moved from the prior, and occam how much of
	// the prior it rules out, both in nats.
	surprise, occam float64
	residuals
}

// residuals sums up how far the beams that fit end in front of their walls.
type residuals struct{ weight, sum, squares, variances float64 }

// score is the mean log likelihood of a beam, against that of one which
// something blocks. People and furniture cut beams short every day, but seldom
// does a wall go away.
func (m *match) score() float64 {
	return hitNats*(m.hits*genuine(m.hits)+m.crowd) - throughNats*m.through
}

// genuine returns the share of a view's hits that are no accident. When most
// beams end on people, some of those people stand near a wall.
func genuine(hits float64) float64 { return min(1, square(hits/blindShare)) }

// evidence is the log marginal likelihood of a view.
func (m *match) evidence(v *view) float64 { return v.worth*m.score() - m.surprise - m.occam }

// match finds the pose that best agrees with both a prior and a view, by
// Gauss-Newton steps on point-to-line distances under Geman and McClure's
// robust loss. The loss starts as wide as the prior, and narrows with each step.
func (m *matcher) match(prior gaussian, v *view) match {
	result := match{gaussian: prior}
	if len(v.beams) == 0 {
		m.explainMisses(&result, v)
		return result
	}
	precision := prior.covariance.inverse()
	share := min(1, poseWorth*v.worth/float64(len(v.beams)))
	slack := prior.covariance
	for range mostSteps {
		sums := m.linearise(result.mean, v, &slack)
		result.hits = sums.fits / float64(len(v.beams))
		share := share * genuine(result.hits)
		information := precision.add(sums.hessian.scale(share))
		result.covariance = information.inverse()
		gradient := sums.gradient.scale(share).add(precision.times(result.mean.minus(prior.mean)))
		step := result.covariance.times(gradient).scale(-1)
		result.mean = result.mean.plus(step)
		result.residuals = sums.residuals
		if information.form(step) < settledStep && sums.slack < settledSlack*sums.variances {
			break
		}
		slack = slack.scale(narrowing)
	}
	m.explainMisses(&result, v)
	result.surprise = precision.form(result.mean.minus(prior.mean)) / 2 * v.worth / (share * float64(len(v.beams)))
	result.occam = math.Log(prior.covariance.determinant()/result.covariance.determinant()) / 2
	return result
}

// normalEquations are the sums over the beams for one Gauss-Newton step.
type normalEquations struct {
	hessian  matrix
	gradient vec3
	residuals
	fits  float64
	slack float64 // the part of the residuals' variance that was allowed for the pose's
}

// linearise pairs each beam with a surface, and sums their pulls on the pose.
// slack is the covariance of the pose that the loss allows for.
func (m *matcher) linearise(pose Pose, v *view, slack *matrix) (sums normalEquations) {
	position, heading := pose.position(), unit(pose.Theta)
	var xx, xy, xt, yy, yt, tt, gx, gy, gt float64 // apart, so that they stay in registers
	for k := range v.beams {
		b := &v.beams[k]
		m.fits[k] = 0
		lever, direction := b.end.Rotate(heading), b.direction.Rotate(heading)
		end := position.Add(lever)
		rangeVariance := square(m.noise.relative * b.length)
		near := end
		if rangeVariance > square(noisyReading) {
			// So noisy an end says little about which wall the beam met.
			start := end.Sub(direction.Scale(b.length))
			reach := m.cast(start, direction, 2*b.length)
			near = start.Add(direction.Scale(reach - m.side/2))
			lever = near.Sub(position)
		}
		s := m.facing(near, direction)
		if s == nil {
			continue
		}
		n := s.normal()
		residual := n.Dot(end.Sub(s.position())) + m.noise.depth
		miss := square(residual)
		if beside := math.Abs(n.Cross(near.Sub(s.position()))) - 1.5*m.side; beside > 0 {
			miss += square(beside) // past the end of the wall
		}
		t := lever.Cross(n) // the residual's derivatives are n.x, n.y and t
		variance := m.noise.variance + rangeVariance*square(n.Dot(direction)) + square(bearingNoise*t)
		allowed := n.X*(slack.xx*n.X+2*(slack.xy*n.Y+slack.xt*t)) + n.Y*(slack.yy*n.Y+2*slack.yt*t) + slack.tt*t*t
		width := lossWidth * (variance + allowed)
		inverse := 1 / (width + miss)
		u := width * inverse
		fit := u * u * float64(s.strength)
		m.fits[k] = fit

		w := fit * lossWidth * inverse
		xx += w * n.X * n.X
		xy += w * n.X * n.Y
		xt += w * n.X * t
		yy += w * n.Y * n.Y
		yt += w * n.Y * t
		tt += w * t * t
		gx += w * residual * n.X
		gy += w * residual * n.Y
		gt += w * residual * t

		sums.fits += fit
		sums.weight += w
		sums.sum += w * residual
		sums.squares += w * miss
		sums.variances += w * variance
		sums.slack += w * allowed
	}
	sums.hessian = matrix{xx, xy, xt, yy, yt, tt}
	sums.gradient = vec3{gx, gy, gt}
	return sums
}

// explainMisses sorts the beams that fit no wall into those that something
// blocked and those that passed through a wall.
func (m *matcher) explainMisses(result *match, v *view) {
	position, heading := result.mean.position(), unit(result.mean.Theta)
	share, genuine := 1/float64(max(1, len(v.beams), len(v.open))), genuine(result.hits)
	for k, b := range v.beams {
		wall := 0.0
		if m.fits[k] < looseFit {
			wall = m.blocked(b.seenFrom(position, heading))
		}
		if wall > 0 {
			result.through += share * wall * (1 - m.fits[k]/looseFit)
		} else if b.length < crowdFar {
			nearness := min(1, (crowdFar-b.length)/(crowdFar-crowdNear))
			result.crowd += share * max(0, crowdFit*nearness-m.fits[k]*genuine)
		}
	}
	for _, b := range v.open {
		result.through += share * openBeamTrust * m.blocked(b.seenFrom(position, heading))
	}
	if !m.free(position) {
		result.through += offFloorShare
	}
}

// blocked returns how surely a wall stands in a beam's way, well before its end: 0 if the floor is clear.
func (m *matcher) blocked(b beam) float64 {
	length := b.length - m.noise.tolerance(b.length)
	reach := m.cast(b.start(), b.direction, length)
	if reach >= length {
		return 0
	}
	i, inside := m.index(b.start().Add(b.direction.Scale(reach + m.side/100)))
	if inside && m.cells[i] == room.Occupied {
		return 1
	}
	return frontierStrength
}
