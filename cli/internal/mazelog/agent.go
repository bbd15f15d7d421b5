package mazelog

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// Agent is an agent in a maze.
type Agent = reckon.Agent[maze.Action, maze.Observation]

type (
	seat   = eval.Seat[maze.State, maze.Action, maze.Observation]
	moment = eval.Moment[maze.State, maze.Action, maze.Observation]
)

// Adapt returns an Agent that tells a learning agent of the maze in a log's terms.
func Adapt(agent *learn.Agent) Agent { return &adapter{Agent: agent} }

type adapter struct {
	*learn.Agent
	last maze.Observation
}

func observation(o maze.Observation) learn.Observation {
	readings := learn.Observation{"left": o.Left, "front": o.Front, "right": o.Right}
	if !o.Missing.Distance {
		readings["distance"] = logged(o.Distance)
	}
	return readings
}

func (l *adapter) Sense(o maze.Observation) error {
	l.last = o
	return l.Agent.Sense(observation(o))
}

func (l *adapter) Observe(a maze.Action, o maze.Observation, reward float64) error {
	l.last = o
	return l.Agent.Observe(a.String(), observation(o), reward)
}

// Act offers the actions that the robot's own last reading allows, so that one
// which starts from nothing hears of them, and never of the true walls.
func (l *adapter) Act(ctx context.Context, _ []maze.Action) (maze.Action, error) {
	var open []string
	for _, a := range [...]maze.Action{maze.Left, maze.Forward, maze.Right, maze.Back} {
		if allows(l.last, a) {
			open = append(open, a.String())
		}
	}
	name, err := l.Agent.Act(ctx, open)
	return maze.Action(slices.Index(actionNames, name)), err
}

// play runs some episodes in turn. The agent is told of the last move too, since it may learn.
func play(ctx context.Context, m *maze.Maze, agent Agent, c eval.Config, watch func(*moment)) error {
	c.Threads = 1
	only := seat{Agent: agent, ObserveLast: true, Watch: func(now *moment) error {
		watch(now)
		return nil
	}}
	_, err := eval.Watch(ctx, m, func() (seat, error) { return only, nil }, c)
	return err
}

// Live returns the log of so many of an agent's moves, and puts it down anew
// after each goal. With an error it returns the moves so far.
func Live(ctx context.Context, m *maze.Maze, agent Agent, steps int, r reckon.Rand) (_ *learn.Log, err error) {
	var moves []Move
	record := func(now *moment) {
		if now.Episode.Steps > 0 {
			moves = append(moves, Move{Action: now.Action, Seen: now.Observation, Goal: now.Done})
		}
	}
	for c := (eval.Config{Episodes: 1, Seed: r.Uint64()}); len(moves) < steps && err == nil; c.First++ {
		c.Steps = steps - len(moves)
		err = play(ctx, m, agent, c, record)
	}
	return rewarded(m, New(slices.Values(moves))), err
}

// Explore returns the log of a robot that knows nothing of the maze, and explores
// it in one of [learn.Explorations].
func Explore(ctx context.Context, m *maze.Maze, way string, steps int, r reckon.Rand) (*learn.Log, error) {
	if way == "random" {
		return rewarded(m, New(Walk(m, steps, r))), nil
	}
	agent, err := learn.NewAgent(nil, learn.Config{}, learn.Conduct{Explore: way})
	if err != nil {
		return nil, err
	}
	return Live(ctx, m, Adapt(agent), steps, r)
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
func Navigate(
	ctx context.Context, m *maze.Maze, agent Agent, episodes, limit int, r reckon.Rand,
) (success, detour float64, err error) {
	var reached, taken, needed int
	shortest := m.Shortest()
	err = play(ctx, m, agent, eval.Config{Episodes: episodes, Steps: limit, Seed: r.Uint64()}, func(now *moment) {
		if now.Episode.Steps == 0 {
			needed += shortest[now.State]
		} else {
			taken++
		}
		if now.Done {
			reached++
		}
	})
	if err != nil {
		return 0, 0, err
	}
	return float64(reached) / float64(episodes), float64(taken) / float64(needed), nil
}
