package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/obstacle"
	"github.com/reckon/reckon/robot/internal/route"
	"github.com/reckon/reckon/world/room"
)

// follow drives along the way to the planner's destination. It reports whether the robot is at its end.
func (r *Robot) follow() (c Command, ended bool) {
	rest := r.place.Compose(r.rest)
	r.plan(position(rest))
	switch {
	case !r.hasWay && !r.stuck:
		return Command{Waiting: searching}, false
	case !r.hasWay:
		return Command{Waiting: noWay}, false
	}
	waypoint := r.planner.Waypoint(position(rest), r.reach())
	way := r.planner.Way
	last := waypoint == way[len(way)-1]
	if g, _ := r.goals.nearest(waypoint); last && g != nil && g.region != nil && g.middle.Distance(waypoint) < r.floor.Side {
		waypoint = g.middle
	}
	to := relativeTo(rest, waypoint)
	if last && to.Norm() < wayEnd {
		return Command{}, true
	}
	distance := to.Norm()
	if !last {
		distance += r.limits.Radius // the way goes on, though it bends
	}
	return Command{Action: r.steer(r.avoid(math.Atan2(to.Y, to.X), to.Norm()), distance)}, false
}

// plan keeps the way from a point up to date.
func (r *Robot) plan(from geom.Point) {
	if r.detour && !r.exploring {
		r.planner.SetDestination(r.goals)
		r.detour = false
		r.dropWay()
	}
	if r.hasWay && r.planner.Follow(from) > max(r.limits.Radius, r.reach()/2) {
		r.hasWay = false
	}
	due := r.now-r.plannedAt >= replanSeconds
	if !r.planning && (r.hasWay && r.changed && due || !r.hasWay && (due || !r.stuck)) {
		r.scratch = r.unmapped.Points(r.scratch[:0])
		r.planner.Begin(from, route.Conditions{
			Obstacles:   r.scratch,
			Doubtful:    !r.scanned,
			Uncertainty: uncertainties * spread(r.place),
		})
		r.planning = true
		r.changed = false
	}
	if !r.planning {
		return
	}
	if status := r.planner.Advance(); status != route.Searching {
		r.planning = false
		r.plannedAt = r.now
		r.hasWay = status == route.Found
		r.stuck = !r.hasWay
	}
}

// free returns how far the robot can go from rest at an angle, with a gap to all around it.
func (r *Robot) free(angle, gap, limit float64) float64 {
	return obstacle.Free(r.around, geom.Direction(angle), r.limits.Radius+gap, limit)
}

// avoid returns the angle from rest at which the robot gets nearest to a point, given by
// its bearing and distance, past what is around it.
func (r *Robot) avoid(bearing, distance float64) float64 {
	if r.free(bearing, softGap, distance) == distance {
		return bearing
	}
	best, most := bearing, 0.0
	for k := -swerves; k <= swerves; k++ {
		off := float64(k) * widestSwerve / swerves
		angle := bearing + off
		free := max(r.free(angle, softGap, distance), tightShare*r.free(angle, hardGap, distance))
		if gain := free * math.Cos(off) * (1 - turnAversion*math.Abs(geom.Wrap(angle))); gain > most {
			best, most = angle, gain
		}
	}
	return best
}

// steer returns the rates that take the robot some way at an angle from rest, as fast as is safe.
func (r *Robot) steer(angle, distance float64) room.Action {
	angle = geom.Wrap(angle)
	omega := r.turnTo(r.rest.Theta + angle)
	horizon := r.horizon(r.speed)
	// The base lags the turn, so what is left of that counts as being off course too.
	off := (math.Abs(angle) + math.Abs(r.rest.Theta)/2) / offCourse
	v := min(r.maxSpeed(), distance/horizon) * max(0, 1-off*off)
	if r.bump.on || r.cliff.on {
		v = 0
	}
	limit := r.maxSpeed() * horizon
	for _, heading := range [...]float64{-r.rest.Theta / 2, 0, omega * r.period} {
		v = min(v, r.free(heading, hardGap, limit)/horizon, max(r.crawl(), r.free(heading, softGap, limit)/horizon))
	}
	v = min(v, r.passingSpeed())
	if v > 0 && r.floor.HasStairs() && r.cliff.present && r.stairsMayBeAhead(limit) {
		v = min(v, r.cliffSpeed())
	}
	r.blocked = off < 1 && v < blockedShare*min(r.crawl(), distance/horizon)
	return room.Action{V: v, Omega: omega}
}

// passingSpeed is the most at which the robot passes what is around it. A base's acceleration
// has a limit, so at speed it strays farther from its commands than its model says.
func (r *Robot) passingSpeed() float64 {
	square := math.Inf(1)
	for _, p := range r.around {
		square = min(square, p.Dot(p))
	}
	gap := max(0, math.Sqrt(square)-r.limits.Radius-hardGap/2)
	return max(r.crawl(), math.Sqrt(2*passingBraking*gap))
}

// cliffSpeed is that from which the robot stops before its centre is where its front edge felt a cliff.
func (r *Robot) cliffSpeed() float64 {
	return r.limits.Radius / (cliffPeriods*r.period + r.speed.Latency())
}

// stairsMayBeAhead reports whether the robot may meet stairs within a distance of rest.
// With only a bumper it always may, since it can be sure of a place and wrong.
func (r *Robot) stairsMayBeAhead(distance float64) bool {
	if !r.scanned || r.place.P < sureShare {
		return true
	}
	ahead := seenFrom(r.place.Pose, geom.Point{X: r.rest.X + distance/2})
	return r.floor.Stairs.At(ahead) < distance/2+stairsRadii*r.limits.Radius
}
