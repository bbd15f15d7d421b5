package python

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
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

// BenchmarkExchange takes small batches of steps and asks for their features, as auto does
// while it trains a network.
func BenchmarkExchange(b *testing.B) {
	m := model(b, counter+`
    def initial(self, rng): return 0.5, 0
    def step(self, s, a, rng): return (s[0] + rng.random(), s[1] + a), 0, 1, False`)
	s, r := sim.New(m, nil), reckon.NewRand(1)
	states := make([]State, 32)
	s.InitialBatch(states, &r)
	var batch sim.Batch[State, Value, Value]
	var features []float64
	for b.Loop() {
		batch.Load(states, m.Actions()[0], false)
		s.StepBatchFrom(&batch, &r)
		for _, next := range batch.Next {
			features = m.Features(features[:0], next)
		}
	}
}
