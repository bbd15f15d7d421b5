package solve_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

var (
	stay    = [][]float64{{1, 0}, {0, 1}}
	shuffle = [][]float64{{0.5, 0.5}, {0.5, 0.5}}
)

// tiger returns Tiger with each reward changed. Unchanged, its value is 19.371368.
func tiger(change func(float64) float64) *tabular.Model {
	listen, eaten, freed := change(-1), change(-100), change(10)
	return testkit.Dense{
		Discount: 0.95, Start: []float64{0.5, 0.5},
		T: [][][]float64{stay, shuffle, shuffle},
		O: [][][]float64{{{0.85, 0.15}, {0.15, 0.85}}, shuffle, shuffle},
		R: [][]float64{{listen, listen}, {eaten, freed}, {freed, eaten}},
	}.Model()
}

func TestNothingDependsOnTheUnitOfReward(t *testing.T) {
	for name, solver := range solvers {
		plain := testkit.Must(solver(t.Context(), tiger(func(r float64) float64 { return r }), solve.Options{Threads: 1}))
		for _, unit := range []float64{1e-40, 1e-9, 1e9, 1e15} {
			r := testkit.Must(solver(t.Context(), tiger(func(r float64) float64 { return unit * r }), solve.Options{Threads: 1}))
			what := fmt.Sprint(name, " in units of ", unit)
			testkit.Near(t, what, r.Upper/unit, plain.Upper, 1e-3)
			testkit.Near(t, what, math.Max(r.Lower/unit, -1e9), math.Max(plain.Lower, -1e9), 1e-3)
			if r.Stopped != plain.Stopped {
				t.Errorf("%s is %s, not %s", what, r.Stopped, plain.Stopped)
			}
		}
	}
}

func TestTheDefaultPrecisionOutlastsOddRewards(t *testing.T) {
	const offset = 1e6
	shifted := testkit.Must(solve.SARSOP(t.Context(), tiger(func(r float64) float64 { return r + offset }), solve.Options{}))
	testkit.Near(t, "the value with an offset", shifted.Lower-offset/(1-0.95), 19.371368, 0.11)

	// Rewards of 0 and of a rounding error are the same.
	free := func(cost float64) solve.Result {
		return testkit.Must(solve.SARSOP(t.Context(), tiger(func(r float64) float64 {
			if r == -1 {
				return cost
			}
			return r
		}), solve.Options{Threads: 1, Work: 1e7}))
	}
	if r := free(1e-17); r.Stopped != solve.Converged || math.Abs(r.Lower-free(0).Lower) > 0.01 {
		t.Errorf("with a tiny reward it is %s at %+v", r.Stopped, r.Bounds)
	}
}

// Opening a door may lead to a state whose value is 0, though it is not idle. Its bounds
// shrink towards 0 for ever, while a few beliefs leave the start's gap open.
func TestPBVIFinishesWhereAValueTendsToZero(t *testing.T) {
	over := [][]float64{{0.5, 0, 0.5}, {0, 0.5, 0.5}, {0, 0, 1}}
	blank := [][]float64{{1, 0}, {1, 0}, {0, 1}}
	m := testkit.Dense{
		Discount: 0.95, Start: []float64{0.5, 0.5, 0},
		T: [][][]float64{{{0.9, 0.1, 0}, {0.1, 0.9, 0}, {0, 0, 1}}, over, over},
		O: [][][]float64{{{0.8, 0.2}, {0.2, 0.8}, {1, 0}}, blank, blank},
		R: [][]float64{{-0.1, -0.1, -0.1}, {-100, 10, 0}, {10, -100, 0}},
	}.Model()
	passes := 0
	count := func(solve.Bounds, func() *tabular.Policy) { passes++ }
	testkit.Must(solve.PBVI(t.Context(), m, solve.Options{Points: 8, Threads: 1, Progress: count}))
	if passes > 1000 {
		t.Errorf("it took %d passes", passes)
	}
}
