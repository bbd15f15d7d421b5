// Package room is the world of Farnsworth, Furrer and Thorne, "Optimally
// Escaping a Room Using POMDPs" (2018): a disc-shaped robot that knows the floor
// plan but not its place in it must touch a goal and avoid the stairs.
//
// A [Room] moves the robot. [Bumper], [Lidar] and [Scanner] add a sensor to make
// it a [reckon.Model], [NewGrid] makes it a tabular one, and [NewCourses] gives
// it macro-actions. Package roomplan has the planners that only a room has.
package room

import (
	"cmp"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
)

// Room is a floor plan with a robot and rewards: all of a model but the
// sensor. It is immutable.
type Room struct {
	spec     Spec
	layout   *geom.Layout
	collider geom.Collider // the layout's, one pointer nearer for Move
	hasZones bool          // likewise
	noisy    bool
	rewards  rewardTable
	discount float64
	actions  []Action
	lidar    lidar
}

// New checks a spec and builds its room, which keeps the spec's slices. An error
// begins with the room-file key at fault, such as "robot.radius" or "goals[2]".
func New(spec Spec) (*Room, error) {
	spec.Lidar = cmp.Or(spec.Lidar, DefaultSpec().Lidar)
	if err := spec.CheckNumbers(); err != nil {
		return nil, err
	}
	layout, err := geom.NewLayout(spec.plan())
	if err != nil {
		return nil, err
	}
	spec.Walls = layout.Walls
	spec.Obstacles = layout.Obstacles
	if err := spec.fitGrid(layout.Floor.Box); err != nil {
		return nil, err
	}
	rm := &Room{
		spec:     spec,
		layout:   layout,
		collider: layout.Collider,
		hasZones: layout.HasZones,
		noisy:    spec.Noise != Action{} || spec.Slip > 0,
		rewards:  spec.Rewards.table(),
		actions:  spec.actions(),
		lidar:    newLidar(&spec, layout),
	}
	rm.discount = cmp.Or(spec.Discount, rm.defaultDiscount())
	return rm, nil
}

// Spec returns what the room was built from. Callers do not modify its slices.
func (rm *Room) Spec() Spec { return rm.spec }

// Layout returns the room's geometry, for reckon's own planners and filters. Its
// type is internal, and may change.
func (rm *Room) Layout() *geom.Layout { return rm.layout }

// WithNoise returns the same room with other motion noise, as for a filter
// that should doubt the robot's odometry.
func (rm *Room) WithNoise(noise Action) *Room {
	other := *rm
	other.spec.Noise = noise
	other.spec.Slip = 0
	other.noisy = noise != Action{}
	return &other
}

// Place returns the state of a robot at a pose, and whether it fits there.
func (rm *Room) Place(x, y, theta float64) (s State, fits bool) {
	s = State{X: x, Y: y, Theta: geom.Wrap(theta)}
	s.Contact, fits = rm.layout.Place(s.Position())
	return s, fits && !math.IsNaN(s.Theta)
}

// Discount implements [reckon.Model].
func (rm *Room) Discount() float64 { return rm.discount }

// Initial implements [reckon.Model].
func (rm *Room) Initial(r *reckon.Rand) State {
	p := rm.layout.Start.Draw(r)
	low, high := rm.spec.Start.Heading[0], rm.spec.Start.Heading[1]
	return State{X: p.X, Y: p.Y, Theta: geom.Wrap(low + (high-low)*r.Float64())}
}

// AtGoal implements [reckon.Goal].
func (rm *Room) AtGoal(s State) bool { return s.Contact == geom.Goal || s.Contact == geom.InGoal }
