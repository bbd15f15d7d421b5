package protocol_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

// BenchmarkRequest serves agents that do next to nothing, so that the time is the protocol's.
func BenchmarkRequest(b *testing.B) {
	for _, c := range []struct {
		world, observe string
		settings       map[string]string
	}{
		{"tiger", `"action":"listen","observation":"obs-left"`, nil},
		{"room1", `"action":{"v":0,"omega":-0.5},"observation":{"bump":false}`, map[string]string{"particles": "1"}},
	} {
		b.Run(c.world, func(b *testing.B) {
			const pairs = 5000
			p := testkit.Must(testkit.Must(files.OpenSimulation(b.Context(), files.Disk, c.world)).Prepare(b.Context(), problem.Options{Planner: "random", Settings: c.settings}))
			requests := strings.Repeat(`{"op":"act"}`+"\n"+`{"op":"observe",`+c.observe+"}\n", pairs)
			var replies bytes.Buffer
			if err := p.Drive(b.Context(), 1, strings.NewReader(requests), &replies); err != nil || strings.Contains(replies.String(), "error") {
				b.Fatalf("%v: %.200s", err, &replies)
			}
			for b.Loop() {
				testkit.Must(0, p.Drive(b.Context(), 1, strings.NewReader(requests), io.Discard))
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(2*pairs*b.N), "µs/request")
		})
	}
}
