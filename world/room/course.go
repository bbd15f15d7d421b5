package room

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// Leg is a macro-action: an action that is repeated until the robot bumps, or
// for a number of steps.
type Leg struct {
	action Action
	steps  int32
	// push reverses that: the action is repeated until the robot comes free of
	// the wall. It then knows its angle to the wall, and has paid for no bump.
	push bool
}

// Courses is a room with a bumper as a macro.World, whose events are bumps.
// All of it follows from the spec, and nothing in it favours a direction.
type Courses struct {
	*Room
	*sites
	// stride is the steps of a leg, so that a few legs cross the room.
	stride int32
	cost   float64
}

// NewCourses returns the macro-actions of a room. Their rewards are not discounted.
func NewCourses(rm *Room) *Courses {
	c := &Courses{Room: rm.undiscounted(), sites: rm.newSites(), stride: int32(clamp(math.Round(rm.crossing()/5), 1, 64))}
	c.cost = c.estimateCost()
	return c
}

// Cost implements macro.World.
func (c *Courses) Cost() float64 { return c.cost }

// Unit implements macro.World: a tenth of the goal, unless the way there weighs more.
func (c *Courses) Unit() float64 {
	return max(math.Abs(c.spec.Rewards.Goal), -50*c.spec.Rewards.Step) / 10
}

// estimateCost counts what makes a leg slow: many steps, many walls in all or
// within reach of a bump, and noise.
func (c *Courses) estimateCost() float64 {
	crowd := 0.0
	for _, p := range c.places {
		near := slices.IndexFunc(c.floor.near(p.at), func(n neighbour) bool { return float64(n.distance) > c.spec.Robot.Radius })
		crowd += float64(near) / float64(len(c.places))
	}
	move := max(clamp(math.Sqrt(float64(len(c.floor.walls))/12), 1, 4), crowd/2)
	if c.noisy {
		move += 0.5
	}
	// Where every move ends at a wall, a push never comes free and takes all its steps.
	steps := max((1+float64(c.stride))/2, min(1/c.crossing(), 6))
	return steps * move
}

// Run implements macro.World.
func (c *Courses) Run(s State, l Leg, r *reckon.Rand) (next State, reward float64, event, done bool) {
	for steps := l.steps; steps > 0; steps-- {
		next, gain, done := c.Move(s, l.action, r)
		switch reward += gain; {
		case done:
			return next, reward, false, true
		case next.Contact == Clear && l.push:
			return next, reward, false, false
		case next.Contact == Wall && l.action.V > 0 && (!l.push || s.Contact == Clear || steps == 1):
			return next, reward, true, false
		}
		s = next
	}
	return s, reward, false, false
}

// Onward implements macro.World: full speed ahead.
func (c *Courses) Onward() Leg { return Leg{action: Action{V: c.spec.Robot.MaxSpeed}, steps: c.stride} }

// Once implements macro.World.
func (*Courses) Once(a Action) Leg { return Leg{action: a, steps: 1} }

// Split implements macro.World.
func (*Courses) Split(l Leg) (first Action, rest Leg, more bool) {
	l.steps--
	return l.action, l, l.steps > 0
}

// Openings implements macro.World: to either side, follow the wall loosely or
// closely, or bounce off it.
func (c *Courses) Openings() (courses [][]Leg) {
	for _, side := range []float64{1, -1} {
		courses = append(courses, []Leg{c.push(side, 1)}, []Leg{c.push(side/2, 1)}, c.turn(nil, 2*side, 0))
	}
	return courses
}

// push returns the leg that turns until it is free, at shares of the room's
// usual turn rate and speed.
func (c *Courses) push(turn, speed float64) Leg {
	a := Action{speed * c.actions[2].V, turn * c.actions[2].Omega}
	return Leg{a, int32(min(math.Ceil(2*math.Pi/math.Abs(a.Omega*c.spec.DT)), 64)), true}
}

// turn appends the legs that turn by an angle at a speed. A turn on the spot
// drives off in its last step.
func (c *Courses) turn(legs []Leg, angle, speed float64) []Leg {
	steps := int32(clamp(math.Ceil(math.Abs(angle)/(c.spec.Robot.MaxTurnRate*c.spec.DT)), 1, 256))
	a := Action{speed, angle / float64(steps) / c.spec.DT}
	if speed == 0 {
		if steps > 1 {
			legs = append(legs, Leg{action: a, steps: steps - 1})
		}
		return append(legs, c.Once(Action{c.spec.Robot.MaxSpeed, a.Omega}))
	}
	for each := max(c.stride, steps/8); steps > 0; steps -= each {
		legs = append(legs, Leg{action: a, steps: min(steps, each)})
	}
	return legs
}
