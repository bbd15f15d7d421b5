package room

import (
	"context"
	"math"

	"github.com/reckon/reckon"
)

// Baseline is the paper's naive planner. It steers the belief's mean pose at
// the middle of the nearest goal, with a gain of 1, except that in the last 4
// of every 20 steps it turns left.
type Baseline struct {
	Room  *Room
	Speed float64
}

// Plan implements [reckon.Planner].
func (b Baseline) Plan(_ context.Context, d reckon.Decision[State, Action]) reckon.Choice[Action] {
	limit := b.Room.spec.Robot.MaxTurnRate
	want := Action{b.Speed, limit}
	if d.Step%20 < 16 {
		var position, heading Point
		for i, s := range d.Belief.States {
			p := d.Belief.P(i)
			position, heading = position.add(s.position().scale(p)), heading.add(direction(s.Theta).scale(p))
		}
		way := Point{math.Inf(1), 0}
		try := func(middle Point) {
			if to := middle.sub(position); to.norm() < way.norm() {
				way = to
			}
		}
		for _, goal := range b.Room.goals {
			try(goal.at(goal.length / 2))
		}
		for _, goal := range b.Room.goalZones {
			try(goal.middle())
		}
		want.Omega = clamp(angleFrom(heading, way), -limit, limit)
	}
	return b.Room.closestOpen(want, d.Open)
}

// Override is the paper's cure for planners that get stuck: while the robot is
// in contact it takes Action instead of asking the Planner. With a lidar, it
// does so while the belief makes contact likelier than not.
type Override struct {
	Room    *Room
	Planner reckon.Planner[State, Action]
	Action  Action
}

// Plan implements [reckon.Planner].
func (o Override) Plan(ctx context.Context, d reckon.Decision[State, Action]) reckon.Choice[Action] {
	contact := 0.0
	for i, s := range d.Belief.States {
		if s.Contact != Clear {
			contact += d.Belief.P(i)
		}
	}
	if contact > 0.5 {
		return o.Room.closestOpen(o.Action, d.Open)
	}
	return o.Planner.Plan(ctx, d)
}

// closestOpen chooses want or, if only some actions are open, the one most like it.
func (rm *Room) closestOpen(want Action, open []Action) reckon.Choice[Action] {
	if len(open) > 0 {
		want = open[rm.closest(want, open)]
	}
	return reckon.Choice[Action]{Action: want}
}

// closest returns the index of the action that is most like want.
func (rm *Room) closest(want Action, actions []Action) (best int) {
	share := func(a Action) Point {
		return Point{clamp(a.V/rm.spec.Robot.MaxSpeed, 0, 1), clamp(a.Omega/rm.spec.Robot.MaxTurnRate, -1, 1)}
	}
	for i, a := range actions {
		if share(a).distance(share(want)) < share(actions[best]).distance(share(want)) {
			best = i
		}
	}
	return best
}
