// Package course makes a room with a bumper a [macro.World]. Its macro-actions
// are legs, its events are bumps, and its grid is a lattice of the poses against
// a wall. Nothing in it favours a direction.
package course

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// Model is how the robot starts and moves.
type Model interface {
	Initial(r *reckon.Rand) robot.State
	reckon.Mover[robot.State, robot.Action]
	reckon.Jitterer[robot.State]
}

// Room is what a World needs to know of a room.
type Room struct {
	Model  Model
	Layout *geom.Layout
	// MoveBlock is the model's Move for the first n poses of a block, and Rewards has
	// a step's reward by the contact before and after it.
	MoveBlock func(m *kernel.Moves, n int, a robot.Action, r *reckon.Rand)
	Rewards   *[2][8]float64
	// MaxSpeed and MaxTurnRate are the robot's limits. TurnRate is that of the room's own actions.
	MaxSpeed, MaxTurnRate, TurnRate float64
	DT                              float64
	Noisy                           bool
	GoalReward, StepReward          float64
	// Identity is plain data that decides all the rest.
	Identity any
}

// Leg is a macro-action: an action that is repeated until the robot bumps, or
// for a number of steps.
type Leg struct {
	Action robot.Action
	Steps  int32
	// Push reverses that: the action is repeated until the robot comes free of
	// the wall. It then knows its angle to the wall, and has paid for no bump.
	Push bool
}

// World implements [macro.World], [macro.Cacheable] and [macrostep.Batched], which
// document its methods.
type World struct {
	room Room
	*lattice
	legSteps int32 // of an ordinary leg
	cost     float64
}

// New returns a room's World.
func New(rm Room) *World {
	crossing := rm.Layout.Crossing(rm.MaxSpeed * rm.DT)
	w := &World{
		room:     rm,
		lattice:  newLattice(rm.Layout),
		legSteps: int32(geom.Clamp(math.Round(crossing/legsPerCrossing), 1, maxLegSteps)),
	}
	// Where every move ends at a wall, a push never comes free and takes all its steps.
	meanSteps := max((1+float64(w.legSteps))/2, min(1/crossing, maxPushCost))
	w.cost = meanSteps * w.stepCost()
	return w
}

// stepCost counts what makes a step slow: many walls, in all or within reach of
// a bump, and noise.
func (w *World) stepCost() float64 {
	l := w.room.Layout
	candidates := 0.0
	for _, p := range w.places {
		candidates += float64(l.Floor.Candidates(p.at, l.Radius)) / float64(len(w.places))
	}
	cost := geom.Clamp(math.Sqrt(float64(len(l.Floor.Walls))/fewWalls), 1, maxWallsCost)
	cost = max(cost, candidateCost*candidates)
	if w.room.Noisy {
		cost += noiseCost
	}
	return cost
}

// Initial draws the room's start.
func (w *World) Initial(r *reckon.Rand) robot.State { return w.room.Model.Initial(r) }

// Jitter is the room's.
func (w *World) Jitter(s robot.State, r *reckon.Rand) robot.State { return w.room.Model.Jitter(s, r) }

// CacheKey is the room's identity.
func (w *World) CacheKey() any { return w.room.Identity }

// Cost is that of a leg.
func (w *World) Cost() float64 { return w.cost }

// RewardScale is a tenth of the goal's reward, unless the way there weighs more.
func (w *World) RewardScale() float64 {
	return max(math.Abs(w.room.GoalReward), -typicalSteps*w.room.StepReward) / scalesPerStake
}

// DefaultMacro is full speed ahead.
func (w *World) DefaultMacro() Leg {
	return Leg{Action: robot.Action{V: w.room.MaxSpeed}, Steps: w.legSteps}
}

// Primitive is the leg of one step.
func (*World) Primitive(a robot.Action) Leg { return Leg{Action: a, Steps: 1} }

// Split takes a step off a leg.
func (*World) Split(l Leg) (first robot.Action, rest Leg, more bool) {
	l.Steps--
	return l.Action, l, l.Steps > 0
}

// Seeds are, to either side: follow the wall loosely, follow it closely, and
// bounce off it by two radians.
func (w *World) Seeds() (courses [][]Leg) {
	for _, side := range []float64{1, -1} {
		courses = append(courses, []Leg{w.push(side, 1)}, []Leg{w.push(side/2, 1)}, w.turn(nil, 2*side, 0))
	}
	return courses
}

// push returns the leg that turns until it is free, for a whole turn at most, at
// shares of the room's usual turn rate and speed.
func (w *World) push(turn, speed float64) Leg {
	a := robot.Action{V: speed * w.room.MaxSpeed, Omega: turn * w.room.TurnRate}
	steps := min(math.Ceil(2*math.Pi/math.Abs(a.Omega*w.room.DT)), maxLegSteps)
	return Leg{Action: a, Steps: int32(steps), Push: true}
}

// turn appends the legs that turn by an angle at a speed. A turn on the spot
// drives off in its last step.
func (w *World) turn(legs []Leg, angle, speed float64) []Leg {
	steps := int32(geom.Clamp(math.Ceil(math.Abs(angle)/(w.room.MaxTurnRate*w.room.DT)), 1, maxTurnSteps))
	a := robot.Action{V: speed, Omega: angle / float64(steps) / w.room.DT}
	if speed > 0 {
		return appendSteps(legs, a, steps, max(w.legSteps, steps/turnLegs))
	}
	legs = appendSteps(legs, a, steps-1, steps)
	return append(legs, w.Primitive(robot.Action{V: w.room.MaxSpeed, Omega: a.Omega}))
}

// appendSteps appends an action for a number of steps, in legs of at most each.
func appendSteps(legs []Leg, a robot.Action, steps, each int32) []Leg {
	for ; steps > 0; steps -= each {
		legs = append(legs, Leg{Action: a, Steps: min(steps, each)})
	}
	return legs
}
