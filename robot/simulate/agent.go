package simulate

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// shownPoses is how many draws stand for an agent's belief.
const shownPoses = 200

// Agent is a robot as both the [reckon.Belief] and the [reckon.Planner] of a [Model].
// Like a real one, it is not told where it may start.
type Agent struct {
	*robot.Robot
	states []State
}

// Sense implements [reckon.Belief].
func (g *Agent) Sense(o robot.Reading) (recovered bool, err error) { return false, g.Observe(o) }

// Update implements [reckon.Belief]. The odometry tells what came of the action.
func (g *Agent) Update(_ room.Action, o robot.Reading) (recovered bool, err error) {
	g.Act() // so that an episode whose actions are replayed leaves the robot as it was
	return g.Sense(o)
}

// Predict implements [reckon.Belief]. It has no guess.
func (*Agent) Predict(room.Action) (o robot.Reading, p float64) { return o, 0 }

// Distribution implements [reckon.Belief]. Its states have only a pose.
func (g *Agent) Distribution() reckon.Distribution[State] {
	r := new(reckon.Rand)
	g.states = g.states[:0]
	for range shownPoses {
		g.states = append(g.states, State{Pose: g.Sample(r)})
	}
	return reckon.Distribution[State]{States: g.states}
}

// Plan implements [reckon.Planner].
func (g *Agent) Plan(context.Context, reckon.Decision[State, room.Action]) reckon.Choice[room.Action] {
	return reckon.Choice[room.Action]{Action: g.Act().Action}
}
