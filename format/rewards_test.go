package format_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/tabular"
)

// paid returns the reward of each next state and observation after action 0 in state 0.
func paid(m *tabular.Model) map[[2]int]float64 {
	rewards, r := map[[2]int]float64{}, reckon.NewRand(1)
	for range 500 {
		next, seen, reward, _ := m.Step(0, 0, &r)
		_, o := m.Split(seen)
		rewards[[2]int{next, o}] = reward
	}
	return rewards
}

func TestEpisodesArePaidByOutcomeInEveryFormat(t *testing.T) {
	const head = "discount: 0.9 values: %s states: s t actions: go "
	const dice = "observations: x y T: * uniform O: * uniform\n"
	for text, want := range map[string]map[[2]int]float64{
		fmt.Sprintf(head, "reward") + "T: * uniform R: go : s : s 100 R: go : s : t -300": {{0, 0}: 100, {1, 0}: -300},
		fmt.Sprintf(head, "cost") + dice + "R: * : * : t : * 4":                           {{0, 0}: 0, {0, 1}: 0, {1, 0}: -4, {1, 1}: -4},
		fmt.Sprintf(head, "reward") + dice + "R: * : * : * : * 1 R: go : s : t : y 7":     {{0, 0}: 1, {0, 1}: 1, {1, 0}: 1, {1, 1}: 7},
	} {
		m := testkit.Must(pomdp.Read("f", strings.NewReader(text)))
		for _, m := range append(copies(t, m), m) {
			if got := paid(m); !maps.Equal(got, want) {
				t.Errorf("%q pays %v, not %v", text, got, want)
			}
		}
	}
	for outcome, reward := range paid(testkit.Must(open("testdata/doors.pomdpx"))) {
		if want := 4 * float64(1-outcome[1]); reward != want {
			t.Errorf("doors.pomdpx pays %v for %v, not %v", reward, outcome, want)
		}
	}
}

func TestAFairGambleDoesNotEndTheEpisode(t *testing.T) {
	const text = `discount: 0.9 values: reward states: s t actions: go observations: 2 start: s
		T: go : * : t 1 O: * uniform R: go : t : * : 0 %v R: go : t : * : 1 -%[1]v`
	if testkit.Must(pomdp.Read("f", strings.NewReader(fmt.Sprintf(text, 5)))).Terminal(1) {
		t.Error("a state that pays 5 or -5 is terminal")
	}
	if _, err := pomdp.Read("f", strings.NewReader(fmt.Sprintf(text, 1e300))); err == nil {
		t.Error("a reward past the limit hides behind its expectation")
	}
}

// A Func of both states has far more cases than transitions.
func TestALargeModelKeepsItsRewardsAsPOMDPX(t *testing.T) {
	const states = 100
	limit := source.MaxRows
	source.MaxRows = 40 * states
	defer func() { source.MaxRows = limit }()
	text := fmt.Sprintf("discount: 0.9 values: reward states: %d actions: go T: go : * : 1 0.5 T: go : * : 2 0.5 R: go : 0 : 2 8", states)
	var file bytes.Buffer
	testkit.Must(0, pomdpx.Write(&file, testkit.Must(pomdp.Read("f", strings.NewReader(text)))))
	if got := paid(testkit.Must(pomdpx.Read("f", &file))); !maps.Equal(got, map[[2]int]float64{{1, 0}: 0, {2, 0}: 8}) {
		t.Errorf("it pays %v", got)
	}
}
