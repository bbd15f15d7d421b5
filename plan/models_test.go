package plan_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/belieftree"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/world/classic"
)

// This file tries every search on the kinds of model that users bring.

func from[S, A any](seed uint64, states ...S) reckon.Decision[S, A] {
	return reckon.Decision[S, A]{Belief: reckon.Distribution[S]{States: states}, Rand: reckon.NewRand(seed)}
}

// die pays 3 for action 0 at once. Action 1 first throws a die of 100 faces, which is
// seen, and a coin, which is not: calling that pays ±10, and so is worth nothing.
type die struct{}

func (die) Initial(*reckon.Rand) int { return -1 }
func (die) Discount() float64        { return 1 }
func (die) Actions() []int           { return []int{0, 1} }
func (die) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	switch {
	case s >= 0:
		return s, 0, float64(10 - 20*(a^s%2)), true
	case a == 0:
		return s, 0, 3, true
	}
	s = r.IntN(200)
	return s, s / 2, 0, false
}

func (die) Likelihood(_, s, o int) float64 { return map[bool]float64{true: 1}[s/2 == o] }

func TestPOMCPOWDoesNotSeeTheStateBehindManyObservations(t *testing.T) {
	p := testkit.Must(pomcp.New(die{}, pomcp.Config[int, int]{Widen: true, Effort: reckon.Effort{Iterations: 100_000}}))
	for seed := range uint64(3) {
		if choice := p.Plan(t.Context(), from[int, int](seed, -1)); choice.Action != 0 {
			t.Errorf("%+v", choice)
		}
	}
}

// scaled is Tiger with its rewards multiplied, and without its table.
type scaled struct {
	reckon.Model[int, int, int]
	reckon.Observer[int, int, int]
	factor float64
}

func tigerTimes(factor float64) scaled { return scaled{classic.Tiger(), classic.Tiger(), factor} }

func (scaled) Actions() []int { return []int{0, 1, 2} }
func (m scaled) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	next, o, reward, done := m.Model.Step(s, a, r)
	return next, o, m.factor * reward, done
}

// A power of two scales without rounding, so the searches must agree to the bit.
func TestNothingDependsOnTheScaleOfRewards(t *testing.T) {
	e, d := reckon.Effort{Steps: 5000}, from[int, int](1, 0, 0, 0, 1)
	plain := everySearch(tigerTimes(1), e, 6, 60)
	for _, factor := range []float64{0x1p-60, 0x1p-20, 0x1p20, 0x1p60} {
		for name, p := range everySearch(tigerTimes(factor), e, 6, 60*factor) {
			want, got := plain[name].Plan(t.Context(), d), p.Plan(t.Context(), d)
			for i := range got.Values {
				got.Values[i].Value /= factor
			}
			if !slices.Equal(got.Values, want.Values) {
				t.Errorf("%s, times %g: %+v, and not %+v", name, factor, got, want)
			}
		}
	}
}

func TestTheTreeCanBeShown(t *testing.T) {
	e := reckon.Effort{Steps: 20_000}
	all := everySearch(tigerTimes(1), e, 3, 60)
	all["despot in a table"] = everySearch(classic.Tiger(), e, 3, 60)["despot"]
	for name, p := range all {
		choice := p.Plan(t.Context(), from[int, int](1, 0, 1))
		listen := choice.Tree()[classic.Listen]
		testkit.Near(t, name+": the value of listening", listen.Value, choice.Values[classic.Listen].Value, 1e-9)
		total := 0.0
		for _, o := range listen.Outcomes() {
			total += o.P
			if name == "pft-dpw" || o.Branches == nil {
				continue
			}
			// After a reading, the door that it points away from is the better one.
			var values [3]float64
			for _, b := range o.Branches() {
				values[b.Action] = b.Value
				if len(b.Outcomes()) > 2 && name != "pomcpow" {
					t.Errorf("%s: %+v", name, b.Outcomes())
				}
			}
			if heardLeft := o.Observation == classic.TigerLeft; heardLeft != (values[classic.OpenRight] > values[classic.OpenLeft]) {
				t.Errorf("%s: after hearing %v the values are %v", name, o.Observation, values)
			}
		}
		testkit.Near(t, name+": the outcomes' shares", total, 1, 1e-5)
	}
}

// listed is Tiger whose observations are slices.
type listed struct{ tiger scaled }

func (m listed) Initial(r *reckon.Rand) int { return m.tiger.Initial(r) }
func (m listed) Discount() float64          { return m.tiger.Discount() }
func (m listed) Actions() []int             { return m.tiger.Actions() }
func (m listed) Step(s, a int, r *reckon.Rand) (int, []int, float64, bool) {
	next, o, reward, done := m.tiger.Step(s, a, r)
	return next, []int{o}, reward, done
}
func (m listed) Likelihood(a, next int, o []int) float64 { return m.tiger.Likelihood(a, next, o[0]) }

func TestObservationsNeedNotBeComparable(t *testing.T) {
	e, d := reckon.Effort{Steps: 5000}, from[int, int](1, 0, 1)
	plain := everySearch(tigerTimes(1), e, 6, 60)
	for name, p := range everySearch(listed{tigerTimes(1)}, e, 6, 60) {
		if got, want := p.Plan(t.Context(), d), plain[name].Plan(t.Context(), d); !slices.Equal(got.Values, want.Values) {
			t.Errorf("%s: %+v, and not %+v", name, got, want)
		}
	}
}

// piped is Tiger in another process: it counts its calls, and fails after so many.
type piped struct {
	scaled
	calls, steps, lifetime int
}

var errExited = errors.New("the process has exited")

func (m *piped) Copy() reckon.Model[int, int, int] { return &piped{scaled: m.scaled} }
func (m *piped) Err() error                        { return map[bool]error{true: errExited}[m.calls > m.lifetime] }
func (m *piped) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	m.calls++
	m.steps++
	if m.Err() != nil {
		return 0, 0, 0, true
	}
	return m.scaled.Step(s, a, r)
}

func (m *piped) InitialBatch(dst []int, rands []reckon.Rand) {
	for i := range dst {
		dst[i] = m.Initial(&rands[i])
	}
}

func (m *piped) StepBatch(b *reckon.Batch[int, int, int]) {
	for i, s := range b.States {
		var o int
		b.Next[i], o, b.Rewards[i], b.Done[i] = m.Step(s, b.Action(i), &b.Rands[i])
		if len(b.Observations) > 0 {
			b.Observations[i] = o
		}
		m.calls--
	}
	m.calls++
}

func TestBatchesGiveWhatSingleStepsDo(t *testing.T) {
	e, d := reckon.Effort{Iterations: 20}, from[int, int](1, 0, 1)
	m := &piped{scaled: tigerTimes(1), lifetime: math.MaxInt}
	plain, batched := everySearch(m.scaled, e, 6, 60), everySearch(m, e, 6, 60)
	for _, name := range []string{"despot", "belieftree", "adaops", "pft-dpw"} {
		m.calls, m.steps = 0, 0
		got, want := batched[name].Plan(t.Context(), d), plain[name].Plan(t.Context(), d)
		if !slices.Equal(got.Values, want.Values) || got.Steps != m.steps || m.steps < 5*m.calls {
			t.Errorf("%s: %+v, and not %+v, from %d steps in %d calls", name, got, want, m.steps, m.calls)
		}
	}
}

// Waves must find what single simulations do: Tiger's exact values over three steps.
func TestPOMCPInWaves(t *testing.T) {
	m := &piped{scaled: tigerTimes(1), lifetime: math.MaxInt}
	exact := testkit.Must(forward.New(classic.Tiger(), forward.Config{Depth: 3}))
	for _, widen := range []bool{false, true} {
		p := testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: 3, Widen: widen, Effort: reckon.Effort{Iterations: 50_000}}))
		m.calls, m.steps = 0, 0
		got, want := p.Plan(t.Context(), from[int, int](1, 0, 1)), exact.Plan(t.Context(), from[int, int](1, 0, 1))
		testkit.Near(t, "the value of listening", got.Values[classic.Listen].Value, want.Values[classic.Listen].Value, 0.7)
		if got.Iterations != 50_000 || got.Steps != m.steps || m.steps < 100*m.calls {
			t.Errorf("%+v, from %d steps in %d calls", got, m.steps, m.calls)
		}
	}
}

func TestAnAgentReturnsItsModelsFailure(t *testing.T) {
	m := &piped{scaled: tigerTimes(1), lifetime: 3}
	// The threads would race, but the model is Exclusive.
	for name, p := range everySearch(m, reckon.Effort{Iterations: 100, Budget: 1 << 40, Threads: 4}, 6, 60) {
		m.calls = 0
		agent := reckon.NewAgent(particle.New(m, particle.Config{Particles: 10}), p)
		_, err := agent.Act(t.Context(), nil)
		if later := agent.Observe(0, 0, 0); !errors.Is(err, errExited) || !errors.Is(later, errExited) {
			t.Errorf("%s: %v, and then %v", name, err, later)
		}
	}
}

// dart pays 1 less the distance from a throw in [0, 1) to a hidden target, which the
// first step shows with a little noise.
type dart struct{}

type dartState struct {
	target float64
	shown  bool
}

func (dart) Initial(r *reckon.Rand) dartState    { return dartState{target: r.Float64()} }
func (dart) Discount() float64                   { return 1 }
func (dart) SampleAction(r *reckon.Rand) float64 { return r.Float64() }
func (dart) Step(s dartState, a float64, r *reckon.Rand) (dartState, float64, float64, bool) {
	if s.shown {
		return s, 0, 1 - math.Abs(a-s.target), true
	}
	return dartState{s.target, true}, s.target + 0.05*r.NormFloat64(), 0, false
}

func (dart) LogLikelihood(_ float64, s dartState, o float64) float64 {
	z := (o - s.target) / 0.05
	return -1e4 - z*z/2 // any constant, however far from 0
}

type batchedDart struct{ dart }

func (batchedDart) InitialBatch([]dartState, []reckon.Rand) { panic("no search draws a start") }
func (m batchedDart) StepBatch(b *reckon.Batch[dartState, float64, float64]) {
	for i, s := range b.States {
		var o float64
		b.Next[i], o, b.Rewards[i], b.Done[i] = m.Step(s, b.Action(i), &b.Rands[i])
		if len(b.Observations) > 0 {
			b.Observations[i] = o
		}
	}
}

func TestSampledActions(t *testing.T) {
	all := everySearch(dart{}, reckon.Effort{Steps: 100_000}, 2, 1)
	if names := slices.Sorted(maps.Keys(all)); !slices.Equal(names, []string{"belieftree", "pft-dpw", "pomcp", "pomcpow"}) {
		t.Errorf("%v take sampled actions", names)
	}
	unseen := from[dartState, float64](1, make([]dartState, 1000)...)
	for i := range unseen.Belief.States {
		unseen.Belief.States[i].target = float64(i) / 1000
	}
	for name, p := range everySearch(batchedDart{}, reckon.Effort{Steps: 20_000}, 2, 1) {
		p.Plan(t.Context(), unseen)
		all[name+" in batches"] = p
	}
	for name, p := range all {
		d := from[dartState, float64](1, dartState{0.3, true})
		testkit.Near(t, name+": its throw", p.Plan(t.Context(), d).Action, 0.3, 0.03)
		d.Open = []float64{0.9, 0.5}
		testkit.Near(t, name+": its throw out of two", p.Plan(t.Context(), d).Action, 0.5, 0)
	}
	// A blind throw earns 0.75, and one that has seen the target 1 - 0.05·√(2/π) = 0.96.
	told := unseen
	told.Open = []float64{0}
	testkit.Near(t, "the value before the reading", all["belieftree"].Plan(t.Context(), told).Values[0].Value, 0.95, 0.03)
	if a := testkit.Must(random.New(dart{}, nil)).Plan(t.Context(), unseen).Action; a <= 0 || a >= 1 {
		t.Errorf("random threw %v", a)
	}
}

func TestOptimismValuesLeavesBetweenTheirBounds(t *testing.T) {
	h := heuristics{Lower: despot.Constant[int](-20), Upper: despot.Constant[int](200)}
	c := belieftree.Config[int, int]{Effort: reckon.Effort{Iterations: 1}, Heuristics: h, Optimism: 0.25}
	choice := testkit.Must(belieftree.New(classic.Tiger(), c)).Plan(t.Context(), from[int, int](1, 0, 1))
	testkit.Near(t, "the value of listening", choice.Values[classic.Listen].Value, -1+0.95*35, 1e-4)
}

func TestProposalsAndLeafValues(t *testing.T) {
	h := reckon.Heuristics[dartState, float64]{
		Propose: func(s dartState, _ *reckon.Rand) float64 { return s.target },
		Value:   func(dartState) float64 { return 7 },
	}
	one := reckon.Effort{Iterations: 1}
	for name, p := range map[string]reckon.Planner[dartState, float64]{
		"pomcp":   testkit.Must(pomcp.New(dart{}, pomcp.Config[dartState, float64]{Effort: one, Heuristics: h})),
		"pft-dpw": testkit.Must(belieftree.NewPFT(dart{}, belieftree.PFTConfig[dartState, float64]{Effort: one, Heuristics: h})),
	} {
		v := p.Plan(t.Context(), from[dartState, float64](1, dartState{target: 0.3})).Values[0]
		testkit.Near(t, name+": its first action", v.Action, 0.3, 0)
		testkit.Near(t, name+": its value", v.Value, 7, 1e-9)
	}
}

// wide has many actions, and never ends, so that its rollouts are dear.
type wide struct{}

func (wide) Initial(*reckon.Rand) int { return 0 }
func (wide) Discount() float64        { return 1 }
func (wide) Actions() []int           { return []int{19: 1} }
func (wide) Step(_, a int, _ *reckon.Rand) (int, int, float64, bool) {
	return 0, 0, float64(a), false
}

func TestDESPOTWeighsEveryActionWithinItsSteps(t *testing.T) {
	p := testkit.Must(despot.New(wide{}, despot.Config[int, int]{Upper: despot.Constant[int](250)}))
	if choice := p.Plan(t.Context(), at(0)); choice.Action != 1 || choice.Steps > 2*despot.DefaultSteps {
		t.Errorf("it takes %d, after %+v", choice.Action, choice.Work)
	}
}

func TestUntoldAPlannerKeepsToWhatIsLegalInMostOfTheBelief(t *testing.T) {
	p := testkit.Must(random.New(turnstile{}, nil))
	for seed := range uint64(50) {
		d := from[int, int](seed, 0, 2, 2, 2)
		if seed%2 == 0 {
			d.Belief = reckon.Distribution[int]{States: []int{0, 1, 2}, Weights: []float64{1, 1, 4}, Total: 6}
		}
		if p.Plan(t.Context(), d).Action == 0 {
			t.Fatalf("seed %d: it takes the action that state 2 forbids", seed)
		}
	}
}
