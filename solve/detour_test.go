package solve_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// A robot on 20×20 cells starts near the goal, and must stop exactly on it. It sees
// its cell only in the light, eight columns away. A move slips now and then.
const (
	side, light, goalX, goalY = 20, 14, 6, 10
	startX, startY, startSide = 5, 7, 6
	slip, discount            = 0.03, 0.95
)

func lightDark() *tabular.Model {
	const stop, over = 4, side * side
	moves := [stop][2]int{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	within := func(i int) int { return min(max(i, 0), side-1) }
	return testkit.Must(tabular.New(tabular.Spec{
		States: tabular.Set{Len: over + 1}, Actions: tabular.Set{Len: stop + 1}, Observations: tabular.Set{Len: over + 1},
		Discount: discount,
		Terminal: func(s int) bool { return s == over },
		Start: func(start *tabular.Outcomes) {
			for i := range startSide * startSide {
				start.Add((startX+i/startSide)*side+startY+i%startSide, 1.0/(startSide*startSide))
			}
		},
		Transition: func(s, a int, next *tabular.Outcomes) float64 {
			if a != stop {
				next.Add(within(s/side+moves[a][0])*side+within(s%side+moves[a][1]), 1-slip)
				next.Add(s, slip)
				return -1
			}
			next.Add(over, 1)
			if s == goalX*side+goalY {
				return 100
			}
			return -100
		},
		Observation: func(_, s int, o *tabular.Outcomes) {
			if s/side < light {
				s = 0
			}
			o.Add(s, 1)
		},
	}))
}

// The rule to beat goes to the light, then to the goal's row, and then back blindly.
func TestSARSOPFindsARewardBeyondADetour(t *testing.T) {
	const wandering, back = -1 / (1 - discount), light - goalX
	stopping := 200*math.Pow(1-slip, back) - 100
	perMove := (1 - slip) * discount / (1 - slip*discount) // the expected discount of a move that is repeated until it works
	rule := 0.0
	for i := range startSide * startSide {
		moves := float64(light-startX-i/startSide) + math.Abs(float64(startY+i%startSide-goalY))
		rule += wandering + math.Pow(perMove, moves)*math.Pow(discount, back)*(stopping-wandering)
	}
	rule /= startSide * startSide
	r := testkit.Must(solve.SARSOP(t.Context(), lightDark(), solve.Options{Threads: 1, Work: 6e7}))
	if r.Lower < rule || rule < 13 {
		t.Errorf("its bounds are %+v, and the rule earns %v", r.Bounds, rule)
	}
}
