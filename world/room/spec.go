package room

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// Spec describes a room, in metres, seconds and radians. Start from
// [DefaultSpec]; docs/rooms.md explains each field under its room-file key, and
// gives the limits.
type Spec struct {
	// Walls is a simple polygon, in either direction.
	Walls []Point
	// Obstacles are simple polygons within the walls. They may touch the walls
	// and overlap each other.
	Obstacles [][]Point
	// Goals and Stairs are stretches of wall, each given by two or more points.
	Goals, Stairs [][]Point
	// GoalZones and StairZones are regions of floor.
	GoalZones, StairZones []Zone
	// Map, if set, replaces Walls and Obstacles: [New] traces them round the
	// free cells that connect to the GoalZones.
	Map *Map

	Robot  Robot
	Sensor Sensor
	// Lidar is for the LidarSensor.
	Lidar   Beams
	DT      float64
	Rewards Rewards
	// Discount is for planners; episodes are scored without it. If it is 0, it
	// follows from the floor's size and the robot's speed.
	Discount float64
	// Noise is the most that is added to or taken from each part of an action,
	// uniformly, before it is clamped.
	Noise Action
	// Slip is the deviation of normal noise on each part of an action, as a
	// share of that part after it is clamped.
	Slip  float64
	Start Start
	// Grid is the box that [NewGrid] spans. The zero Box is that of the walls.
	Grid Box
	// Real, if set, has the robot simulated as a real one.
	Real *Real
}

// Robot is a disc on two wheels.
type Robot struct{ Radius, MaxSpeed, MaxTurnRate float64 }

// Sensor names what a robot observes.
type Sensor string

// The sensors, whose models are [Bumper], and [Lidar] or [Scanner].
const (
	BumperSensor Sensor = "bumper"
	LidarSensor  Sensor = "lidar"
)

// Beams describes a lidar. Each beam measures the distance from the robot's
// centre to a wall.
type Beams struct {
	Count int
	// Field is the angle that they span. If that is a whole turn, the first
	// points ahead; otherwise the first is the rightmost and the last the
	// leftmost. They follow anticlockwise, evenly spaced.
	Field float64
	// Noise is the deviation of a reading as a share of the distance. The noise
	// is normal, and cut off at 0.
	Noise float64
	// MaxRange, unless 0, is what a beam reads if the wall is farther.
	MaxRange float64
	// Mount is where a real robot's lidar sits: ahead of the centre, to its left,
	// and turned anticlockwise.
	Mount [3]float64
}

// Rewards are added up for each step.
type Rewards struct {
	Step float64
	// Bump is for a step that ends in contact and did not begin in contact.
	Bump         float64
	Goal, Stairs float64
}

// Start is what is known of the first pose, which is uniform within it.
type Start struct {
	// Region is a polygon that holds the robot's centre, or nil for anywhere.
	Region []Point
	// Heading is the least and the greatest heading.
	Heading [2]float64
}

// DefaultSpec returns the paper's robot and rules, with no walls yet.
func DefaultSpec() Spec {
	return Spec{
		Robot:   Robot{Radius: 0.5, MaxSpeed: 10, MaxTurnRate: 1},
		Sensor:  BumperSensor,
		Lidar:   Beams{Count: 1, Field: 2 * math.Pi, Noise: 0.1},
		DT:      0.5,
		Rewards: Rewards{Step: -0.1, Bump: -1, Goal: 10, Stairs: -10},
		Start:   Start{Heading: [2]float64{-math.Pi, math.Pi}},
	}
}

func (s *Spec) plan() geom.Plan {
	return geom.Plan{
		Walls: s.Walls, Obstacles: s.Obstacles, Map: s.Map,
		Goals: s.Goals, GoalZones: s.GoalZones,
		Stairs: s.Stairs, StairZones: s.StairZones,
		StartRegion: s.Start.Region,
		Radius:      s.Robot.Radius,
	}
}

// number is a value with its key and its limits.
type number struct {
	key              string
	value, low, high float64
}

// CheckNumbers checks all that needs no geometry. [New] does that too.
func (s *Spec) CheckNumbers() error {
	const (
		least, most = geom.MinLength, 1e5
		mostReward  = 1e20             // sums of such still fit the planners' float32
		wholeTurn   = 2*math.Pi + 0.02 // as in 6.3
	)
	mostBeams := float64(robot.MaxBeams)
	var more []number
	if s.Real != nil {
		mostBeams, more = maxRealBeams, s.Real.numbers()
	}
	for _, n := range append([]number{
		{"robot.radius", s.Robot.Radius, least, most},
		{"robot.max_speed", s.Robot.MaxSpeed, least, most},
		{"robot.max_turn_rate", s.Robot.MaxTurnRate, least, most},
		{"dt", s.DT, least, most},
		{"rewards.step", s.Rewards.Step, -mostReward, mostReward},
		{"rewards.bump", s.Rewards.Bump, -mostReward, mostReward},
		{"rewards.goal", s.Rewards.Goal, -mostReward, mostReward},
		{"rewards.stairs", s.Rewards.Stairs, -mostReward, mostReward},
		{"discount", s.Discount, 0, maxDiscount},
		{"noise.speed", s.Noise.V, 0, most},
		{"noise.turn_rate", s.Noise.Omega, 0, most},
		{"noise.relative", s.Slip, 0, 1},
		{"lidar.beams", float64(s.Lidar.Count), 1, mostBeams},
		{"lidar.field_of_view", s.Lidar.Field, 0, wholeTurn},
		{"lidar.noise", s.Lidar.Noise, least, 1},
		{"lidar.max_range", s.Lidar.MaxRange, 0, most},
		{"lidar.mount", s.Lidar.Mount[0], -most, most},
		{"lidar.mount", s.Lidar.Mount[1], -most, most},
		{"lidar.mount", s.Lidar.Mount[2], -wholeTurn, wholeTurn},
		{"start.heading", s.Start.Heading[0], -2 * math.Pi, 2 * math.Pi},
		{"start.heading", s.Start.Heading[1], s.Start.Heading[0], s.Start.Heading[0] + wholeTurn},
	}, more...) {
		if !(n.value >= n.low && n.value <= n.high) {
			return geom.Faultf(n.key, "is %g, but must be from %.6g to %.6g", n.value, n.low, n.high)
		}
	}
	if s.Sensor != BumperSensor && s.Sensor != LidarSensor {
		return geom.Faultf("sensor", "is %q, but must be %s or %s", s.Sensor, BumperSensor, LidarSensor)
	}
	if reach := s.Lidar.MaxRange; s.Sensor == LidarSensor && reach > 0 && reach <= s.Robot.Radius {
		return geom.Faultf("lidar.max_range", "is %g, so no beam leaves a robot of radius %g m; it counts from the centre",
			reach, s.Robot.Radius)
	}
	if s.Real != nil {
		return s.Real.check()
	}
	return nil
}

// fitGrid checks the grid's box against that of the walls, or fills it in.
func (s *Spec) fitGrid(walls Box) error {
	if s.Grid == (Box{}) {
		s.Grid = walls
		return nil
	}
	if !s.Grid.Contains(walls.Min) || !s.Grid.Contains(walls.Max) {
		return geom.Faultf("grid", "it must span the walls, from %v to %v", walls.Min, walls.Max)
	}
	return geom.CheckSize("grid", s.Grid)
}
