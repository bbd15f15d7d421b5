package despot_test

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// With no idea where the tiger is, it listens. No state is worth more than 10 a step.
func ExampleNew() {
	tiger := classic.Tiger()
	planner, err := despot.New(tiger, despot.Config[int, int]{
		Lower: despot.Constant[int](-1 / (1 - tiger.Discount())),
		Upper: despot.Constant[int](10 / (1 - tiger.Discount())),
	})
	if err != nil {
		panic(err)
	}
	agent := reckon.NewAgent(tabular.NewBelief(tiger), planner)
	action, err := agent.Act(context.Background(), nil)
	fmt.Println(action == classic.Listen, err)
	// Output: true <nil>
}
