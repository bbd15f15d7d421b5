package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/obstacle"
)

// driveByTouch is the policy of a robot with only a bumper. While it is unsure of its
// place it probes: it drives straight until it meets something, in the direction that
// teaches it most for the time. Otherwise it makes for the goal.
func (r *Robot) driveByTouch() Command {
	if !r.probing {
		needed := trustedByTouch * math.Pow(impatience, float64(r.probes))
		if r.hasWay {
			needed = min(needed, keptByTouch)
		}
		if r.owed == 0 && r.place.P > needed {
			command, ended := r.follow()
			if r.stuck && r.place.P > sureShare && r.floor.Walls.At(position(r.place.Pose)) > 0 {
				return command
			}
			if !r.stuck && (!ended || r.endWay()) {
				return command
			}
			r.owed = probesAfterMiss
		}
		if !r.atRest() {
			return Command{}
		}
		r.beginProbe()
	}
	since := r.probeFrom.To(r.travelled.Compose(r.rest))
	if since.X > longestProbe || r.mayFallBlind() {
		r.probing = false
		return Command{}
	}
	return Command{Action: r.steer(-since.Theta, math.Inf(1))}
}

// meet notes that the robot has run into something, or cannot get free of it.
func (r *Robot) meet(held bool) {
	wasProbing := r.probing
	r.probing = false
	r.roaming = 0
	r.ended = false
	if r.setbackAt.Distance(r.travelled) > setbackRadii*r.limits.Radius || wasProbing {
		r.setbacks = 0
		r.setbackAt = r.travelled
	}
	r.setbacks++
	if held || r.setbacks > mostSetbacks {
		r.owed = max(r.owed, 1)
	}
	// Even if it has no idea where it is, the next probe must not be into the same thing.
	if !r.scanned {
		for _, p := range feltShape {
			r.nearby.Feel(seenFrom(r.travelled, p.Scale(r.limits.Radius)), nearbyLayer.MostLife)
		}
	}
}

// mayFallBlind reports whether a robot with no cliff sensor is likely to be heading for the stairs.
func (r *Robot) mayFallBlind() bool {
	if !r.floor.HasStairs() || r.cliff.present || r.command.Action.V <= 0 {
		return false
	}
	ahead := geom.Point{X: r.rest.X + r.limits.Radius}
	return r.share(func(p Pose) bool { return r.floor.Stairs.At(seenFrom(p, ahead)) < r.limits.Radius }) > blindRisk
}

func (r *Robot) beginProbe() {
	if r.hasWay || r.ended {
		r.probes = 0
	}
	r.probes++
	r.owed = max(0, r.owed-1)
	r.dropWay()
	r.arrival = arrival{}

	var poses [probeDraws]Pose
	for i := range poses {
		poses[i] = r.Sample(&r.rand)
	}
	r.scratch = r.nearby.Points(r.scratch[:0])
	for i, p := range r.scratch {
		r.scratch[i] = relativeTo(r.travelled, p)
	}
	best, most := math.Pi, math.Inf(-1)
	first := r.rand.Float64()
	for k := range probeAngles {
		angle := geom.Wrap(2 * math.Pi * (first + float64(k)) / probeAngles)
		worth := r.probeWorth(poses[:], angle)
		if obstacle.Free(r.scratch, geom.Direction(angle), r.limits.Radius, r.reach()) < r.reach() {
			worth--
		}
		if worth > most {
			best, most = angle, worth
		}
	}
	r.probing = true
	r.probeFrom = r.travelled.Compose(Pose{Theta: best})
}

// probeWorth returns the nats a second that a probe at an angle would teach, less its risk.
// What it teaches is the entropy of the distance at which it ends, in bins as wide as that is noisy.
func (r *Robot) probeWorth(poses []Pose, angle float64) float64 {
	var bins [64]float64
	share := 1 / float64(len(poses))
	length, risk := 0.0, 0.0
	for _, p := range poses {
		direction := geom.Direction(p.Theta + angle)
		distance := r.floor.Walls.Cast(position(p), direction, r.limits.Radius, longestProbe)
		if r.floor.HasStairs() {
			if drop := r.floor.Stairs.Cast(position(p), direction, r.limits.Radius+touching, distance); drop < distance {
				distance = drop
				risk += share
			}
		}
		length += distance * share
		bins[int(math.Log1p(distance*probeWidening/probeBin)/probeWidening)] += share
	}
	entropy := 0.0
	for _, p := range bins {
		if p > 0 {
			entropy -= p * math.Log(p)
		}
	}
	if !r.cliff.present {
		risk *= blindRiskFactor
	}
	seconds := length/r.maxSpeed() + math.Abs(angle)/r.maxTurnRate() + probeHorizons*r.horizon(r.speed)
	return (entropy - riskNats*risk) / seconds
}
