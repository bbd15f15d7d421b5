package roomfile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/reckon/reckon/format/roomfile"
)

func ExampleRead() {
	const kitchen = `
walls: [[0, 0], [6, 0], [6, 4], [0, 4]]
goals: [[6, 1], [6, 2]]
robot: {radius: 0.17, max_speed: 0.8}`

	rm, err := roomfile.Read("kitchen.yaml", strings.NewReader(kitchen))
	if err != nil {
		log.Fatal(err)
	}
	spec := rm.Spec()
	fmt.Println(len(spec.Walls), "corners, and a robot of radius", spec.Robot.Radius, "with a", spec.Sensor)
	// Output: 4 corners, and a robot of radius 0.17 with a bumper
}
