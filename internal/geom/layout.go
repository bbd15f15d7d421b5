package geom

import (
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon/internal/kernel"
)

// Plan describes a floor for a robot of some Radius. Its other fields are those
// of room.Spec.
type Plan struct {
	Walls                 []Point
	Obstacles             [][]Point
	Goals, Stairs         [][]Point
	GoalZones, StairZones []Zone
	Map                   *Map
	StartRegion           []Point
	Radius                float64
}

// Layout is a Plan that has been checked and indexed. For a Map, its Walls and
// Obstacles are traced round the free cells that connect to the GoalZones.
type Layout struct {
	Collider Collider
	Floor    *Floor
	// HasZones is false if [Layout.Ending] changes nothing.
	HasZones bool
	// Anywhere is where the robot can be and has a way to a goal, and Start is the
	// part of that in which it starts.
	Anywhere, Start *Space
	// CutOff is the area in which the robot would fit, but has no way to a goal.
	CutOff float64
	// Field returns the navigation function, which is made on first use.
	Field func() *Field
	Plan

	discScene, rayScene   *kernel.Scene // or nil
	goals                 []Segment
	goalZones, stairZones zones
}

// NewLayout checks a plan and indexes it. Its errors are of type *[Fault].
func NewLayout(p Plan) (*Layout, error) {
	if p.Map != nil {
		p.Walls = nil
		p.Obstacles = nil
	}
	if err := p.checkLimits(); err != nil {
		return nil, err
	}
	goalZones, err := newZones("goal_zones", p.GoalZones)
	if err != nil {
		return nil, err
	}
	stairZones, err := newZones("stair_zones", p.StairZones)
	if err != nil {
		return nil, err
	}
	walls, err := p.walls(goalZones)
	if err != nil {
		return nil, err
	}
	floor := newFloor(walls, BoxOf(p.Walls...), p.Radius)
	l := &Layout{
		Collider:   newCollider(floor, p.Radius),
		Floor:      floor,
		HasZones:   len(goalZones)+len(stairZones) > 0,
		Plan:       p,
		discScene:  newScene(floor, p.Radius),
		rayScene:   newScene(floor, 0),
		goals:      goalStretches(walls),
		goalZones:  goalZones,
		stairZones: stairZones,
	}
	l.Field = sync.OnceValue(func() *Field { return newField(l) })
	if err := l.findSpaces(); err != nil {
		return nil, err
	}
	return l, nil
}

func (p *Plan) checkLimits() error {
	if len(p.GoalZones)+len(p.StairZones) > MaxZones {
		return Faultf("goals", "a room can have at most %d zones", MaxZones)
	}
	total := 0
	for _, part := range []struct {
		key    string
		points []Point
	}{
		{"walls", p.Walls},
		{"obstacles", slices.Concat(p.Obstacles...)},
		{"goals", append(slices.Concat(p.Goals...), zonePoints(p.GoalZones)...)},
		{"stairs", append(slices.Concat(p.Stairs...), zonePoints(p.StairZones)...)},
		{"start.region", p.StartRegion},
	} {
		total += len(part.points)
		if total > MaxPoints {
			return Faultf(part.key, "takes the room past its limit of %d points", MaxPoints)
		}
		for _, q := range part.points {
			if !(q.reach() <= MaxCoordinate) {
				return Faultf(part.key, "[%g, %g] is not within %g m of the origin", q.X, q.Y, float64(MaxCoordinate))
			}
		}
	}
	return nil
}

// zonePoints returns the points that were given for zones.
func zonePoints(list []Zone) (points []Point) {
	for _, z := range list {
		if z.Polygon == nil {
			points = append(points, z.Centre)
		}
		points = append(points, z.Polygon...)
	}
	return points
}

func goalStretches(walls []Side) (goals []Segment) {
	for i := range walls {
		w := &walls[i]
		for _, s := range w.stretches {
			if s.kind == Goal && w.At(s.from) != w.At(s.to) {
				goals = append(goals, NewSegment(w.At(s.from), w.At(s.to)))
			}
		}
	}
	return goals
}

// Ending returns how a move from p to q ends, given what the robot then touches.
// It cannot jump a zone of stairs, but it can pass through a goal zone.
func (l *Layout) Ending(p, q Point, contact Contact) Contact {
	if contact == Stairs {
		return contact
	}
	for i := range l.stairZones {
		if l.stairZones[i].crossed(p, q) {
			return InStairs
		}
	}
	if contact == Goal {
		return contact
	}
	for i := range l.goalZones {
		if l.goalZones[i].holds(q) {
			return InGoal
		}
	}
	return contact
}

// Place returns the contact of a robot that stands at p, and whether it fits there.
func (l *Layout) Place(p Point) (contact Contact, fits bool) {
	if !l.Floor.Box.Contains(p) || !l.Floor.Fits(p, l.Radius) {
		return Clear, false
	}
	return l.Ending(p, p, l.Floor.contact(p, l.Radius)), true
}

// Slide is [Floor.Sweep] for the robot, zones included. It returns where the robot stops.
func (l *Layout) Slide(p, d Point, distance float64) (Point, Contact) {
	gone, contact := l.Floor.Sweep(p, d, distance, l.Radius)
	q := p.Add(d.Scale(gone))
	return q, l.Ending(p, q, contact)
}

// Sees reports whether no wall lies between two points at which the robot fits.
func (l *Layout) Sees(p, q Point) bool {
	overlap := p.Distance(q) < 2*l.Radius // of the discs at both
	return overlap || l.clearWay(p, q, 0)
}

// clearWay reports whether a disc can go straight from p to another point.
func (l *Layout) clearWay(p, q Point, radius float64) bool {
	distance := p.Distance(q)
	_, contact := l.Floor.Sweep(p, q.Sub(p).Scale(1/distance), distance, radius)
	return contact == Clear
}

// Crossing returns about how many strides it takes to cross the floor.
func (l *Layout) Crossing(stride float64) float64 { return math.Sqrt(l.Anywhere.Area) / stride }

// GoalDistance returns how far the robot at p is from a goal, as the crow flies.
func (l *Layout) GoalDistance(p Point) float64 {
	least := -l.goalZones.depth(p)
	for i := range l.goals {
		least = min(least, l.goals[i].Distance(p)-l.Radius)
	}
	return least
}

// GoalMiddles yields the middle of each goal.
func (l *Layout) GoalMiddles() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for i := range l.goals {
			if !yield(l.goals[i].At(l.goals[i].Length / 2)) {
				return
			}
		}
		for i := range l.goalZones {
			if !yield(l.goalZones[i].box.middle()) {
				return
			}
		}
	}
}
