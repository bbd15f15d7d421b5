package learn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/mazelog"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/learn/steps"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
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

// widen adds a column to a log.
func widen(l *learn.Log, c steps.Column, reading func(step int) float64) {
	var readings []float64
	for step := range l.Len() {
		readings = append(append(readings, l.Reading(step)...), reading(step))
	}
	l.Columns, l.Readings = append(l.Columns, c), readings
}

func TestFindsAMazeAmongOtherSensors(t *testing.T) {
	log, r := walk(400, 1), reckon.NewRand(1)
	want := len(fit(t, log, onlyMap).Stops())
	log.ActionNames = []string{"Straight", "Turn left", "U-turn", "Turn right"}
	for i, name := range []string{"IR 1", "IR 2", "IR 3", "Distance (cm)"} {
		log.Columns[i].Name = name
	}
	widen(log, steps.Column{Name: "power", Kind: steps.Boolean}, func(int) float64 { return 1 })
	widen(log, steps.Column{Name: "bump", Kind: steps.Boolean}, func(int) float64 { return float64(r.IntN(20) / 19) })
	widen(log, steps.Column{Name: "volts"}, func(int) float64 { return 7 + r.Float64() })
	if got := len(fit(t, log, onlyMap).Stops()); got != want {
		t.Errorf("the map has %d stops, not %d", got, want)
	}
}

func TestASensorThatSeldomReadsHidesNoOthers(t *testing.T) {
	train, test := walk(1000, 1), walk(300, 2)
	config := learn.Config{Learner: "tree", NoGeometry: true}
	want := testkit.Must(fit(t, train, config).Score(test))
	for _, l := range []*learn.Log{train, test} {
		widen(l, steps.Column{Name: "landmark", Kind: steps.Text, Labels: []string{"shelf"}}, func(step int) float64 {
			if slices.Max(l.Reading(step)[:3]) == 0 {
				return 0
			}
			return math.NaN()
		})
	}
	testkit.Near(t, "the accuracy", testkit.Must(reload(fit(t, train, config)).Score(test)).Accuracy, want.Accuracy, 0.01)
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

func optimum(t *testing.T, m *tabular.Model) float64 {
	return testkit.Must(solve.SARSOP(t.Context(), m, solve.Options{Threads: 1, Work: 1e8})).Lower
}

func TestTheLearnedMazeHasTheTrueValue(t *testing.T) {
	testkit.Property(t, 4, func(t *testing.T, r *reckon.Rand) {
		m := goalMaze(r.Fork(0))
		log := testkit.Must(mazelog.Explore(t.Context(), m, "random", 10_000, r.Fork(1))) // which starts nearly everywhere
		want := optimum(t, testkit.Must(maze.NewTable(m)).Model())
		testkit.Near(t, "the value", optimum(t, testkit.Must(fit(t, log, onlyMap).Tabular(t.Context()))), want, 0.03*want)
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
	a := maze.Action(slices.Index(maze.ActionNames(), name))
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
			seen := maze.Observation{Left: maze.Way(read[0]), Front: maze.Way(read[1]), Right: maze.Way(read[2])}
			if a := maze.Action(log.Actions[step]); !seen.Allows(a) {
				t.Fatalf("%s goes %v after reading %+v", way, a, seen)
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

func TestLearnsAndSolvesTiger(t *testing.T) {
	log := play(t, classic.Tiger(), nil, 10_000, reckon.NewRand(1))
	m := reload(fit(t, log, learn.Config{Learner: "bigram"}))
	table := testkit.Must(m.Tabular(t.Context()))
	if states, _, _ := table.Sets(); states.Len != 2 {
		t.Fatalf("it finds %d states", states.Len)
	}
	heard := table.Observation(classic.Listen, 0).P
	testkit.Near(t, "the chance of hearing right", max(heard[0], heard[1]), 0.85, 0.03)
	// The best policy listens until one side has been heard twice more than the other.
	agent := testkit.Must(m.NewAgent(learn.Conduct{}))
	agent.Reset(reckon.Rand{})
	for i, side := range []int{0, 1, 0, 0} {
		if a := testkit.Must(agent.Act(t.Context(), nil)); a != log.ActionNames[classic.Listen] {
			t.Fatalf("after %d steps it takes %s", i, a)
		}
		testkit.Must(0, agent.Observe(log.ActionNames[classic.Listen], learn.Observation{"": log.Columns[0].Labels[side]}, -1))
	}
	if a := testkit.Must(agent.Act(t.Context(), nil)); !strings.HasSuffix(a, "right") {
		t.Errorf("with the tiger on the left it takes %s", a)
	}
}

// In both, a policy without memory ends up going back and forth for nothing.
func TestLearnsWhatNeedsMemory(t *testing.T) {
	testkit.Statistical(t)
	for name, s := range map[string]study{
		"gym_loadunload": {learner: "bigram", steps: 2000},
		"cheese.95/nsm":  {learner: "nsm", steps: 3000},
		"cheese.95/usm":  {learner: "usm", steps: 8000, online: true},
		"cheese.95/tree": {learner: "utree", steps: 8000, online: true},
	} {
		file, _, _ := strings.Cut(name, "/")
		s.model = readModel(t, file)
		if _, worst := s.run(t, 0, 1, 200); worst < 95 {
			t.Errorf("%s earns %.1f%% of the best", name, worst)
		}
	}
}

func TestTheTreesPredict(t *testing.T) {
	for learner, least := range map[string]float64{"usm": 0.92, "utree": 0.88} {
		if score := testkit.Must(reload(fit(t, walk(1000, 1), learn.Config{Learner: learner})).Score(walk(500, 2))); score.Accuracy < least {
			t.Errorf("%s: %+v", learner, score)
		}
	}
}

// Whatever it is told, a learner answers without a panic, keeps exactly the steps
// that it accepted, and saves what can be read back.
func TestALearnerTakesAnything(t *testing.T) {
	values := []any{nil, true, false, 0.0, 1.0, 33.0, 66.5, -1e99, "a", "B", "", []any{}, math.NaN()}
	names, actions := []string{"left", "front", "right", "distance", "LEFT", ""}, []string{"left", "right", "forward", "back", "", "Left"}
	testkit.Property(t, 120, func(t *testing.T, r *reckon.Rand) {
		config := learn.Config{Learner: []string{"map", "nsm", "usm", "utree", "auto"}[r.IntN(5)], Goal: [][]string{nil, nil, {"left=1"}}[r.IntN(3)]}
		agent, accepted, odd := testkit.Must(learn.NewAgent(nil, config, learn.Conduct{})), 0, r.Float64()/4
		var file checkpoint
		for range 40 {
			o := learn.Observation{"left": r.IntN(2) == 0, "front": r.IntN(2) == 0, "right": r.IntN(2) == 0, "distance": float64(33 * r.IntN(3))}
			if r.Float64() < odd {
				o = learn.Observation{names[r.IntN(len(names))]: values[r.IntN(len(values))]}
			}
			switch open := actions[:r.IntN(5)]; r.IntN(8) {
			case 0:
				agent.Reset(r.Fork(0))
			case 1:
				if _, p, err := agent.Predict(t.Context(), actions[r.IntN(len(actions))]); err != nil || !(p >= 0 && p <= 1) {
					t.Fatalf("it predicts with a chance of %v: %v", p, err)
				}
			case 2, 3:
				a, err := agent.Act(t.Context(), open)
				if again, _ := agent.Act(t.Context(), open); err == nil && (len(open) > 0 && !slices.Contains(open, a) || again != a) {
					t.Fatalf("of %q it picks %q, and then %q", open, a, again)
				}
			default:
				if agent.Observe(actions[r.IntN(len(actions))], o, []float64{0, 0, 0, 1, -1, 1e17}[r.IntN(6)]) == nil {
					accepted++
				}
			}
			file.update(agent)
		}
		if agent.Steps() == 0 {
			return
		}
		want, got := testkit.Must(agent.Fit(t.Context())).Log(), read(file.Bytes()).Log()
		if got.Len() != accepted || fmt.Sprint(got.Columns, got.ActionNames, got.Actions, got.Readings, got.Rewards, got.Episodes) !=
			fmt.Sprint(want.Columns, want.ActionNames, want.Actions, want.Readings, want.Rewards, want.Episodes) {
			t.Errorf("of %d steps it kept\n%v\nand not\n%v", accepted, got, want)
		}
	})
}

func sample(name string) *learn.Model {
	return read(testkit.Must(os.ReadFile("testdata/" + name + ".learned")))
}

func TestEveryFormatStillActs(t *testing.T) {
	old := sample("format2-maze")
	agent := testkit.Must(learn.NewAgent(old.Log(), old.Config(), learn.Conduct{KeepLearning: true}))
	testkit.Must(mazelog.Live(t.Context(), cubicle2(), mazelog.Adapt(agent), 30, reckon.Rand{}))
	if m := testkit.Must(agent.Fit(t.Context())); m.Log().Len() != 92 || len(m.Summary().Members) != 6 || old.Log().Len() != 61 {
		t.Errorf("it grows to %d steps, with the members %v", m.Log().Len(), m.Summary().Members)
	}
	// Both are of a lamp that one switch toggles and another pays for, if it is lit.
	for _, name := range []string{"format2", "format2-draft"} {
		m := sample(name)
		testkit.Near(t, fmt.Sprint(name, ": the value"), optimum(t, testkit.Must(m.Tabular(t.Context()))), 9.4, 0.6)
		if c := m.Config(); m.Log().Len() != 200 || c.Discount != 0.9 || c.Learner != "bigram" {
			t.Errorf("%s has %d steps and %+v", name, m.Log().Len(), c)
		}
	}
}
