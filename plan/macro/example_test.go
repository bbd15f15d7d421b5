package macro_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/world/room"
)

// A robot with a bumper finds its way to the door of a hall.
func Example() {
	ctx := context.Background()
	rm, err := roomfile.Read("hall.yaml", strings.NewReader(`
walls: [[0, 0], [20, 0], [20, 10], [0, 10]]
goals: [[20, 2], [20, 8]]`))
	if err != nil {
		log.Fatal(err)
	}
	// One policy serves all threads. The default Work, 1, plays better.
	policy, err := macro.Solve(ctx, room.NewCourses(rm), macro.Config{Work: 0.01})
	if err != nil {
		log.Fatal(err)
	}
	model := room.Bumper{Room: rm}
	filter := particle.New(model, particle.Config{Particles: 2000})
	planner, err := macro.NewPlanner(policy, filter, reckon.Effort{Iterations: 10})
	if err != nil {
		log.Fatal(err)
	}
	agent := reckon.NewAgent(filter, planner)

	r := reckon.NewRand(1)
	s, _ := rm.Place(5, 5, 2) // which the agent is not told
	for range rm.EpisodeSteps() {
		a, err := agent.Act(ctx, nil)
		if err != nil {
			log.Fatal(err)
		}
		next, bump, reward, done := model.Step(s, a, &r)
		s = next
		if done {
			break
		}
		if err := agent.Observe(a, bump, reward); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("at the goal:", rm.AtGoal(s))
	// Output: at the goal: true
}
