package belieftree_test

import (
	"context"
	"fmt"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/belieftree"
	"github.com/reckon/reckon/world/classic"
)

// bounds are Light Dark's: the return of walking for ever, and of walking straight to
// the origin and stopping there.
var bounds = reckon.Heuristics[int, int]{
	Lower: func(int) float64 { return -20 },
	Upper: func(s int) float64 {
		tens, ones := max(s, -s)/10, max(s, -s)%10
		moves := min(tens+ones, tens+1+10-ones)
		return 120*math.Pow(0.95, float64(moves)) - 20
	},
}

// The robot must walk to the light to learn where it is. The best published return is 62.
func ExampleNew() {
	world := classic.LightDark()
	newAgent := func() (reckon.Agent[int, float64], error) {
		planner, err := belieftree.New(world, belieftree.Config[int, int]{Heuristics: bounds, Effort: reckon.Effort{Steps: 20_000}})
		return reckon.NewAgent(particle.New(world, particle.Config{Particles: 2000}), planner), err
	}
	summary, err := eval.Run(context.Background(), world, newAgent, eval.Config{Episodes: 50, Seed: 1})
	fmt.Println(summary.Return.Value > 57, err)
	// Output: true <nil>
}
