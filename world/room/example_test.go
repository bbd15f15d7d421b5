package room_test

import (
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/world/room"
)

// The robot drives east until it touches the goal.
func Example() {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 12, Y: 0}, {X: 12, Y: 5}, {X: 0, Y: 5}}
	spec.Goals = [][]room.Point{{{X: 12, Y: 1}, {X: 12, Y: 4}}}
	rm, err := room.New(spec)
	if err != nil {
		log.Fatal(err)
	}
	model := room.Bumper{Room: rm}
	r := reckon.NewRand(1)
	s, _ := rm.Place(1, 2, 0)
	for !rm.AtGoal(s) {
		next, bump, reward, _ := model.Step(s, room.Action{V: 10}, &r)
		fmt.Printf("x=%.1f bump=%v reward=%.1f\n", next.X, bump == room.Pressed, reward)
		s = next
	}
	// Output:
	// x=6.0 bump=false reward=-0.1
	// x=11.0 bump=false reward=-0.1
	// x=11.5 bump=true reward=8.9
}
