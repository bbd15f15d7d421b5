package solve_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// Seeing the tiger earns 10 a step, or 200. Listening first is worth
// -1 + 0.95·200, and opening a door blind -45 + 0.95·200.
func TestTiger(t *testing.T) {
	m := classic.Tiger()
	mdp := testkit.Must(solve.QMDP(t.Context(), m, solve.Options{Precision: 1e-9}))
	choice := mdp.Policy.Planner().Plan(t.Context(), reckon.Decision[int, int]{Belief: tabular.NewBelief(m).Distribution()})
	for a, want := range []float64{189, 145, 145} {
		testkit.Near(t, "an action's value", choice.Values[a].Value, want, 1e-6)
	}
}

// plainValues is value iteration on dense tables, run far past convergence.
func plainValues(d testkit.Dense) []float64 {
	values := make([]float64, len(d.Start))
	for range 400 {
		next := make([]float64, len(values))
		for s := range next {
			if d.Terminal[s] {
				continue
			}
			next[s] = math.Inf(-1)
			for a := range d.T {
				q := d.R[a][s]
				for to, p := range d.T[a][s] {
					q += d.Discount * p * values[to]
				}
				next[s] = max(next[s], q)
			}
		}
		values = next
	}
	return values
}

func TestValuesConvergeAndAreAlwaysUpperBounds(t *testing.T) {
	for seed := range uint64(200) {
		dense := testkit.RandomDense(seed)
		early := testkit.Must(solve.QMDP(t.Context(), dense.Model(), solve.Options{Work: 1 + int64(seed%30)}))
		late := testkit.Must(solve.QMDP(t.Context(), dense.Model(), solve.Options{Precision: 1e-10}))
		for s, want := range plainValues(dense) {
			testkit.Near(t, "a value", late.Values[s], want, 1e-7)
			if early.Values[s] < want-1e-9 {
				t.Errorf("seed %d: the early bound %v is below the value %v", seed, early.Values[s], want)
			}
		}
	}
}
