package random_test

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// It picks among the actions that it is given, or else among the model's.
func ExampleNew() {
	tiger := classic.Tiger()
	planner, err := random.New(tiger, []int{classic.Listen})
	if err != nil {
		panic(err)
	}
	agent := reckon.NewAgent(tabular.NewBelief(tiger), planner)
	action, err := agent.Act(context.Background(), nil)
	fmt.Println(action == classic.Listen, err)
	// Output: true <nil>
}
