package pomcp_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// Tag's optimal value is about -6, and a robot that never catches the target earns -17 in
// 40 steps. A search that trusts each young node's luckiest action earns -12.5.
func TestRandomRolloutsCatchTheTargetInTag(t *testing.T) {
	tag := classic.Tag()
	config := pomcp.Config[int, int]{Effort: reckon.Effort{Iterations: 1500}, Depth: 30, RandomRollouts: true}
	newAgent := func() (reckon.Agent[int, int], error) {
		return reckon.NewAgent(tabular.NewBelief(tag), testkit.Must(pomcp.New(tag, config))), nil
	}
	summary := testkit.Must(eval.Run(t.Context(), tag, newAgent, eval.Config{Episodes: 60, Steps: 40}))
	if summary.Return.Value < -11 {
		t.Errorf("the return is %v", summary.Return)
	}
	t.Log(summary.Return)
}
