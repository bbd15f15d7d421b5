package learn_test

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// How well the learners do in mazes is tested against the mazes' truth, in cli/internal/mazelog.

var (
	odometer = map[string]learn.Tolerance{"distance": {Relative: 8.0 / 33}}
	onlyMap  = learn.Config{Learner: "map"}
)

func cubicle2() *maze.Maze { return testkit.Must(maze.New(testkit.Must(mazefile.Builtin("cubicle2")))) }

func walk(length int, seed uint64) *learn.Log {
	return roam(cubicle2(), nil, length, reckon.NewRand(seed))
}

// roam returns the log of an agent's moves in a maze or, with nil, of random ones.
func roam(m *maze.Maze, agent *learn.Agent, length int, r reckon.Rand) *learn.Log {
	log := &learn.Log{
		Columns: []steps.Column{
			{Name: "left", Kind: steps.Boolean}, {Name: "front", Kind: steps.Boolean}, {Name: "right", Kind: steps.Boolean},
			{Name: "distance"},
		},
		ActionNames: []string{"forward", "left", "back", "right"},
	}
	readings := func(o maze.Observation) learn.Observation {
		return learn.Observation{"left": o.Left, "front": o.Front, "right": o.Right}
	}
	var s maze.State
	var rewards []float64
	for done := true; log.Len() < length; {
		if done {
			s = m.Initial(&r)
			if log.Len() > 0 {
				log.Episodes = append(log.Episodes, log.Len())
			}
			if agent != nil {
				agent.Reset(r.Fork(0))
				testkit.Must(0, agent.Sense(readings(m.Sense(s, &r))))
			}
		}
		a := chooseMove(m, s, agent, log.ActionNames, &r)
		var o maze.Observation
		var reward float64
		s, o, reward, done = m.Step(s, a, &r)
		seen := readings(o)
		seen["distance"] = math.Round(10*o.Distance) / 10
		if agent != nil {
			testkit.Must(0, agent.Observe(a.String(), seen, reward))
		}
		log.Actions = append(log.Actions, int16(a))
		log.Readings = append(log.Readings, testkit.Must(log.Row(seen))...)
		rewards = append(rewards, reward)
	}
	if slices.Contains(rewards, 1) {
		log.Rewards = rewards
	}
	return log
}

func chooseMove(m *maze.Maze, s maze.State, agent *learn.Agent, names []string, r *reckon.Rand) maze.Action {
	if agent != nil {
		return maze.Action(slices.Index(names, testkit.Must(agent.Act(context.Background(), names))))
	}
	for {
		if a := maze.Action(r.IntN(len(names))); m.Legal(s, a) {
			return a
		}
	}
}
