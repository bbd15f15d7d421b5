package geom

import (
	"iter"
	"math"
	"slices"
)

// maxCutOff is the largest share of the start that may have no way to a goal. A
// nook behind the furniture is left out of the start, but more than this is a
// mistake in the plan, and leaving it out would flatter every result.
const maxCutOff = 0.5

// findSpaces finds where the robot can be and where it starts, and checks that it
// can get from there to a goal.
func (l *Layout) findSpaces() error {
	space := Space{floor: l.Floor, radius: l.Radius, zones: slices.Concat(l.goalZones, l.stairZones)}
	whole := space.cover()
	if whole == nil {
		return Faultf("walls", "there is no space for a robot of radius %g m; widen the room or lower robot.radius", l.Radius)
	}
	if !l.canArrive() {
		return l.goalFault()
	}
	connected := l.connected()
	l.Anywhere = whole.restrict(connected)

	key, start := "goals", whole
	l.Start = l.Anywhere
	if l.StartRegion != nil {
		key = "start.region"
		sides, err := simplePolygon(key, l.StartRegion, anticlockwise)
		if err != nil {
			return err
		}
		space.region = newFloor(plainWalls(sides), BoxOf(l.StartRegion...), 0)
		start = space.cover()
		if start == nil {
			return Faultf(key, "there is no space in it for a robot of radius %g m", l.Radius)
		}
		l.Start = start.restrict(connected)
	}

	share := 1.0
	if l.Anywhere != nil && l.Start != nil {
		share = 1 - l.Start.Area/start.Area
		l.CutOff = max(0, whole.Area-l.Anywhere.Area)
	}
	// A map may be mostly floor that its maker saw, and no robot can enter.
	if share == 1 || share > maxCutOff && l.Map == nil {
		return Faultf(key, "%.0f%% of the start is walled off from the goals, for a robot of radius %g m; "+
			"open a way past the walls and stairs, lower robot.radius, or give a start.region on the goals' side",
			100*share, l.Radius)
	}
	return nil
}

// goalFault says why the robot can arrive at no goal, by the example of one.
func (l *Layout) goalFault() error {
	const cannot = "a robot of radius %g m cannot touch any goal: "
	if len(l.goalZones) == 0 {
		return Faultf("goals", cannot+"an obstacle, a corner or stairs keep it from %v", l.Radius, &l.goals[0])
	}
	box := l.goalZones[0].box
	toMillimetres := func(x float64) float64 { return math.Round(1000*x) / 1000 }
	centre := Point{toMillimetres((box.Min.X + box.Max.X) / 2), toMillimetres((box.Min.Y + box.Max.Y) / 2)}
	switch depth := l.Floor.Depth(centre); {
	case depth <= 0:
		return Faultf("goals", cannot+"the one at %v lies in a wall or an obstacle; move it to open floor", l.Radius, centre)
	case depth < l.Radius:
		return Faultf("goals", cannot+"the one at %v is too near a wall; move it, or enlarge it", l.Radius, centre)
	}
	return Faultf("goals", cannot+"stairs cover the one at %v", l.Radius, centre)
}

// restrict returns the part of s that is connected, or nil if there is none.
func (s *Space) restrict(connected func(Point) bool) *Space {
	if connected == nil {
		return s
	}
	part := *s
	part.connected = connected
	return part.cover()
}

func (l *Layout) canArrive() bool {
	for p := range l.goalSamples() {
		if l.arrives(p) {
			return true
		}
	}
	return false
}

// arrives reports whether the robot can stand at p, and has then reached a goal.
func (l *Layout) arrives(p Point) bool {
	contact, fits := l.Place(p)
	return fits && (contact == Goal || contact == InGoal)
}

// goalSamples yields positions all along the goal stretches and all over the goal
// zones. The robot need not fit there.
func (l *Layout) goalSamples() iter.Seq[Point] {
	const perStretch, perSide = 256, 64
	return func(yield func(Point) bool) {
		for i := range l.goals {
			goal := &l.goals[i]
			for k := range perStretch + 1 {
				if !yield(goal.At(goal.Length * float64(k) / perStretch).Add(goal.Left().Scale(l.Radius))) {
					return
				}
			}
		}
		for i := range l.goalZones {
			z := &l.goalZones[i]
			step := z.box.Size().Scale(1.0 / perSide)
			for k := range perSide * perSide {
				p := z.box.Min.Add(Point{step.X * (float64(k%perSide) + 0.5), step.Y * (float64(k/perSide) + 0.5)})
				if z.holds(p) && !yield(p) {
					return
				}
			}
		}
	}
}

// connected returns the test of whether a position has a way to a goal, or nil
// if all have.
func (l *Layout) connected() func(Point) bool {
	if l.Map != nil {
		// The field misses the narrowest gaps, which on a map are its noise.
		return l.Field().reaches
	}
	if len(l.stairZones) == 0 && l.Floor.hasNoNarrowGap(2*l.Radius) {
		return nil
	}
	tree := newQuadtree(l.Floor.Box, l.Radius/finestPerRadius, func(p Point) float64 {
		return min(l.Floor.Depth(p)-l.Radius, -l.stairZones.depth(p))
	})
	// Components that hold no position for certain are artefacts of the squares.
	cutOff := tree.certainComponents()
	for p := range l.goalSamples() {
		if component := tree.component(p); cutOff[component] && l.arrives(p) {
			delete(cutOff, component)
		}
	}
	if len(cutOff) == 0 {
		return nil
	}
	return func(p Point) bool { return !cutOff[tree.component(p)] }
}

// hasNoNarrowGap reports that any two walls but neighbours are over a width apart, so
// that no gap can stop a disc. It tries only a few walls.
func (f *Floor) hasNoNarrowGap(width float64) bool {
	if len(f.Walls) > fewWalls {
		return false
	}
	for i := range f.Walls {
		for j := range i {
			a, b := &f.Walls[i].Segment, &f.Walls[j].Segment
			// Two polygons that share a corner have other walls there, which start together.
			neighbours := a.To == b.From || b.To == a.From
			if !neighbours && a.gap(b) <= width {
				return false
			}
		}
	}
	return true
}
