package worlds_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

func frames(t *testing.T, name string, o problem.Options, steps int, w worlds.Watcher) (trace.Scene, []trace.Frame, error) {
	world := testkit.Must(worlds.Named(name))
	var list []trace.Frame
	w.Frame = func(f *trace.Frame) error {
		f.Belief.Poses = slices.Clone(f.Belief.Poses)
		list = append(list, *f)
		return nil
	}
	_, err := testkit.Must(world.Prepare(t.Context(), o)).Watch(t.Context(), eval.Config{Episodes: 1, Steps: steps}, w)
	return world.Scene(), list, err
}

func TestTheTigersBeliefFollowsBayesRule(t *testing.T) {
	_, list, _ := frames(t, "tiger", problem.Options{}, 1, worlds.Watcher{})
	heard := map[string]int{`"obs-left"`: 0, `"obs-right"`: 1}[string(list[1].Observation)]
	if b := list[1].Belief; list[0].Observation != nil || string(list[0].Choice) != `"listen"` || len(list[0].Values) != 3 ||
		b.Size != 2 || b.P[heard] != 0.85 || b.Names[0] != "tiger-left" || list[1].End != trace.OutOfSteps {
		t.Errorf("%+v", list)
	}
}

func TestALargeBeliefIsCutToItsLikeliestStates(t *testing.T) {
	_, list, _ := frames(t, "rocksample-7-8", problem.Options{Planner: "random"}, 1, worlds.Watcher{Steer: func() (json.RawMessage, error) { return []byte(`"check0"`), nil }})
	// One check leaves half of the 256 states likelier than the rest.
	if b := list[1].Belief; b.Size != 256 || len(b.Names) != 32 || slices.Min(b.P) <= 1.0/256 {
		t.Errorf("%+v", b)
	}
}

func TestParticlesInOneStateAddUp(t *testing.T) {
	_, list, _ := frames(t, "tiger", problem.Options{Planner: "random", Settings: map[string]string{"particles": "10000"}}, 1, worlds.Watcher{})
	if b := list[0].Belief; b.Size != 2 || math.Abs(float64(b.P[0]-0.5)) > 0.02 || math.Abs(float64(b.P[0]+b.P[1]-1)) > 1e-6 {
		t.Errorf("%+v", b)
	}
}

func TestARobotCanBePlacedAndSteered(t *testing.T) {
	options := problem.Options{Planner: "random", Settings: map[string]string{"particles": "5000"}}
	ahead := func() (json.RawMessage, error) { return []byte(`{"v":10,"omega":0}`), nil }
	for end, start := range map[trace.End]trace.Pose{trace.Succeeded: {7, 0, 0}, trace.Failed: {12, 3, -math.Pi / 2}} {
		_, list, err := frames(t, "room1", options, 10, worlds.Watcher{Carry: map[int]trace.Pose{0: start}, Steer: ahead})
		if err != nil || len(list) != 3 || *list[0].Pose != start || list[2].End != end || list[2].Belief.Size != 0 {
			t.Fatalf("%v after %d frames; want 3 that end %s", err, len(list), end)
		}
		if b := list[0].Belief; b.Size != 5000 || len(b.Poses) != 2000*trace.PoseBytes {
			t.Errorf("the belief has %d particles, and %d bytes of poses", b.Size, len(b.Poses))
		}
	}
	if _, _, err := frames(t, "room1", options, 1, worlds.Watcher{Carry: map[int]trace.Pose{0: {0, -10, 0}}}); err == nil {
		t.Error("it started outside the room")
	}
}

func TestAMazesBeliefHoldsTheTruePose(t *testing.T) {
	scene, list, err := frames(t, "cubicle2", problem.Options{Planner: "random"}, 40, worlds.Watcher{})
	if err != nil || len(list) != 41 {
		t.Fatal(len(list), err)
	}
	for _, f := range list {
		found := false
		for packed := range slices.Chunk(f.Belief.Poses, trace.PoseBytes) {
			p := scene.Pose(packed)
			found = found || math.Hypot(p[0]-f.Pose[0], p[1]-f.Pose[1])+math.Abs(math.Remainder(p[2]-f.Pose[2], 2*math.Pi)) < 0.01
		}
		if !found {
			t.Errorf("step %d: %v is not in the belief", f.Step, f.Pose)
		}
	}
}

func TestAMazesSceneHasItsInnerWalls(t *testing.T) {
	scene := testkit.Must(worlds.Named("cubicle1")).Scene()
	if want := [][2]trace.Point{{{1, 2}, {2, 2}}, {{1, 1}, {2, 1}}, {{2, 1}, {2, 2}}, {{1, 0}, {1, 1}}}; !reflect.DeepEqual(scene.Partitions, want) {
		t.Errorf("got %v, want %v", scene.Partitions, want)
	}
}

func TestACarriedRobotKeepsItsBelief(t *testing.T) {
	options := problem.Options{Planner: "pomcp", Settings: map[string]string{"particles": "200", "iterations": "10"}}
	_, plain, _ := frames(t, "room1", options, 4, worlds.Watcher{})
	past := []json.RawMessage{plain[1].Action, plain[2].Action}
	to := trace.Pose{-20, -15, 1}
	_, list, err := frames(t, "room1", options, 4, worlds.Watcher{Past: past, Carry: map[int]trace.Pose{2: to}})
	want := plain[2]
	want.Pose, want.Carried = &to, true
	want.Tree, list[0].Tree = nil, nil
	if err != nil || !reflect.DeepEqual(list[0], want) || *list[1].Pose == *plain[3].Pose {
		t.Errorf("%v: it goes on from\n%+v, want\n%+v", err, list[0], want)
	}
}

func TestRockSamplesVariablesAreItsMarginals(t *testing.T) {
	check := func() (json.RawMessage, error) { return []byte(`"check0"`), nil }
	_, list, _ := frames(t, "rocksample-7-8", problem.Options{Planner: "random"}, 1, worlds.Watcher{Steer: check})
	v := list[1].Belief.Variables
	if len(v) != 9 || v[0].Name != "robot" || v[0].P[0] != 1 || v[1].Name != "rock0" || slices.Max(v[1].P) < 0.75 || v[2].P[0] != 0.5 {
		t.Errorf("%+v", v)
	}
}
