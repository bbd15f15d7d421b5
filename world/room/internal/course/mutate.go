package course

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// mutation is a kind of change to a course.
type mutation uint8

const (
	bendFirst     mutation = iota // turn the first leg a little
	shiftSideways                 // and turn a later one back
	curve                         // turn the first few legs alike
	nudgeFirst                    // change the first leg's length a little
	redrawSpeed                   // of the first leg
	stretch                       // scale the first few legs' speeds
	dropFirst
	insertFirst // a copy of the first leg, or the default
	swapFirst   // with the second
	pushFirst   // make the first leg a push, if the robot is at a wall
	prependTurn
	randomCourse
	guidedCourse
)

// mutations are drawn evenly. The first three keep the rest of a course where it
// was, and gain the most, so they stand twice.
var mutations = [...]mutation{
	bendFirst, bendFirst, shiftSideways, shiftSideways, curve, curve, nudgeFirst, redrawSpeed,
	stretch, dropFirst, insertFirst, swapFirst, pushFirst, prependTurn, randomCourse, guidedCourse,
}

// Mutate makes one random change, mostly a small one.
func (w *World) Mutate(dst, course []Leg, s robot.State, r *reckon.Rand) []Leg {
	legs := append(dst, course...)
	for len(legs) < 4 { // all that shiftSideways reaches
		legs = append(legs, w.DefaultMacro())
	}
	first := &legs[0]
	angle := r.NormFloat64() * r.Float64()
	kind := mutations[r.IntN(len(mutations))]
	if kind == pushFirst && s.Contact != geom.Wall {
		kind = prependTurn
	}
	switch kind {
	case bendFirst:
		w.bend(first, bendSize*angle)
	case shiftSideways:
		w.bend(first, bendSize*angle)
		w.bend(&legs[1+r.IntN(3)], -bendSize*angle)
	case curve:
		for i := range min(len(legs), 2+r.IntN(6)) {
			w.bend(&legs[i], curveSize*angle)
		}
	case nudgeFirst:
		w.nudge(first, r)
	case redrawSpeed:
		first.Action.V = w.randomSpeed(r)
	case stretch:
		factor := 1 + speedSize*r.NormFloat64()
		for i := range min(len(legs), 2+r.IntN(10)) {
			legs[i].Action.V *= factor
		}
	case dropFirst:
		legs = slices.Delete(legs, 0, 1)
	case insertFirst:
		choices := [...]Leg{*first, w.DefaultMacro()}
		legs = slices.Insert(legs, 0, choices[r.IntN(len(choices))])
	case swapFirst:
		legs[0], legs[1] = legs[1], legs[0]
	case pushFirst:
		choices := [...]int32{1, 2 + int32(r.IntN(5)), longPush}
		first.Steps = choices[r.IntN(len(choices))]
		first.Push = true
	case prependTurn:
		legs = w.turn(legs[:0], turnSize*angle, w.randomSpeed(r))
		replaced := min(len(course), r.IntN(3))
		legs = append(legs, course[replaced:]...)
	case randomCourse:
		legs = w.appendRandom(legs[:0], s, r)
	case guidedCourse:
		legs = w.appendGuided(legs[:0], s, r)
	}
	return w.normalise(legs)
}

// normalise keeps a course to the robot's speeds, and gives equal courses one form.
func (w *World) normalise(legs []Leg) []Leg {
	for i := range legs {
		l := &legs[i]
		l.Action.V = min(l.Action.V, w.room.MaxSpeed)
		if l.Action.V < w.room.MaxSpeed/creepDivisor {
			l.Action.V = 0
		}
		l.Push = l.Push && l.Action.V > 0 && l.Steps > 1
	}
	for len(legs) > 0 && legs[len(legs)-1] == w.DefaultMacro() {
		legs = legs[:len(legs)-1]
	}
	return legs
}

// bend adds an angle to a leg's turn, or to each step's of a push.
func (w *World) bend(l *Leg, angle float64) {
	if !l.Push {
		angle /= float64(l.Steps)
	}
	l.Action.Omega = geom.Clamp(l.Action.Omega+angle/w.room.DT, -w.room.MaxTurnRate, w.room.MaxTurnRate)
}

// nudge gives a leg a step more or less, or changes its speed.
func (w *World) nudge(l *Leg, r *reckon.Rand) {
	if l.Action.V == 0 || w.legSteps > 1 && r.IntN(2) == 0 {
		l.Steps = max(1, l.Steps+int32(randomSign(r)))
	} else {
		l.Action.V += speedSize * w.room.MaxSpeed * r.NormFloat64()
	}
}

func randomSign(r *reckon.Rand) int { return 2*r.IntN(2) - 1 }

// randomSpeed is the highest half of the time, and 0 a sixth of the time.
func (w *World) randomSpeed(r *reckon.Rand) float64 {
	return w.room.MaxSpeed * geom.Clamp(3*r.Float64()-0.5, 0, 1)
}

// appendRandom appends one or two turns, each with a straight run after it. At a
// wall it may push first.
func (w *World) appendRandom(legs []Leg, s robot.State, r *reckon.Rand) []Leg {
	if s.Contact == geom.Wall && r.IntN(2) == 0 {
		turn := float64(randomSign(r)) * min(1, 0.4+r.Float64())
		speed := min(1, 2*r.Float64())
		legs = append(legs, w.push(turn, speed))
	}
	for range 1 + r.IntN(2) {
		angle := math.Pi * (2*r.Float64() - 1) * math.Sqrt(r.Float64())
		legs = w.turn(legs, angle, w.randomSpeed(r))
		for range r.IntN(5) {
			legs = append(legs, w.DefaultMacro())
		}
	}
	return legs
}

// appendGuided appends the course that follows the navigation function from s,
// which chance would seldom find where there are doors.
func (w *World) appendGuided(legs []Leg, s robot.State, r *reckon.Rand) []Leg {
	field := w.room.Layout.Field()
	stride := w.room.MaxSpeed * w.room.DT
	reach := stride * float64(w.legSteps) * (0.5 + 2*r.Float64())
	most := 2 + r.IntN(16)
	p, theta := s.Position(), s.Theta
	for len(legs) < most {
		waypoint := field.Waypoint(p, reach)
		way := waypoint.Sub(p)
		if way.Norm() < field.Spacing {
			break
		}
		angle := geom.AngleFrom(geom.Direction(theta), way)
		steps := math.Ceil(way.Norm() / stride)
		ahead := robot.Action{V: way.Norm() / steps / w.room.DT}
		legs = w.turn(legs, angle, 0)
		legs[len(legs)-1].Action.V = ahead.V
		legs = appendSteps(legs, ahead, int32(steps)-1, w.legSteps)
		p = waypoint
		theta += angle
	}
	return legs
}
