package tabular_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/reckontest"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func TestBeliefFollowsBayesRule(t *testing.T) {
	for seed := range uint64(200) {
		dense, r := testkit.RandomDense(seed), new(reckon.NewRand(seed))
		m := dense.Model()
		b, want, s := tabular.NewBelief(m), dense.Start, m.Initial(r)
		for range 30 {
			a := r.IntN(len(dense.T))
			next, o, _, done := m.Step(s, a, r)
			if done {
				break
			}
			testkit.Must(b.Update(a, o))
			var total float64
			want, total = dense.Posterior(want, a, o)
			for i := range want {
				want[i] /= total
				testkit.Near(t, "a state's probability", b.P(i), want[i], 1e-12)
			}
			s = next
		}
	}
}

func TestBeliefDoesNotUnderflow(t *testing.T) {
	b := tabular.NewBelief(classic.Tiger())
	for i := range 10_001 {
		testkit.Must(b.Update(classic.Listen, i%2))
	}
	testkit.Near(t, "P(left)", b.P(classic.TigerLeft), 0.85, 1e-9)
	o, p := b.Predict(classic.Listen)
	if testkit.Near(t, "P(hear left)", p, 0.85*0.85+0.15*0.15, 1e-9); o != classic.TigerLeft {
		t.Errorf("predicted %d", o)
	}
	testkit.Must(b.Update(classic.Listen, tabular.Missing))
	testkit.Near(t, "P(left) after no reading", b.P(classic.TigerLeft), 0.85, 1e-9)
}

func TestImpossibleObservation(t *testing.T) {
	b := tabular.NewBelief(testkit.PerfectSensor.Model())
	testkit.Must(b.Update(0, 0))
	for _, o := range []int{1, 2, 3} {
		if _, err := b.Update(0, o); !errors.Is(err, reckon.ErrImpossible) || b.P(0) != 1 {
			t.Errorf("observation %d: error %v, P(0) = %v", o, err, b.P(0))
		}
	}
	b.Recover = true
	if recovered, err := b.Update(0, 1); !recovered || err != nil || b.P(1) != 1 {
		t.Errorf("recovered %v, error %v, P(1) = %v", recovered, err, b.P(1))
	}
	if _, err := b.Update(0, 3); !errors.Is(err, reckon.ErrImpossible) || b.P(1) != 1 {
		t.Errorf("no state gives 3, but: error %v, P(1) = %v", err, b.P(1))
	}
	if recovered, err := b.Update(1, 2); recovered || err != nil || b.P(2) != 1 {
		t.Errorf("the last observation: recovered %v, error %v, P(2) = %v", recovered, err, b.P(2))
	}
}

func TestTerminalStatePaysNothingAndStays(t *testing.T) {
	m := testkit.PerfectSensor.Model() // whose table gives the terminal state 7
	for _, a := range m.Actions() {
		if next, _, reward, done := m.Step(2, a, new(reckon.Rand)); next != 2 || reward != 0 || !done {
			t.Errorf("action %d gives state %d, reward %v, done %v", a, next, reward, done)
		}
	}
}

func TestRandomModelsKeepTheRules(t *testing.T) {
	for seed := range uint64(5) {
		if err := reckontest.CheckModel(testkit.RandomDense(seed).Model()); err != nil {
			t.Error(err)
		}
	}
}

func house(transition func(s, a int, next *tabular.Outcomes) float64) tabular.Spec {
	return tabular.Spec{
		States: tabular.Named("hall", "attic"), Actions: tabular.Named("climb"), Observations: tabular.Set{Len: 1}, Discount: 0.9,
		Transition: transition, Observation: func(_, _ int, o *tabular.Outcomes) { o.Add(0, 1) },
	}
}

func TestRowsAreSortedMergedAndRenormalised(t *testing.T) {
	row := testkit.Must(tabular.New(house(func(_, _ int, next *tabular.Outcomes) float64 {
		next.Add(1, 0.3333)
		next.Add(0, 0.3333)
		next.Add(1, 0.3333)
		return 0
	}))).Transition(0, 0)
	if !slices.Equal(row.Index, []int32{0, 1}) {
		t.Errorf("the row has %v", row.Index)
	}
	testkit.Near(t, "P(attic)", row.At(1), 2.0/3, 1e-15)
}

func TestBadTablesAreNamed(t *testing.T) {
	for _, c := range []struct {
		to        int
		p, reward float64
		want      string
	}{
		{0, 0, 0, "transitions for action climb from state attic sum to 0"},
		{0, 0.99, 0, "sum to 0.99"},
		{0, -1, 0, "the probability -1"},
		{0, math.NaN(), 0, "the probability NaN"},
		{2, 1, 0, "outcome 2"},
		{0, 1, math.Inf(1), "the reward for action climb in state attic"},
	} {
		_, err := tabular.New(house(func(s, _ int, next *tabular.Outcomes) float64 {
			if s == 0 {
				next.Add(1, 1)
				return 0
			}
			next.Add(c.to, c.p)
			return c.reward
		}))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// The vectors are APPL SARSOP's for Tiger, whose value is 19.371.
func TestPolicyTakesTheBestVector(t *testing.T) {
	p := testkit.Must(tabular.NewPolicy(1, []tabular.Vector{
		{Action: 1, Values: []float64{-81.5975, 28.4025}},
		{Action: 0, Values: []float64{3.01448, 24.6954}},
		{Action: 0, Values: []float64{24.6954, 3.01452}},
		{Action: 2, Values: []float64{28.4025, -81.5975}},
		{Action: 0, Values: []float64{19.3711, 19.3711}},
	})).Planner()
	b := tabular.NewBelief(classic.Tiger())
	for i, want := range []int{classic.Listen, classic.Listen, classic.OpenRight} {
		choice := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: b.Distribution()})
		if choice.Action != want || len(choice.Values) != 3 {
			t.Errorf("after hearing it left %d times: %+v", i, choice)
		}
		testkit.Must(b.Update(classic.Listen, classic.TigerLeft))
	}
	if a := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: b.Distribution(), Open: []int{1, 0}}).Action; a != classic.Listen {
		t.Errorf("with the best action closed, it took %d", a)
	}
}

// The survey samples too few rows to meet the dense ones.
func TestDenseRowsAmongSparseOnesAreCounted(t *testing.T) {
	if testing.Short() {
		t.Skip("it counts to the limit")
	}
	const states = 100_000
	for dense, refused := range map[int]bool{100: false, 3000: true} {
		m, err := tabular.New(tabular.Spec{
			States: tabular.Set{Len: states}, Actions: tabular.Set{Len: 1}, Observations: tabular.Set{Len: 1},
			Observation: func(_, _ int, o *tabular.Outcomes) { o.Add(0, 1) },
			Transition: func(s, _ int, next *tabular.Outcomes) float64 {
				n := 1
				if s < dense {
					n = states
				}
				for to := range n {
					next.Add(to, 1/float64(n))
				}
				return 0
			},
		})
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "too dense") {
			t.Fatalf("with %d dense rows: %v", dense, err)
		}
		if !refused && (len(m.Transition(dense-1, 0).P) != states || len(m.Transition(dense, 0).P) != 1) {
			t.Error("the rows have changed")
		}
	}
}

func TestNamesAreFoundAmongFewOrMany(t *testing.T) {
	for _, n := range []int{3, 300} {
		var names []string
		for i := range n {
			names = append(names, strings.Repeat("x", i+1))
		}
		set := tabular.Named(names...)
		for name, want := range map[string]int{names[n-1]: n - 1, "x": 0, "2": 2, "y": -1} {
			if i, ok := set.Index(name); ok != (want >= 0) || ok && i != want {
				t.Errorf("%.9q among %d: got %d, %v", name, n, i, ok)
			}
		}
	}
}

func TestAChoiceExplainsEveryActionByLookahead(t *testing.T) {
	for seed := range uint64(30) {
		d := testkit.RandomDense(seed)
		m := d.Model()
		policy := testkit.Must(solve.Exact(t.Context(), m, solve.Options{Horizon: 3})).Policy
		agent := reckon.NewAgent(tabular.NewBelief(m), policy.Planner())
		testkit.Must(agent.Act(t.Context(), nil))
		values := agent.Choice().Values
		for a := range d.T {
			testkit.Near(t, "an action's value", values[a].Value, d.Q(d.Start, a, 3), 1e-7)
		}
	}
}
