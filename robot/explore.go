package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/floor"
	"github.com/reckon/reckon/robot/internal/obstacle"
	"github.com/reckon/reckon/world/room"
)

// exploration is the state of a robot that drives to learn where it is.
type exploration struct {
	// exploring says that the planner's destination is a vantage point.
	exploring bool
	// lookedFor is how far the robot has turned on the spot, with no place to trust.
	lookedFor float64
	// roaming, unless 0, is how far it means to go from probeFrom.
	roaming float64

	// probing says that it drives straight until it meets something, from probeFrom, by odometry.
	probing   bool
	probeFrom Pose
	// probes counts those since it last made for the goal, and owed those that it must make before it does again.
	probes, owed int
	// setbacks counts the bumps since it was at setbackAt, by odometry.
	setbacks  int
	setbackAt Pose
}

// driveBySight is the policy of a robot with a lidar. It makes for the goal from the
// likeliest place, which mostly shows whether that is right. If it gets there and is still
// in doubt, it goes where the rival place would look different. With no place to speak
// of, or no way from a doubtful one, it roams by its scans alone.
func (r *Robot) driveBySight() Command {
	known := 0.0
	for _, place := range r.places() {
		known += place.P
	}
	mayFall := r.floor.HasStairs() && !r.cliff.present && known < knownShare
	if mayFall || r.place.P == 0 || r.place.P < trustedShare && r.lookedFor < lookTurn {
		if r.lookedFor > lostTurn {
			return Command{Waiting: lost}
		}
		return r.lookAround()
	}
	inDoubt := r.place.P < sureShare
	if !inDoubt {
		r.exploration = exploration{}
	}
	if r.roaming > 0 || r.place.P < roamingShare {
		return r.roam()
	}
	command, ended := r.follow()
	switch {
	case inDoubt && r.stuck:
		r.dropWay()
		r.exploring = false
		return r.roam()
	case r.exploring && ended:
		r.exploring = false
		r.ended = false
	case inDoubt && ended && r.lookedFor < lookTurn:
		return r.lookAround()
	case inDoubt && ended:
		r.exploring = true
		r.detour = true
		r.planner.SetDestination(r.vantage())
		r.dropWay()
	case ended && !r.endWay():
		command.Waiting = unsure
		if g, _ := r.goals.nearest(position(r.place.Pose)); g != nil && g.region == nil {
			r.ended = false // so that it tries for the wall again
		}
	}
	return command
}

// roam drives some way in a direction that the last scan shows to be open.
func (r *Robot) roam() Command {
	rest := r.travelled.Compose(r.rest)
	if r.roaming <= 0 {
		r.scratch = append(r.scratch[:0], r.around...)
		for beam := range r.scan.Ranges {
			if p, met := r.end(beam); met {
				r.scratch = append(r.scratch, relativeTo(rest, seenFrom(r.scanPose, p)))
			}
		}
		most := -1.0
		for range probeAngles {
			angle := (2*r.rand.Float64() - 1) * math.Pi
			free := obstacle.Free(r.scratch, geom.Direction(angle), r.limits.Radius+softGap, longestRoam)
			if worth := free * (2 + math.Cos(angle)); worth > most {
				most = worth
				r.roaming = max(free, r.limits.Radius)
				r.probeFrom = rest.Compose(Pose{Theta: angle})
			}
		}
	}
	since := r.probeFrom.To(rest)
	a := r.steer(r.avoid(-since.Theta, r.reach()), math.Inf(1))
	if position(since).Norm() > r.roaming-r.limits.Radius/2 || r.blocked {
		r.roaming = 0
	}
	return Command{Action: a}
}

func (r *Robot) lookAround() Command {
	r.lookedFor += math.Abs(r.turned - r.last.turned)
	return Command{Action: room.Action{Omega: min(r.maxTurnRate(), lookStep/r.period)}}
}

// vantage returns a place to go to, near by, from which the walls would look otherwise
// if the robot were in the likeliest other place.
func (r *Robot) vantage() spot {
	rival := r.place.Pose
	for _, place := range r.places() {
		if !samePlace(place.Pose, r.place.Pose) {
			rival = place.Pose
			break
		}
	}
	best := spot{position(r.place.Pose), r.floor}
	most := math.Inf(-1)
	for range vantages {
		p := r.floor.Draw(&r.rand)
		if min(r.floor.Walls.At(p), r.floor.Stairs.At(p)) < r.limits.Radius+standOff {
			continue
		}
		to := relativeTo(r.place.Pose, p)
		move := Pose{X: to.X, Y: to.Y}
		unlike := r.unlikeness(r.place.Compose(move), rival.Compose(move)) + r.rand.Float64()/vantageBeams
		if score := unlike * min(to.Norm(), 1) / (to.Norm() + vantageDistance); score > most {
			best.at = p
			most = score
		}
	}
	return best
}

// unlikeness returns the share of directions in which two poses see different walls.
func (r *Robot) unlikeness(p, q Pose) (share float64) {
	look := func(from Pose, angle float64) float64 {
		return r.floor.Walls.Cast(position(from), geom.Direction(from.Theta+angle), r.floor.Side/2, vantageRange)
	}
	for k := range vantageBeams {
		angle := 2 * math.Pi * float64(k) / vantageBeams
		if math.Abs(look(p, angle)-look(q, angle)) > r.limits.Radius {
			share += 1.0 / vantageBeams
		}
	}
	return share
}

// spot is a [route.Destination] of about a cell.
type spot struct {
	at    geom.Point
	floor *floor.Floor
}

func (s spot) Boxes() []geom.Box            { return []geom.Box{geom.BoxOf(s.at).Grow(s.floor.Radius)} }
func (s spot) Penalty(p geom.Point) float64 { return p.Distance(s.at) }
