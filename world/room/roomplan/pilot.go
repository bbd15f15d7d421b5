package roomplan

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// The pilot's tuning.
const (
	// pilotParticles are drawn from the belief. A lidar leaves few places to tell apart.
	pilotParticles = 400
	// maxPilotTurn is the most that a step turns, so that every heading stays in reach.
	maxPilotTurn = math.Pi / 2
	// An action makes progress if it gains a step's cost over progressDivisor.
	// Less than that is the noise of the particles.
	progressDivisor = 50
	// The robot turns as it drives, so the first step's turn costs only this share of a step.
	firstTurnCost = 0.25
)

// The pilot's actions, as shares of the robot's limits. They are dense near 0,
// for doors and docks.
var (
	pilotSpeeds = []float64{1, 0.6, 0.3, 0.1, 0}
	pilotTurns  = []float64{1, 0.6, 0.3, 0.1, 0, -0.1, -0.3, -0.6, -1}
)

// Pilot returns the planner for a robot with a lidar, which learns where it is
// from any move and need not plan for that. It is QMDP on the room's navigation
// function: it weighs many actions over the belief, by their rewards in the
// [room.Room.Undiscounted] room and by the way that is left. It serves one thread.
//
// QMDP can wait for ever at a door. So the pilot chooses among the actions that
// get nearer the goal and, if none does, turns left to look around.
func Pilot(rm *room.Room) reckon.Planner[room.State, room.Action] {
	rm = rm.Undiscounted()
	spec := rm.Spec()
	stride := spec.Robot.MaxSpeed * spec.DT
	p := &pilot{
		room:     rm,
		field:    rm.Layout().Field(),
		rewards:  spec.Rewards,
		stride:   stride,
		crossing: rm.Layout().Crossing(stride),
		turnRate: min(spec.Robot.MaxTurnRate, maxPilotTurn/spec.DT),
		dt:       spec.DT,
		states:   make([]room.State, pilotParticles),
	}
	for _, v := range pilotSpeeds {
		for _, omega := range pilotTurns {
			p.actions = append(p.actions, room.Action{V: v * spec.Robot.MaxSpeed, Omega: omega * p.turnRate})
		}
	}
	return p
}

type pilot struct {
	room     *room.Room
	field    *geom.Field
	rewards  room.Rewards
	stride   float64 // of a step at full speed
	crossing float64 // the steps across the room
	turnRate float64
	dt       float64
	actions  []room.Action

	states []room.State
	values []reckon.ActionValue[room.Action]
	rand   reckon.Rand
}

// merit ranks an action before its value does.
type merit int

const (
	idle merit = iota
	looksAround
	progresses
)

func (p *pilot) Plan(_ context.Context, d decision) choice {
	actions := p.actions
	if len(d.Open) > 0 {
		actions = d.Open
	}
	d.Belief.Draw(p.states, &d.Rand)
	now := 0.0
	for _, s := range p.states {
		now += p.value(s) / pilotParticles
	}
	p.values = p.values[:0]
	best, bestMerit := 0, idle
	for i, a := range actions {
		p.rand = d.Rand // the same noise for each action
		reward, later := p.lookAhead(a)
		p.values = append(p.values, reckon.ActionValue[room.Action]{Action: a, Value: later + reward})
		m := idle
		if later-now > -p.rewards.Step/progressDivisor {
			m = progresses
		} else if a.Omega >= p.turnRate {
			m = looksAround
		}
		if m > bestMerit || m == bestMerit && p.values[i].Value > p.values[best].Value {
			best, bestMerit = i, m
		}
	}
	return choice{Action: actions[best], Values: p.values, Work: reckon.Work{Steps: len(actions) * pilotParticles}}
}

// lookAhead returns an action's mean reward, and the mean value of where it
// leads. The reward of an ending counts in the second.
func (p *pilot) lookAhead(a room.Action) (reward, later float64) {
	for _, s := range p.states {
		next, gain, done := p.room.Move(s, a, &p.rand)
		value := p.value(next) / pilotParticles
		later += value
		reward += gain / pilotParticles
		if done {
			reward -= value
		}
	}
	return reward, later
}

// value estimates the return from s, or gives the reward of its ending.
func (p *pilot) value(s room.State) float64 {
	if p.room.AtGoal(s) {
		return p.rewards.Goal
	}
	if s.Contact > room.Wall {
		return p.rewards.Stairs
	}
	length, way := p.field.Way(s.Position())
	if length > math.MaxFloat32 {
		l := p.room.Layout()
		length = 2*l.Floor.Box.Diagonal() + l.GoalDistance(s.Position())
	}
	turns := math.Abs(geom.AngleFrom(way, geom.Direction(s.Theta))) / (p.turnRate * p.dt)
	steps := 1 + length/p.stride + max(firstTurnCost*turns, turns-(1-firstTurnCost))
	// The square root makes later steps count for less. Otherwise a robot that may
	// be in either of two mirrored places would gain as much as it lost by any move.
	return p.rewards.Goal + p.rewards.Step*2*math.Sqrt(steps*p.crossing)
}
