package learn_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
	"github.com/reckon/reckon/world/maze"
)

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

func optimum(t *testing.T, m *tabular.Model) float64 {
	return testkit.Must(solve.SARSOP(t.Context(), m, solve.Options{Threads: 1, Work: 1e8})).Lower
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
	roam(cubicle2(), agent, 30, reckon.Rand{})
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

func TestAMapsStopsLeadToItsTablesStates(t *testing.T) {
	m := fit(t, roam(testkit.Must(maze.New(maze.Random(5, 1, reckon.NewRand(1)))), nil, 2000, reckon.NewRand(2)), onlyMap)
	table := testkit.Must(m.Tabular(t.Context()))
	states, _, _ := table.Sets()
	var west, south, goals, named int
	for _, stop := range m.Stops() {
		west, south = min(west, stop.X), min(south, stop.Y)
	}
	for _, stop := range m.Stops() {
		if stop.Goal {
			goals++
		}
		for heading, name := range []string{"east", "north", "west", "south"} {
			for _, s := range stop.States[heading] {
				named++
				if want := fmt.Sprintf("x%d-y%d-%s", stop.X-west, stop.Y-south, name); !strings.HasPrefix(states.Name(s), want) {
					t.Errorf("%s is at %s", states.Name(s), want)
				}
			}
		}
	}
	inLargestPart := slices.DeleteFunc(slices.Clone(states.Names), func(name string) bool { return name[0] != 'x' })
	if goals != 1 || named != len(inLargestPart) || states.Name(states.Len-1) != "goal" {
		t.Errorf("it has %d goals, and places %d of %d states", goals, named, states.Len)
	}
}

func TestNothingDependsOnTheScaleOfRewards(t *testing.T) {
	m := testkit.Must(maze.New(maze.Random(6, 1, reckon.NewRand(1))))
	inMaze := func(agent *learn.Agent) []int16 { return roam(m, agent, 60, reckon.NewRand(3)).Actions }
	inTiger := func(agent *learn.Agent) []int16 {
		return play(t, classic.Tiger(), agent, 60, reckon.NewRand(3)).Actions
	}
	for _, world := range []struct {
		log      *learn.Log
		live     func(*learn.Agent) []int16
		learners []string
	}{
		{roam(m, nil, 500, reckon.NewRand(2)), inMaze, []string{"map", "nsm", "utree"}},
		{play(t, classic.Tiger(), nil, 400, reckon.NewRand(2)), inTiger, []string{"bigram", "usm"}},
	} {
		for _, learner := range world.learners {
			var want []int16
			for _, scale := range []float64{1, 1e-30, 3e-7, 1e25} {
				log := world.log.Slice(0, world.log.Len())
				log.Rewards = slices.Clone(log.Rewards)
				for i := range log.Rewards {
					log.Rewards[i] *= scale
				}
				got := world.live(testkit.Must(learn.NewAgent(log, learn.Config{Learner: learner}, learn.Conduct{})))
				if scale == 1 {
					want = got
				} else if !slices.Equal(got, want) {
					t.Errorf("with rewards times %v, %s takes\n%v\nand not\n%v", scale, learner, got, want)
				}
			}
		}
	}
}
