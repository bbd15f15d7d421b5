package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon/world/room/internal/course"
)

// Undiscounted returns the room for a planner that leaves out the discount, as
// an episode's score does. So that the robot is still in a hurry and never
// takes the stairs as the quick way out, a step costs at least a five-hundredth
// of the goal, and the stairs as much as six crossings of the room with a bump each.
func (rm *Room) Undiscounted() *Room {
	other := *rm
	r := &other.spec.Rewards
	stake := math.Abs(cmp.Or(r.Goal, r.Step, r.Bump, r.Stairs, 1))
	r.Step = min(r.Step, -stake/patience)
	r.Stairs = min(r.Stairs, stairsCrossings*(rm.crossing()*r.Step+min(0, r.Bump)))
	other.rewards = r.table()
	return &other
}

// NewCourses returns the [Room.Undiscounted] room with a bumper as a macro.World,
// whose events are bumps.
func NewCourses(rm *Room) *course.World {
	rm = rm.Undiscounted()
	spec := rm.spec
	spec.Map = nil // its traced walls stand for it
	return course.New(course.Room{
		Model:       rm,
		Layout:      rm.layout,
		MoveBlock:   rm.moveBlock,
		Rewards:     &rm.rewards,
		MaxSpeed:    spec.Robot.MaxSpeed,
		MaxTurnRate: spec.Robot.MaxTurnRate,
		TurnRate:    rm.actions[left].Omega,
		DT:          spec.DT,
		Noisy:       rm.noisy,
		GoalReward:  spec.Rewards.Goal,
		StepReward:  spec.Rewards.Step,
		Identity:    []any{spec, rm.spec.Map != nil},
	})
}
