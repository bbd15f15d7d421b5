package format_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func contents(path string) *bytes.Reader { return bytes.NewReader(testkit.Must(os.ReadFile(path))) }

func open(path string) (*tabular.Model, error) {
	return formats[filepath.Ext(path)].read(path, contents(path))
}

func tsv(path string) (rows [][]string) {
	for line := range strings.Lines(string(testkit.Must(os.ReadFile(path)))) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows[1:]
}

// bounds runs SARSOP for at most so many trials.
func bounds(t *testing.T, m *tabular.Model, trials int) solve.Result {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	return testkit.Must(solve.SARSOP(ctx, m, solve.Options{Threads: 1, Progress: func(solve.Bounds, func() *tabular.Policy) {
		if trials--; trials == 0 {
			cancel()
		}
	}}))
}

// copies returns m after a trip through each format that can hold it.
func copies(t *testing.T, m *tabular.Model) (models []*tabular.Model) {
	for _, suffix := range []string{".pomdp", ".pomdpx"} {
		var file bytes.Buffer
		if err := formats[suffix].write(&file, m); err == nil {
			models = append(models, testkit.Must(formats[suffix].read("copy", &file)))
		} else if !errors.Is(err, pomdp.ErrVisibleStart) || len(m.Tables().Roots()) == 1 {
			t.Error(err)
		}
	}
	return models
}

func TestCasesKeepTheirValuesThroughBothFormats(t *testing.T) {
	for _, row := range append(tsv("testdata/cases/EXPECTED.tsv"), []string{"../doors.pomdpx", "1.6"}, []string{"../dialects.pomdp", "0.33333"}) {
		m, err := open("testdata/cases/" + row[0])
		if want, bad := strings.CutPrefix(row[1], "error: "); bad || err != nil {
			if want, _, _ = strings.Cut(want, " ("); !refused(t, err) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", row[0], err, want)
			}
			continue
		}
		for _, m := range append(copies(t, m), m) {
			value := bounds(t, m, 1000).Lower
			if m.Costs() {
				value = -value
			}
			testkit.Near(t, row[0], value, testkit.Must(strconv.ParseFloat(row[1], 64)), 1e-3)
		}
	}
}

func TestCorpusAgreesWithAPPL(t *testing.T) {
	for _, row := range tsv(testkit.Corpus(t, "models/INDEX.tsv")) {
		m, err := open(testkit.Corpus(t, "models/"+row[0]))
		if noDiscount := row[4] == "-"; refused(t, err) != noDiscount {
			t.Errorf("%s: %v", row[0], err)
		}
		if err != nil || row[5] == "" {
			continue
		}
		lower, upper := testkit.Must(strconv.ParseFloat(row[5], 64)), testkit.Must(strconv.ParseFloat(row[6], 64))
		trials, slack := 5, 1e-3*max(upper, -lower)
		if row[7] == "converged" {
			trials = 5000
		}
		for _, m := range append(copies(t, m), m) {
			if r := bounds(t, m, trials); r.Lower > upper+slack || r.Upper < lower-slack || trials > 5 && r.Stopped != solve.Converged {
				t.Errorf("%s: %s at %+v; APPL has %v to %v", row[0], r.Stopped, r.Bounds, lower, upper)
			}
		}
	}
}

// In the file for Tag, unlike in DESPOT's and ours, the target stands still while the robot misses it.
func TestBuiltInWorldsAreThePublishedOnes(t *testing.T) {
	for name, m := range map[string]*tabular.Model{"TagAvoid.pomdp": classic.Tag(), "RockSample_7_8.pomdpx": testkit.Must(classic.RockSample(7, 8))} {
		published := testkit.Must(solve.FIB(t.Context(), testkit.Must(open(testkit.Corpus(t, "models/"+name))), solve.Options{}))
		testkit.Near(t, name, testkit.Must(solve.FIB(t.Context(), m, solve.Options{})).Upper, published.Upper, 3e-3)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	const head = "discount: 0.9\nvalues: reward\nactions: go\nobservations: 1\n"
	for _, c := range [][3]string{
		{".pomdp", head + "states: 2000000000", "f:5: the number of states"},
		{".pomdp", head + "states: 900000\nT: * uniform\nO: * uniform", "f:6: the tables are too dense"},
		{".pomdp", head + "states: hall attic\r\nT: go : atic uniform", `f:6: unknown state "atic"; did you mean "attic"`},
		{".pomdp", head + "states: 2\nT: go\n1 0\n0\nO: * uniform", "f:6: this T rule needs 4 numbers, but has 3"},
		{".pomdp", head + "states: 2\nT: go\n1 0\n0.5 0.4\nO: * uniform", "f:8: transitions for action go from state 1 sum to 0.9"},
		{".pomdp", head + "states: 1\nR: go : 0 : * : * NaN", "f:6: expected a number"},
		{".pomdp", strings.Replace(head, "go", "2000000", 1) + "states: 1", "f:5: 2000000 actions are past the limit"},
		{".pomdpx", "<pomdpx " + strings.Repeat(`a="" `, 1_100_000) + ">", "f:1: this element is past the limit"},
		{".pomdpx", "<pomdpx>" + strings.Repeat("\x00", 1<<20), "f:1: this is not a text file"},
		{".pomdpx", "<pomdpx><ObsFunction><CondProb><Parameter><Entry/>", "f:1: this <Entry> needs a <ProbTable>"},
		{".pomdpx", "<pomdpx>" + strings.Repeat("<a>", 500_000), "f:1: unknown element"},
		{".pomdpx", "<pomdpx>\n<ObsFunction><CondProb><Parameter type='DD'>", "f:2: parameters of type \"DD\""},
	} {
		if _, err := formats[c[0]].read("f", strings.NewReader(c[1])); err == nil || !strings.HasPrefix(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

// Each spells one model, in which a row of numbers replaces earlier rules, and later ones change it.
func TestSpellingsOfAModel(t *testing.T) {
	const head = "discount: 0.9 values: reward states: t r actions: o observations: 2 O: * uniform\n"
	for _, text := range []string{
		head + "T: o\n0.25 0.75\n0 1",
		head + "T: * uniform T: o : r : t 1 T: *\n0.25 0.75\n0 1",
		head + "T: o\n0.25 0.5\n0 0 T: * : t : r 0.75 T: o : r : r 1",
		head + "T: o : *\n0.25 0.75 T: * : r\n0 1",
		"DISCOUNT: 0.9 Values: Reward States: t r Actions: o Observations: 2 Start Include: t r o: * Uniform t: o IDENTITY t: o : t 0.25 0.75",
	} {
		m := testkit.Must(pomdp.Read("f", strings.NewReader(text)))
		if got := [...]float64{m.Transition(0, 0).At(0), m.Transition(0, 0).At(1), m.Transition(1, 0).At(0)}; got != [...]float64{0.25, 0.75, 0} {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func testPolicy(t *testing.T, p *tabular.Policy, m *tabular.Model, want float64) {
	t.Helper()
	if err := p.Check(m); err != nil {
		t.Fatal(err)
	}
	total := 0.0
	for _, root := range m.Tables().Roots() {
		_, value := p.Evaluator().Best(root.Belief.Distribution(nil))
		total += root.P * value
	}
	testkit.Near(t, "the policy's value", total, want, 2e-3)
}

func graph(stem string) *tabular.Policy {
	return testkit.Must(policy.ReadGraph("pg", contents(stem+".pg"), testkit.Must(policy.ReadAlpha("alpha", contents(stem+".alpha")))))
}

// Users keep such files, so these samples are never written anew.
func TestStoredPoliciesStillOpen(t *testing.T) {
	testPolicy(t, testkit.Must(policy.ReadAPPL("f", contents("testdata/stored/tiger.policy"))), classic.Tiger(), 19.371)
	testPolicy(t, testkit.Must(policy.ReadAPPL("f", contents("testdata/stored/doors.policy"))), testkit.Must(open("testdata/doors.pomdpx")), 1.6)
	testPolicy(t, graph("testdata/stored/tiger"), classic.Tiger(), 19.371)
}

func TestPeersPoliciesOpen(t *testing.T) {
	model := func(name string) *tabular.Model { return testkit.Must(open(testkit.Corpus(t, "models/"+name))) }
	for name, value := range map[string]float64{"Tiger.pomdp": 19.371, "rockSample-3_1.pomdpx": 12.872} {
		testPolicy(t, testkit.Must(policy.ReadAPPL(name, contents(testkit.Corpus(t, "policies/"+name+".policy")))), model(name), value)
	}
	testPolicy(t, graph(testkit.Corpus(t, "policies/parr95.95")), model("parr95.95.pomdp"), 7.201)
}

// A coarse precision must not hold the lower bound back: at this gap, on a model
// with a discount of 0.99, APPL's has reached 546.293.
func TestLowerBoundKeepsRisingAtACoarsePrecision(t *testing.T) {
	f := testkit.Must(os.Open(testkit.Corpus(t, "models/query.s3.pomdp")))
	defer f.Close()
	if r := testkit.Must(solve.SARSOP(t.Context(), testkit.Must(pomdp.Read("query", f)), solve.Options{Precision: 27, Threads: 1})); r.Lower < 546.293 {
		t.Errorf("%+v", r.Bounds)
	}
}
