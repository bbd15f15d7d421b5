package mazelog

import (
	"cmp"
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// Agent is an agent in a maze.
type Agent = reckon.Agent[maze.Action, maze.Observation]

// Learner is an Agent that hears of the maze in a log's terms.
type Learner struct{ *learn.Agent }

func observation(o maze.Observation) learn.Observation {
	readings := learn.Observation{"left": o.Left == maze.Open, "front": o.Front == maze.Open, "right": o.Right == maze.Open}
	if o.Distance != maze.MissingDistance {
		readings["distance"] = appendReadings(nil, o)[3]
	}
	return readings
}

// Sense implements [reckon.Agent].
func (l Learner) Sense(o maze.Observation) error { return l.Agent.Sense(observation(o)) }

// Observe implements [reckon.Agent].
func (l Learner) Observe(a maze.Action, o maze.Observation, reward float64) error {
	return l.Agent.Observe(a.String(), observation(o), reward)
}

// Act implements [reckon.Agent].
func (l Learner) Act(ctx context.Context, open []maze.Action) (maze.Action, error) {
	var names []string
	for _, a := range open {
		names = append(names, a.String())
	}
	name, err := l.Agent.Act(ctx, names)
	return maze.Action(learn.Find(maze.ActionNames(), name)), err
}

// episode lets an agent move until it reaches a goal, or yield returns false. It
// is told of the last move too, since it may learn. It returns the start.
func episode(ctx context.Context, m *maze.Maze, agent Agent, r reckon.Rand, yield func(maze.Move) bool) (start maze.State, err error) {
	agent.Reset(r.Fork(0))
	start = m.Initial(&r)
	err = agent.Sense(m.Sense(start, &r))
	var open []maze.Action
	for s, more := start, true; more && err == nil; {
		var move maze.Move
		var reward float64
		open = reckon.OpenActions(open[:0], m, m.Actions(), s)
		if move.Action, err = agent.Act(ctx, open); cmp.Or(err, ctx.Err()) != nil {
			break
		}
		move.Truth = m.Truth(s, move.Action)
		s, move.Seen, reward, move.Goal = m.Step(s, move.Action, &r)
		err, more = agent.Observe(move.Action, move.Seen, reward), yield(move) && !move.Goal
	}
	return start, cmp.Or(err, ctx.Err())
}

// Live returns the log of so many of an agent's moves, and puts it down anew
// after each goal. With an error it returns the moves so far.
func Live(ctx context.Context, m *maze.Maze, agent Agent, steps int, r reckon.Rand) (log *learn.Log, err error) {
	log = New(func(yield func(maze.Move) bool) {
		for i := uint64(0); steps > 0 && err == nil; i++ {
			_, err = episode(ctx, m, agent, r.Fork(i), func(move maze.Move) bool {
				steps--
				return yield(move) && steps > 0
			})
		}
	})
	return rewarded(m, log), err
}

// Explore returns the log of a robot that knows nothing of the maze, and explores
// it in one of [learn.Explorations].
func Explore(ctx context.Context, m *maze.Maze, way string, steps int, r reckon.Rand) (*learn.Log, error) {
	if way == "random" {
		return rewarded(m, New(m.Walk(steps, r))), nil
	}
	agent, err := learn.NewAgent(nil, learn.Config{}, learn.Conduct{Explore: way})
	if err != nil {
		return nil, err
	}
	return Live(ctx, m, Learner{agent}, steps, r)
}

// rewarded gives a log rewards if its maze has goals, even if it met none.
func rewarded(m *maze.Maze, log *learn.Log) *learn.Log {
	if _, goals, _ := m.Size(); goals > 0 && log.Rewards == nil {
		log.Rewards = make([]float64, log.Len())
	}
	return log
}

// Navigate puts an agent down at random so many times. It returns the share of
// episodes that reach a goal within a limit, and all steps taken, in the others
// too, over those of the shortest ways.
func Navigate(ctx context.Context, m *maze.Maze, agent Agent, episodes, limit int, r reckon.Rand) (success, detour float64, err error) {
	var reached, taken, needed int
	shortest := m.Shortest()
	for i := range episodes {
		steps := 0
		start, err := episode(ctx, m, agent, r.Fork(uint64(i)), func(move maze.Move) bool {
			if steps++; move.Goal {
				reached++
			}
			return steps < limit
		})
		if err != nil {
			return 0, 0, err
		}
		taken, needed = taken+steps, needed+shortest[start]
	}
	return float64(reached) / float64(episodes), float64(taken) / float64(needed), nil
}
