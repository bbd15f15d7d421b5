package room

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// Vary implements macro.World. It makes one random change, mostly a small
// one. Changes that keep the rest of the course where it was gain the most.
func (c *Courses) Vary(dst, course []Leg, s State, r *reckon.Rand) []Leg {
	robot, legs := c.spec.Robot, append(dst, course...)
	for len(legs) < 4 {
		legs = append(legs, c.Onward())
	}
	// Sizes of all scales.
	first, angle := &legs[0], r.NormFloat64()*r.Float64()
	switch r.IntN(16) {
	case 0, 1:
		c.bend(first, 0.4*angle)
	case 2, 3: // shift sideways
		c.bend(first, 0.4*angle)
		c.bend(&legs[1+r.IntN(3)], -0.4*angle)
	case 4, 5: // curve
		for i := range min(len(legs), 2+r.IntN(6)) {
			c.bend(&legs[i], 0.2*angle)
		}
	case 6:
		if first.action.V == 0 || c.stride > 1 && r.IntN(2) == 0 {
			first.steps = max(1, first.steps+int32(2*r.IntN(2)-1))
		} else {
			first.action.V += 0.3 * robot.MaxSpeed * r.NormFloat64()
		}
	case 7:
		first.action.V = c.speed(r)
	case 8: // shrink or stretch
		scale := 1 + 0.3*r.NormFloat64()
		for i := range min(len(legs), 2+r.IntN(10)) {
			legs[i].action.V *= scale
		}
	case 9:
		legs = slices.Delete(legs, 0, 1)
	case 10:
		legs = slices.Insert(legs, 0, [...]Leg{*first, c.Onward()}[r.IntN(2)])
	case 11:
		legs[0], legs[1] = legs[1], legs[0]
	case 12:
		if s.Contact == Wall {
			first.steps, first.push = [...]int32{1, 2 + int32(r.IntN(5)), 24}[r.IntN(3)], true
			break
		}
		fallthrough
	case 13:
		legs = append(c.turn(legs[:0], 2*angle, c.speed(r)), course[min(len(course), r.IntN(3)):]...)
	case 14:
		legs = c.invent(legs[:0], s, r)
	default:
		legs = c.guide(legs[:0], s, r)
	}
	for i := range legs {
		l := &legs[i]
		// A real robot cannot creep, and its bumper would not tell if it did.
		if l.action.V = min(l.action.V, robot.MaxSpeed); l.action.V < robot.MaxSpeed/50 {
			l.action.V = 0
		}
		l.push = l.push && l.action.V > 0 && l.steps > 1
	}
	for len(legs) > 0 && legs[len(legs)-1] == c.Onward() {
		legs = legs[:len(legs)-1]
	}
	return legs
}

// bend adds an angle to a leg's turn, or to each step's of a push.
func (c *Courses) bend(l *Leg, angle float64) {
	if !l.push {
		angle /= float64(l.steps)
	}
	l.action.Omega = clamp(l.action.Omega+angle/c.spec.DT, -c.spec.Robot.MaxTurnRate, c.spec.Robot.MaxTurnRate)
}

// speed draws a speed: often the highest, now and then none.
func (c *Courses) speed(r *reckon.Rand) float64 {
	return c.spec.Robot.MaxSpeed * clamp(3*r.Float64()-0.5, 0, 1)
}

// invent appends a random course.
func (c *Courses) invent(legs []Leg, s State, r *reckon.Rand) []Leg {
	if s.Contact == Wall && r.IntN(2) == 0 {
		legs = append(legs, c.push(float64(2*r.IntN(2)-1)*min(1, 0.4+r.Float64()), min(1, 2*r.Float64())))
	}
	for range 1 + r.IntN(2) {
		legs = c.turn(legs, math.Pi*(2*r.Float64()-1)*math.Sqrt(r.Float64()), c.speed(r))
		for range r.IntN(5) {
			legs = append(legs, c.Onward())
		}
	}
	return legs
}

// guide appends the course that would lead to the goal from s, which chance
// would seldom find where there are doors.
func (c *Courses) guide(legs []Leg, s State, r *reckon.Rand) []Leg {
	robot, f := c.spec.Robot, c.field()
	reach := robot.MaxSpeed * c.spec.DT * float64(c.stride) * (0.5 + 2*r.Float64())
	for p, theta, most := s.position(), s.Theta, 2+r.IntN(16); len(legs) < most; {
		q := c.waypoint(f, p, reach)
		way := q.sub(p)
		if way.norm() < f.side {
			break
		}
		angle := angleFrom(direction(theta), way)
		steps := math.Ceil(way.norm() / (robot.MaxSpeed * c.spec.DT))
		ahead := Action{V: way.norm() / steps / c.spec.DT}
		legs = c.turn(legs, angle, 0)
		legs[len(legs)-1].action.V = ahead.V
		for left := int32(steps) - 1; left > 0; left -= c.stride {
			legs = append(legs, Leg{action: ahead, steps: min(left, c.stride)})
		}
		p, theta = q, theta+angle
	}
	return legs
}
