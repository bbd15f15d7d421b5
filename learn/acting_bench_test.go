package learn_test

import (
	"fmt"
	"testing"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/learn"
)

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

func BenchmarkModels(b *testing.B) {
	run := func(name string, s study) {
		b.Run(fmt.Sprintf("%s/%s/online=%t/%d", s.learner, name, s.online, s.steps), func(b *testing.B) {
			s.model = readModel(b, name)
			share, worst := s.run(b, freshSeeds, uint64(b.N), 500)
			report(b, "%", share)
			b.ReportMetric(worst, "worst")
		})
	}
	for _, name := range []string{"Tiger", "gym_loadunload", "cheese.95"} {
		run(name, study{learner: "bigram", steps: 10_000}) // which plans as auto does
	}
	run("Tiger", study{learner: "bigram", steps: 3000})
	for _, learner := range []string{"nsm", "usm", "utree"} {
		run("cheese.95", study{learner: learner, steps: 10_000})
		run("cheese.95", study{learner: learner, steps: 10_000, online: true})
	}
}
