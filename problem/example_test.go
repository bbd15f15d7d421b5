package problem_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/classic"
)

func ExampleNewAgent() {
	ctx := context.Background()
	tiger := classic.Tiger()
	_, actions, observations := tiger.Sets()
	agent, err := problem.NewAgent(ctx, tiger)
	if err != nil {
		log.Fatal(err)
	}
	left, _ := observations.Index("obs-left")
	for range 3 {
		a, err := agent.Act(ctx, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(actions.Name(a))
		if err := agent.Observe(a, left, 0); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// listen
	// listen
	// open-right
}

// constant is a planner that always takes one action.
type constant struct {
	Action int `flag:"always" range:"0,2" help:"the action to take"`
}

func (c constant) Plan(context.Context, reckon.Decision[int, int]) reckon.Choice[int] {
	return reckon.Choice[int]{Action: c.Action}
}

var constantPlanner = problem.NewPlanner("constant",
	func(_ context.Context, _ *problem.Setup[int, int, int], c constant) (problem.Factory[int, int, int], error) {
		return func(reckon.Model[int, int, int]) (reckon.Planner[int, int], error) { return c, nil }, nil
	})

// With cli.Planner(constantPlanner), the command would have --planner constant and --always.
func ExampleNewPlanner() {
	ctx := context.Background()
	tiger := problem.New(classic.Tiger(), constantPlanner)
	prepared, err := tiger.Prepare(ctx, problem.Options{Planner: "constant", Settings: map[string]string{"always": "0"}})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := prepared.Run(ctx, eval.Config{Steps: 10})
	fmt.Println(summary.Reward.Value, err)
	fmt.Println(tiger.Check(problem.Options{Planner: "constant", Settings: map[string]string{"always": "3"}}))
	// Output:
	// -10 <nil>
	// --always "3": it must be a whole number from 0 to 2
}
