package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room"
)

type (
	state   = room.State
	action  = room.Action
	model   = reckon.Model[state, action, room.Bump]
	planner = reckon.Planner[state, action]
)

var actions = []action{{V: 5, Omega: -0.5}, {V: 5}, {V: 5, Omega: 0.5}}

func room1() room.Bumper { return room.Bumper{Room: testkit.Must(roomfile.Builtin("room1"))} }

func paperFilter(particles int) *particle.Filter[state, action, room.Bump] {
	noisy := room.Bumper{Room: room1().WithNoise(action{V: 1, Omega: 0.25})}
	return particle.New(noisy, particle.Config{Particles: particles, NoJitter: true})
}

func paperPOMCP(e reckon.Effort) planner {
	return testkit.Must(pomcp.New(room1(), pomcp.Config[state, action]{Effort: e, Actions: actions, Depth: 20, Exploration: 1, MeanBackups: true}))
}

func paperDESPOT(e reckon.Effort, steps int) planner {
	e.Steps = steps
	return testkit.Must(despot.New(room1(), despot.Config[state, action]{
		Effort: e, Actions: actions, Scenarios: 500, Depth: 90, Lambda: 0.01,
		Lower: despot.Constant[state](-9), Upper: despot.Constant[state](1),
	}))
}

// stepper is a variable so that the call goes through the interface, as a planner's does.
var stepper model

// Random actions from a random start, until the episode ends.
func BenchmarkStep(b *testing.B) { step(b, room1(), actions) }

// The same on the Willow Garage map, for a robot of radius 0.1 m at 1 m/s.
func BenchmarkStepWillow(b *testing.B) {
	text := fmt.Sprintf("map: %q\n", testkit.Corpus(b, "maps/willow/willow-2010-02-18-0.10.yaml")) +
		"goals: {centre: [21, 22], radius: 0.5}\nrobot: {radius: 0.1, max_speed: 1, max_turn_rate: 1.5}"
	rm := testkit.Must(roomfile.Read("willow.yaml", strings.NewReader(text)))
	step(b, room.Bumper{Room: rm}, rm.Actions())
}

func step(b *testing.B, m model, actions []action) {
	stepper = m
	r := new(reckon.NewRand(1))
	s := stepper.Initial(r)
	for i := 1; b.Loop(); i++ {
		var done bool
		if s, _, _, done = stepper.Step(s, actions[r.IntN(len(actions))], r); done || i%512 == 0 {
			s = stepper.Initial(r)
		}
	}
}

// One update of the initial belief: straight ahead, no bump. As for the peer, it
// is the same belief each time, with new noise. Putting it back is timed too.
func BenchmarkFilter(b *testing.B) {
	f := paperFilter(5000)
	f.Reset(reckon.NewRand(1))
	initial := slices.Clone(f.Distribution().States)
	for b.Loop() {
		copy(f.Distribution().States, initial)
		testkit.Must(f.Update(action{V: 5}, room.Released))
	}
}

// search plans from the initial belief and returns the work a second, and each
// search's time.
func search(b *testing.B, p planner) (perSecond func(int) float64, work reckon.Work, times []time.Duration) {
	f := paperFilter(2000)
	f.Reset(reckon.NewRand(1))
	d := reckon.Decision[state, action]{Belief: f.Distribution()}
	p.Plan(b.Context(), d) // warm up, as the peers do
	times = make([]time.Duration, 0, 1<<16)
	for b.Loop() {
		d.Rand = d.Rand.Fork(0)
		start := time.Now()
		work.Add(p.Plan(b.Context(), d).Work)
		times = append(times, time.Since(start))
	}
	return func(n int) float64 { return float64(n) / b.Elapsed().Seconds() }, work, times
}

func BenchmarkPOMCP(b *testing.B) {
	for _, n := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			perSecond, work, _ := search(b, paperPOMCP(reckon.Effort{Iterations: n}))
			b.ReportMetric(perSecond(work.Iterations), "simulations/s")
			b.ReportMetric(float64(work.Steps)/float64(work.Iterations), "steps/simulation")
		})
	}
}

// A tree of about the size that the peer builds in its second.
func BenchmarkDESPOT(b *testing.B) {
	perSecond, work, _ := search(b, paperDESPOT(reckon.Effort{}, 5_000_000))
	b.ReportMetric(perSecond(work.Nodes), "nodes/s")
	b.ReportMetric(perSecond(work.Steps), "steps/s")
}

// Tabulation and value iteration, on a grid over the room's bounding box.
func BenchmarkQMDP(b *testing.B) {
	spec := room1().Spec()
	spec.Grid = room.Box{}
	rm := testkit.Must(room.New(spec))
	grid := room.GridSpec{X: 129, Y: 81, Theta: 21, Nearest: true}
	for _, omega := range []float64{-0.5, -0.25, 0, 0.25, 0.5} {
		grid.Actions = append(grid.Actions, action{V: 3, Omega: omega})
	}
	var mdp solve.Result
	const residual = 1e-3
	sweeps, discount := 0, rm.Discount()
	options := solve.Options{Precision: residual * discount / (1 - discount), Progress: func(solve.Bounds, func() *tabular.Policy) { sweeps++ }}
	for b.Loop() {
		mdp = testkit.Must(solve.QMDP(b.Context(), testkit.Must(room.NewGrid(rm, grid)).Model(), options))
	}
	b.ReportMetric(float64(len(mdp.Values)), "states")
	b.ReportMetric(float64(sweeps)/float64(b.N), "sweeps")
}

func onThreads(b *testing.B, name string, run func(b *testing.B, threads int)) {
	for _, threads := range []int{1, 2} {
		b.Run(fmt.Sprint(name, "/threads=", threads), func(b *testing.B) { run(b, threads) })
	}
}

// idle only watches the clock, so its lateness is the machine's.
type idle reckon.Effort

func (e idle) Plan(context.Context, reckon.Decision[state, action]) (c reckon.Choice[action]) {
	var wg sync.WaitGroup
	start := time.Now()
	for range e.Threads {
		wg.Go(func() {
			for time.Since(start) < e.Budget {
				continue
			}
		})
	}
	wg.Wait()
	return c
}

// One search under a budget.
func BenchmarkBudget(b *testing.B) {
	for _, budget := range []time.Duration{2 * time.Millisecond, 50 * time.Millisecond} {
		for _, name := range []string{"pomcp", "despot", "idle"} {
			onThreads(b, fmt.Sprint(name, "/", budget), func(b *testing.B, threads int) {
				e := reckon.Effort{Budget: budget, Threads: threads}
				perSecond, work, times := search(b, map[string]planner{"pomcp": paperPOMCP(e), "despot": paperDESPOT(e, 0), "idle": idle(e)}[name])
				slices.Sort(times)
				b.ReportMetric(perSecond(work.Steps), "steps/s")
				b.ReportMetric(float64((times[len(times)*99/100] - budget).Microseconds()), "µs-late-p99")
				b.ReportMetric(float64((times[len(times)-1] - budget).Microseconds()), "µs-late-max")
			})
		}
	}
}

// Whole episodes of the paper's POMCP.
func BenchmarkEpisodes(b *testing.B) {
	const episodes = 100
	onThreads(b, "pomcp", func(b *testing.B, threads int) {
		for b.Loop() {
			testkit.Must(eval.Run(b.Context(), room1(), func() (reckon.Agent[action, room.Bump], error) {
				return reckon.NewAgent(paperFilter(2000), paperPOMCP(reckon.Effort{Iterations: 1000})), nil
			}, eval.Config{Episodes: episodes, Steps: 30, Threads: threads}))
		}
		b.ReportMetric(float64(b.N*episodes)/b.Elapsed().Seconds(), "episodes/s")
	})
}

// A thirtieth of the macro planner's default preparation.
func BenchmarkMacroSolve(b *testing.B) {
	b.Setenv("RECKON_CACHE", "off")
	courses := room.NewCourses(room1().Room)
	for b.Loop() {
		testkit.Must(macro.Solve(b.Context(), courses, macro.Config{Work: 0.03, Threads: 1}))
	}
}
