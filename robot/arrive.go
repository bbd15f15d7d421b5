package robot

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// arrival is the state of the last part of an errand.
type arrival struct {
	// ended says that the robot has come to the end of its way, and parked that it stays at a goal.
	ended, parked bool
	// docking says that it creeps up to a wall goal, with creep metres left before it must be touching.
	docking bool
	creep   float64
}

// arrive stops the robot at a goal and turns it as asked, if it is sure to be at one.
func (r *Robot) arrive(seconds float64) (c Command, ok bool) {
	if r.dock.on && r.place.P == 0 {
		return Command{Waiting: searching}, true
	}
	g, _ := r.goals.nearest(position(r.place.Pose))
	if g == nil || r.place.P == 0 {
		r.arrival = arrival{}
		return c, false
	}
	if r.docking && r.creep > 0 && !r.hit && !r.bump.on && !r.dock.on {
		return r.creepTo(g, seconds), true
	}
	r.parked = r.isAt(g)
	r.docking = false
	if !r.parked {
		return c, false
	}
	// One corner looks much like another, so a place must have held for a look all round.
	field := math.Abs(r.scan.AngleIncrement) * float64(len(r.scan.Ranges))
	if r.scanned && !r.dock.on && field+r.surveyed < wholeSurvey {
		return r.lookAround(), true
	}
	if r.dock.on && !r.dockedBefore && !slices.Contains(r.docks, g) && len(r.docks) < len(r.given)+mostDocks {
		r.docks = append(slices.Clip(r.docks), g)
	}
	r.hasWay = false
	r.exploration = exploration{}
	r.recovery = recovery{}
	if g.heading != nil {
		off := geom.Wrap(*g.heading - r.place.Theta)
		if r.command.Arrived && math.Abs(off) < lostHeading {
			return Command{Arrived: true}, true
		}
		if math.Abs(geom.Wrap(off-r.rest.Theta)) > onHeading {
			return Command{Action: room.Action{Omega: r.turnTo(off)}}, true
		}
	}
	return Command{Arrived: r.command.Arrived || r.atRest()}, true
}

// isAt reports whether the robot is sure enough that it is at a goal, and far enough in, to stay.
func (r *Robot) isAt(g *goal) bool {
	within := func(depth float64) float64 {
		return r.share(func(p Pose) bool {
			facing := g.heading == nil || math.Abs(geom.Wrap(p.Theta-r.place.Theta)) < knownHeading
			return facing && r.goals.Depth(position(p)) > depth
		})
	}
	isDock := slices.Contains(r.docks, g)
	if r.dock.on && (isDock || !r.dockedBefore) {
		return within(-dockSlack) > keptShare
	}
	missing := r.dock.present && isDock // a contact that should be on
	if missing && !r.scanned {
		return false
	}
	if g.region == nil {
		return (r.parked || r.docking || r.bump.on) && within(-touching) > sureShare
	}
	if r.parked {
		return within(0) > keptShare
	}
	depth := g.depth(position(r.place.Compose(r.rest)))
	if !r.ended && (missing || depth < min(wellInside*g.deepest, goalEdge+uncertainties*spread(r.place))) {
		return false
	}
	if !r.scanned {
		return within(0) > sureByTouch
	}
	return within(min(spread(r.place), g.deepest/2)) > sureShare
}

// endWay is called at the end of the way to the goals. It reports whether there is more to try there.
func (r *Robot) endWay() (more bool) {
	g, _ := r.goals.nearest(position(r.place.Pose))
	first := !r.ended
	r.ended = true
	if first && g != nil && g.region == nil {
		r.docking = true
		r.creep = g.gap(position(r.place.Pose)) + touching + uncertainties*spread(r.place)
	}
	return first
}

// creepTo turns the robot to a wall goal, and drives gently at it.
func (r *Robot) creepTo(g *goal, seconds float64) Command {
	r.creep -= r.command.Action.V * r.speed.Gain() * seconds
	to := relativeTo(r.place.Pose, g.wall.Closest(position(r.place.Pose)))
	angle := math.Atan2(to.Y, to.X)
	a := room.Action{Omega: r.turnTo(angle)}
	if math.Abs(angle) < offCourse/2 && !r.cliff.on {
		a.V = min(r.crawl(), r.cliffSpeed())
	}
	return Command{Action: a}
}
