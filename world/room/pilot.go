package room

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// Pilot is the planner for a robot with a lidar, which learns where it is from
// any move and need not plan for that. It is QMDP on the room's navigation
// function: it weighs many actions over the belief, by their rewards and by the
// way that is left.
//
// QMDP can wait for ever at a door. So the pilot chooses among the actions that
// get nearer the goal and, if none does, turns left to look around.
type Pilot struct {
	room    *Room
	field   *field
	actions []Action
	states  []State
	values  []reckon.ActionValue[Action]
	rand    reckon.Rand
}

// NewPilot returns a pilot for one thread. Like [NewCourses], it leaves out the discount.
func NewPilot(rm *Room) *Pilot {
	p := &Pilot{room: rm.undiscounted(), field: rm.field(), states: make([]State, 400)}
	turn := min(rm.spec.Robot.MaxTurnRate, math.Pi/2/rm.spec.DT)
	for _, v := range []float64{1, 0.6, 0.3, 0.1, 0} {
		for _, omega := range []float64{1, 0.6, 0.3, 0.1, 0, -0.1, -0.3, -0.6, -1} {
			p.actions = append(p.actions, Action{v * rm.spec.Robot.MaxSpeed, omega * turn})
		}
	}
	return p
}

// Plan implements [reckon.Planner].
func (p *Pilot) Plan(_ context.Context, d reckon.Decision[State, Action]) reckon.Choice[Action] {
	actions, rewards, n := p.actions, &p.room.spec.Rewards, float64(len(p.states))
	if len(d.Open) > 0 {
		actions = d.Open
	}
	d.Belief.Draw(p.states, &d.Rand)
	now := 0.0
	for _, s := range p.states {
		now += p.value(s) / n
	}
	choice, best, bestRank := reckon.Choice[Action]{Work: reckon.Work{Steps: len(actions) * len(p.states)}}, 0.0, -1
	p.values = slices.Grow(p.values[:0], len(actions))
	for _, a := range actions {
		p.rand = d.Rand // the same noise for each
		var later, reward float64
		for _, s := range p.states {
			next, gain, done := p.room.Move(s, a, &p.rand)
			value := p.value(next) / n
			if later, reward = later+value, reward+gain/n; done {
				reward -= value
			}
		}
		rank := 0
		if later-now > -rewards.Step/50 {
			rank = 2
		} else if a.Omega >= p.actions[0].Omega {
			rank = 1
		}
		if value := later + reward; rank > bestRank || rank == bestRank && value > best {
			choice.Action, best, bestRank = a, value, rank
		}
		p.values = append(p.values, reckon.ActionValue[Action]{Action: a, Value: later + reward})
	}
	choice.Values = p.values
	return choice
}

// value estimates the return from s, or gives the reward of its ending.
func (p *Pilot) value(s State) float64 {
	spec := &p.room.spec
	if p.room.AtGoal(s) {
		return spec.Rewards.Goal
	}
	if s.Contact > Wall {
		return spec.Rewards.Stairs
	}
	point, length := p.field.beside(s.position())
	if length > math.MaxFloat32 {
		length = 2*p.room.floor.box.size().norm() + p.room.goalDistance(s.position())
	}
	way, heading := p.field.downhill(point), direction(s.Theta)
	turns := math.Abs(angleFrom(way, heading)) / (p.actions[0].Omega * spec.DT)
	// One turn is nearly free, since the robot can make it as it drives.
	steps := 1 + length/(spec.Robot.MaxSpeed*spec.DT) + max(turns/4, turns-0.75)
	// Later steps count for less. Otherwise a robot that may be in either of two
	// mirrored places would gain as much as it lost by any move.
	return spec.Rewards.Goal + spec.Rewards.Step*2*math.Sqrt(steps*p.room.crossing())
}
