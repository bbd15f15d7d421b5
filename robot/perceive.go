package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
)

// perceive brings the obstacles up to date, and gathers those around the robot.
func (r *Robot) perceive(seconds float64) {
	// What was met nearby goes stale as the odometry drifts, more than with time.
	r.nearby.Age(seconds + math.Abs(r.forward-r.last.forward)*staleSecondsPerMetre)
	if r.stuck {
		seconds *= stuckAgeing
	}
	r.unmapped.Age(seconds)
	r.around = r.around[:0]
	if !r.scanned || len(r.goals) == 0 {
		return
	}
	if r.freshScan {
		r.freshScan = false
		r.markNearby()
		r.markUnmapped()
	}
	rest := r.travelled.Compose(r.rest)
	r.around = r.nearby.Points(r.around)
	for i, p := range r.around {
		r.around[i] = relativeTo(rest, p)
	}
	r.gatherStairs()
}

// reach is how far ahead the robot steers for.
func (r *Robot) reach() float64 {
	return max(reachRadii*r.limits.Radius, reachHorizons*r.maxSpeed()*r.horizon(r.speed))
}

// end returns where a beam of the last scan ended in the base's frame, and whether it met
// anything outside the robot. Neighbours on the same surface are averaged in, against the noise.
func (r *Robot) end(beam int) (p geom.Point, met bool) {
	scan := &r.scan
	length := scan.RangeMin
	if scan.Returned(beam) {
		own := scan.Ranges[beam]
		width := int(min(smoothedWidth/(own*math.Abs(scan.AngleIncrement)), mostSmoothed))
		sum, n := 0.0, 0.0
		for k := max(beam-width, 0); k <= min(beam+width, len(scan.Ranges)-1); k++ {
			if math.Abs(scan.Ranges[k]-own) < smoothedDepth && scan.Returned(k) {
				sum += scan.Ranges[k]
				n++
			}
		}
		length = sum / n
	} else if !math.IsInf(scan.Ranges[beam], -1) {
		return p, false
	}
	p = seenFrom(scan.Beam(beam), geom.Point{X: length})
	return p, p.Norm() > ownBody*r.limits.Radius
}

func (r *Robot) markNearby() {
	r.nearby.Sweep(&r.scan, r.scanPose)
	limit := r.reach() + 2*r.limits.Radius + math.Abs(r.rest.X) + position(r.scan.Mount.Pose).Norm()
	for beam, metres := range r.scan.Ranges {
		if metres < limit {
			if p, met := r.end(beam); met {
				r.nearby.See(seenFrom(r.scanPose, p))
			}
		}
	}
}

func (r *Robot) markUnmapped() {
	if r.place.P < roamingShare {
		return
	}
	from := r.place.Compose(r.travelled.To(r.scanPose))
	if r.unmapped.Sweep(&r.scan, from) > 0 {
		r.changed = true
	}
	r.beams = r.lidar.Unexplained(r.beams[:0], &r.scan, from)
	for _, beam := range r.beams {
		if r.scan.Ranges[beam] < markedReaches*r.reach() {
			if p, met := r.end(beam); met {
				r.unmapped.See(seenFrom(from, p))
				r.changed = true
			}
		}
	}
}

// gatherStairs adds the edge of the stairs, which a lidar does not see, wherever any
// plausible place would have it.
func (r *Robot) gatherStairs() {
	const probes = 24
	if !r.floor.HasStairs() {
		return
	}
	stairs, reach := r.floor.Stairs, r.reach()+r.limits.Radius
	for _, place := range r.places() {
		rest := place.Compose(r.rest)
		if place.P < plausible || stairs.At(position(rest)) > reach {
			continue
		}
		margin := min(uncertainties*spread(place), r.limits.Radius)
		for k := range probes + 1 {
			p := position(rest)
			if k < probes {
				direction := geom.Direction(2 * math.Pi * float64(k) / probes)
				p = p.Add(direction.Scale(stairs.Cast(p, direction, margin, reach)))
			}
			if distance, away := stairs.Slope(p); distance < reach {
				r.around = append(r.around, relativeTo(rest, p.Sub(away.Scale(max(distance-margin, geom.MinLength)))))
			}
		}
	}
}
