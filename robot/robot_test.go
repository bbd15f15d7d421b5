package robot_test

import (
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

const (
	small = "robot: {radius: 0.17, max_speed: 0.3, max_turn_rate: 1.5}\ndt: 0.2\n"
	// flat has two rooms, with a door between them at (3, 2.85).
	flat = small + `
walls: [[0, 0], [6, 0], [6, 4], [0, 4]]
obstacles:
  - [[3, 0], [3.1, 0], [3.1, 2.4], [3, 2.4]]
  - [[3, 3.3], [3.1, 3.3], [3.1, 4], [3, 4]]
  - [[0, 0], [1.2, 0], [1.2, 1], [0, 1]]
  - [[4.5, 3.4], [6, 3.4], [6, 4], [4.5, 4]]
`
	dock   = "goals: [{centre: [5.5, 1], radius: 0.3}]\n"
	stairs = "stairs: [{region: [[3.1, 0], [4.1, 0], [4.1, 1.2], [3.1, 1.2]]}]\n"
	faults = "real:\n  delay: 0.2\n  inertia: 0.3\n  wheel_bias: [0.04, 0.035]\n  jitter: 0.2\n  dropouts: 0.05\n"
	lidar  = "lidar: {beams: 120, max_range: 5}\n"
	chair  = "  unmapped: [{centre: [4.6, 1.7], radius: 0.25}]\n"
)

var westRoom = robot.Pose{X: 1, Y: 2.5, Theta: 2}

// trial is a robot on a simulated base, whose episode never ends.
type trial struct {
	*testing.T
	*robot.Robot
	model *simulate.Model
	state simulate.State
	rand  reckon.Rand
	// alter, if set, changes each reading.
	alter   func(*robot.Reading)
	command robot.Command
	touched bool
}

func modelOf(t *testing.T, file string) *simulate.Model {
	t.Helper()
	rm, err := roomfile.Read("test.yaml", strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	m, err := simulate.New(rm)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func newTrial(t *testing.T, file string, start robot.Pose) *trial {
	t.Helper()
	m := modelOf(t, file)
	r, err := robot.New(m.Spec())
	if err != nil {
		t.Fatal(err)
	}
	return &trial{T: t, Robot: r, model: m, state: simulate.State{Pose: start}}
}

// play drives for some seconds or until a condition holds, and reports whether it did.
func (t *trial) play(seconds float64, until func() bool) bool {
	t.Helper()
	reading := t.model.Sense(t.state, &t.rand)
	for end := t.state.Time + seconds; t.state.Time < end; {
		if t.alter != nil {
			t.alter(&reading)
		}
		if err := t.Observe(reading); err != nil {
			t.Fatal(err)
		}
		t.command = t.Act()
		if until() {
			return true
		}
		t.state.Arrived = false
		t.state, reading, _, _ = t.model.Step(t.state, t.command.Action, &t.rand)
		t.touched = t.touched || t.state.Touching
		if t.state.Fell {
			t.Fatalf("it fell at %+v", t.state.Pose)
		}
	}
	return false
}

// arrive requires that the robot claims a goal within some seconds, within a distance of a point, and stays.
func (t *trial) arrive(seconds, x, y, distance float64) {
	t.Helper()
	if !t.play(seconds, func() bool { return t.command.Arrived }) {
		t.Fatalf("it is at %.2f, thinks %.2f and says %+v", t.state.Pose, t.Pose(), t.command)
	}
	if t.play(5, func() bool { return t.command != robot.Command{Arrived: true} }) {
		t.Fatalf("after it arrived it said %+v", t.command)
	}
	if t.state.Distance(robot.Pose{X: x, Y: y}) > distance {
		t.Fatalf("it claims the goal at %.2f", t.state.Pose)
	}
}

func (t *trial) wait(seconds float64, reason string) {
	t.Helper()
	t.play(seconds, func() bool { return false })
	if t.command.Action != (room.Action{}) || t.command.Arrived || !strings.Contains(t.command.Waiting, reason) {
		t.Fatalf("it says %+v at %.2f, and not that %s", t.command, t.state.Pose, reason)
	}
}

func (t *trial) untouched() {
	t.Helper()
	if t.touched {
		t.Error("it touched something")
	}
}

func (t *trial) send(x, y float64, heading *float64) {
	t.Helper()
	if err := t.SetGoals(robot.Goal{Zone: room.Zone{Centre: room.Point{X: x, Y: y}, Radius: 0.3}, Heading: heading}); err != nil {
		t.Fatal(err)
	}
}

func TestGoesRoundAChairAndThenToANewGoal(t *testing.T) {
	r := newTrial(t, flat+dock+stairs+lidar+faults+chair, westRoom)
	r.arrive(50, 5.5, 1, 0.3)
	if len(r.Obstacles()) == 0 {
		t.Error("it marked no obstacle")
	}
	r.send(2, 1, new(-2.0))
	if r.Act().Arrived || r.Pose().P < 0.95 {
		t.Fatalf("with a new goal it says %+v, and believes %+v", r.Act(), r.Pose())
	}
	r.arrive(50, 2, 1, 0.3)
	if off := geom.Wrap(r.state.Theta + 2); math.Abs(off) > 0.12 {
		t.Errorf("it faces %.2f off", off)
	}
	r.untouched()
}

func TestReadingsNeedNoTime(t *testing.T) {
	r := newTrial(t, flat+dock+stairs+lidar+faults+chair, westRoom)
	spec := r.model.Spec()
	spec.DT = 0.5 // the default, which is not its cycle
	r.Robot, _ = robot.New(spec)
	r.alter = func(reading *robot.Reading) { reading.Time = 0 }
	r.arrive(60, 5.5, 1, 0.3)
	r.untouched()
}

func TestWaitsAtAShutDoorUntilItOpens(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults+"  unmapped: [[3, 2.4], [3.1, 2.4], [3.1, 3.3], [3, 3.3]]\n", westRoom)
	r.wait(30, "no way")
	r.model = modelOf(t, flat+dock+lidar+faults)
	r.arrive(60, 5.5, 1, 0.3)
	r.untouched()
}

func TestStandsStill(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults, westRoom)
	r.alter = func(reading *robot.Reading) { reading.Scan = nil }
	r.wait(1, "no scan")
	r.alter = nil
	r.play(4, func() bool { return false })
	r.alter = func(reading *robot.Reading) { clear(reading.Scan.Ranges) }
	r.wait(2, "scans have stopped")
	r.alter = nil
	r.send(0.5, 0.5, nil) // in the bed
	r.wait(2, "no way")
	if err := r.SetGoals(); err != nil {
		t.Fatal(err)
	}
	r.wait(1, "no goal")
}

func TestNoLongerClaimsTheGoalOnceCarriedOff(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults, robot.Pose{X: 5, Y: 2})
	r.arrive(30, 5.5, 1, 0.3)
	r.state.Pose = westRoom
	if !r.play(0.5, func() bool { return !r.command.Arrived }) {
		t.Fatal("it still claims the goal")
	}
	r.arrive(60, 5.5, 1, 0.3)
}

func TestTellsTwinRoomsApart(t *testing.T) {
	// Two offices that look alike open on a corridor that does not.
	const offices = small + `
walls: [[0, 0], [6.1, 0], [6.1, 3], [10, 3], [10, 4.5], [0, 4.5]]
obstacles:
  - [[3, 0], [3.1, 0], [3.1, 3], [3, 3]]
  - [[0, 3], [2, 3], [2, 3.1], [0, 3.1]]
  - [[2.8, 3], [5.1, 3], [5.1, 3.1], [2.8, 3.1]]
  - [[5.9, 3], [6.1, 3], [6.1, 3.1], [5.9, 3.1]]
  - [[0, 0], [1, 0], [1, 0.6], [0, 0.6]]
  - [[3.1, 0], [4.1, 0], [4.1, 0.6], [3.1, 0.6]]
goals: [{centre: [0.6, 2.2], radius: 0.3}]
`
	for _, x := range []float64{0.6, 3.7} {
		r := newTrial(t, offices+lidar+faults, robot.Pose{X: x, Y: 2.2})
		r.arrive(90, 0.6, 2.2, 0.3)
		r.untouched()
	}
}

func TestBacksOffFromWhatItsLidarMisses(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults+"  unmapped: [{centre: [4.4, 2.1], radius: 0.2}]\n", westRoom)
	blind := modelOf(t, flat+dock+lidar+faults)
	r.alter = func(reading *robot.Reading) { *reading = blind.Sense(r.state, &r.rand) }
	r.arrive(90, 5.5, 1, 0.3)
	if !r.touched {
		t.Error("the obstacle was not in its way")
	}
}

func TestTouchesAWallGoal(t *testing.T) {
	const wall = "goals: [[6, 0.6], [6, 1.4]]\n"
	for _, sensors := range []string{"lidar", "bumper, dock", "bumper"} {
		r := newTrial(t, flat+wall+lidar+faults+"  sensors: ["+sensors+"]\n", westRoom)
		r.arrive(400, 5.83, 1, 0.4)
		if r.state.X < 5.82 {
			t.Errorf("with %s it stops short, at %.3f", sensors, r.state.Pose)
		}
	}
}

func TestDocksByTouchAndKeepsItsBelief(t *testing.T) {
	r := newTrial(t, flat+dock+stairs+faults+chair, westRoom)
	r.arrive(400, 5.5, 1, 0.3)
	r.send(2.4, 0.6, nil) // where there is no dock
	if r.Act().Arrived || r.Pose().Distance(r.state.Pose) > 0.3 {
		t.Fatalf("with a new goal it says %+v, and believes %+v", r.Act(), r.Pose())
	}
	r.arrive(600, 2.4, 0.6, 0.3)
}

func TestStopsAtACliffThatItDidNotExpect(t *testing.T) {
	// It is told that it is where the way to the dock is straight ahead.
	r := newTrial(t, flat+dock+stairs+faults, robot.Pose{X: 3.6, Y: 2.2, Theta: -math.Pi / 2})
	if err := r.ResetNear(robot.Pose{X: 4.1, Y: 2.2, Theta: -1.3}, reckon.Rand{}); err != nil {
		t.Fatal(err)
	}
	r.arrive(400, 5.5, 1, 0.3)
}

func TestSaysThatScansAreMirrored(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults, westRoom)
	r.alter = func(reading *robot.Reading) { reading.Scan.AngleIncrement *= -1 }
	if !r.play(60, func() bool { return r.CheckMount() != nil }) {
		t.Fatalf("it says %+v", r.command)
	}
	r.wait(1, "mirrored")
}

func TestABadReadingChangesNothing(t *testing.T) {
	r := newTrial(t, flat+dock+lidar+faults, westRoom)
	r.play(3, func() bool { return false })
	before := r.Pose()
	for _, reading := range []robot.Reading{
		{Time: math.NaN()},
		{Odometry: &robot.Pose{X: math.Inf(1)}},
		{Action: &room.Action{V: math.NaN()}},
		{Odometry: &robot.Pose{X: 1}, Scan: &robot.Scan{Ranges: []float64{1, 2}}},
	} {
		if r.Observe(reading) == nil || r.Pose() != before {
			t.Errorf("%+v was taken", reading)
		}
	}
}
