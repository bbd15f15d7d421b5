package mazelog_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/world/maze"
)

func fit(tb testing.TB, log *learn.Log, c learn.Config) *learn.Model {
	return testkit.Must(learn.Fit(tb.Context(), log, c))
}

func walk(length int, seed uint64) *learn.Log {
	return mazelog.New(mazelog.Walk(cubicle2(), length, reckon.NewRand(seed)))
}

func cubicle2() *maze.Maze { return testkit.Must(maze.New(testkit.Must(mazefile.Builtin("cubicle2")))) }

func randomMaze(n int, r reckon.Rand) *maze.Maze { return testkit.Must(maze.New(maze.Random(n, 0, r))) }

// trial is an experiment: 100 test steps after so many of training.
type trial struct {
	maze   func(reckon.Rand) *maze.Maze
	steps  int
	walls  float64 // errors, in training
	config learn.Config
	change func(*learn.Log, *reckon.Rand)
}

func always(m *maze.Maze) func(reckon.Rand) *maze.Maze {
	return func(reckon.Rand) *maze.Maze { return m }
}

// run returns the accuracy in percent of the learner, of NSMP and of a filter that knows the maze.
func (c trial) run(tb testing.TB, first, seeds uint64) (learner, nsmp, ceiling eval.Estimate) {
	var samples [3][]float64
	for seed := first; seed < first+seeds; seed++ {
		r := reckon.NewRand(seed)
		m := c.maze(r.Fork(2))
		noisy := testkit.Must(m.WithNoise(maze.Noise{Odometry: 8, Walls: c.walls}))
		log, test := mazelog.New(mazelog.Walk(noisy, c.steps, r.Fork(0))), mazelog.Walk(m, 100, r.Fork(1))
		if c.change != nil {
			c.change(log, &r)
		}
		model := fit(tb, log, c.config)
		credit := 1 / float64(model.Summary().Observations)
		for i, x := range []float64{
			mazelog.Accuracy(model, test, credit),
			mazelog.Accuracy(testkit.Must(model.Member("nsmp")), test, credit),
			mazelog.Ceiling(m, test),
		} {
			samples[i] = append(samples[i], 100*x)
		}
	}
	return eval.Mean(samples[0]), eval.Mean(samples[1]), eval.Mean(samples[2])
}

var (
	odometer  = map[string]learn.Tolerance{"distance": {Relative: 8.0 / 33}}
	onlyMap   = learn.Config{Learner: "map"}
	cubicle2s = map[string]struct {
		trial
		low, high float64
	}{
		"bigram":      {trial{steps: 200, config: learn.Config{Learner: "bigram", Tolerance: odometer}}, 57, 64},
		"nsmp":        {trial{steps: 200, config: learn.Config{Learner: "nsmp", Tolerance: odometer}}, 70, 78},
		"auto":        {trial{steps: 200}, 97, 100},
		"no-geometry": {trial{steps: 200, config: learn.Config{NoGeometry: true}}, 83.5, 100},
		"wall-errors": {trial{steps: 1000, walls: 0.02}, 98, 100},
	}
)

func TestCubicle2(t *testing.T) {
	testkit.Statistical(t)
	for name, c := range cubicle2s {
		c.maze = always(cubicle2())
		if got, _, _ := c.run(t, 0, uint64(8000/c.steps)); got.Value < c.low || got.Value > c.high {
			t.Errorf("%s: %.1f%%, want %v to %v", name, got.Value, c.low, c.high)
		}
	}
}

func TestTheMapCopes(t *testing.T) {
	for name, change := range map[string]func(*learn.Log, *reckon.Rand){
		"with other names": func(l *learn.Log, _ *reckon.Rand) {
			l.ActionNames = []string{"0", "1", "2", "3"}
			l.Columns = []steps.Column{{Name: "a", Kind: steps.Boolean}, {Name: "b", Kind: steps.Boolean}, {Name: "c", Kind: steps.Boolean}, {Name: "d"}}
		},
		"with walks in many episodes": func(l *learn.Log, r *reckon.Rand) {
			for range 20 {
				from := r.IntN(1900)
				if err := l.Append(l.Slice(from, from+100)); err != nil {
					t.Fatal(err)
				}
			}
			*l = *l.Slice(2000, 4000)
		},
		"when the robot is carried off unrecorded": func(l *learn.Log, _ *reckon.Rand) {
			l.Actions, l.Readings = append(l.Actions[:600], l.Actions[777:]...), append(l.Readings[:4*600], l.Readings[4*777:]...)
		},
		"with lost distances": func(l *learn.Log, r *reckon.Rand) {
			for range 200 {
				l.Reading(r.IntN(l.Len()))[3] = math.NaN()
			}
		},
	} {
		c := trial{maze: func(r reckon.Rand) *maze.Maze { return randomMaze(9, r) }, steps: 2000, walls: 0.05, config: onlyMap, change: change}
		if got, _, ceiling := c.run(t, 0, 10); got.Value < ceiling.Value-2.5 {
			t.Errorf("%s: %.1f%%, where %.1f%% is possible", name, got.Value, ceiling.Value)
		}
	}
}

// mazes returns random mazes and, if the corpus is there, those of contests, without goals.
func mazes() map[string]func(reckon.Rand) *maze.Maze {
	all := map[string]func(reckon.Rand) *maze.Maze{}
	for _, n := range []int{8, 16} {
		all[fmt.Sprintf("random%dx%d", n, n)] = func(r reckon.Rand) *maze.Maze { return randomMaze(n, r) }
	}
	if corpus := os.Getenv("RECKON_CORPUS"); corpus != "" {
		for _, file := range testkit.Must(filepath.Glob(corpus + "/mazes/*.txt")) {
			plan := testkit.Must(mazefile.Read(file, strings.NewReader(strings.ReplaceAll(string(testkit.Must(os.ReadFile(file))), "G", " "))))
			all[strings.TrimSuffix(filepath.Base(file), ".txt")] = always(testkit.Must(maze.New(plan)))
		}
	}
	return all
}

func TestTheMapFarOutdoesNSMP(t *testing.T) {
	testkit.Statistical(t)
	for name, m := range mazes() {
		for _, steps := range []int{1000, 10_000} {
			got, nsmp, ceiling := trial{maze: m, steps: steps, config: onlyMap}.run(t, 0, 8)
			if 100-got.Value > (100-nsmp.Value)/2.5 && got.Value < ceiling.Value-1.5 {
				t.Errorf("%s, %d steps: %.1f%%, against NSMP's %.1f%% and a ceiling of %.1f%%", name, steps, got.Value, nsmp.Value, ceiling.Value)
			}
		}
	}
}

// BenchmarkAccuracy measures accuracy, not speed, on seeds that nothing was
// tuned on. -benchtime 50x is 50 seeds.
func BenchmarkAccuracy(b *testing.B) {
	report := func(name string, c trial) {
		b.Run(name, func(b *testing.B) {
			got, nsmp, ceiling := c.run(b, 20_270_000, uint64(b.N))
			for unit, x := range map[string]float64{"%": got.Value, "±95%": got.High - got.Value, "%nsmp": nsmp.Value, "%ceiling": ceiling.Value} {
				b.ReportMetric(x, unit)
			}
		})
	}
	for name, c := range cubicle2s {
		c.maze = always(cubicle2())
		report("cubicle2/"+name, c.trial)
	}
	for name, m := range mazes() {
		for _, steps := range []int{1000, 10_000} {
			report(fmt.Sprintf("steps=%d/%s", steps, name), trial{maze: m, steps: steps})
		}
	}
}
