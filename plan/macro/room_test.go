package macro_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/cache"
	"github.com/reckon/reckon/internal/macrostep"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/world/room"
	"github.com/reckon/reckon/world/room/roomplan"
)

type (
	filter  = reckon.Belief[room.State, room.Action, room.Bump]
	planner = reckon.Planner[room.State, room.Action]
	agent   = reckon.Agent[room.Action, room.Bump]
)

// wiring makes an agent of a filter, and of a planner that was made with it.
type wiring func(f filter, p planner) agent

func filterAndPlanner(f filter, p planner) agent { return reckon.NewAgent(f, p) }

func solved[M comparable](t *testing.T, w macro.World[room.State, room.Action, M], c macro.Config) func(filter) planner {
	policy := testkit.Must(macro.Solve(t.Context(), w, c))
	return func(f filter) planner {
		return testkit.Must(macro.NewPlanner(policy, f, reckon.Effort{Iterations: 10}))
	}
}

func play(t *testing.T, rm *room.Room, newPlanner func(filter) planner, wire wiring, threads int) eval.Summary {
	m := room.Bumper{Room: rm}
	return testkit.Must(eval.Run(t.Context(), m, func() (agent, error) {
		f := particle.New(m, particle.Config{Particles: 1000})
		return wire(f, newPlanner(f)), nil
	}, eval.Config{Episodes: 3, Steps: 10, Threads: threads}))
}

func TestThreadsEarlierEpisodesAndTheScaleOfRewardsChangeNothing(t *testing.T) {
	run := func(rm *room.Room, threads int) eval.Summary {
		return play(t, rm, solved(t, room.NewCourses(rm), macro.Config{Work: 0.01, Threads: threads}), filterAndPlanner, threads)
	}
	rm := testkit.Must(roomfile.Builtin("room3"))
	want := run(rm, 1)
	if got := run(rm, 3); got != want || want.Stats.Iterations == 0 {
		t.Errorf("one thread gives %+v, three give %+v", want, got)
	}
	for _, scale := range []float64{0x1p-40, 0x1p40} { // which round nothing
		spec := rm.Spec()
		spec.Rewards = room.Rewards{Step: -0.1 * scale, Bump: -scale, Goal: 10 * scale, Stairs: -10 * scale}
		if got := run(testkit.Must(room.New(spec)), 2); got.Stats != want.Stats || got.Reward.Value != want.Reward.Value*scale {
			t.Errorf("rewards times %g give %+v, not %+v", scale, got, want)
		}
	}
}

// forgetful hides that a planner is Stateful.
type forgetful struct{ planner }

func TestKeepsItsWarmStartHoweverItIsWired(t *testing.T) {
	rm := testkit.Must(roomfile.Builtin("room2"))
	newPlanner := solved(t, room.NewCourses(rm), macro.Config{Work: 0.001})
	for name, wrap := range map[string]func(planner) planner{
		"alone":      func(p planner) planner { return p },
		"overridden": func(p planner) planner { return roomplan.Override(rm, p, room.Action{V: 5, Omega: -1}) },
	} {
		own := play(t, rm, newPlanner, func(_ filter, p planner) agent { return reckon.NewAgent(p.(filter), wrap(p)) }, 1)
		apart := play(t, rm, newPlanner, func(f filter, p planner) agent { return reckon.NewAgent(f, wrap(p)) }, 1)
		cold := play(t, rm, newPlanner, func(f filter, p planner) agent { return reckon.NewAgent(f, wrap(forgetful{p})) }, 1)
		if apart != own || apart == cold {
			t.Errorf("%s: as its own belief %+v, beside a filter %+v, and with no memory %+v", name, own, apart, cold)
		}
	}
}

// rescaled keeps the CacheKey of the world that it wraps.
type rescaled[M comparable] struct {
	macro.World[room.State, room.Action, M]
	macro.Cacheable
	factor float64
}

func (w rescaled[M]) RewardScale() float64 { return w.factor * w.World.RewardScale() }

func rescale[M comparable](w macro.World[room.State, room.Action, M], factor float64) rescaled[M] {
	return rescaled[M]{w, w.(macro.Cacheable), factor}
}

func uncacheable[M comparable](w macro.World[room.State, room.Action, M]) macro.World[room.State, room.Action, M] {
	return struct {
		macro.World[room.State, room.Action, M]
		macrostep.Batched[room.State, M]
	}{w, w.(macrostep.Batched[room.State, M])}
}

func TestTheCacheChangesNothingButTheWork(t *testing.T) {
	worked := false
	config := macro.Config{Work: 0.001, Progress: func() { worked = true }}
	expect := func(what string, want bool) {
		t.Helper()
		if worked != want {
			t.Errorf("%s: worked is %v", what, worked)
		}
		worked = false
	}
	rm := testkit.Must(roomfile.Builtin("room1"))
	want := play(t, rm, solved(t, uncacheable(room.NewCourses(rm)), config), filterAndPlanner, 1)

	dir := t.TempDir()
	t.Setenv(cache.Variable, dir)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := macro.Solve(ctx, room.NewCourses(rm), macro.Config{Progress: cancel})
	if err == nil || len(testkit.Must(os.ReadDir(dir))) > 0 {
		t.Errorf("a preparation that was cut short was kept: %v", err)
	}
	for _, miss := range []bool{true, false} {
		worked = false
		again := testkit.Must(roomfile.Builtin("room1"))
		if got := play(t, again, solved(t, room.NewCourses(again), config), filterAndPlanner, 1); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		expect("the same room", miss)
	}
	spec := rm.Spec()
	spec.Rewards.Stairs--
	solved(t, room.NewCourses(testkit.Must(room.New(spec))), config)
	expect("other stairs", true)
	for _, factor := range []float64{2, 3} {
		solved(t, rescale(room.NewCourses(rm), factor), config)
		expect("a wrapper", true)
	}
}

func TestKeepsToItsStepsAndUsesItsThreads(t *testing.T) {
	rm := testkit.Must(roomfile.Builtin("room1"))
	policy := testkit.Must(macro.Solve(t.Context(), room.NewCourses(rm), macro.Config{Work: 0.001}))
	// The steps end each search long before the budget does.
	for _, e := range []reckon.Effort{{Steps: 20_000}, {Steps: 1e6}, {Steps: 1e6, Budget: time.Hour, Threads: 3}} {
		f := particle.New(room.Bumper{Room: rm}, particle.Config{Particles: 1000})
		a := reckon.NewAgent(f, testkit.Must(macro.NewPlanner(policy, f, e)))
		testkit.Must(a.Act(t.Context(), nil))
		if c := a.Choice(); c.Steps < e.Steps || c.Steps > 2*e.Steps || c.Iterations == 0 {
			t.Errorf("%+v gives %+v", e, c.Work)
		}
	}
}

// At this small effort the score is about 2.5, with a standard error of 0.3. The
// paper's best planner scores 0.7.
func TestScoresInRoom2(t *testing.T) {
	if testkit.Race() {
		t.Skip("it is too slow under the race detector")
	}
	m := room.Bumper{Room: testkit.Must(roomfile.Builtin("room2"))}
	policy := testkit.Must(macro.Solve(t.Context(), room.NewCourses(m.Room), macro.Config{Work: 0.05}))
	summary := testkit.Must(eval.Run(t.Context(), m, func() (agent, error) {
		f := particle.New(m, particle.Config{Particles: 1000})
		p, err := macro.NewPlanner(policy, f, reckon.Effort{Iterations: 3, Steps: 10_000})
		return reckon.NewAgent(f, p), err
	}, eval.Config{Episodes: 120}))
	if summary.Score.Value < 1.6 {
		t.Errorf("the score is %+v", summary.Score)
	}
}
