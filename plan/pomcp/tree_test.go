package pomcp

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/testkit"
)

// static pays its action, and observes noise.
type static struct{}

func (static) Initial(*reckon.Rand) int               { return 0 }
func (static) Discount() float64                      { return 0.5 }
func (static) Actions() []int                         { return []int{0, 1} }
func (static) Likelihood(_, _ int, _ float64) float64 { return 1 }
func (static) Step(_, a int, r *reckon.Rand) (int, float64, float64, bool) {
	return 0, r.Float64(), float64(a), false
}

func TestAFullTreeStopsGrowingButStillDecides(t *testing.T) {
	const bytes, iterations = 1 << 20, 200_000
	for _, widen := range []bool{false, true} {
		s := sim.New(static{}, nil)
		c := Config[int, int]{Depth: 4, Widen: widen, Effort: reckon.Effort{Iterations: iterations}}
		testkit.Must(0, resolve(&c, &s))
		full := newTree(s, c, bytes)
		p := sim.NewSearch(s, c.Effort, func(int) search.Tree[int, int] { return full })
		choice := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: reckon.Distribution[int]{States: []int{0}}})
		if used := full.used(); used < bytes || used > 2*bytes {
			t.Errorf("widen %v: the tree has %d bytes", widen, used)
		}
		// The three later steps earn 0.4375 if they are random, and twice that at best.
		if value := choice.Values[1].Value; choice.Action != 1 || choice.Iterations != iterations || value < 1.42 || value > 1.875 {
			t.Errorf("widen %v: %+v", widen, choice)
		}
	}
}
