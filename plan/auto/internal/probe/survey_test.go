package probe_test

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/world/classic"
)

// A random walk seldom samples a good rock, which is all that shows them to be flags.
func TestRocksAreFoundToBeFlagsInAnyLayout(t *testing.T) {
	for layout := range uint64(40) {
		p := testkit.Must(probe.New(testkit.Must(classic.RockSimulator(15, 15, layout)), reckon.NewRand(layout), 1))
		if n := p.StateSpace.Dimension(); n != 2+15 {
			t.Errorf("layout %d has %d dimensions", layout, n)
		}
	}
}

func diverges[S, A, O any](m reckon.Model[S, A, O], seed uint64) bool {
	return testkit.Must(probe.New(m, reckon.NewRand(seed), 1)).Diverges
}

// line is a walk on the real line from near 0, which is held within ±wall.
type line struct {
	wall   float64
	reward func(x float64) float64
}

func (line) Initial(r *reckon.Rand) float64 { return 0.1 * r.NormFloat64() }
func (line) Actions() []float64             { return []float64{-1, 1} }
func (line) Discount() float64              { return 0.95 }

func (m line) Step(x, a float64, _ *reckon.Rand) (next float64, o bool, reward float64, done bool) {
	return max(-m.wall, min(x+a, m.wall)), false, m.reward(x), false
}

func TestOnlyUnboundedCostsDiverge(t *testing.T) {
	square := func(x float64) float64 { return -x * x }
	penalties := func(x float64) float64 { return -0.01 - math.Pow(10, math.Floor(math.Abs(x)/5)) }
	distant := func(x float64) float64 { return -math.Abs(x - 20) }
	for seed := range uint64(3) {
		for name, c := range map[string]struct{ got, want bool }{
			"a quadratic cost":   {diverges(line{math.Inf(1), square}, seed), true},
			"within walls":       {diverges(line{6, square}, seed), false},
			"fixed penalties":    {diverges(line{19, penalties}, seed), false},
			"a distance to goal": {diverges(line{30, distant}, seed), false},
			"Light Dark":         {diverges(classic.LightDark10(), seed), false},
			"VDP Tag":            {diverges(classic.VDPTag(), seed), false},
		} {
			if c.got != c.want {
				t.Errorf("%s, seed %d: it diverges is %v", name, seed, c.got)
			}
		}
	}
}

// ledge is a walk along the real line, on which one action of three goes on, one goes
// back, and one returns to the start. Reaching the goal ends the episode.
type ledge struct{ goal, prize float64 }

func (ledge) Initial(r *reckon.Rand) float64 { return r.Float64() }
func (ledge) Actions() []int                 { return []int{0, 1, 2} }
func (ledge) Discount() float64              { return 0.95 }

func (m ledge) Step(x float64, a int, _ *reckon.Rand) (next float64, o bool, reward float64, done bool) {
	switch (a + int(x)) % 3 { // so that keeping to one action does not help
	case 0:
		next = x + 1
	case 1:
		next = max(0, x-1)
	}
	if next >= m.goal {
		return next, false, m.prize, true
	}
	return next, false, -1, false
}

func sparse[S, A, O any](m reckon.Model[S, A, O], seed uint64) bool {
	return testkit.Must(probe.New(m, reckon.NewRand(seed), 1)).Sparse
}

func TestTheSurveyCoversTheWayToADistantGoal(t *testing.T) {
	for seed := range uint64(3) {
		// The second goal pays no more than any step, but ends the costs.
		for _, m := range []ledge{{goal: 20, prize: 10}, {goal: 20, prize: -1}} {
			p := testkit.Must(probe.New(m, reckon.NewRand(seed), 1))
			if farthest := slices.Max(p.States); !p.Sparse || farthest < m.goal-1 || p.BestReward != m.prize {
				t.Errorf("%+v, seed %d: sparse is %v, the farthest state %v and the best reward %v", m, seed, p.Sparse, farthest, p.BestReward)
			}
		}
		for name, got := range map[string]bool{
			"a goal nearby": sparse(ledge{goal: 3, prize: 10}, seed),
			"no goal":       sparse(line{6, func(x float64) float64 { return -x * x }}, seed),
			"Light Dark":    sparse(classic.LightDark10(), seed),
			"VDP Tag":       sparse(classic.VDPTag(), seed),
		} {
			if got {
				t.Errorf("%s, seed %d: it is sparse", name, seed)
			}
		}
	}
}
