package auto_test

import (
	"context"
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/internal/cache"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/auto"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func prepare[S, A, O any](t *testing.T, m reckon.Model[S, A, O], c auto.Config) *auto.Prepared[S, A, O] {
	t.Helper()
	p, err := auto.Prepare(t.Context(), m, c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// quickAgent has a small filter, and a search of one iteration.
func quickAgent[S, A, O any](m reckon.Model[S, A, O], p *auto.Prepared[S, A, O]) *reckon.BeliefAgent[S, A, O] {
	var belief reckon.Belief[S, A, O] = particle.New(m, particle.Config{Particles: 500})
	if p.Method() == auto.States {
		belief = p.NewBelief(m)
	}
	return reckon.NewAgent(belief, p.NewPlanner(m, reckon.Effort{Iterations: 1}))
}

func meanReturn[S, A, O any](t *testing.T, m reckon.Model[S, A, O], p *auto.Prepared[S, A, O], episodes, steps int) (mean float64) {
	t.Helper()
	newAgent := func() (reckon.Agent[A, O], error) { return quickAgent(m, p), nil }
	each := func(e eval.Episode) { mean += e.Return / float64(episodes) }
	if _, err := eval.Run(t.Context(), m, newAgent, eval.Config{Episodes: episodes, Steps: steps, Seed: 1, Each: each}); err != nil {
		t.Fatal(err)
	}
	return mean
}

// firstChoice returns the action at the start, and its value.
func firstChoice[S, A, O any](m reckon.Model[S, A, O], p *auto.Prepared[S, A, O]) (choice reckon.Choice[A], value float64) {
	agent := quickAgent(m, p)
	testkit.Must(agent.Act(context.Background(), nil))
	value = math.Inf(-1)
	for _, v := range agent.Choice().Values {
		value = max(value, v.Value)
	}
	return agent.Choice(), value
}

func TestTigerHasItsKnownValues(t *testing.T) {
	m := hidden{classic.Tiger()}
	p := prepare(t, m, auto.Config{})
	choice, _ := firstChoice(m, p)
	for a, want := range []float64{19.37, -45 + 0.95*19.37, -45 + 0.95*19.37} {
		testkit.Near(t, "an action's value", choice.Values[a].Value, want, 0.1)
	}
	if p.Method() != auto.States || p.Warning() != "" || !strings.HasPrefix(p.Summary(), "a table of 2 states") {
		t.Errorf("it says %q and %q", p.Summary(), p.Warning())
	}
	h := testkit.Must(auto.Derive(t.Context(), m, auto.Config{}))
	testkit.Near(t, "the MDP's value", h.Upper(0), 200, 0.1)
	testkit.Near(t, "the blind value", h.Lower(0), -20, 0.1)
	if h.Rollout(0, nil) != classic.Listen {
		t.Error("the best blind policy is to listen")
	}
}

func TestHiddenTablesHaveSARSOPsValue(t *testing.T) {
	testkit.Statistical(t)
	for seed := range uint64(4) {
		table := testkit.RandomDense(seed).Model()
		want := testkit.Must(solve.SARSOP(t.Context(), table, solve.Options{Work: 1e7, Threads: 1}))
		var m reckon.Model[int, int, int] = hidden{table}
		if seed%2 == 1 {
			m = hiddenObserver{hidden{table}}
		}
		_, value := firstChoice(m, prepare(t, m, auto.Config{Effort: 0.01}))
		testkit.Near(t, "the value", value, want.Lower, want.Gap()+0.02*(1+math.Abs(want.Lower)))
	}
}

func TestHiddenCorpusModelsEarnSARSOPsBound(t *testing.T) {
	testkit.Statistical(t)
	for name, bound := range map[string]float64{"cheese.95": 3.4855, "gym_heavenhell_1": 13.858, "gym_loadunload": 4.5627} {
		file := testkit.Must(os.Open(testkit.Corpus(t, "models/"+name+".pomdp")))
		m := hidden{testkit.Must(pomdp.Read(name, file))}
		file.Close()
		testkit.Near(t, name, meanReturn(t, m, prepare(t, m, auto.Config{Effort: 0.02}), 60, 500), bound, 0.04*bound)
	}
}

func TestTheRoversPlaceIsFoundToBeVisible(t *testing.T) {
	m := testkit.Must(classic.RockSimulator(4, 4, 0))
	table := testkit.Must(prepare(t, m, auto.Config{Effort: 0.05}).Table())
	if places, rocks := table.Model().Visible(); places.Len != 4*4+1 || rocks != 1<<4 || !table.Lossless() {
		t.Errorf("there are %d blocks of %d states", places.Len, rocks)
	}
	want := testkit.Must(solve.SARSOP(t.Context(), testkit.Must(classic.RockSample(4, 4)), solve.Options{}))
	_, value := table.Policy().Evaluator().Best(table.Model().Start().Distribution(nil))
	testkit.Near(t, "the value", value, want.Lower, 0.02)
	if good, bad := table.Class(5, 1), table.Class(5, 0); good == bad || table.Class(6, 1) != good {
		t.Error("readings do not keep their classes")
	}
}

func TestReadingsMayDependOnTheStateBefore(t *testing.T) {
	// Each of the two moves takes a geometric number of steps, and so is discounted by γ/(2-γ).
	m := odometer{prize: 10}
	want := 10 * (0.9 / 1.1) * (0.9 / 1.1)
	p := prepare(t, m, auto.Config{Effort: 0.02})
	_, value := firstChoice(m, p)
	testkit.Near(t, "the value", value, want, 0.02)
	testkit.Near(t, "the return", meanReturn(t, m, p, 1000, 100), want, 0.15)
}

func TestLegalActionsAndAFirstReadingAreHeeded(t *testing.T) {
	testkit.Near(t, "the return", meanReturn(t, doors{}, prepare(t, doors{}, auto.Config{Effort: 0.01}), 50, 5), 1, 1e-9)
}

func TestLightDarkNeedsNoBins(t *testing.T) {
	testkit.Statistical(t)
	m := classic.LightDark()
	testkit.Near(t, "the return", meanReturn(t, m, prepare(t, m, auto.Config{Effort: 0.1}), 100, 100), 64, 4)
}

// The first step costs E|N(0, 3)| = 2.39. A reading then leaves a deviation of 0.3, and
// the best policy earns about -2.9, where the best blind one earns -8.
func TestContinuousActionsStatesAndReadings(t *testing.T) {
	testkit.Statistical(t)
	for _, method := range []auto.Method{auto.Cells, auto.Network} {
		p := prepare(t, dock{}, auto.Config{Effort: 0.01, Method: method})
		if mean := meanReturn(t, dock{}, p, 25, 6); mean < -4.2 || p.Method() != method || p.Warning() != "" {
			t.Errorf("%s earns %.3g, and says %q and %q", method, mean, p.Summary(), p.Warning())
		}
	}
}

func TestThreadsAndTheCacheChangeNothing(t *testing.T) {
	testkit.Statistical(t)
	for _, method := range []auto.Method{auto.Cells, auto.Network} {
		var choices []reckon.Choice[float64]
		for _, threads := range []int{1, 3, 2} {
			if threads != 2 {
				t.Setenv(cache.Variable, t.TempDir())
			}
			worked := false
			c := auto.Config{Effort: 0.002, Method: method, Threads: threads, Progress: func(string) { worked = true }}
			choice, _ := firstChoice(dock{}, prepare(t, dock{}, c))
			choices = append(choices, choice)
			if hit := threads == 2; worked == hit || !reflect.DeepEqual(choice, choices[0]) {
				t.Errorf("%s on %d threads: worked is %v, and it chose %v, not %v", method, threads, worked, choice, choices[0])
			}
		}
	}
}

func TestTheCacheFollowsAModelsParameters(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir())
	for _, prize := range []float64{1, 2, 1} {
		// A closure's variable shows only in the model's behaviour.
		m := custom[int]{
			func(*reckon.Rand) int { return 0 },
			func(_, a int, _ *reckon.Rand) (int, float64, float64, bool) { return 0, 0, prize * float64(a), true },
		}
		p := prepare(t, m, auto.Config{Effort: 0.01})
		if _, value := firstChoice(m, p); value != prize || !strings.Contains(p.Warning(), "repeating 1") {
			t.Errorf("a prize of %v is worth %v, with the warning %q", prize, value, p.Warning())
		}
	}
}

func TestAListedModelIsNotCalledOncePrepared(t *testing.T) {
	m := &remote{hidden{classic.Tiger()}, new(atomic.Int64)}
	agent := prepare(t, m, auto.Config{Effort: 0.1}).NewAgent(m.Copy())
	m.calls.Store(0)
	for range 3 {
		testkit.Must(0, agent.Observe(classic.Listen, classic.TigerLeft, -1))
	}
	if a := testkit.Must(agent.Act(t.Context(), nil)); a != classic.OpenRight || m.calls.Load() != 0 {
		t.Errorf("it took action %d, after %d calls", a, m.calls.Load())
	}
	o, p := agent.Predict(classic.Listen)
	testkit.Near(t, "the chance of hearing the same", p*float64(1-o), 0.846, 0.03)
	if err := agent.Observe(7, 0, 0); err == nil {
		t.Error("an unknown action was taken")
	}
}

func TestWhatCannotBePreparedSaysWhy(t *testing.T) {
	failure := func(m reckon.Model[any, int, float64]) error {
		_, err := auto.Prepare(t.Context(), m, auto.Config{Effort: 0.01})
		return err
	}
	initial := func(r *reckon.Rand) any { return r.Float64() }
	for want, step := range map[string]func(any, int, *reckon.Rand) (any, float64, float64, bool){
		"Likelihood":  func(s any, _ int, r *reckon.Rand) (any, float64, float64, bool) { return s, r.Float64(), 0, false },
		"Features":    func(s any, _ int, _ *reckon.Rand) (any, float64, float64, bool) { return s, 0, 0, false },
		"panic: oops": func(any, int, *reckon.Rand) (any, float64, float64, bool) { panic("oops") },
		"reward NaN":  func(s any, _ int, _ *reckon.Rand) (any, float64, float64, bool) { return s, 0, math.NaN(), false },
	} {
		if err := failure(custom[any]{initial, step}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, which does not name %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	c := auto.Config{Method: auto.Network, Progress: func(string) { cancel() }}
	if _, err := auto.Prepare(ctx, dock{}, c); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

var _ tabular.Abstraction[int, int] = (*auto.Table[int, int, int])(nil)

// counter adds one of 40 amounts to a total, which wraps, and shows the amount.
type counter struct{}

func (counter) Initial(*reckon.Rand) int { return 0 }
func (counter) Actions() []int           { return []int{0} }
func (counter) Discount() float64        { return 0.5 }

func (counter) Step(total, _ int, r *reckon.Rand) (next, amount int, reward float64, done bool) {
	amount = r.IntN(40)
	return (total + amount) % 1000, amount, 0, false
}

func TestASparselySampledTableDoesNotLoseTheState(t *testing.T) {
	p := prepare(t, counter{}, auto.Config{Effort: 0.0003, Method: auto.States})
	belief, r, total := p.NewBelief(counter{}), reckon.NewRand(1), 0
	belief.Reset(r.Fork(0))
	for step := range 20 {
		var amount int
		total, amount, _, _ = counter{}.Step(total, 0, &r)
		testkit.Must(belief.Update(0, amount))
		if d := belief.Distribution(); slices.Min(d.States) != total || slices.Max(d.States) != total {
			t.Fatalf("after step %d the total is %d, and the belief has %d states", step, total, len(d.States))
		}
	}
}
