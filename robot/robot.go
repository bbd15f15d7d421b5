// Package robot localises and drives a real disc-shaped robot on a floor plan.
//
// Give a [Robot] each [Reading] as it comes, ask it to [Robot.Act] once in each
// control cycle, and send the base that command. It needs no start pose and no
// tuning. With scans it localises by package localise. Without, it finds itself by
// bumping into the walls.
//
// docs/robot.md has the method and its limits.
package robot

import (
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/contact"
	"github.com/reckon/reckon/robot/internal/floor"
	"github.com/reckon/reckon/robot/internal/route"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// These are package localise's.
type (
	// Pose is a position in metres and an anticlockwise heading in radians.
	Pose = localise.Pose
	// Scan is a sweep of a lidar, as in ROS's sensor_msgs/LaserScan.
	Scan = localise.Scan
	// Estimate is a pose with its covariance, and the belief's share there.
	Estimate = localise.Hypothesis
)

// Robot is the belief and the driver of one robot. The same calls give the same
// results. It is not safe for concurrent use.
type Robot struct {
	*site
	goals goals
	// docks are where a dock's contact is known to be felt.
	docks   goals
	planner *route.Planner
	// detour says that the planner's destination is not the goals.
	detour bool

	// These start afresh with each reset.
	rand reckon.Rand
	senses
	beliefs
	driver
}

// site is what is prepared from a spec. It is immutable.
type site struct {
	limits room.Robot
	dt     float64
	mount  localise.Mount
	noise  localise.Config
	walls  *localise.Map
	floor  *floor.Floor
	given  goals
}

// SpecFor returns the spec of a small, slow robot on a map, with no goal. Its size
// and speed are those of nav2's default settings.
func SpecFor(m *room.Map) room.Spec {
	spec := room.DefaultSpec()
	spec.Map = m
	spec.Robot = room.Robot{Radius: 0.22, MaxSpeed: 0.26, MaxTurnRate: 1}
	return spec
}

// New returns a robot that may be anywhere. Of the spec it reads the floor plan, the
// stairs, the goals if there are any, Robot, the lidar's Mount, and DT, which is the
// length of a control cycle if readings have no time.
func New(spec room.Spec) (*Robot, error) {
	if err := spec.CheckNumbers(); err != nil {
		return nil, err
	}
	mount := spec.Lidar.Mount
	s := &site{limits: spec.Robot, dt: spec.DT, mount: localise.Mount{Pose: Pose{X: mount[0], Y: mount[1], Theta: mount[2]}}}
	if spec.Sensor == room.LidarSensor && spec.Lidar.Count > 1 {
		s.noise.RangeNoise = spec.Lidar.Noise
	}
	var err error
	if s.walls, err = localise.NewMap(refined(spec)); err != nil {
		return nil, err
	}
	if s.floor, err = floor.New(spec); err != nil {
		return nil, err
	}
	if s.given, err = newGoals(s.floor, goalsOf(spec)); err != nil {
		return nil, err
	}
	return s.newRobot(), nil
}

// refined returns a spec whose map, if it is a coarse one that was drawn, has its cells
// divided. The localiser takes a map's walls to be no more exact than a cell.
func refined(spec room.Spec) room.Spec {
	const coarsest, mostCells = 0.1, 2e6
	m := spec.Map
	if m == nil || len(m.Cells) == 0 || len(m.Cells) != m.Columns*m.Rows || !(m.Resolution > coarsest) {
		return spec
	}
	parts := max(1, int(min(math.Ceil(2*m.Resolution/coarsest), math.Sqrt(mostCells/float64(len(m.Cells))))))
	fine := *m
	fine.Columns = m.Columns * parts
	fine.Rows = m.Rows * parts
	fine.Resolution /= float64(parts)
	fine.Cells = make([]room.Occupancy, fine.Columns*fine.Rows)
	for i := range fine.Cells {
		fine.Cells[i] = m.Cells[i/fine.Columns/parts*m.Columns+i%fine.Columns/parts]
	}
	spec.Map = &fine
	return spec
}

func (s *site) newRobot() *Robot {
	r := &Robot{site: s, goals: s.given, docks: s.given, planner: route.New(s.floor), detour: true}
	r.Reset(reckon.Rand{})
	return r
}

// Another returns a robot as [New] would for the same spec, without the work of
// preparing the plan. The two may be used at once.
func (r *Robot) Another() *Robot { return r.newRobot() }

// Reset forgets where the robot is, and all that it has learned. Its goals stay.
func (r *Robot) Reset(rand reckon.Rand) {
	r.rand = rand.Fork(0)
	r.senses = senses{scan: Scan{Ranges: r.scan.Ranges[:0]}}
	r.beliefs = beliefs{lidar: localise.New(r.walls, r.noise), touch: contact.New(r.floor, rand.Fork(1))}
	r.driver = newDriver(r.limits, r.dt)
	r.docks = r.given
}

// ResetNear is Reset for a robot within about 0.5 m and 15° of a pose. Should its
// sensors say otherwise, it is looked for everywhere.
func (r *Robot) ResetNear(pose Pose, rand reckon.Rand) error {
	if !usable(pose) {
		return errors.New("a pose must be finite, and within 1e9 of 0")
	}
	r.Reset(rand)
	r.hint = &pose
	r.touch.StartNear(pose)
	return r.lidar.ResetNear(pose)
}

// ResetAmong is Reset for a robot at or near any of some poses, such as draws from another belief.
func (r *Robot) ResetAmong(poses []Pose, rand reckon.Rand) {
	r.Reset(rand)
	poses = slices.DeleteFunc(slices.Clone(poses), func(p Pose) bool { return !usable(p) })
	if len(poses) == 0 {
		return
	}
	r.touch.StartAmong(poses)
	// The lidar's search is allowed each cell that holds a pose, and the 26 around it.
	const side, angle = localise.PlaceRadius, localise.PlaceAngle
	cell := func(p Pose) [3]int { return [3]int{int(p.X / side), int(p.Y / side), int(geom.Wrap(p.Theta) / angle)} }
	near := map[[3]int]bool{}
	for _, p := range poses {
		for k := range 27 {
			x, y, theta := float64(k%3-1), float64(k/3%3-1), float64(k/9-1)
			near[cell(Pose{X: p.X + x*side, Y: p.Y + y*side, Theta: p.Theta + theta*angle})] = true
		}
	}
	r.lidar.ResetWithin(func(p Pose) bool { return near[cell(p)] })
}

// Pose returns the likeliest place. Its P is the belief's share within
// [localise.PlaceRadius] and [localise.PlaceAngle] of it.
func (r *Robot) Pose() Estimate { return r.belief().Estimate() }

// Sample draws a pose from the belief.
func (r *Robot) Sample(rand *reckon.Rand) Pose { return r.belief().Sample(rand) }

// CheckMount returns an error if the scans so far fit only when mirrored or turned.
// It takes a few metres of driving to tell, and then the robot stands still.
func (r *Robot) CheckMount() error { return r.lidar.CheckMount() }

// Way returns what is left of the way that the robot follows, on the map.
func (r *Robot) Way() []room.Point {
	if !r.hasWay {
		return nil
	}
	return slices.Clone(r.planner.Way)
}

// Obstacles returns the points at which it has lately met what the map lacks.
func (r *Robot) Obstacles() []room.Point { return r.unmapped.Sorted() }

func usable(p Pose) bool { return math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Theta) <= 1e9 }

func position(p Pose) geom.Point { return geom.Point{X: p.X, Y: p.Y} }

// seenFrom returns a point, which is given in a pose's frame, in the frame that the pose is in.
func seenFrom(p Pose, q geom.Point) geom.Point {
	return position(p).Add(q.Rotate(geom.Direction(p.Theta)))
}

// relativeTo undoes seenFrom.
func relativeTo(p Pose, q geom.Point) geom.Point {
	return q.Sub(position(p)).Rotate(geom.Direction(-p.Theta))
}
