package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

var solvers = map[string]solve.Solver{"sarsop": solve.SARSOP, "pbvi": solve.PBVI, "exact": solve.Exact, "fib": solve.FIB, "qmdp": solve.QMDP}

func encloses(t *testing.T, what string, r solve.Result, value, slack float64) {
	t.Helper()
	if !(r.Lower <= value+slack && value-slack <= r.Upper) {
		t.Errorf("%s: the bounds %+v leave out %v ± %v", what, r.Bounds, value, slack)
	}
}

func expectimax(d testkit.Dense, steps int) float64 {
	best := math.Inf(-1)
	for a := range d.T {
		best = max(best, d.Q(d.Start, a, steps))
	}
	return best
}

// until solves until the solver has reported so many times.
func until(t *testing.T, reports int, solver solve.Solver, m *tabular.Model, o solve.Options) solve.Result {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if reports == 0 {
		cancel()
	}
	o.Progress = func(solve.Bounds, func() *tabular.Policy) {
		if reports--; reports == 0 {
			cancel()
		}
	}
	return testkit.Must(solver(ctx, m, o))
}

func TestExactAgreesWithExpectimax(t *testing.T) {
	for seed := range uint64(100) {
		d, horizon := testkit.RandomDense(seed), 1+int(seed%4)
		if seed%3 == 0 {
			d.Discount = 1
		}
		o := solve.Options{Horizon: horizon}
		r := testkit.Must(solve.Exact(t.Context(), d.Model(), o))
		testkit.Near(t, "the value", r.Lower, expectimax(d, horizon), 1e-8)
		encloses(t, "cut short", until(t, 1, solve.Exact, d.Model(), o), r.Lower, 1e-8)
	}
}

// At a discount of 0.2, all that follows seven steps is worth under 1e-4.
func TestBoundsAreTrueHoweverEarlyASolverStops(t *testing.T) {
	for seed := range uint64(40) {
		d := testkit.RandomDense(seed)
		d.Discount = 0.2
		value := expectimax(d, 7)
		for name, solver := range solvers {
			for _, reports := range []int{0, 2, 5} {
				r := until(t, reports, solver, d.Model(), solve.Options{Precision: 1e-6, Points: 50, Threads: 1 + int(seed%3)})
				encloses(t, fmt.Sprint(name, " seed ", seed), r, value, 1e-4)
			}
		}
	}
}

func TestSolversAgreeAtHighDiscounts(t *testing.T) {
	for seed := range uint64(60) {
		m := testkit.RandomDense(seed).Model()
		best := until(t, 300, solve.SARSOP, m, solve.Options{Precision: 1e-7, Threads: 2})
		for name, solver := range solvers {
			r := until(t, 4, solver, m, solve.Options{Points: 50})
			encloses(t, fmt.Sprint(name, " seed ", seed), r, (best.Lower+best.Upper)/2, best.Gap()/2+1e-10)
		}
	}
}

// pomdp-solve gives 19.371368 with nine vectors. The precision is far past single.
func TestTigerConverges(t *testing.T) {
	for _, name := range []string{"sarsop", "pbvi", "exact"} {
		r := testkit.Must(solvers[name](t.Context(), classic.Tiger(), solve.Options{Precision: 1e-8}))
		if encloses(t, name, r, 19.371368, 1e-6); r.Lower < 19.371367 || name != "pbvi" && r.Stopped != solve.Converged ||
			name == "exact" && len(r.Policy.Vectors()) != 9 {
			t.Errorf("%s: %s at %+v with %d vectors", name, r.Stopped, r.Bounds, len(r.Policy.Vectors()))
		}
	}
	// Knowing where the tiger was, it listens once: (10 - 0.95)/(1 - 0.95²) after a first listen.
	testkit.Near(t, "FIB's bound", testkit.Must(solve.FIB(t.Context(), classic.Tiger(), solve.Options{})).Upper, -1+0.95*9.05/0.0975, 1e-3)
}

func TestPoliciesEarnTheirLowerBounds(t *testing.T) {
	for name, m := range map[string]*tabular.Model{"tag": classic.Tag(), "rocksample": testkit.Must(classic.RockSample(5, 5))} {
		r := until(t, 200, solve.SARSOP, m, solve.Options{Threads: 1})
		s := testkit.Must(eval.Run(t.Context(), m, func() (reckon.Agent[int, int], error) {
			return reckon.NewAgent(tabular.NewBelief(m), r.Policy.Planner()), nil
		}, eval.Config{Episodes: 2000, Steps: 150}))
		if margin := s.Return.High - s.Return.Low; s.Return.Value+margin < r.Lower || s.Return.Value-margin > r.Upper {
			t.Errorf("%s: the policy earns %+v, against bounds of %+v", name, s.Return, r.Bounds)
		}
	}
}

// Half of all episodes start at the goal, and the rest take four steps on average.
func TestUndiscountedEpisodes(t *testing.T) {
	m := testkit.Dense{
		Discount: 1, Start: []float64{0.5, 0.5},
		T: [][][]float64{{{0.75, 0.25}, {0, 1}}}, O: [][][]float64{{{1}, {1}}}, R: [][]float64{{-1, 0}},
	}.Model()
	for name, solver := range solvers {
		r := testkit.Must(solver(t.Context(), m, solve.Options{}))
		if encloses(t, name, r, -2, 0); r.Stopped != solve.Converged && name != "qmdp" {
			t.Errorf("%s: %s", name, r.Stopped)
		}
	}
}

func TestEndlessRewardIsRefused(t *testing.T) {
	d := testkit.BoundsMeet
	d.Discount = 1
	for name, solver := range solvers {
		if _, err := solver(t.Context(), d.Model(), solve.Options{}); name != "qmdp" && !errors.Is(err, solve.ErrEndless) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheInformedBoundCannotStarveTheLowerOne(t *testing.T) {
	m := classic.Tag()
	whole := testkit.Must(solve.FIB(t.Context(), m, solve.Options{}))
	cut := testkit.Must(solve.FIB(t.Context(), m, solve.Options{Work: 1}))
	if cut.Lower != whole.Lower || cut.Upper <= whole.Upper {
		t.Errorf("cut short it has %+v, and else %+v", cut.Bounds, whole.Bounds)
	}
}
