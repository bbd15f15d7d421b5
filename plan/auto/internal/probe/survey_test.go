package probe_test

import (
	"math"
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
