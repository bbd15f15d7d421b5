package roomplan_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/world/room"
	"github.com/reckon/reckon/world/room/roomplan"
)

func ExamplePilot() {
	rm, err := roomfile.Read("study.yaml", strings.NewReader(`
walls: [[0, 0], [5, 0], [4, 3], [0, 4]]
goals: [{centre: [1, 1], radius: 0.4}]
robot: {radius: 0.15, max_speed: 1, max_turn_rate: 2}
lidar: {beams: 8}`))
	if err != nil {
		log.Fatal(err)
	}
	model := room.Scanner{Room: rm}
	newAgent := func() (reckon.Agent[room.Action, room.Scan], error) {
		return reckon.NewAgent(particle.New(model, particle.Config{Particles: 2000}), roomplan.Pilot(rm)), nil
	}
	summary, err := eval.Run(context.Background(), model, newAgent, eval.Config{Episodes: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f%% arrive\n", 100*summary.Success.Value)
	// Output: 100% arrive
}
