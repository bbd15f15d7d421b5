package problem_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/room"
)

// From anywhere in room2, falls swamp all else in a test's few episodes. From this
// start the returns hardly vary. The robot faces the stairs, and the goal is round
// the corner, eight steps away at the least. To get there with no bump on the way
// pays 8.2. A search that cannot mutate its courses needs a bump, and earns 6.6.
func TestAutoTurnsTheCornerOfRoom2WithoutABump(t *testing.T) {
	spec := testkit.Must(roomfile.Builtin("room2")).Spec()
	spec.Start = room.Start{
		Region:  []room.Point{{X: 0, Y: -3}, {X: 4, Y: -3}, {X: 4, Y: 3}, {X: 0, Y: 3}},
		Heading: [2]float64{math.Pi - 0.1, math.Pi + 0.1},
	}
	model := room.Bumper{Room: testkit.Must(room.New(spec))}
	settings := map[string]string{"preparation": "0.02", "iterations": "20", "particles": "1000"}
	prepared := testkit.Must(problem.New(model).Prepare(t.Context(), problem.Options{Settings: settings}))
	summary := testkit.Must(prepared.Run(t.Context(), eval.Config{Episodes: 12}))
	if summary.Reward.Value < 7.5 {
		t.Errorf("the mean reward is %+v", summary.Reward)
	}
}
