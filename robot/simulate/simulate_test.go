package simulate_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

const hall = `walls: [[0, 0], [4, 0], [4, 2], [3, 3], [0, 3]]
goals: [{centre: [1, 2.5], radius: 0.3}]
robot: {radius: 0.2, max_speed: 0.5, max_turn_rate: 1}
dt: 0.1
`

func Example() {
	rm, err := roomfile.Read("hall.yaml", strings.NewReader(hall+"real: {sensors: [lidar], delay: 0.2, inertia: 0.3}"))
	if err != nil {
		log.Fatal(err)
	}
	model, err := simulate.New(rm)
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := problem.New(model).Prepare(context.Background(), problem.Options{})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := prepared.Run(context.Background(), eval.Config{Episodes: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Success.Value)
	// Output: 1
}

// drive returns the state and the reading after some steps at full speed along y = 1, from x = 1.
func drive(rest string, steps int) (simulate.State, robot.Reading) {
	m := testkit.Must(simulate.New(testkit.Must(roomfile.Read("hall.yaml", strings.NewReader(hall+rest)))))
	s := simulate.State{Pose: robot.Pose{X: 1, Y: 1}}
	r := new(reckon.Rand)
	o := m.Sense(s, r)
	for range steps {
		s, o, _, _ = m.Step(s, room.Action{V: 0.5}, r)
	}
	return s, o
}

func TestFaultsHaveTheirDerivedEffects(t *testing.T) {
	near := func(what string, got, want float64) {
		t.Helper()
		if math.Abs(got-want) > 0.01 {
			t.Errorf("%s is %.3f, not %.3f", what, got, want)
		}
	}
	s, _ := drive("real: {delay: 0.3, inertia: 0.4}", 30)
	near("x after a delay and a lag", s.X, 1+0.5*(3-0.3-0.4))
	s, o := drive("real: {wheel_bias: [0, 0.03]}", 20)
	near("the heading with a larger right wheel", s.Theta, 0.03/(1.5*0.2))
	near("that by odometry", o.Odometry.Theta, 0)
	s, o = drive("real: {unmapped: {centre: [3, 1], radius: 0.5}}", 40)
	near("x against an unmapped obstacle", s.X, 2.3)
	near("that by odometry", o.Odometry.X, 1.3)
	if !*o.Bump {
		t.Error("the bumper is not pressed")
	}
	_, o = drive("lidar: {noise: 0.001, mount: [0.1, 0, 0]}\nreal: {unmapped: {centre: [3, 1], radius: 0.5}}", 0)
	near("the range ahead", o.Scan.Ranges[0], 1.4)
	near("the range to the left", o.Scan.Ranges[90], 2)
}

func TestTheCliffSensorWarnsARadiusBeforeTheFall(t *testing.T) {
	for stairs, steps := range map[string]int{"[[4, 0.5], [4, 1.5]]": 60, "{region: [[3, 0], [4, 0], [4, 2], [3, 2]]}": 40} {
		file := "stairs: " + stairs + "\nreal: {}"
		_, before := drive(file, steps-5)
		s, at := drive(file, steps-1)
		after, _ := drive(file, steps+1)
		if *before.Cliff || !*at.Cliff || *at.Bump || s.Fell || !after.Fell {
			t.Errorf("at %s: cliff %t then %t, bump %t, fell %t then %t", stairs, *before.Cliff, *at.Cliff, *at.Bump, s.Fell, after.Fell)
		}
	}
}
