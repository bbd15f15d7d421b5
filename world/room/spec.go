package room

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Limits on a Spec.
const (
	// MaxPoints is the most points in all its polygons and stretches together.
	MaxPoints = 10_000
	// MaxCoordinate bounds every coordinate, in metres, and every other number.
	MaxCoordinate = 1e5
	// smallest is the least radius, speed, turn rate and time step.
	smallest = 1e-3
)

// Spec describes a room, in metres, seconds and radians. Start from
// [DefaultSpec]; docs/rooms.md explains each field under its room-file key.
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
	// Discount is for planners. Episodes are scored without it.
	Discount float64
	// Noise is the most that is added to or taken from each part of an action,
	// uniformly, before it is clamped.
	Noise Action
	// Slip is the deviation of normal noise on each part of an action, as a
	// share of that part after it is clamped.
	Slip  float64
	Start Start
	// Grid is the box that a [Grid] spans. The zero Box is that of the walls.
	Grid Box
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
		Robot:    Robot{Radius: 0.5, MaxSpeed: 10, MaxTurnRate: 1},
		Sensor:   BumperSensor,
		Lidar:    Beams{Count: 1, Field: 2 * math.Pi, Noise: 0.1},
		DT:       0.5,
		Rewards:  Rewards{Step: -0.1, Bump: -1, Goal: 10, Stairs: -10},
		Discount: 0.95,
		Start:    Start{Heading: [2]float64{-math.Pi, math.Pi}},
	}
}

// SpecError says what is wrong with a Spec.
type SpecError struct {
	// Key is the part at fault as a room file names it, such as "robot.radius"
	// or "goals[2]", counting from 1.
	Key    string
	Reason string
}

func (e *SpecError) Error() string { return strings.TrimPrefix(e.Key+": "+e.Reason, ": ") }

func faultf(key, format string, args ...any) error {
	return &SpecError{key, fmt.Sprintf(format, args...)}
}

func nth(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i+1) }

// corners returns the points that were given for zones.
func corners(zones []Zone) (points []Point) {
	for _, z := range zones {
		if points = append(points, z.Polygon...); z.Polygon == nil {
			points = append(points, z.Centre)
		}
	}
	return points
}

// checkNumbers checks all that needs no geometry.
func (s *Spec) checkNumbers() error {
	const most = MaxCoordinate
	for _, n := range []struct {
		key              string
		value, low, high float64
	}{
		{"robot.radius", s.Robot.Radius, smallest, most},
		{"robot.max_speed", s.Robot.MaxSpeed, smallest, most},
		{"robot.max_turn_rate", s.Robot.MaxTurnRate, smallest, most},
		{"dt", s.DT, smallest, most},
		{"rewards.step", s.Rewards.Step, -most, most},
		{"rewards.bump", s.Rewards.Bump, -most, most},
		{"rewards.goal", s.Rewards.Goal, -most, most},
		{"rewards.stairs", s.Rewards.Stairs, -most, most},
		{"discount", s.Discount, 0, 0.9999},
		{"noise.speed", s.Noise.V, 0, most},
		{"noise.turn_rate", s.Noise.Omega, 0, most},
		{"noise.relative", s.Slip, 0, 1},
		{"lidar.beams", float64(s.Lidar.Count), 1, MaxBeams},
		{"lidar.field_of_view", s.Lidar.Field, 0, 2*math.Pi + 0.02},
		{"lidar.noise", s.Lidar.Noise, smallest, 1},
		{"lidar.max_range", s.Lidar.MaxRange, 0, most},
		{"start.heading", s.Start.Heading[0], -2 * math.Pi, 2 * math.Pi},
		{"start.heading", s.Start.Heading[1], s.Start.Heading[0], s.Start.Heading[0] + 2*math.Pi + 0.02},
	} {
		if !(n.value >= n.low && n.value <= n.high) {
			return faultf(n.key, "is %g, but must be from %.6g to %.6g", n.value, n.low, n.high)
		}
	}
	if s.Sensor != BumperSensor && s.Sensor != LidarSensor {
		return faultf("sensor", "is %q, but must be %s or %s", s.Sensor, BumperSensor, LidarSensor)
	}
	if len(s.GoalZones)+len(s.StairZones) > MaxZones {
		return faultf("goals", "a room can have at most %d zones", MaxZones)
	}
	total := 0
	for _, part := range []struct {
		key    string
		points []Point
	}{
		{"walls", s.Walls},
		{"obstacles", slices.Concat(s.Obstacles...)},
		{"goals", append(slices.Concat(s.Goals...), corners(s.GoalZones)...)},
		{"stairs", append(slices.Concat(s.Stairs...), corners(s.StairZones)...)},
		{"start.region", s.Start.Region},
		{"grid", []Point{s.Grid.Min, s.Grid.Max}},
	} {
		if total += len(part.points); total > MaxPoints+2 {
			return faultf(part.key, "takes the room past its limit of %d points", MaxPoints)
		}
		for _, p := range part.points {
			if !(math.Abs(p.X) <= most && math.Abs(p.Y) <= most) {
				return faultf(part.key, "%v is not within %g m of the origin", p, most)
			}
		}
	}
	return nil
}
