// Package roomplan has the planners that only a room has: the [Pilot], which is
// the default for a robot with a lidar, and the two hand-made policies of
// Farnsworth, Furrer and Thorne, [Baseline] and [Override].
//
// The default for a robot with a bumper is package macro's, on [room.NewCourses].
package roomplan

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
	"github.com/reckon/reckon/world/room/internal/robot"
)

type (
	decision = reckon.Decision[room.State, room.Action]
	choice   = reckon.Choice[room.Action]
)

// Baseline returns the paper's naive planner. At a fixed speed, it steers the
// belief's mean pose at the middle of the nearest goal, with a gain of 1, except
// that in the last 4 of every 20 steps it turns left.
func Baseline(rm *room.Room, speed float64) reckon.Planner[room.State, room.Action] {
	return baseline{rm.Layout(), rm.Spec().Robot, speed}
}

type baseline struct {
	layout *geom.Layout
	limits room.Robot
	speed  float64
}

func (b baseline) Plan(_ context.Context, d decision) choice {
	const period, steering = 20, 16
	limit := b.limits.MaxTurnRate
	want := room.Action{V: b.speed, Omega: limit}
	if d.Step%period < steering {
		want.Omega = geom.Clamp(b.bearing(d.Belief), -limit, limit)
	}
	return closestOpen(want, d.Open, b.limits)
}

// bearing returns the turn from the belief's mean pose to the nearest goal.
func (b baseline) bearing(belief reckon.Distribution[room.State]) float64 {
	var position, heading geom.Point
	for i, s := range belief.States {
		p := belief.P(i)
		position = position.Add(s.Position().Scale(p))
		heading = heading.Add(geom.Direction(s.Theta).Scale(p))
	}
	way := geom.Point{X: math.Inf(1)}
	for middle := range b.layout.GoalMiddles() {
		if to := middle.Sub(position); to.Norm() < way.Norm() {
			way = to
		}
	}
	return geom.AngleFrom(heading, way)
}

// Override returns p with the paper's cure for planners that get stuck: while
// the robot is in contact, it takes the escape action and does not ask p. With a
// lidar, it does so while the belief makes contact likelier than not.
func Override(
	rm *room.Room, p reckon.Planner[room.State, room.Action], escape room.Action,
) reckon.Planner[room.State, room.Action] {
	return override{p, rm.Spec().Robot, escape}
}

type override struct {
	planner reckon.Planner[room.State, room.Action]
	limits  room.Robot
	escape  room.Action
}

func (o override) Plan(ctx context.Context, d decision) choice {
	contact := 0.0
	for i, s := range d.Belief.States {
		if s.Contact != room.Clear {
			contact += d.Belief.P(i)
		}
	}
	if contact > 0.5 {
		return closestOpen(o.escape, d.Open, o.limits)
	}
	return o.planner.Plan(ctx, d)
}

// Restart implements [reckon.Stateful].
func (o override) Restart() {
	if p, ok := o.planner.(reckon.Stateful[room.Action]); ok {
		p.Restart()
	}
}

// Observe implements [reckon.Stateful].
func (o override) Observe(a room.Action, observation any) {
	if p, ok := o.planner.(reckon.Stateful[room.Action]); ok {
		p.Observe(a, observation)
	}
}

// Err implements [reckon.Fallible].
func (o override) Err() error { return reckon.Err(o.planner) }

// closestOpen chooses want or, if only some actions are open, the one most like it.
func closestOpen(want room.Action, open []room.Action, limits room.Robot) choice {
	if len(open) > 0 {
		want = open[robot.Closest(want, open, limits.MaxSpeed, limits.MaxTurnRate)]
	}
	return choice{Action: want}
}
