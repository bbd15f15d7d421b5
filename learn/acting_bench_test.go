package learn_test

import (
	"fmt"
	"testing"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/learn"
)

// These benchmarks measure results, not speed. -benchtime 50x is 50 seeds, from
// one on that nothing was tuned on.
const freshSeeds = 777_000

func report(b *testing.B, unit string, e eval.Estimate) {
	b.ReportMetric(e.Value, unit)
	b.ReportMetric(e.High-e.Value, unit+"±")
}

func BenchmarkErrands(b *testing.B) {
	run := func(name string, e errand) {
		b.Run(fmt.Sprintf("%s/%s/%d", name, e.explore, e.steps), func(b *testing.B) {
			if e.maze == nil {
				e.maze = always(contest(b, name))
			}
			if !e.config.NoGeometry {
				e.config = onlyMap // which acts as auto does
			}
			success, detour, qmdp := e.run(b, freshSeeds, uint64(b.N))
			report(b, "%", success)
			report(b, "detour", detour)
			report(b, "qmdp", qmdp)
		})
	}
	run("8x8", errand{maze: goalMaze, steps: 3000, explore: "random"})
	run("8x8,wall-errors", errand{maze: goalMaze, steps: 3000, explore: "random", walls: 0.02})
	run("no-geometry", errand{maze: goalMaze, steps: 3000, explore: "random", config: learn.Config{NoGeometry: true}})
	for i, name := range []string{"apec2019", "uk2011follower", "japan2019", "alljapan-045-2024-exp-fin", "taiwan2018hef", "japan2024hef"} {
		if i < 4 { // the others have 32×32 cells
			run(name, errand{steps: 3000, explore: "random"})
			run(name, errand{steps: 3000, explore: "counter"})
		}
		run(name, errand{steps: 30_000, explore: "random"})
	}
}

// Here each iteration is a batch of ten seeds.
func BenchmarkExploration(b *testing.B) {
	for name, plan := range mazes() {
		b.Run(name, func(b *testing.B) {
			var random []float64
			for _, way := range learn.Explorations() {
				var steps, shares []float64
				for batch := range b.N {
					if steps = append(steps, stepsTo95(b, plan, way, onlyMap, freshSeeds+10*uint64(batch), 10)); random != nil {
						shares = append(shares, steps[batch]/random[batch])
					}
				}
				if report(b, way, eval.Mean(steps)); random == nil {
					random = steps
				} else {
					report(b, way+"/random", eval.Mean(shares))
				}
			}
		})
	}
}

func BenchmarkModels(b *testing.B) {
	run := func(name string, s study) {
		b.Run(fmt.Sprintf("%s/%s/online=%t/%d", s.learner, name, s.online, s.steps), func(b *testing.B) {
			s.model = readModel(b, name)
			share, worst := s.run(b, freshSeeds, uint64(b.N), 1000)
			report(b, "%", share)
			b.ReportMetric(worst, "worst")
		})
	}
	for _, name := range []string{"Tiger", "gym_loadunload", "cheese.95"} {
		run(name, study{learner: learn.Auto, steps: 3000})
	}
	for _, name := range []string{"Tiger", "gym_loadunload"} {
		run(name, study{learner: learn.Auto, steps: 3000, online: true})
	}
	for _, name := range []string{"Tiger", "gym_heavenhell_1", "hanks.95", "shuttle.95", "4x4.95"} {
		run(name, study{learner: learn.Auto, steps: 10_000})
	}
	for _, learner := range []string{"nsm", "usm", "utree"} {
		run("cheese.95", study{learner: learner, steps: 10_000})
		run("cheese.95", study{learner: learner, steps: 10_000, online: true})
	}
}
