package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// recovery is the state of getting free of what the robot has met.
type recovery struct {
	// While now is before backingUntil, it reverses until forward is down to backTo.
	backingUntil, backTo float64
	// hinderedUntil is when the base's moves show its response again.
	hinderedUntil float64
	// trail is how far it has lately come, and so how far the floor behind it is known to be clear.
	trail float64

	// blocked says that the last command was held back by what is around, as it has been for blockedFor.
	blocked    bool
	blockedFor float64

	// pushed is how far the base should have gone since it was at these two poses.
	pushed                     float64
	pushedOdometry, pushedFrom Pose
}

// recover backs the robot off when it has met something or is pinned.
func (r *Robot) recover(seconds float64) (c Command, ok bool) {
	turned := math.Abs(r.turned - r.last.turned)
	r.trail = geom.Clamp(r.trail+r.forward-r.last.forward-turned*r.limits.Radius/2, 0, 2*r.limits.Radius)
	pinned := r.isPinned(seconds)
	// A switch that stays on while the robot faces its way is met anew.
	pressed := (r.bump.on || r.cliff.on) && r.blocked && r.atRest()
	if r.hit || pinned || pressed {
		r.markAhead()
		r.meet(pinned || pressed)
		r.backOff()
	} else if r.isBlocked(seconds) {
		r.backOff()
	}
	r.blocked = false
	left := r.forward + r.speed.Coast() - r.backTo
	if r.now >= r.backingUntil || left < restDistance {
		r.backingUntil = 0
		return c, false
	}
	r.hinderedUntil = r.now + r.period + r.speed.Latency()
	v := min(r.maxSpeed(), 2*left/r.horizon(r.speed), left/r.period, r.free(math.Pi, hardGap, left)/r.period)
	return Command{Action: room.Action{V: -v}}, true
}

func (r *Robot) backOff() {
	distance := backRadii * r.limits.Radius
	if r.cliff.on {
		distance *= 2
	}
	if !r.scanned || r.floor.HasStairs() {
		distance = min(distance, r.trail)
	}
	r.backTo = r.forward - distance
	r.backingUntil = r.now + backHorizons*r.horizon(r.speed)
	r.pushed = 0
}

// isPinned reports whether the base has long been told to go, and has not: by its
// odometry or, since wheels may spin, by its scans.
func (r *Robot) isPinned(seconds float64) bool {
	if r.pushed == 0 {
		r.pushedOdometry = r.last.travelled
		r.pushedFrom = r.place.Pose
	}
	r.pushed += max(0, r.command.Action.V) * r.speed.Gain() * seconds
	done := r.pushed - max(0, r.speed.Coast())
	if done < pinnedRadii*r.limits.Radius {
		return false
	}
	r.pushed = 0
	moved := r.pushedOdometry.Distance(r.travelled)
	if r.scanned {
		moved = min(moved, r.pushedFrom.Distance(r.place.Pose))
	}
	return moved < pinnedShare*done
}

// isBlocked reports whether what is around has held the robot back for long. Half way
// there, it has the planner go round that.
func (r *Robot) isBlocked(seconds float64) bool {
	if !r.blocked || !r.scanned {
		r.blockedFor = max(0, r.blockedFor-seconds/2)
		return false
	}
	r.blockedFor += seconds
	if r.blockedFor > blockedSeconds/2 {
		rest := r.place.Compose(r.rest)
		for _, p := range r.around {
			if p.X > 0 && p.Norm() < r.limits.Radius+softGap {
				r.unmapped.Feel(seenFrom(rest, p), blockedLife)
			}
		}
		r.changed = true
	}
	if r.blockedFor < blockedSeconds {
		return false
	}
	r.blockedFor = 0
	return true
}

// markAhead marks what the robot has run into, unless the map has it.
func (r *Robot) markAhead() {
	r.dropWay()
	radius := r.limits.Radius
	nearest, away := r.floor.Walls.Slope(position(r.place.Pose))
	if r.cliff.on {
		nearest, away = r.floor.Stairs.Slope(position(r.place.Pose))
	}
	mapped := nearest < radius+touching+spread(r.place) && away.Dot(geom.Direction(r.place.Theta)) < 0
	if mapped && !r.scanned || r.place.P == 0 {
		return
	}
	// A bumper does not say where on its half it was pressed.
	for _, p := range feltShape {
		r.unmapped.Feel(seenFrom(r.place.Pose, p.Scale(radius)), feltLife)
	}
}
