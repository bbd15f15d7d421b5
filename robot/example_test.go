package robot_test

import (
	"fmt"
	"log"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

// A robot with a lidar finds itself and drives to its goal. A simulated base stands in for the hardware.
func Example() {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 6, Y: 0}, {X: 6, Y: 2}, {X: 4, Y: 4}, {X: 0, Y: 4}}
	spec.GoalZones = []room.Zone{{Centre: room.Point{X: 4, Y: 2}, Radius: 0.3}}
	spec.Robot = room.Robot{Radius: 0.17, MaxSpeed: 0.3, MaxTurnRate: 1.5}
	spec.Sensor = room.LidarSensor
	spec.Lidar.Count, spec.Lidar.Noise = 64, 0.01
	rm, err := room.New(spec)
	if err != nil {
		log.Fatal(err)
	}
	base, err := simulate.New(rm)
	if err != nil {
		log.Fatal(err)
	}
	r, err := robot.New(spec)
	if err != nil {
		log.Fatal(err)
	}

	rand := reckon.NewRand(1)
	truth := base.Initial(&rand)
	reading := base.Sense(truth, &rand)
	var command robot.Command
	for cycle := 0; cycle < 200 && !command.Arrived; cycle++ {
		if err := r.Observe(reading); err != nil {
			log.Fatal(err)
		}
		command = r.Act()
		truth, reading, _, _ = base.Step(truth, command.Action, &rand)
	}
	fmt.Printf("arrived: %t, at %.0f, %.0f\n", command.Arrived, r.Pose().X, r.Pose().Y)
	// Output: arrived: true, at 4, 2
}
