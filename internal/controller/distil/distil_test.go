package distil

import (
	"context"
	"math"
	"reflect"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func config(nodes int, effort float64) Config {
	return Config{Nodes: nodes, Effort: effort, Threads: 1, Progress: func() {}}
}

func distilled(ctx context.Context, m *tabular.Model, nodes int) (Result, solve.Bounds) {
	solved := testkit.Must(solve.SARSOP(context.Background(), m, solve.Options{Threads: 1, Work: 3e6}))
	return testkit.Must(Table(ctx, m, solved.Policy, config(nodes, 0.005))), solved.Bounds
}

// plainValue is the twin of the builder's evaluation: it follows the controller forwards.
func plainValue(m *tabular.Model, c *controller.Controller) (value float64) {
	type pair struct{ node, state int }
	classify := controller.NewClassifier[int, int, int](&c.Readings, m)
	chances := map[pair]float64{}
	for k, s := range m.Start().Index {
		chances[pair{c.Start(classify(m.Sense(int(s), nil))), int(s)}] += m.Start().P[k]
	}
	_, hidden := m.Visible()
	for weight := 1.0; weight > 1e-9 && len(chances) > 0; weight *= m.Discount() {
		after := map[pair]float64{}
		for at, p := range chances {
			a := c.Nodes[at.node].Action
			value += weight * p * m.Reward(at.state, a)
			transition := m.Transition(at.state, a)
			for k, next := range transition.Index {
				observation := m.Observation(a, int(next))
				for j, o := range observation.Index {
					if !m.Terminal(int(next)) {
						node := c.Next(at.node, classify(m.Seen(int(next)/hidden, int(o))))
						after[pair{node, int(next)}] += p * transition.P[k] * observation.P[j]
					}
				}
			}
		}
		chances = after
	}
	return value
}

// As in Kaelbling, Littman and Cassandra, "Planning and acting in partially
// observable stochastic domains" (1998): listen until one side is two ahead.
func TestTigerIsTheTextbooks(t *testing.T) {
	result, _ := distilled(t.Context(), classic.Tiger(), 1000)
	var got [][]int
	for _, n := range result.Controller.Nodes {
		got = append(got, append([]int{n.Action}, n.Next...))
	}
	if want := [][]int{{0, 1, 2}, {0, 3, 0}, {0, 0, 4}, {2, 0, 0}, {1, 0, 0}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	testkit.Near(t, "value", result.Value.Value, 19.371368, 1e-5)
}

func TestValueIsExactWithinAnyLimit(t *testing.T) {
	rocks := testkit.Must(classic.RockSample(4, 4))
	ended, stop := context.WithCancel(t.Context())
	stop()
	testkit.Property(t, 12, func(t *testing.T, r *reckon.Rand) {
		m, ctx := rocks, t.Context()
		if r.IntN(3) > 0 {
			m = testkit.RandomDense(r.Uint64()).Model()
		}
		if r.IntN(4) == 0 {
			ctx = ended
		}
		nodes := 1 << r.IntN(6)
		result, bounds := distilled(ctx, m, nodes)
		c := result.Controller
		if err := c.Check(); err != nil || len(c.Nodes) > nodes || result.Value.Value > bounds.Upper+1e-6 {
			t.Errorf("%v, with %d nodes of %d, and %v over %v", err, len(c.Nodes), nodes, result.Value, bounds)
		}
		testkit.Near(t, "value", result.Value.Value, plainValue(m, c), 1e-5)
	})
}

func TestKeepsTheSolversValue(t *testing.T) {
	result, bounds := distilled(t.Context(), testkit.Must(classic.RockSample(4, 4)), 1000)
	if result.Value.Value < 0.99*bounds.Lower {
		t.Errorf("it keeps %v of %v", result.Value.Value, bounds.Lower)
	}
}

// noisyTiger is heard as a number: -1 or 1, with normal noise.
type noisyTiger struct{}

func (noisyTiger) Actions() []string              { return []string{"listen", "left", "right"} }
func (noisyTiger) Discount() float64              { return 0.9 }
func (noisyTiger) Initial(r *reckon.Rand) float64 { return float64(2*r.IntN(2) - 1) }

func (noisyTiger) Likelihood(_ string, s, o float64) float64 { return math.Exp(-(o - s) * (o - s) / 2) }

func (noisyTiger) Step(s float64, a string, r *reckon.Rand) (next, o, reward float64, done bool) {
	switch {
	case a == "listen":
		return s, s + r.NormFloat64(), -1, false
	case (a == "left") == (s < 0):
		return s, s, -50, true
	}
	return s, s, 10, true
}

// cautious opens a door once it is 97% sure.
type cautious struct{}

func (cautious) Plan(_ context.Context, d reckon.Decision[float64, string]) reckon.Choice[string] {
	mean := 0.0
	for i, s := range d.Belief.States {
		mean += s * d.Belief.P(i)
	}
	switch {
	case mean > 0.94:
		return reckon.Choice[string]{Action: "left"}
	case mean < -0.94:
		return reckon.Choice[string]{Action: "right"}
	}
	return reckon.Choice[string]{Action: "listen"}
}

func TestSimulatorLearnsFromItsTeacherOnAnyThreads(t *testing.T) {
	var m reckon.Model[float64, string, float64] = noisyTiger{}
	var first *controller.Controller
	for _, threads := range []int{1, 3} {
		c := config(12, 0.005)
		c.Threads = threads
		teacher := Teacher[float64, string, float64]{Planner: cautious{}, Belief: particle.New(m, particle.Config{Particles: 200})}
		got := testkit.Must(Simulator(t.Context(), m, teacher, c)).Controller
		// The best blind policy earns -10.
		value := testkit.Must(Measure(t.Context(), m, got, c)).Value
		if value.Value < 3.5 || len(got.Nodes) > 12 || got.Readings.Cuts == nil || got.Check() != nil {
			t.Errorf("it earns %v with %d nodes", value, len(got.Nodes))
		}
		if first != nil && !reflect.DeepEqual(got, first) {
			t.Error("the threads change the controller")
		}
		first = got
	}
}

// shuttle is paid for each step between two places, and sees which it is at.
type shuttle struct{}

func (shuttle) Actions() []int           { return []int{0, 1} }
func (shuttle) Discount() float64        { return 0.9 }
func (shuttle) Initial(*reckon.Rand) int { return 0 }
func (shuttle) Legal(s, a int) bool      { return a != s }

func (shuttle) Step(_, a int, _ *reckon.Rand) (next, o int, reward float64, done bool) {
	return a, a, 1, false
}

func TestTakesLegalActionsByItself(t *testing.T) {
	c := testkit.Must(Simulator[int, int, int](t.Context(), shuttle{}, Teacher[int, int, int]{}, config(10, 0.001))).Controller
	for step, node, s := 0, 0, 0; step < 10; step++ {
		a := c.Nodes[node].Action
		if a == s {
			t.Fatalf("step %d is illegal in %+v", step, c.Nodes)
		}
		s, node = a, c.Next(node, a)
	}
}
