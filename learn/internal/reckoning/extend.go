package reckoning

import "math"

// Extend adds a corridor to the tracker's map, by dead reckoning alone. It is a
// stopgap for when [Build] would take too long. s is the step that was last
// observed, which left by a side that the map had no corridor for, and to is the
// pose that it seems to have reached, or NoPose. The tracker then takes the robot to
// be at the corridor's end, which is a new last stop unless to fits.
func (t *Tracker) Extend(side, to Pose, s Step) {
	m := t.m
	cells := int32(min(math.Round(s.Cells), longestRun))
	fits := to != NoPose && to.Heading() == side.Heading() && to.Stop() != side.Stop() && m.Side(to.Turned(Back)).To < 0
	if !fits {
		to = t.addStop(m.Stops[side.Stop()].place().moved(side.Heading(), int(cells)), side.Heading(), s)
	}
	*m.Side(side) = Side{surest, to.Stop(), cells, extensionDoubt}
	*m.Side(to.Turned(Back)) = Side{surest, side.Stop(), cells, extensionDoubt}
	m.pave(&m.Stops[side.Stop()], side.Heading())
	t.look(side.Stop())
	t.look(to.Stop())
	t.belief = append(t.belief[:0], hypothesis{lost, lostChance}, hypothesis{t.locate(to), 1})
}

// addStop adds the stop at which a step arrived with some heading, and returns the pose there.
func (t *Tracker) addStop(at place, heading int, s Step) Pose {
	m := t.m
	stop := Stop{Frame: at.frame, X: at.x, Y: at.y}
	for i, way := range s.Ways {
		stop.Sides[wayDirection(heading, i)] = Side{To: -1, Open: float32(way) * float32(m.readingOdds())}
	}
	stop.Sides[opposite(heading)].Open = surest
	index := int32(len(m.Stops))
	m.Stops = append(m.Stops, stop)
	t.views = append(t.views, [Directions]Pattern{})
	m.enter(index)
	return PoseAt(index, heading)
}
