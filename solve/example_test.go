package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

func ExampleSARSOP() {
	result, err := solve.SARSOP(context.Background(), classic.Tiger(), solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: the optimal value is from %.2f to %.2f\n", result.Stopped, result.Lower, result.Upper)
	// Output: converged: the optimal value is from 19.37 to 19.37
}

// With three steps to go, the best plan listens twice, and opens a door only if
// it heard the same both times.
func ExampleExact() {
	ctx, tiger := context.Background(), classic.Tiger()
	result, err := solve.Exact(ctx, tiger, solve.Options{Horizon: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", result.Lower)
	agent := reckon.NewAgent(tabular.NewBelief(tiger), result.Policy.Planner())
	_, actions, _ := tiger.Sets()
	for range result.Policy.Horizon() {
		a, _ := agent.Act(ctx, nil)
		fmt.Println(actions.Name(a))
		if err := agent.Observe(a, classic.TigerLeft, 0); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 2.3098
	// listen
	// listen
	// open-right
}
