// Package room is the world of Farnsworth, Furrer and Thorne, "Optimally
// Escaping a Room Using POMDPs": a disc-shaped robot that knows the floor plan
// but not its place in it must touch a goal and avoid the stairs.
//
// A [Room] moves the robot. [Bumper], [Lidar] and [Scanner] add a sensor to make
// it a [reckon.Model], and a [Grid] makes it a tabular one. [Baseline] and
// [Override] are the paper's two hand-made policies.
package room

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon"
)

// State is the robot's pose, with Theta in (-π, π], and what it touches.
type State struct {
	X, Y, Theta float64
	Contact     Contact
}

func (s State) position() Point { return Point{s.X, s.Y} }

// Contact is what the robot touches, or the zone that it has entered.
type Contact uint8

// All but Clear and Wall end the episode. Of two walls at once, the later in
// this list counts.
const (
	Clear Contact = iota
	Wall
	Goal
	Stairs
	InGoal
	InStairs
)

// Action is a speed and an anticlockwise turn rate. The robot turns by
// Omega·dt, then moves straight by V·dt or until it touches a wall. Both are
// clamped to the robot's limits, and V to at least 0.
type Action struct{ V, Omega float64 }

// Room is a floor plan with a robot and rewards: all of a model but the
// sensor. It is immutable.
type Room struct {
	spec                  Spec
	floor                 *floor
	driver                driver
	noisy                 bool
	rewards               [2][8]float64
	actions               []Action
	goals                 []segment
	goalZones, stairZones []zone
	zoned                 bool
	field                 func() *field // made on first use
	beams                 []Point
	sight                 float64 // how far a beam reaches
	raster                *raster // for a lidar on a map
	hopeless              float64 // see Scanner.likelihood
	// The robot may be anywhere in the first, and starts in the second.
	anywhere, start *space
}

// New checks a spec and builds its room. Its errors are of type *[SpecError].
// The room keeps the spec's slices.
func New(spec Spec) (*Room, error) {
	if spec.Map != nil {
		spec.Walls, spec.Obstacles = nil, nil
	}
	if spec.Lidar == (Beams{}) {
		spec.Lidar = DefaultSpec().Lidar
	}
	if err := spec.checkNumbers(); err != nil {
		return nil, err
	}
	goalZones, err := newZones("goal_zones", spec.GoalZones)
	if err != nil {
		return nil, err
	}
	stairZones, err := newZones("stair_zones", spec.StairZones)
	if err != nil {
		return nil, err
	}
	walls, err := spec.walls(goalZones)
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
	rm := &Room{
		spec: spec, floor: &f, driver: newDriver(&f, radius), noisy: spec.Noise != Action{} || spec.Slip > 0, actions: spec.actions(),
		rewards: spec.Rewards.table(), goalZones: goalZones, stairZones: stairZones, zoned: len(goalZones)+len(stairZones) > 0,
		hopeless: math.Exp(4 + 0.6*float64(spec.Lidar.Count)), beams: spec.Lidar.directions(), sight: cmp.Or(spec.Lidar.MaxRange, box.size().norm()),
	}
	if spec.Map != nil && spec.Sensor == LidarSensor {
		rm.raster = newRaster(spec.Map)
	}
	rm.field = sync.OnceValue(rm.newField)
	unreachable := rm.findGoals()
	if err := cmp.Or(rm.findSpace(unreachable == nil), unreachable); err != nil {
		return nil, err
	}
	return rm, nil
}

// table returns a step's reward, by whether it began in contact and how it ends.
func (r Rewards) table() (table [2][8]float64) {
	for from := range table {
		for to, extra := range [...]float64{Goal: r.Goal, Stairs: r.Stairs, InGoal: r.Goal, InStairs: r.Stairs} {
			table[from][to] = r.Step + extra
			if Contact(from) == Clear && feel(State{Contact: Contact(to)}) == Pressed {
				table[from][to] += r.Bump
			}
		}
	}
	return table
}

func (rm *Room) findSpace(reachable bool) error {
	radius, ok := rm.spec.Robot.Radius, false
	all := space{floor: rm.floor, radius: radius, zones: slices.Concat(rm.goalZones, rm.stairZones)}
	// A map is full of nooks that its maker saw into, and no robot can enter.
	if rm.spec.Map != nil && reachable {
		all.field = rm.field()
	}
	if rm.anywhere, ok = all.within(nil); !ok {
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
	if rm.start, ok = all.within(&region); !ok {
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
	for i := range rm.goalZones {
		z := &rm.goalZones[i]
		const tries = 64
		for k := 0; k < tries*tries && !touchable; k++ {
			p := z.box.Min.add(Point{z.box.size().X * (float64(k%tries) + 0.5), z.box.size().Y * (float64(k/tries) + 0.5)}.scale(1.0 / tries))
			touchable = z.holds(p) && rm.floor.fits(p, radius)
		}
	}
	if !touchable {
		return faultf("goals", "a robot of radius %g m cannot touch any goal: walls are in the way", radius)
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
	noisy.spec.Noise, noisy.spec.Slip, noisy.noisy = noise, 0, noise != Action{}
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
	s.Contact = rm.ending(s.position(), s.position(), s.Contact)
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
	robot := &spec.Robot
	if rm.noisy {
		a = rm.disturb(a, r)
	} else {
		a = Action{clamp(a.V, 0, robot.MaxSpeed), clamp(a.Omega, -robot.MaxTurnRate, robot.MaxTurnRate)}
	}
	theta := s.Theta + a.Omega*spec.DT
	p, contact := s.position(), s.Contact
	if a.V > 0 {
		if p, contact = rm.driver.drive(p, direction(theta), a.V*spec.DT); rm.zoned {
			contact = rm.ending(s.position(), p, contact)
		}
	}
	return State{p.X, p.Y, wrap(theta), contact}, rm.rewards[s.Contact&1][contact&7], contact > Wall
}

// disturb returns what the robot does when it is asked for a.
func (rm *Room) disturb(a Action, r *reckon.Rand) Action {
	spec := &rm.spec
	bits := r.Uint64() // its halves, signed, are two uniform numbers
	a.V = clamp(a.V+spec.Noise.V*0x1p-31*float64(int32(bits)), 0, spec.Robot.MaxSpeed)
	a.Omega = clamp(a.Omega+spec.Noise.Omega*0x1p-31*float64(int32(bits>>32)), -spec.Robot.MaxTurnRate, spec.Robot.MaxTurnRate)
	if spec.Slip > 0 {
		a.V *= 1 + spec.Slip*r.NormFloat64()
		a.Omega *= 1 + spec.Slip*r.NormFloat64()
	}
	return a
}

// AtGoal implements [reckon.Goal].
func (rm *Room) AtGoal(s State) bool { return s.Contact == Goal || s.Contact == InGoal }

// goalDistance returns how far the robot at p is from a goal, as the crow flies.
func (rm *Room) goalDistance(p Point) float64 {
	least := -zoneDepth(rm.goalZones, p)
	for i := range rm.goals {
		least = min(least, rm.goals[i].distance(p)-rm.spec.Robot.Radius)
	}
	return least
}
