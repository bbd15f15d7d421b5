package worlds_test

import (
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
)

// cups hides a pea under cup 1 or 2. Action 0 peeks for 1, and any other names
// a cup, for ±10. So the best return is 9.
type (
	cups struct{}
	pea  struct{ Cup int }
)

func (cups) Initial(r *reckon.Rand) pea { return pea{1 + r.IntN(2)} }
func (cups) Discount() float64          { return 1 }
func (cups) Actions() []int             { return []int{0, 1, 2} }
func (cups) UpperBound(pea) float64     { return 10 }
func (cups) Step(s pea, a int, _ *reckon.Rand) (next, seen pea, reward float64, done bool) {
	switch a {
	case 0:
		return s, s, -1, false
	case s.Cup:
		return s, s, 10, true
	}
	return s, s, -10, true
}

func TestAnActionThatIsNotListedIsRefused(t *testing.T) {
	player := testkit.Must(worlds.Of(cups{}).Prepare(t.Context(), problem.Options{Planner: "random"}))
	for action, want := range map[string]string{"0": `{"ok":true}`, "3": "such as 0, 1, 2", `"peek"`: "such as 0, 1, 2"} {
		var reply strings.Builder
		request := `{"op":"observe","action":` + action + `,"observation":{"cup":2}}`
		testkit.Must(0, player.Drive(t.Context(), 1, strings.NewReader(request), &reply))
		if !strings.Contains(reply.String(), want) {
			t.Errorf("%s gives %s", action, &reply)
		}
	}
}

func TestAnyModelIsAWorld(t *testing.T) {
	w := worlds.Of(cups{})
	for _, name := range []string{"auto", "despot"} {
		player := testkit.Must(w.Prepare(t.Context(), problem.Options{Planner: name, Settings: map[string]string{"particles": "100"}}))
		testkit.Near(t, name+"'s reward", testkit.Must(player.Run(t.Context(), eval.Config{Episodes: 4})).Reward.Value, 9, 0)
	}
	// QMDP, on the simulator's table, values a peek at 9 and a guess at 0.
	qmdp := testkit.Must(w.Prepare(t.Context(), problem.Options{Planner: "qmdp"}))
	testkit.Near(t, "QMDP's reward", testkit.Must(qmdp.Run(t.Context(), eval.Config{Episodes: 4})).Reward.Value, 9, 0)

	player := testkit.Must(w.Prepare(t.Context(), problem.Options{}))
	var replies strings.Builder
	testkit.Must(0, player.Drive(t.Context(), 1, strings.NewReader(`{"op":"observe","action":0,"observation":null}
		{"op":"observe","action":0,"observation":{"mug":2}}
		{"op":"observe","action":0,"observation":{"cup":2}}
		{"op":"act"}`), &replies))
	if got := replies.String(); strings.Count(got, "error") != 2 || !strings.HasSuffix(got, "{\"ok\":true}\n{\"action\":2}\n") {
		t.Errorf("it answers\n%s", got)
	}

	var peeked trace.Frame
	testkit.Must(player.Watch(t.Context(), eval.Config{Episodes: 1, Steps: 1}, worlds.Watcher{Frame: func(f *trace.Frame) error {
		peeked = *f
		return nil
	}}))
	if w.Scene().Kind != trace.Model || peeked.Belief.P[0] != 1 || peeked.Belief.Names[0] != peeked.State || !strings.HasPrefix(peeked.State, "{Cup:") {
		t.Errorf("after a peek it shows %+v", peeked)
	}
}

// shy has an action whose JSON would be {}.
type (
	shy       struct{ cups }
	shyAction struct{ cup int }
)

func (shy) Actions() []shyAction { return []shyAction{{0}, {1}, {2}} }
func (m shy) Step(s pea, a shyAction, r *reckon.Rand) (next, seen pea, reward float64, done bool) {
	return m.cups.Step(s, a.cup, r)
}

func TestFieldsWithoutJSONAreNeverSentAsIfAlike(t *testing.T) {
	w := worlds.Of(shy{})
	if _, err := w.Driver(t.Context(), problem.Options{}); err == nil || !strings.Contains(err.Error(), "field cup") {
		t.Errorf("got %v", err)
	}
	player := testkit.Must(w.Prepare(t.Context(), problem.Options{Planner: "random"}))
	testkit.Must(player.Watch(t.Context(), eval.Config{Episodes: 1}, worlds.Watcher{Frame: func(f *trace.Frame) error {
		if f.Step > 0 && !strings.HasPrefix(string(f.Action), `"{cup:`) {
			t.Errorf("an action is shown as %s", f.Action)
		}
		return nil
	}}))
}
