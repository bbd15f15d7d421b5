package reproduce

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

// The paper ends by asking for better exploration, for a way to the goal, and for
// a comparison with McCallum's learners and Baum-Welch. Each walk here is in a
// random 8×8 maze of its own.

const afterWalk, whileActing = "goal, random walk", "goal, acting"

var (
	explorers = []struct{ name, learner, experiment string }{
		{"the map", "map", "exploration, map"},
		{"NSMP", "nsmp", "exploration, NSMP"},
	}
	seekers = []contestant{
		{name: "planning on the map", config: &learn.Config{Learner: "map"}},
		{name: "NSM", config: &learn.Config{Learner: "nsm"}},
		{name: "USM", config: &learn.Config{Learner: "usm"}},
		{name: "U-Tree", config: &learn.Config{Learner: "utree"}},
	}
	// Any learner without a map or a way of its own plans in Baum-Welch's states.
	baumWelch  = contestant{name: "planning by Baum-Welch", config: &learn.Config{Learner: "bigram"}}
	experience = []int{100, 300, 1000, 3000, 10_000}
)

// sequels has fewer walks where each takes long.
func sequels(walks int) []study {
	return []study{
		{walks, explore},
		{(walks + 2) / 3, seek(afterWalk, seekers, experience)},
		{walks / 10, seek(afterWalk, []contestant{baumWelch}, experience[2:])},
		{(walks + 2) / 3, seek(whileActing, seekers, experience)},
	}
}

// explore scores predictions after ever more of one walk in each way.
func explore(ctx context.Context, r reckon.Rand) (results []result, err error) {
	lengths := []int{10, 25, 50, 75, 100, 150, 200, 300, 400}
	m, err := maze.New(maze.Random(8, 0, r.Fork(2)))
	if err != nil {
		return nil, err
	}
	for _, way := range learn.Explorations() {
		log, err := mazelog.Explore(ctx, m, way, lengths[len(lengths)-1], r.Fork(0))
		if err != nil {
			return nil, err
		}
		for _, l := range explorers {
			for _, n := range lengths {
				model, err := learn.Fit(ctx, log.Slice(0, n), learn.Config{Learner: l.learner})
				if err != nil {
					return nil, err
				}
				accuracy := mazelog.Accuracy(model, mazelog.Walk(m, 100, r.Fork(1)), 0)
				results = append(results, result{place{l.experiment, way, float64(n)}, map[measure]float64{rate: accuracy}})
			}
		}
	}
	return results, nil
}

// seek returns the trial that tests agents, which then learn no more, after ever
// more of one walk: a random one, or each agent's own.
func seek(experiment string, contestants []contestant, lengths []int) func(context.Context, reckon.Rand) ([]result, error) {
	const episodes, limit = 20, 300
	return func(ctx context.Context, r reckon.Rand) (results []result, err error) {
		m, err := maze.New(maze.Random(8, 1, r.Fork(2)))
		if err != nil {
			return nil, err
		}
		for _, c := range contestants {
			log, err := experienced(ctx, m, experiment, *c.config, lengths[len(lengths)-1], r.Fork(0))
			if err != nil {
				return nil, err
			}
			for _, n := range lengths {
				agent, err := learn.NewAgent(log.Slice(0, n), *c.config, learn.Conduct{})
				if err != nil {
					return nil, err
				}
				values := map[measure]float64{}
				values[success], values[detour], err = mazelog.Navigate(ctx, m, mazelog.Adapt(agent), episodes, limit, r.Fork(1))
				if err != nil {
					return nil, err
				}
				results = append(results, result{place{experiment, c.name, float64(n)}, values})
			}
		}
		return results, nil
	}
}

// experienced returns the log that an experiment learns from.
func experienced(
	ctx context.Context, m *maze.Maze, experiment string, c learn.Config, steps int, r reckon.Rand,
) (*learn.Log, error) {
	if experiment == afterWalk {
		return mazelog.Explore(ctx, m, "random", steps, r)
	}
	agent, err := learn.NewAgent(nil, c, learn.Conduct{})
	if err != nil {
		return nil, err
	}
	return mazelog.Live(ctx, m, mazelog.Adapt(agent), steps, r)
}
