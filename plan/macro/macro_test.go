package macro_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/macro"
)

// corridor has a treasure in one of its cells, and the robot feels only its
// ends. A step costs 0.1, and a dig ends the episode with ±10.
type corridor struct{}

const (
	cells, treasure  = 12, 3
	left, dig, right = -1, 0, 1
)

func (corridor) Initial(r *reckon.Rand) int       { return r.IntN(cells) }
func (corridor) Discount() float64                { return 1 }
func (corridor) Jitter(s int, _ *reckon.Rand) int { return s }
func (corridor) Step(s, a int, _ *reckon.Rand) (next int, bump bool, reward float64, done bool) {
	if a == dig {
		return s, false, map[bool]float64{true: 10, false: -10}[s == treasure], true
	}
	next = min(max(s+a, 0), cells-1)
	return next, next == s, -0.1, false
}

func (c corridor) Run(s, l int, r *reckon.Rand) (int, float64, bool, bool) {
	next, bump, reward, done := c.Step(s, l, r)
	return next, reward, bump, done
}

func (corridor) DefaultMacro() int            { return right }
func (corridor) Seeds() [][]int               { return [][]int{{dig}} }
func (corridor) Split(l int) (int, int, bool) { return l, 0, false }
func (corridor) Primitive(a int) int          { return a }
func (corridor) Cost() float64                { return 1 }
func (corridor) RewardScale() float64         { return 1 }
func (corridor) GridPoints() int              { return cells }
func (corridor) GridPoint(i int) int          { return i }
func (corridor) OnGrid(s int) bool            { return s == 0 || s == cells-1 }
func (corridor) Nearest(s int) int            { return s }
func (corridor) Interpolate(s int) ([4]int32, [4]float32) {
	return [4]int32{int32(s)}, [4]float32{1}
}

func (corridor) Mutate(dst, _ []int, _ int, r *reckon.Rand) []int {
	return append(append(dst, slices.Repeat([]int{2*r.IntN(2) - 1}, r.IntN(2*cells))...), dig)
}

// coarse takes the corridor's left end for the treasure's cell.
type coarse struct{ corridor }

func (coarse) GridPoint(i int) int { return cmp.Or(i, treasure) }

func corridorAgent(t *testing.T, w macro.World[int, int, int], e reckon.Effort) *reckon.BeliefAgent[int, int, bool] {
	policy := testkit.Must(macro.Solve(t.Context(), w, macro.Config{Work: 0.02}))
	p := testkit.Must(macro.NewPlanner(policy, particle.New(corridor{}, particle.Config{Particles: 1000}), e))
	return reckon.NewAgent(p, p)
}

// The best plan goes away from the treasure half of the time, only to feel the
// nearer end.
func TestFindsTheBestWayToLearn(t *testing.T) { findsTheTreasure(t, corridor{}) }

// Its vectors promise 10 for a dig at the left end, which one more bump seems to keep in reach.
func TestDoesNotWaitOnAFalsePromise(t *testing.T) { findsTheTreasure(t, coarse{}) }

func findsTheTreasure(t *testing.T, w macro.World[int, int, int]) {
	agent := corridorAgent(t, w, reckon.Effort{Iterations: 1000})
	for start := range cells {
		agent.Reset(reckon.NewRand(uint64(start)))
		total := 0.0
		for step, s, done := 0, start, false; step < 100 && !done; step++ {
			var bump bool
			var reward float64
			a := testkit.Must(agent.Act(t.Context(), nil))
			s, bump, reward, done = corridor{}.Step(s, a, nil)
			if total += reward; agent.Observe(a, bump, reward) != nil {
				t.Fatal("the belief failed")
			}
		}
		if best := 10 - 0.1*float64(start+1+treasure); total < best-1e-9 {
			t.Errorf("from cell %d it earns %v, want %v", start, total, best)
		}
	}
}

func TestKeepsToOpenActionsAndToItsTime(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	for ctx, budget := range map[context.Context]time.Duration{t.Context(): time.Nanosecond, ended: time.Hour} {
		agent := corridorAgent(t, corridor{}, reckon.Effort{Budget: budget})
		agent.Reset(reckon.NewRand(1))
		if a := testkit.Must(agent.Act(ctx, []int{dig, right})); a != right || agent.Choice().Iterations > 0 {
			t.Errorf("%+v", agent.Choice())
		}
	}
	if _, err := macro.Solve(ended, corridor{}, macro.Config{Work: 1e9}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
