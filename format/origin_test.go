package format_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// saved returns p after a trip through each format that can hold it.
func saved(p *tabular.Policy) map[string]*tabular.Policy {
	var appl, alpha, graph bytes.Buffer
	testkit.Must(0, policy.WriteAPPL(&appl, p, "m"))
	policies := map[string]*tabular.Policy{".policy": testkit.Must(policy.ReadAPPL("f", &appl))}
	if policy.WriteAlpha(&alpha, p) == nil {
		policies[".alpha"] = testkit.Must(policy.ReadAlpha("f", &alpha))
	}
	if policy.WriteGraph(&graph, p) == nil {
		policies[".pg"] = testkit.Must(policy.ReadGraph("f", &graph, policies[".alpha"]))
	}
	return policies
}

// tigerWith returns Tiger's file with each old text replaced by the new one after it.
func tigerWith(oldNew ...string) *tabular.Model {
	var file strings.Builder
	testkit.Must(0, pomdp.Write(&file, classic.Tiger()))
	return testkit.Must(pomdp.Read("f", strings.NewReader(strings.NewReplacer(oldNew...).Replace(file.String()))))
}

func TestAPolicyIsRefusedByAnyOtherModel(t *testing.T) {
	policies := saved(testkit.Must(solve.Exact(t.Context(), classic.Tiger(), solve.Options{Precision: 1})).Policy)
	for name, c := range map[string]struct {
		model     *tabular.Model
		refusedBy string
	}{
		"other names":        {tigerWith("listen", "wait", "obs-", "heard-"), ""},
		"another start":      {tigerWith("start include: tiger-left tiger-right", "start: 0.3 0.7"), ""},
		"rounding":           {tigerWith("0.85", "0.850001"), ""},
		"other observations": {tigerWith("observations: obs-left obs-right", "observations: obs-right obs-left"), ".pg"},
		"other actions":      {tigerWith("actions: listen open-left", "actions: open-left listen"), ".policy .alpha .pg"},
		"other states":       {tigerWith("states: tiger-left tiger-right", "states: tiger-right tiger-left"), ".policy .alpha .pg"},
		"another discount":   {tigerWith("0.95", "0.951"), ".policy .alpha .pg"},
		"another reward":     {tigerWith("* -1 ", "* -1.1 "), ".policy .alpha .pg"},
		"another sensor":     {tigerWith("0.85", "0.84", "0.15", "0.16"), ".policy .alpha .pg"},
	} {
		for suffix, p := range policies {
			if err := p.Check(c.model); (err != nil) != strings.Contains(c.refusedBy, suffix) {
				t.Errorf("%s with %s: %v", suffix, name, err)
			}
		}
	}
}

// A .pomdp file has no visible part, and numbers the observations anew.
func TestAPolicyFitsItsModelInEveryFormat(t *testing.T) {
	m := testkit.Must(classic.RockSample(3, 2))
	models := append(copies(t, m), m)
	for _, solved := range models {
		for suffix, p := range saved(bounds(t, solved, 100).Policy) {
			for _, other := range models {
				testPolicy(t, p, other, bounds(t, m, 100).Lower)
			}
			if p.Check(testkit.Must(classic.RockSample(2, 3))) == nil {
				t.Errorf("%s fits another RockSample", suffix)
			}
		}
	}
}

func TestAPolicyOfUnknownOriginIsRefusedByItsValues(t *testing.T) {
	released := testkit.Must(policy.ReadAPPL("f", contents("testdata/stored/tiger.policy")))
	for _, order := range []string{"open-left listen open-right", "listen open-right open-left", "open-right open-left listen"} {
		if released.Check(tigerWith("actions: listen open-left open-right", "actions: "+order)) == nil {
			t.Errorf("it fits the actions %s", order)
		}
	}
	byHand := testkit.Must(policy.ReadAlpha("f", strings.NewReader("0\n0.9 0.9\n1\n0 1\n2\n1 0\n")))
	if err := byHand.Check(classic.Tiger()); err != nil {
		t.Error(err)
	}
}

// earns returns exactly what a planner earns from a belief that is not normalised.
func earns(t *testing.T, d testkit.Dense, p reckon.Planner[int, int], belief []float64, step, horizon int) float64 {
	var b reckon.Distribution[int]
	for s, weight := range belief {
		if weight > 0 {
			b.States = append(b.States, s)
			b.Weights = append(b.Weights, weight)
			b.Total += weight
		}
	}
	if step == horizon || b.Total == 0 {
		return 0
	}
	a := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: b, Step: step}).Action
	value := d.Q(belief, a, 1)
	for o := range d.O[a][0] {
		next, _ := d.Posterior(belief, a, o)
		value += d.Discount * earns(t, d, p, next, step+1, horizon)
	}
	return value
}

func TestAPolicyWithAHorizonEarnsItsValueFromAFile(t *testing.T) {
	for seed := range uint64(40) {
		d, horizon := testkit.RandomDense(seed), 1+int(seed%5)
		r := testkit.Must(solve.Exact(t.Context(), d.Model(), solve.Options{Horizon: horizon}))
		for suffix, p := range saved(r.Policy) {
			p = testkit.Must(solve.Restore(t.Context(), d.Model(), p))
			testkit.Near(t, suffix, earns(t, d, p.Planner(), d.Start, 0, p.Horizon()), r.Lower, 1e-7)
		}
	}
}

func TestOtherProgramsReadTheSameNumbersFromAnAlphaFile(t *testing.T) {
	for _, first := range []float64{-81.59749999999997, 0.1, 1e-300, 3e18, 0} {
		p := testkit.Must(tabular.NewPolicy(1, []tabular.Vector{{Values: []float64{first, 1}}}))
		p.Origin.Model = classic.Tiger()
		var file strings.Builder
		testkit.Must(0, policy.WriteAlpha(&file, p))
		if got := testkit.Must(strconv.ParseFloat(strings.Fields(file.String())[1], 64)); got != first && (first != 0 || got > 1e-200) {
			t.Errorf("%v reads as %v", first, got)
		}
		if got := saved(p)[".alpha"].Vectors()[0].Values; !slices.Equal(got, []float64{first, 1}) {
			t.Errorf("%v reads back as %v", first, got)
		}
	}
}

// These samples are never written anew, so they pin the fingerprint too.
func TestStoredOriginsStillOpen(t *testing.T) {
	for _, p := range []*tabular.Policy{
		testkit.Must(policy.ReadAPPL("f", contents("testdata/stored/tiger-3-steps.policy"))),
		testkit.Must(policy.ReadAlpha("f", contents("testdata/stored/tiger-3-steps.alpha"))),
	} {
		testPolicy(t, p, classic.Tiger(), 2.3098)
		if p.Horizon() != 3 || p.Check(tigerWith("0.95", "0.9")) == nil {
			t.Errorf("its origin is %+v", p.Origin)
		}
	}
}
