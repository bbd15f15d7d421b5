package auto_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reckon/reckon/plan/auto"
	"github.com/reckon/reckon/world/classic"
)

func ExamplePrepare() {
	ctx, world := context.Background(), classic.LightDark()
	prepared, err := auto.Prepare(ctx, world, auto.Config{Effort: 0.02})
	if err != nil {
		log.Fatal(err)
	}
	agent := prepared.NewAgent(world) // one for each thread

	// A reading of exactly 10 can only come from the light, so the origin is one step away.
	if err := agent.Observe(10, 10, -1); err != nil {
		log.Fatal(err)
	}
	action, err := agent.Act(ctx, nil)
	fmt.Println(prepared.Method(), action, err)
	// Output: states -10 <nil>
}
