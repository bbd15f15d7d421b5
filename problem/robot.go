package problem

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

// realRobots is the family of rooms whose robot has a real one's faults and sensors. Its
// one planner is what drives a real robot, and is its own belief.
func realRobots(m *simulate.Model) family[simulate.State, room.Action, robot.Reading] {
	type (
		setup   = Setup[simulate.State, room.Action, robot.Reading]
		model   = reckon.Model[simulate.State, room.Action, robot.Reading]
		factory = Factory[simulate.State, room.Action, robot.Reading]
	)
	navigator := NewPlanner("navigator", func(context.Context, *setup, struct{}) (factory, error) {
		first, err := robot.New(m.Spec())
		return func(model) (reckon.Planner[simulate.State, room.Action], error) {
			return &simulate.Agent{Robot: first.Another()}, nil
		}, err
	})
	return family[simulate.State, room.Action, robot.Reading]{
		planners:  []Planner[simulate.State, room.Action, robot.Reading]{navigator, navigator.asDefault()},
		alone:     true,
		configure: func(*setup) error { return nil },
	}
}
