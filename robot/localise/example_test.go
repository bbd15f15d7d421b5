package localise_test

import (
	"fmt"
	"log"
	"math"

	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// A rectangle looks the same from two poses, so the belief keeps both.
func Example() {
	m, err := localise.NewMap(room.Spec{Walls: []room.Point{{X: 0, Y: 0}, {X: 6, Y: 0}, {X: 6, Y: 4}, {X: 0, Y: 4}}})
	if err != nil {
		log.Fatal(err)
	}
	filter := localise.New(m, localise.Config{})

	// The scan of a robot at (1, 1) that heads along x.
	scan := &localise.Scan{AngleMin: -math.Pi, AngleIncrement: math.Pi / 180, RangeMax: 12}
	for i := range 360 {
		sin, cos := math.Sincos(scan.Beam(i).Theta)
		scan.Ranges = append(scan.Ranges, min(max(5/cos, -1/cos), max(3/sin, -1/sin)))
	}
	if err := filter.Odometry(localise.Pose{}); err != nil {
		log.Fatal(err)
	}
	if err := filter.Observe(scan); err != nil {
		log.Fatal(err)
	}
	for _, h := range filter.Hypotheses(nil)[:2] {
		fmt.Printf("(%.1f, %.1f) with p = %.1f\n", h.X, h.Y, h.P)
	}
	// Unordered output:
	// (1.0, 1.0) with p = 0.5
	// (5.0, 3.0) with p = 0.5
}
