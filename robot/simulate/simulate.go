// Package simulate puts a [robot.Robot] in a room, on a base with a real one's faults and
// sensors. [Model] is that base, and [Agent] the robot, so that package eval can play them.
package simulate

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

const (
	// A step is cut into ticks of at most this many seconds, and radii driven.
	longestTick, tickRadii = 0.025, 0.25
	mostTicks              = 1000
	// pressed is the gap, in radii, within which the bumper is.
	pressed = 0.01
	// stopped is the share of its top speed under which the robot is at rest.
	stopped = 0.02
	// track is the distance between the wheels, in radii.
	track = 1.5
	// An episode lasts for crossing the floor this often, with a lidar and without, plus leastSeconds.
	lidarCrossings, bumperCrossings, leastSeconds = 8, 25, 30
)

// Model is the [reckon.Model] of a room whose spec has a [room.Real]. The robot drives
// arcs, backwards too. An episode ends when it is at rest at a goal, or when its centre
// is over the stairs.
type Model struct {
	room     *room.Room
	spec     room.Spec
	real     room.Real
	layout   *geom.Layout
	unmapped []*geom.Region
	// goals and stairs are those that are stretches of wall.
	goals, stairs []geom.Segment
}

// State is the truth about the robot.
type State struct {
	robot.Pose
	Odometry robot.Pose
	Time     float64
	// Rates is what its wheels do now.
	Rates room.Action
	// Touching, Arrived and Fell are about the last step.
	Touching, Arrived, Fell bool
	// commands has the one in effect, and then those on their way.
	commands []command
}

type command struct {
	room.Action
	from float64
}

// New returns the model of a room. If its spec has no Real, the robot has no faults.
func New(rm *room.Room) (*Model, error) {
	m := &Model{room: rm, spec: rm.Spec(), layout: rm.Layout()}
	m.real.Sensors = []room.Sensor{m.spec.Sensor}
	if m.spec.Real != nil {
		m.real = *m.spec.Real
	}
	for _, zone := range m.real.Unmapped {
		region, err := geom.NewRegion("real.unmapped", zone)
		if err != nil {
			return nil, err
		}
		m.unmapped = append(m.unmapped, region)
	}
	m.goals = segments(m.spec.Goals)
	m.stairs = segments(m.spec.Stairs)
	return m, nil
}

func segments(stretches [][]room.Point) (list []geom.Segment) {
	for _, points := range stretches {
		points = slices.Compact(slices.Clone(points))
		for k := range len(points) - 1 {
			list = append(list, geom.NewSegment(points[k], points[k+1]))
		}
	}
	return list
}

func near(list []geom.Segment, p geom.Point, distance float64) bool {
	return slices.ContainsFunc(list, func(s geom.Segment) bool { return s.Distance(p) <= distance })
}

func position(p robot.Pose) geom.Point { return geom.Point{X: p.X, Y: p.Y} }

// Spec returns the room's.
func (m *Model) Spec() room.Spec { return m.spec }

// Room returns the room, which lacks the unmapped obstacles.
func (m *Model) Room() *room.Room { return m.room }

// Discount implements [reckon.Model].
func (m *Model) Discount() float64 { return m.room.Discount() }

// Actions implements [reckon.ActionSpace].
func (m *Model) Actions() []room.Action { return m.room.Actions() }

// AtGoal implements [reckon.Goal].
func (m *Model) AtGoal(s State) bool { return s.Arrived }

// EpisodeSteps implements eval.Episodic.
func (m *Model) EpisodeSteps() int {
	crossings := float64(bumperCrossings)
	if m.has(room.LidarSensor) {
		crossings = lidarCrossings
	}
	way := crossings*math.Sqrt(m.layout.Anywhere.Area) + m.layout.Field().Longest
	return int(min(math.Ceil((leastSeconds+way/m.spec.Robot.MaxSpeed)/m.spec.DT/100)*100, 1e6))
}

// Place returns the state of a robot at rest at a pose, and whether it may start there.
func (m *Model) Place(p robot.Pose) (State, bool) {
	s, fits := m.room.Place(p.X, p.Y, p.Theta)
	return State{Pose: p}, fits && s.Contact <= room.Wall && m.gap(position(p)) >= 0
}

// Initial implements [reckon.Model].
func (m *Model) Initial(r *reckon.Rand) State {
	const tries = 1000 // to miss the unmapped obstacles, and to be wholly on the floor
	var s State
	for range tries {
		start := m.room.Initial(r)
		s.Pose = robot.Pose{X: start.X, Y: start.Y, Theta: start.Theta}
		if m.gap(position(s.Pose)) >= 0 && !m.cliff(s.Pose) {
			break
		}
	}
	return s
}

// Step implements [reckon.Model].
func (m *Model) Step(s State, a room.Action, r *reckon.Rand) (next State, o robot.Reading, reward float64, done bool) {
	if s.Arrived || s.Fell {
		return s, m.Sense(s, r), 0, true
	}
	limits := m.spec.Robot
	a.V = geom.Clamp(a.V, -limits.MaxSpeed, limits.MaxSpeed)
	a.Omega = geom.Clamp(a.Omega, -limits.MaxTurnRate, limits.MaxTurnRate)
	next = s
	next.commands = append(slices.Clip(s.commands), command{a, s.Time + m.real.Delay})
	seconds := m.spec.DT * (1 + m.real.Jitter*(2*r.Float64()-1))
	ticks := min(math.Ceil(max(seconds/longestTick, seconds*limits.MaxSpeed/(tickRadii*limits.Radius))), mostTicks)
	slip := m.real.WheelBias
	for k := range slip {
		slip[k] += m.spec.Slip * r.NormFloat64()
	}
	for range int(ticks) {
		if !next.Fell {
			m.tick(&next, seconds/ticks, slip)
		}
	}
	next.Touching = m.gap(position(next.Pose)) < pressed*limits.Radius
	next.Arrived = !next.Fell && a.V == 0 && math.Abs(next.Rates.V) < stopped*limits.MaxSpeed && m.docked(next.Pose)

	rewards := m.spec.Rewards
	reward = rewards.Step
	if next.Touching && !s.Touching {
		reward += rewards.Bump
	}
	if next.Arrived {
		reward += rewards.Goal
	} else if next.Fell {
		reward += rewards.Stairs
	}
	return next, m.Sense(next, r), reward, next.Arrived || next.Fell
}

// tick moves the robot for a short time, in which each wheel goes a share farther than it reckons.
func (m *Model) tick(s *State, seconds float64, slip [2]float64) {
	s.Time += seconds
	for len(s.commands) > 1 && s.commands[1].from < s.Time-seconds/2 {
		s.commands = s.commands[1:]
	}
	var wanted room.Action
	if s.commands[0].from < s.Time-seconds/2 {
		wanted = s.commands[0].Action
	}
	gained := 1 - math.Exp(-seconds/m.real.Inertia)
	s.Rates.V += (wanted.V - s.Rates.V) * gained
	s.Rates.Omega += (wanted.Omega - s.Rates.Omega) * gained

	half := track * m.spec.Robot.Radius / 2
	way, turn := s.Rates.V*seconds, s.Rates.Omega*seconds
	left, right := (way-turn*half)*(1+slip[0]), (way+turn*half)*(1+slip[1])
	to := func(share float64) robot.Pose { return s.Compose(arc(share*(left+right)/2, (right-left)/(2*half))) }
	share := 1.0
	if before, after := m.gap(position(s.Pose)), m.gap(position(to(1))); after < min(before, 0) {
		share = max(before, 0) / (max(before, 0) - after)
		s.Rates.V = 0
	}
	s.Pose = to(share)
	s.Odometry = s.Odometry.Compose(arc(share*way, turn))
	s.Fell = m.overStairs(position(s.Pose))
}

func arc(length, turn float64) robot.Pose {
	chord := geom.Direction(turn / 2).Scale(length)
	return robot.Pose{X: chord.X, Y: chord.Y, Theta: turn}
}

// gap returns how far a robot at p is from touching anything, up to its radius.
// A stretch of stairs is an edge, not a wall.
func (m *Model) gap(p geom.Point) float64 {
	radius := m.spec.Robot.Radius
	wall, distance := m.layout.Floor.Nearest(p, 2*radius)
	if wall != nil && near(m.stairs, wall.Closest(p), radius/4) {
		distance = 2 * radius
	}
	for _, region := range m.unmapped {
		distance = min(distance, -region.Depth(p))
	}
	return distance - radius
}

func (m *Model) overStairs(p geom.Point) bool {
	return m.layout.Ending(p, p, geom.Clear) == geom.InStairs ||
		near(m.stairs, p, m.spec.Robot.Radius) && !m.layout.Floor.Inside(p)
}
