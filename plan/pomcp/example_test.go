package pomcp_test

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
)

// With no idea where the tiger is, it listens.
func ExampleNew() {
	tiger := classic.Tiger()
	planner, err := pomcp.New(tiger, pomcp.Config[int, int]{Depth: 5})
	if err != nil {
		panic(err)
	}
	agent := reckon.NewAgent(tabular.NewBelief(tiger), planner)
	action, err := agent.Act(context.Background(), nil)
	fmt.Println(action == classic.Listen, err)
	// Output: true <nil>
}
