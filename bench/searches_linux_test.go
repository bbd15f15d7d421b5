package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/belieftree"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/world/classic"
)

// The searches for continuous readings, as they are compared with AdaOPS.jl and
// POMCPOW.jl. An operation is an episode, so give their number with -benchtime.

func BenchmarkLightDark(b *testing.B) {
	index := func(s int) int { return s + 60 }
	states := make([]int, 121)
	for i := range states {
		states[i] = i - 60
	}
	published := pomcp.Config[int, int]{Depth: 20, Exploration: 90, ObservationK: 5, ObservationAlpha: 1.0 / 15}
	compareSearches(b, classic.LightDark(), mdpValues(classic.LightDark(), states, index, 1), published)
}

func BenchmarkLaserTag(b *testing.B) {
	const cells = 77
	m := classic.LaserTag(1)
	index := func(s classic.LaserState) int { return int(s.Robot)*cells + int(s.Target) }
	states := make([]classic.LaserState, cells*cells)
	for i := range states {
		states[i] = classic.LaserState{Robot: uint8(i / cells), Target: uint8(i % cells)}
	}
	published := pomcp.Config[classic.LaserState, int]{Exploration: 26, ObservationK: 4, ObservationAlpha: 1.0 / 35}
	compareSearches(b, m, mdpValues(m, states, index, 20), published)
}

func compareSearches[S, O any](b *testing.B, m reckon.Model[S, int, O], mdp func(S) float64, pomcpow pomcp.Config[S, int]) {
	h := reckon.Heuristics[S, int]{Upper: mdp, Value: mdp, Lower: func(S) float64 { return -20 }}
	for _, steps := range []int{5000, 10_000} {
		e := reckon.Effort{Steps: steps}
		pomcpow.Effort, pomcpow.Heuristics, pomcpow.Widen = e, h, true
		run := func(name string, p reckon.Planner[S, int]) {
			b.Run(fmt.Sprint(name, "/", steps), func(b *testing.B) { playTimed(b, m, p) })
		}
		run("belieftree", testkit.Must(belieftree.New(m, belieftree.Config[S, int]{Effort: e, Heuristics: h})))
		run("adaops", testkit.Must(belieftree.NewAdaOPS(m, belieftree.AdaOPSConfig[S, int]{Effort: e, Heuristics: h})))
		run("pomcpow", testkit.Must(pomcp.New(m, pomcpow)))
	}
}

func playTimed[S, O any](b *testing.B, m reckon.Model[S, int, O], p reckon.Planner[S, int]) {
	timer := &timedPlanner[S]{planner: p}
	newAgent := func() (reckon.Agent[int, O], error) {
		return reckon.NewAgent(particle.New(m, particle.Config{Particles: 5000}), timer), nil
	}
	s := testkit.Must(eval.Run(b.Context(), m, newAgent, eval.Config{Episodes: b.N, Steps: 60, Seed: 3, Threads: 1}))
	b.ReportMetric(s.Return.Value, "return")
	b.ReportMetric((s.Return.High-s.Return.Low)/2, "±95%")
	b.ReportMetric(1000*timer.spent.Seconds()/(s.Steps.Value*float64(b.N)), "ms/decision")
	b.ReportMetric(float64(s.Stats.Steps)/timer.spent.Seconds(), "steps/s")
}

// timedPlanner sums the CPU time of a planner that searches on its caller's thread.
type timedPlanner[S any] struct {
	planner reckon.Planner[S, int]
	spent   time.Duration
}

func (t *timedPlanner[S]) Plan(ctx context.Context, d reckon.Decision[S, int]) reckon.Choice[int] {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadTime()
	choice := t.planner.Plan(ctx, d)
	t.spent += threadTime() - start
	return choice
}

func threadTime() time.Duration {
	var now unix.Timespec
	testkit.Must(0, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

// mdpValues is value iteration on so many draws of each step.
func mdpValues[S, O any](m reckon.Model[S, int, O], states []S, index func(S) int, draws int) func(S) float64 {
	const sweeps = 50
	actions, values := m.(reckon.ActionSpace[int]).Actions(), make([]float64, len(states))
	q, r := make([]float64, len(actions)), new(reckon.Rand)
	for range sweeps {
		*r = reckon.NewRand(1) // the same draws in each sweep
		for _, s := range states {
			clear(q)
			for k := range len(actions) * draws {
				next, _, reward, done := m.Step(s, actions[k/draws], r)
				if !done {
					reward += m.Discount() * values[index(next)]
				}
				q[k/draws] += reward / float64(draws)
			}
			values[index(s)] = slices.Max(q)
		}
	}
	return func(s S) float64 { return values[index(s)] }
}
