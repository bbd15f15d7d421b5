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
	spec.Walls, spec.Obstacles = layout.Walls, layout.Obstacles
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

// rewardTable has a step's reward, by the contact before and after it. Its sizes
// are powers of two, so that a remainder spares Move the checks of its bounds.
type rewardTable = [2][8]float64

func (r Rewards) table() (table rewardTable) {
	endings := [...]float64{geom.Goal: r.Goal, geom.Stairs: r.Stairs, geom.InGoal: r.Goal, geom.InStairs: r.Stairs}
	for from := range table {
		for to, ending := range endings {
			table[from][to] = r.Step + ending
			if Contact(from) == Clear && feel(Contact(to)) == Pressed {
				table[from][to] += r.Bump
			}
		}
	}
	return table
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

// Move implements [reckon.Mover].
func (rm *Room) Move(s State, a Action, r *reckon.Rand) (next State, reward float64, done bool) {
	if s.Contact > Wall {
		return s, 0, true
	}
	spec := &rm.spec
	if rm.noisy {
		a = rm.disturb(a, r)
	} else {
		a = spec.Robot.limit(a)
	}
	theta := s.Theta + a.Omega*spec.DT
	p, contact := s.Position(), s.Contact
	if a.V > 0 {
		p, contact = rm.collider.Drive(p, geom.Direction(theta), a.V*spec.DT)
		if rm.hasZones {
			contact = rm.layout.Ending(s.Position(), p, contact)
		}
	}
	next = State{X: p.X, Y: p.Y, Theta: geom.Wrap(theta), Contact: contact}
	return next, rm.rewards[s.Contact%2][contact%8], contact > Wall
}

// limit clamps an action to what the robot can do.
func (r *Robot) limit(a Action) Action {
	return Action{V: geom.Clamp(a.V, 0, r.MaxSpeed), Omega: geom.Clamp(a.Omega, -r.MaxTurnRate, r.MaxTurnRate)}
}

// disturb returns what the robot does when it is asked for a.
func (rm *Room) disturb(a Action, r *reckon.Rand) Action {
	spec := &rm.spec
	speed, turnRate := drawNoise(r)
	a.V += spec.Noise.V * noiseUnit * float64(speed)
	a.Omega += spec.Noise.Omega * noiseUnit * float64(turnRate)
	a = spec.Robot.limit(a)
	if spec.Slip > 0 {
		a.V *= 1 + spec.Slip*r.NormFloat64()
		a.Omega *= 1 + spec.Slip*r.NormFloat64()
	}
	return a
}

const noiseUnit = 0x1p-31

// drawNoise returns two uniform numbers in [-1, 1), in noiseUnits. They are the halves of one draw.
func drawNoise(r *reckon.Rand) (speed, turnRate int32) {
	bits := r.Uint64()
	return int32(bits), int32(bits >> 32)
}

// AtGoal implements [reckon.Goal].
func (rm *Room) AtGoal(s State) bool { return s.Contact == geom.Goal || s.Contact == geom.InGoal }
