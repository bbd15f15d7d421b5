package python

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/belieftree"
)

// BenchmarkPlan searches from the start of each example. For a step that is not vectorised
// it also gives the search's speed as a share of a bare Python loop's.
func BenchmarkPlan(b *testing.B) {
	for _, c := range []struct {
		name         string
		lower, upper float64
		particles    int
	}{{"tiger", -20, 200, 500}, {"rocksample", 0, 50, 200}, {"lightdark", -20, 100, 2000}, {"lightdark_plain", -20, 100, 2000}} {
		b.Run(c.name, func(b *testing.B) {
			testkit.NeedPython(b, "numpy")
			path := "../../../examples/python/" + c.name + ".py"
			if strings.HasSuffix(c.name, "_plain") {
				path = "../../../bench/python/" + c.name + ".py"
			}
			m := testkit.Must(Open(path, Config{})).Model()
			planner := testkit.Must(belieftree.New(m, belieftree.Config[State, Value]{
				Effort:    reckon.Effort{Steps: 200_000},
				Particles: c.particles,
				Heuristics: reckon.Heuristics[State, Value]{
					Lower: func(State) float64 { return c.lower },
					Upper: func(State) float64 { return c.upper },
				},
			}))
			agent := reckon.NewAgent(particle.New(m, particle.Config{}), planner)
			for b.Loop() {
				testkit.Must(agent.Act(b.Context(), nil))
			}
			speed := float64(agent.Stats().Steps) / b.Elapsed().Seconds()
			b.ReportMetric(speed, "steps/s")
			if m.file.has("step") && !testing.Short() {
				printed := testkit.Must(exec.Command("python3", "../../../bench/python/bare.py", path).Output())
				b.ReportMetric(speed/testkit.Must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)), "of-bare-loop")
			}
		})
	}
}
