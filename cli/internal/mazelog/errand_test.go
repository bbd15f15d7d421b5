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
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
)

func goalMaze(r reckon.Rand) *maze.Maze { return testkit.Must(maze.New(maze.Random(8, 1, r))) }

func contest(tb testing.TB, name string) *maze.Maze {
	text := testkit.Must(os.ReadFile(testkit.Corpus(tb, filepath.Join("mazes", name+".txt"))))
	return testkit.Must(maze.New(testkit.Must(mazefile.Read(name, strings.NewReader(string(text))))))
}

// errand is an experiment: a walk, and then episodes from random starts.
type errand struct {
	maze    func(reckon.Rand) *maze.Maze
	steps   int
	explore string
	walls   float64
	config  learn.Config
	change  func(*learn.Log)
}

// run returns the percentage of episodes that succeed, and their steps over the
// fewest possible, for the learner and for QMDP in the true maze.
func (e errand) run(tb testing.TB, first, seeds uint64) (success, detour, qmdp eval.Estimate) {
	const episodes, limit = 40, 1000
	var samples [3][]float64
	for seed := first; seed < first+seeds; seed++ {
		r := reckon.NewRand(seed)
		m := testkit.Must(e.maze(r.Fork(0)).WithNoise(maze.Noise{Odometry: 8, Walls: e.walls}))
		log := testkit.Must(mazelog.Explore(tb.Context(), m, e.explore, e.steps, r.Fork(1)))
		if e.change != nil {
			e.change(log)
		}
		table := testkit.Must(maze.NewTable(m))
		policy := testkit.Must(solve.QMDP(tb.Context(), table.Model(), solve.Options{Precision: 1e-10})).Policy
		for i, agent := range []mazelog.Agent{
			mazelog.Adapt(testkit.Must(learn.NewAgent(log, e.config, learn.Conduct{}))),
			reckon.NewAgent(maze.NewBelief(m), sim.Restrict(e.maze(r.Fork(0)), tabular.Lift(policy.Planner(), table))),
		} {
			success, detour, err := mazelog.Navigate(tb.Context(), m, agent, episodes, limit, r.Fork(2))
			if err != nil {
				tb.Fatal(err)
			}
			if samples[1+i] = append(samples[1+i], detour); i == 0 {
				samples[0] = append(samples[0], 100*success)
			}
		}
	}
	return eval.Mean(samples[0]), eval.Mean(samples[1]), eval.Mean(samples[2])
}

// stepsTo95 returns how many steps of exploring it takes until the mean accuracy,
// over some seeds, passes 95%, between the lengths that are tried.
func stepsTo95(tb testing.TB, plan func(reckon.Rand) *maze.Maze, way string, c learn.Config, first, seeds uint64) float64 {
	const growth = 1.25
	logs, before := make([]*learn.Log, seeds), 0.0
	for n := 32.0; n < 10_000; n *= growth {
		accuracy := 0.0
		for i := range logs {
			r := reckon.NewRand(first + uint64(i))
			m := plan(r.Fork(0))
			if logs[i] == nil || logs[i].Len() < int(n) { // a longer walk begins as a shorter one did
				logs[i] = testkit.Must(mazelog.Explore(tb.Context(), m, way, int(2.5*n), r.Fork(1)))
			}
			model := fit(tb, logs[i].Slice(0, int(n)), c)
			for test := range uint64(3) {
				accuracy += mazelog.Accuracy(model, mazelog.Walk(m, 100, r.Fork(2+test)), 0) / float64(3*seeds)
			}
		}
		if accuracy >= 0.95 {
			return n - (n-n/growth)*(accuracy-0.95)/(accuracy-before)
		}
		before = accuracy
	}
	return math.Inf(1)
}

// These benchmarks measure results, not speed. -benchtime 50x is 50 seeds, from
// one on that nothing was tuned on.
const freshSeeds = 990_000

func report(b *testing.B, unit string, e eval.Estimate) {
	b.ReportMetric(e.Value, unit)
	b.ReportMetric(e.High-e.Value, unit+"±")
}

func (e errand) bench(b *testing.B, name string) {
	b.Run(name, func(b *testing.B) {
		if e.explore = "random"; e.maze == nil {
			e.maze = always(contest(b, name))
		}
		success, detour, qmdp := e.run(b, freshSeeds, uint64(b.N))
		report(b, "%", success)
		report(b, "detour", detour)
		report(b, "qmdp", qmdp)
	})
}

// The map acts as auto does, and is quicker to learn.
func BenchmarkErrands(b *testing.B) {
	errand{maze: goalMaze, steps: 3000, config: onlyMap}.bench(b, "8x8")
	errand{maze: goalMaze, steps: 3000, config: onlyMap, walls: 0.02}.bench(b, "wall-errors")
	for _, name := range []string{"apec2019", "uk2011follower", "japan2019", "alljapan-045-2024-exp-fin", "taiwan2018hef", "japan2024hef"} {
		errand{steps: 3000, config: onlyMap}.bench(b, name)
	}
}

func BenchmarkExperience(b *testing.B) {
	for _, learner := range []string{"map", "nsm", "usm", "utree"} {
		for _, steps := range []int{300, 1000, 3000, 10_000} {
			errand{maze: goalMaze, steps: steps, config: learn.Config{Learner: learner}}.bench(b, fmt.Sprint(learner, "/", steps))
		}
	}
}

// Here each iteration is a batch of ten seeds. Recency is left out, since it is
// the same as counter until nearly all is known.
func BenchmarkExploration(b *testing.B) {
	for name, plan := range mazes() {
		b.Run(name, func(b *testing.B) {
			var random, counter, shares []float64
			for batch := range b.N {
				first := freshSeeds + 10*uint64(batch)
				random = append(random, stepsTo95(b, plan, "random", onlyMap, first, 10))
				counter = append(counter, stepsTo95(b, plan, "counter", onlyMap, first, 10))
				shares = append(shares, counter[batch]/random[batch])
			}
			report(b, "random", eval.Mean(random))
			report(b, "counter", eval.Mean(counter))
			report(b, "share", eval.Mean(shares))
		})
	}
}
