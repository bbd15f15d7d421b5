package learn_test

import (
	"fmt"
	"testing"

	"github.com/reckon/reckon/eval"
)

// These benchmarks measure results, not speed. -benchtime 50x is 50 seeds, from
// one on that nothing was tuned on.
const freshSeeds = 990_000

func report(b *testing.B, unit string, e eval.Estimate) {
	b.ReportMetric(e.Value, unit)
	b.ReportMetric(e.High-e.Value, unit+"±")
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
