package plan_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/belieftree"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

type (
	model    = reckon.Model[int, int, int]
	planner  = reckon.Planner[int, int]
	decision = reckon.Decision[int, int]
)

type heuristics = reckon.Heuristics[int, int]

// everySearch returns those searches that can plan in m, whose values are at most upper.
func everySearch[S, A, O any](m reckon.Model[S, A, O], e reckon.Effort, depth int, upper float64) map[string]reckon.Planner[S, A] {
	all, h := map[string]reckon.Planner[S, A]{}, reckon.Heuristics[S, A]{Upper: despot.Constant[S](upper)}
	add := func(name string) func(reckon.Planner[S, A], error) {
		return func(p reckon.Planner[S, A], err error) {
			if err == nil {
				all[name] = p
			} else if !strings.Contains(err.Error(), "needs the method") {
				panic(err)
			}
		}
	}
	add("pomcp")(pomcp.New(m, pomcp.Config[S, A]{Effort: e, Depth: depth}))
	add("pomcpow")(pomcp.New(m, pomcp.Config[S, A]{Effort: e, Depth: depth, Widen: true}))
	add("despot")(despot.New(m, despot.Config[S, A]{Effort: e, Depth: depth, Heuristics: h}))
	add("belieftree")(belieftree.New(m, belieftree.Config[S, A]{Effort: e, Depth: depth, Heuristics: h}))
	add("adaops")(belieftree.NewAdaOPS(m, belieftree.AdaOPSConfig[S, A]{Effort: e, Depth: depth, Heuristics: h}))
	add("pft-dpw")(belieftree.NewPFT(m, belieftree.PFTConfig[S, A]{Effort: e, Depth: depth}))
	return all
}

func searches(t *testing.T, m model, e reckon.Effort, test func(*testing.T, planner)) {
	for name, p := range everySearch(m, e, 0, 200) {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

func start(m *tabular.Model) decision { return decision{Belief: tabular.NewBelief(m).Distribution()} }

func at(s int) decision { return decision{Belief: reckon.Distribution[int]{States: []int{s}}} }

// The optimal policy, as exact solvers find it, listens until one side has been
// heard twice more than the other. At exactly two the actions differ by under 1
// in 25, which sampling cannot settle.
func TestTiger(t *testing.T) {
	m := classic.Tiger()
	mdp := testkit.Must(solve.QMDP(t.Context(), m, solve.Config{}))
	bounds := heuristics{Upper: despot.Constant[int](200), Lower: despot.Constant[int](-20)}
	few := reckon.Effort{Steps: 20_000}
	for name, p := range map[string]planner{
		"pomcp":          testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: 8, Effort: reckon.Effort{Iterations: 100_000}})),
		"pomcp, shallow": testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: 3})),
		"despot, rollouts": testkit.Must(despot.New(m, despot.Config[int, int]{
			Upper: despot.Constant[int](200), Lambda: 0.1,
		})),
		"despot, constants": testkit.Must(despot.New(m, despot.Config[int, int]{
			Lower: despot.Constant[int](-20), Upper: despot.Constant[int](200), Lambda: 0.1, Scenarios: 1000, Effort: reckon.Effort{Steps: 200_000},
		})),
		"belieftree": testkit.Must(belieftree.New(m, belieftree.Config[int, int]{Heuristics: bounds, Effort: few})),
		"adaops":     testkit.Must(belieftree.NewAdaOPS(m, belieftree.AdaOPSConfig[int, int]{Heuristics: bounds})),
		"despot, mdp": testkit.Must(despot.New(m, despot.Config[int, int]{
			Upper: func(s int) float64 { return mdp.Values[s] }, Default: mdp.Policy.Planner,
		})),
	} {
		for lead, want := range map[int]int{
			0: classic.Listen, 1: classic.Listen, -1: classic.Listen,
			4: classic.OpenRight, -4: classic.OpenLeft,
		} {
			odds := math.Pow(0.85/0.15, float64(lead))
			for seed := range uint64(3) {
				d := decision{Belief: reckon.Distribution[int]{States: []int{0, 1}, Weights: []float64{odds, 1}, Total: odds + 1}, Rand: reckon.NewRand(seed)}
				if choice := p.Plan(t.Context(), d); choice.Action != want {
					t.Errorf("%s, lead %d, seed %d: %+v, want action %d", name, lead, seed, choice, want)
				}
			}
		}
	}
}

// Over a short horizon, plain expectimax gives the exact values.
func TestSearchesFindTheExactValue(t *testing.T) {
	testkit.Statistical(t)
	const depth = 3
	for seed := range uint64(20) {
		dense := testkit.RandomDense(seed)
		m, q := dense.Model(), []float64{}
		for a := range dense.T {
			q = append(q, dense.Q(dense.Start, a, depth))
		}
		for name, p := range map[string]planner{
			"pomcp": testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: depth, Effort: reckon.Effort{Iterations: 100_000}})),
			"means": testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: depth, MeanBackups: true, Effort: reckon.Effort{Iterations: 100_000}})),
			"widen": testkit.Must(pomcp.New(m, pomcp.Config[int, int]{Depth: depth, Widen: true, Effort: reckon.Effort{Iterations: 100_000}})),
			"belieftree": testkit.Must(belieftree.New(m, belieftree.Config[int, int]{
				Depth: depth, Particles: 6000, Delta: 0.01, Heuristics: heuristics{Upper: despot.Constant[int](15)}, Effort: reckon.Effort{Steps: math.MaxInt},
			})),
			"despot": testkit.Must(despot.New(m, despot.Config[int, int]{Depth: depth, Scenarios: 10_000, Upper: despot.Constant[int](15), Effort: reckon.Effort{Steps: math.MaxInt}})),
		} {
			choice := p.Plan(t.Context(), start(m))
			testkit.Near(t, name+": the true value of its action", q[choice.Action], slices.Max(q), 0.15)
			testkit.Near(t, name+": its estimate", choice.Values[choice.Action].Value, slices.Max(q), 0.25)
		}
	}
}

func TestDESPOTWhenBoundsMeetAtTheRoot(t *testing.T) {
	m := testkit.BoundsMeet.Model()
	for _, lambda := range []float64{0, 0.01, 100} {
		p := testkit.Must(despot.New(m, despot.Config[int, int]{Lower: despot.Constant[int](2), Upper: despot.Constant[int](2), Lambda: lambda}))
		if choice := p.Plan(t.Context(), start(m)); choice.Action != 1 || choice.Iterations != 1 || math.Abs(choice.Values[1].Value+lambda-2) > 1e-9 {
			t.Errorf("λ = %v: %+v", lambda, choice)
		}
	}
}

func TestDESPOTRegularisationKeepsThePolicySmall(t *testing.T) {
	m, nodes := classic.Tiger(), []int{}
	for _, lambda := range []float64{0, 20} {
		p := testkit.Must(despot.New(m, despot.Config[int, int]{Depth: 6, Lower: despot.Constant[int](-20), Upper: despot.Constant[int](60), Lambda: lambda}))
		nodes = append(nodes, p.Plan(t.Context(), start(m)).Nodes)
	}
	if nodes[1] > nodes[0]/4 {
		t.Errorf("%d nodes without λ and %d with", nodes[0], nodes[1])
	}
}

func TestActsWithNoTime(t *testing.T) {
	m, open := classic.Tiger(), []int{classic.OpenRight, classic.Listen}
	ended, end := context.WithCancel(t.Context())
	end()
	for ctx, budget := range map[context.Context]time.Duration{t.Context(): time.Nanosecond, ended: time.Hour} {
		searches(t, m, reckon.Effort{Budget: budget, Threads: 2}, func(t *testing.T, p planner) {
			d := start(m)
			d.Open = open
			if choice := p.Plan(ctx, d); !slices.Contains(open, choice.Action) || choice.Steps > 1000 {
				t.Errorf("%+v", choice)
			}
		})
	}
}

func TestThreadsShareOneSearch(t *testing.T) {
	m := testkit.BoundsMeet.Model()
	searches(t, m, reckon.Effort{Iterations: 3000, Budget: time.Hour, Threads: 3}, func(t *testing.T, p planner) {
		choice := p.Plan(t.Context(), start(m))
		visits := choice.Values[0].Visits + choice.Values[1].Visits
		if choice.Action != 1 || visits != choice.Iterations || visits > 3000 {
			t.Errorf("%+v", choice)
		}
	})
}

func TestAChoiceDependsOnTheDecisionAloneAndAllocatesNothing(t *testing.T) {
	m := classic.Tiger()
	searches(t, m, reckon.Effort{Iterations: 20}, func(t *testing.T, p planner) {
		d, ctx := start(m), t.Context()
		first := slices.Clone(p.Plan(ctx, d).Values)
		p.Plan(ctx, at(1))
		if again := p.Plan(ctx, d).Values; !slices.Equal(first, again) {
			t.Errorf("first %v, then %v", first, again)
		}
		if n := testing.AllocsPerRun(3, func() { p.Plan(ctx, d) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

// turnstile pays for the action that equals its state, and panics on the one
// that is not legal.
type turnstile struct{}

func (turnstile) Initial(*reckon.Rand) int { return 0 }
func (turnstile) Discount() float64        { return 0.5 }
func (turnstile) Actions() []int           { return []int{0, 1, 2} }
func (turnstile) Legal(s, a int) bool      { return a != (s+1)%3 }
func (m turnstile) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	if !m.Legal(s, a) {
		panic("an illegal action")
	}
	next := r.IntN(3)
	return next, next, map[bool]float64{true: 1}[a == s], false
}

func TestOnlyLegalActionsAreTried(t *testing.T) {
	searches(t, turnstile{}, reckon.Effort{Iterations: 500}, func(t *testing.T, p planner) {
		if choice := p.Plan(t.Context(), at(2)); choice.Action != 2 || len(choice.Values) != 2 {
			t.Errorf("%+v", choice)
		}
	})
	p, counts := testkit.Must(random.New(turnstile{}, nil)), [3]float64{}
	for seed := range uint64(1000) {
		d := at(2)
		d.Rand = reckon.NewRand(seed)
		counts[p.Plan(t.Context(), d).Action]++
	}
	if counts[0] > 0 || math.Abs(counts[1]-500) > 60 {
		t.Errorf("random chose %v", counts)
	}
}

// password shows one of 40 numbers, and then pays for naming its parity.
type password struct{}

func (password) Initial(*reckon.Rand) int { return -1 }
func (password) Discount() float64        { return 1 }
func (password) Actions() []int           { return []int{0, 1} }
func (password) Step(s, a int, r *reckon.Rand) (int, int, float64, bool) {
	if s < 0 {
		s = r.IntN(40)
		return s, s, 0, false
	}
	return s, 0, float64(1 - (a ^ s&1)), true
}

func TestManyObservationsAreKeptApart(t *testing.T) {
	searches(t, password{}, reckon.Effort{Iterations: 50_000}, func(t *testing.T, p planner) {
		choice := p.Plan(t.Context(), at(-1))
		if value := choice.Values[choice.Action].Value; value < 0.9 || choice.Nodes <= 40 || choice.Nodes > 1+2*40 {
			t.Errorf("the value is %v, with %d nodes", value, choice.Nodes)
		}
	})
}

// gauge hides a bit. Action 2 costs 1 and reads it with normal noise of 0.2,
// and the others guess it, for ±10.
type gauge struct{}

func (gauge) Initial(r *reckon.Rand) int { return r.IntN(2) }
func (gauge) Discount() float64          { return 1 }
func (gauge) Actions() []int             { return []int{0, 1, 2} }
func (gauge) Step(s, a int, r *reckon.Rand) (int, float64, float64, bool) {
	if a == 2 {
		return s, float64(s) + 0.2*r.NormFloat64(), -1, false
	}
	return s, 0, float64(10 - 20*(a^s)), true
}

func (gauge) Likelihood(_, s int, o float64) float64 {
	return math.Exp(-math.Pow((o-float64(s))/0.2, 2) / 2)
}

// A reading misleads with probability Φ(-2.5), so one is worth 9 - 20·0.0062.
// POMCP never meets a reading twice, and so sees no worth in it.
func TestPOMCPOWValuesAContinuousReading(t *testing.T) {
	testkit.Property(t, 5, func(t *testing.T, r *reckon.Rand) {
		for widen, want := range map[bool][2]float64{true: {8.3, 9.01}, false: {-10, 0}} {
			p := testkit.Must(pomcp.New(gauge{}, pomcp.Config[int, int]{Depth: 2, Widen: widen}))
			choice := p.Plan(t.Context(), decision{Belief: reckon.Distribution[int]{States: []int{0, 1}}, Rand: *r})
			if value := choice.Values[2].Value; value < want[0] || value > want[1] || widen && choice.Action != 2 {
				t.Errorf("widen %v: %+v", widen, choice)
			}
		}
	})
}

func TestErrorsNameWhatIsMissing(t *testing.T) {
	_, noActions := pomcp.New(struct{ model }{classic.Tiger()}, pomcp.Config[int, int]{})
	_, noBound := despot.New(password{}, despot.Config[int, int]{})
	_, noWeight := pomcp.New(password{}, pomcp.Config[int, int]{Widen: true})
	for want, err := range map[string]error{"Actions() []int": noActions, "Likelihood": noWeight, "UpperBound(int) float64": noBound} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// With so loose an upper bound, one trial would expand every level of the tree.
func TestDESPOTCutsALongTrialShort(t *testing.T) {
	const steps = 20_000
	m := classic.Tiger()
	p := testkit.Must(despot.New(m, despot.Config[int, int]{Upper: despot.Constant[int](1e6), Xi: 1e-9, Scenarios: 50, Depth: 100, Effort: reckon.Effort{Steps: steps}}))
	if choice := p.Plan(t.Context(), start(m)); choice.Iterations != 1 || choice.Steps > 2*steps {
		t.Errorf("%+v", choice.Work)
	}
}
