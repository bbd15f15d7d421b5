package mazelog_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
)

func TestNavigatesAsWellAsWithTheTrueMaze(t *testing.T) {
	testkit.Statistical(t)
	for name, e := range map[string]errand{
		"as walked":            {},
		"with wrong walls":     {walls: 0.02},
		"without episodes":     {change: func(l *learn.Log) { l.Episodes = nil }},
		"with episodes cut":    {change: func(l *learn.Log) { cut(l, 40) }},
		"with a cost per step": {change: func(l *learn.Log) { shift(l.Rewards, -0.1) }},
		"with only costs":      {change: func(l *learn.Log) { shift(l.Rewards, -1) }},
	} {
		e.maze, e.steps, e.explore = goalMaze, 3000, "random"
		if success, detour, qmdp := e.run(t, 0, 8); success.Value < 99 || detour.Value > qmdp.Value+0.06 {
			t.Errorf("%s: %.1f%% succeed, in %.2f times the fewest steps; QMDP takes %.2f", name, success.Value, detour.Value, qmdp.Value)
		}
	}
}

// This maze has a passage that looks the same from both ends.
func TestDoesNotDitherBetweenPlacesThatLookAlike(t *testing.T) {
	m := contest(t, "japan2019")
	log := testkit.Must(mazelog.Explore(t.Context(), m, "random", 20_000, reckon.NewRand(1)))
	agent := mazelog.Adapt(testkit.Must(learn.NewAgent(log, onlyMap, learn.Conduct{})))
	if success, _, err := mazelog.Navigate(t.Context(), m, agent, 600, 100, reckon.NewRand(2)); err != nil || success < 1 {
		t.Errorf("%v succeed: %v", success, err)
	}
}

// U-Tree need not ask about every wall, so its leaves mix places with different ways out.
func TestMcCallumsLearnersNavigate(t *testing.T) {
	testkit.Statistical(t)
	for _, learner := range []string{"nsm", "usm", "utree"} {
		e := errand{maze: goalMaze, steps: 10_000, explore: "random", config: learn.Config{Learner: learner}}
		if success, detour, _ := e.run(t, 0, 8); success.Value < 100 || detour.Value > 1.35 {
			t.Errorf("%s: %.1f%% succeed, in %.2f times the fewest steps", learner, success.Value, detour.Value)
		}
	}
}

// This walk comes to six stops that look the same when turned half round.
func TestExploresItsWayOutOfASymmetry(t *testing.T) {
	r := reckon.NewRand(880_164)
	m := randomMaze(8, r.Fork(0))
	want, _, _ := m.Size()
	if got := len(fit(t, testkit.Must(mazelog.Explore(t.Context(), m, "counter", 300, r.Fork(1))), onlyMap).Stops()); got != want {
		t.Errorf("it maps %d of %d stops", got, want)
	}
}

// Such a maze is mapped anew only now and then.
func TestExploresALargeMaze(t *testing.T) {
	m, steps := randomMaze(60, reckon.NewRand(1)), 1200
	seen := map[[2]int]bool{}
	agent, r := mazelog.Adapt(testkit.Must(learn.NewAgent(nil, learn.Config{}, learn.Conduct{Explore: "counter"}))), reckon.NewRand(2)
	s := m.Initial(&r)
	testkit.Must(0, agent.Sense(m.Sense(s, &r)))
	for ; steps > 0; steps-- {
		a := testkit.Must(agent.Act(t.Context(), nil))
		next, o, _, _ := m.Step(s, a, &r)
		testkit.Must(0, agent.Observe(a, o, 0))
		row, column, _ := m.Place(next)
		s, seen[[2]int{row, column}] = next, true
	}
	if len(seen) < 700 {
		t.Errorf("it came to only %d stops", len(seen))
	}
}

func cut(l *learn.Log, every int) {
	for step := every; step < l.Len(); step += every {
		l.Episodes = append(l.Episodes, step)
	}
	l.Episodes = slices.Compact(slices.Sorted(slices.Values(l.Episodes)))
}

func shift(rewards []float64, by float64) {
	for i := range rewards {
		rewards[i] += by
	}
}

func TestTheLearnedMazeHasTheTrueValue(t *testing.T) {
	optimum := func(m *tabular.Model) float64 {
		return testkit.Must(solve.SARSOP(t.Context(), m, solve.Options{Threads: 1, Work: 1e8})).Lower
	}
	testkit.Property(t, 4, func(t *testing.T, r *reckon.Rand) {
		m := goalMaze(r.Fork(0))
		log := testkit.Must(mazelog.Explore(t.Context(), m, "random", 10_000, r.Fork(1))) // which starts nearly everywhere
		want := optimum(testkit.Must(maze.NewTable(m)).Model())
		testkit.Near(t, "the value", optimum(testkit.Must(fit(t, log, onlyMap).Tabular(t.Context()))), want, 0.03*want)
	})
}

func TestSeeksAGoalThatIsGivenAsReadings(t *testing.T) {
	m, deadEnd := cubicle2(), []string{"left=false", "Front = no", "right=0"}
	for _, c := range []learn.Config{{Learner: "map", Goal: deadEnd}, {Learner: "usm", Goal: deadEnd, NoGeometry: true}} {
		agent := mazelog.Adapt(testkit.Must(fit(t, walk(2000, 1), c).NewAgent(learn.Conduct{})))
		for seed := range uint64(20) {
			log := testkit.Must(mazelog.Live(t.Context(), m, agent, 15, reckon.NewRand(seed)))
			if !slices.Contains(log.Actions, int16(maze.Back)) {
				t.Fatalf("%s finds no dead end: %v", c.Learner, log.Actions)
			}
		}
	}
	for goal, want := range map[string]string{"distance=900": "no move in the log reaches", "lfet=true": `did you mean "left"`, "left=ajar": "true or false", "left": "COLUMN=VALUE"} {
		if _, err := learn.Fit(t.Context(), walk(50, 1), learn.Config{Goal: []string{goal}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", goal, err, want)
		}
	}
	if _, err := testkit.Must(learn.NewAgent(walk(50, 1), learn.Config{}, learn.Conduct{})).Act(t.Context(), nil); !errors.Is(err, learn.ErrNoGoal) {
		t.Errorf("with no goal: %v", err)
	}
}

func TestDirectedExplorationLearnsSooner(t *testing.T) {
	testkit.Statistical(t)
	plan := mazes()["random8x8"]
	random := stepsTo95(t, plan, "random", onlyMap, 0, 20)
	for _, way := range []string{"counter", "recency"} {
		if steps := stepsTo95(t, plan, way, onlyMap, 0, 20); steps > 0.6*random {
			t.Errorf("%s takes %.0f steps, and a random walk %.0f", way, steps, random)
		}
	}
}

func TestLearnsAMazeFromNothingAsItActs(t *testing.T) {
	testkit.Property(t, 4, func(t *testing.T, r *reckon.Rand) {
		m, agent := goalMaze(r.Fork(0)), mazelog.Adapt(testkit.Must(learn.NewAgent(nil, learn.Config{}, learn.Conduct{})))
		testkit.Must(mazelog.Live(t.Context(), m, agent, 600, r.Fork(1)))
		if success, detour, err := mazelog.Navigate(t.Context(), m, agent, 40, 200, r.Fork(2)); err != nil || success < 1 || detour > 1.4 {
			t.Errorf("%v succeed, in %.2f times the fewest steps: %v", success, detour, err)
		}
	})
}

// secretive does not tell its agent which actions are open, and checks its choice.
type secretive struct {
	mazelog.Agent
	inner *learn.Agent
	t     *testing.T
}

func (s secretive) Act(ctx context.Context, open []maze.Action) (maze.Action, error) {
	name, err := s.inner.Act(ctx, nil)
	a := maze.Action(slices.Index([]string{"forward", "left", "back", "right"}, name))
	if !slices.Contains(open, a) {
		s.t.Fatalf("it goes %v, but only %v are open", a, open)
	}
	return a, err
}

// A robot that cannot know better drives into some of the walls that it reads as open.
func TestTheTrueWallsReachNoWalker(t *testing.T) {
	m := testkit.Must(cubicle2().WithNoise(maze.Noise{Walls: 0.3}))
	for _, way := range learn.Explorations() {
		log := testkit.Must(mazelog.Explore(t.Context(), m, way, 300, reckon.NewRand(1)))
		bumps := 0
		for step := 1; step < log.Len(); step++ {
			read := log.Reading(step - 1)
			open := [...]float64{maze.Left: read[0], maze.Forward: read[1], maze.Right: read[2], maze.Back: 1 - slices.Max(read[:3])}
			if a := maze.Action(log.Actions[step]); open[a] == 0 {
				t.Fatalf("%s goes %v after reading %v", way, a, read)
			}
			if log.Reading(step)[3] == 0 {
				bumps++
			}
		}
		if bumps < 10 {
			t.Errorf("%s meets only %d walls", way, bumps)
		}
	}
}

func TestNeverPicksWhatTheLogShowsToBeImpossible(t *testing.T) {
	m := goalMaze(reckon.NewRand(1))
	log := testkit.Must(mazelog.Explore(t.Context(), m, "random", 400, reckon.NewRand(2)))
	for _, c := range []learn.Config{{}, {NoGeometry: true}, {Learner: "nsm"}, {Learner: "usm", NoGeometry: true}, {Learner: "utree", NoGeometry: true}} {
		for _, way := range []string{"", "recency"} {
			agent := testkit.Must(learn.NewAgent(log, c, learn.Conduct{Explore: way}))
			testkit.Must(mazelog.Live(t.Context(), m, secretive{mazelog.Adapt(agent), agent, t}, 500, reckon.NewRand(3)))
		}
	}
}

func TestAnAgentThatDoesNotLearnForgetsEachEpisode(t *testing.T) {
	m := goalMaze(reckon.NewRand(1))
	log := testkit.Must(mazelog.Explore(t.Context(), m, "counter", 60, reckon.NewRand(2)))
	for _, learner := range []string{"map", "nsm", "utree"} {
		agent := mazelog.Adapt(testkit.Must(learn.NewAgent(log, learn.Config{Learner: learner}, learn.Conduct{})))
		live := func() []int16 {
			return testkit.Must(mazelog.Live(t.Context(), m, agent, 300, reckon.NewRand(3))).Actions
		}
		if first, again := live(), live(); !slices.Equal(first, again) {
			t.Errorf("%s acts differently the second time", learner)
		}
	}
}
