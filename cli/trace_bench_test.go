package cli_test

import (
	"io"
	"testing"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

// BenchmarkTrace plays the same episodes with and without a trace. The planner
// is the cheapest, so that the difference is what a frame costs.
func BenchmarkTrace(b *testing.B) {
	for _, name := range []string{"room1", "tiger", "rocksample-7-8"} {
		player := testkit.Must(testkit.Must(files.OpenSimulation(b.Context(), files.Disk, name)).Prepare(b.Context(), problem.Options{Planner: "random"}))
		config := eval.Config{Episodes: 4, Threads: 1}
		measure := func(way string, run func() (eval.Summary, error)) {
			b.Run(name+"/"+way, func(b *testing.B) {
				steps := 0.0
				for b.Loop() {
					steps += float64(config.Episodes) * testkit.Must(run()).Steps.Value
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/steps, "µs/step")
			})
		}
		measure("plain", func() (eval.Summary, error) { return player.Run(b.Context(), config) })
		w := trace.NewWriter(io.Discard, trace.Header{})
		config.Each = func(e eval.Episode) { w.Commit(e.Index) }
		measure("traced", func() (eval.Summary, error) {
			return player.Watch(b.Context(), config, worlds.Watcher{Frame: w.Add})
		})
	}
}
