// Package room is the world of Farnsworth, Furrer and Thorne, "Optimally
// Escaping a Room Using POMDPs": a disc-shaped robot that knows the floor plan
// but not its place in it must touch a goal and avoid the stairs.
//
// A [Room] moves the robot. [Bumper] and [Lidar] add a sensor to make it a
// [reckon.Model], and a [Grid] makes it a tabular one. [Baseline] and
// [Override] are the paper's two hand-made policies.
package room

import (
	"math"

	"github.com/reckon/reckon"
)

// State is the robot's pose, with Theta in (-π, π], and what it touches.
type State struct {
	X, Y, Theta float64
	Contact     Contact
}

func (s State) position() Point { return Point{s.X, s.Y} }

// Contact is what the robot touches. Of two things at once, the later in this
// list counts.
type Contact uint8

// Goal and Stairs end the episode.
const (
	Clear Contact = iota
	Wall
	Goal
	Stairs
)

// Action is a speed and an anticlockwise turn rate. The robot turns by
// Omega·dt, then moves straight by V·dt or until it touches a wall. Both are
// clamped to the robot's limits, and V to at least 0.
type Action struct{ V, Omega float64 }

// Room is a floor plan with a robot and rewards: all of a model but the
// sensor. It is immutable.
type Room struct {
	spec    Spec
	floor   *floor
	driver  driver
	noisy   bool
	rewards [2][4]float64 // by whether the step began in contact, and how it ends
	actions []Action
	goals   []segment
	// The robot may be anywhere in the first, and starts in the second.
	anywhere, start *space
}

// New checks a spec and builds its room. Its errors are of type *[SpecError].
// The room keeps the spec's slices.
func New(spec Spec) (*Room, error) {
	if err := spec.checkNumbers(); err != nil {
		return nil, err
	}
	walls, err := spec.walls()
	if err != nil {
		return nil, err
	}
	box, radius := boxOf(spec.Walls...), spec.Robot.Radius
	if spec.Grid == (Box{}) {
		spec.Grid = box
	} else if !spec.Grid.contains(box.Min) || !spec.Grid.contains(box.Max) {
		return nil, faultf("grid", "it must span the walls, from %v to %v", box.Min, box.Max)
	}
	f := newFloor(walls, box, radius)
	rm := &Room{spec: spec, floor: &f, driver: newDriver(&f, radius), noisy: spec.Noise != Action{}, actions: spec.actions()}
	for from := range rm.rewards {
		for to, extra := range [...]float64{Goal: spec.Rewards.Goal, Stairs: spec.Rewards.Stairs} {
			rm.rewards[from][to] = spec.Rewards.Step + extra
			if Contact(from) == Clear && Contact(to) != Clear {
				rm.rewards[from][to] += spec.Rewards.Bump
			}
		}
	}
	if err := rm.findSpace(); err != nil {
		return nil, err
	}
	if err := rm.findGoals(); err != nil {
		return nil, err
	}
	return rm, nil
}

func (rm *Room) findSpace() error {
	radius, ok := rm.spec.Robot.Radius, false
	if rm.anywhere, ok = newSpace(rm.floor, radius, nil); !ok {
		return faultf("walls", "there is no space for a robot of radius %g m; widen the room or lower robot.radius", radius)
	}
	if rm.start = rm.anywhere; rm.spec.Start.Region == nil {
		return nil
	}
	sides, err := polygon("start.region", rm.spec.Start.Region, true)
	if err != nil {
		return err
	}
	walls := make([]wall, len(sides))
	for i, side := range sides {
		walls[i].segment = side
	}
	region := newFloor(walls, boxOf(rm.spec.Start.Region...), 0)
	if rm.start, ok = newSpace(rm.floor, radius, &region); !ok {
		return faultf("start.region", "there is no space in it for a robot of radius %g m", radius)
	}
	return nil
}

// findGoals lists the goals, and checks that the robot can touch one.
func (rm *Room) findGoals() error {
	radius, touchable := rm.spec.Robot.Radius, false
	for i := range rm.floor.walls {
		w := &rm.floor.walls[i]
		for _, s := range w.stretches {
			if s.kind != Goal || s.from == s.to {
				continue
			}
			rm.goals = append(rm.goals, newSegment(w.at(s.from), w.at(s.to)))
			const tries = 256
			for k := 0; k <= tries && !touchable; k++ {
				p := w.at(s.from + (s.to-s.from)*float64(k)/tries).add(w.left().scale(radius))
				touchable = rm.floor.fits(p, radius)
			}
		}
	}
	if !touchable {
		return faultf("goals", "a robot of radius %g m cannot touch any goal: other walls are in the way", radius)
	}
	return nil
}

// Spec returns what the room was built from. Callers do not modify its slices.
func (rm *Room) Spec() Spec { return rm.spec }

// Area returns roughly how many square metres the robot's centre can be in.
func (rm *Room) Area() float64 { return rm.anywhere.area }

// WithNoise returns the same room with other motion noise, as for a filter
// that should doubt the robot's odometry.
func (rm *Room) WithNoise(noise Action) *Room {
	noisy := *rm
	noisy.spec.Noise, noisy.noisy = noise, noise != Action{}
	return &noisy
}

// Place returns the state of a robot at a pose, and whether it fits there.
func (rm *Room) Place(x, y, theta float64) (State, bool) {
	s, radius := State{X: x, Y: y, Theta: wrap(theta)}, rm.spec.Robot.Radius
	if p := s.position(); !rm.floor.box.contains(p) || math.IsNaN(s.Theta) || !rm.floor.fits(p, radius) {
		return s, false
	}
	for _, n := range rm.floor.near(s.position()) {
		if float64(n.distance) > radius+touch {
			break
		}
		if w := &rm.floor.walls[n.wall]; w.distance(s.position()) <= radius+touch {
			s.Contact = max(s.Contact, w.contactAt(clamp(w.foot(s.position()), 0, w.length)))
		}
	}
	return s, true
}

// Discount implements [reckon.Model].
func (rm *Room) Discount() float64 { return rm.spec.Discount }

// Initial implements [reckon.Model].
func (rm *Room) Initial(r *reckon.Rand) State {
	p, heading := rm.start.draw(r), rm.spec.Start.Heading
	return State{X: p.X, Y: p.Y, Theta: wrap(heading[0] + (heading[1]-heading[0])*r.Float64())}
}

// Move implements [reckon.Mover].
func (rm *Room) Move(s State, a Action, r *reckon.Rand) (next State, reward float64, done bool) {
	if s.Contact > Wall {
		return s, 0, true
	}
	spec := &rm.spec
	if rm.noisy {
		bits := r.Uint64() // its halves, signed, are two uniform numbers
		a.V += spec.Noise.V * 0x1p-31 * float64(int32(bits))
		a.Omega += spec.Noise.Omega * 0x1p-31 * float64(int32(bits>>32))
	}
	theta := s.Theta + clamp(a.Omega, -spec.Robot.MaxTurnRate, spec.Robot.MaxTurnRate)*spec.DT
	p, contact := s.position(), s.Contact
	if a.V > 0 {
		p, contact = rm.driver.drive(p, direction(theta), clamp(a.V, 0, spec.Robot.MaxSpeed)*spec.DT)
	}
	return State{p.X, p.Y, wrap(theta), contact}, rm.rewards[s.Contact&1][contact&3], contact > Wall
}

// Range returns the distance from the robot's centre to the wall ahead.
func (rm *Room) Range(s State) float64 {
	distance, _ := rm.floor.sweep(s.position(), direction(s.Theta), rm.floor.box.size().norm(), 0)
	return distance
}

// AtGoal implements [reckon.Goal].
func (rm *Room) AtGoal(s State) bool { return s.Contact == Goal }

// goalDistance returns how far p is from the nearest goal, as the crow flies.
func (rm *Room) goalDistance(p Point) float64 {
	least := math.Inf(1)
	for i := range rm.goals {
		least = min(least, rm.goals[i].distance(p))
	}
	return least
}
