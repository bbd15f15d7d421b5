package reckoning

import "math"

// Extend adds a corridor to the tracker's map, by dead reckoning alone. It is a
// stopgap for when [Build] would take too long. s is the step that was last
// observed, which left by a side that the map had no corridor for, and to is the
// pose that it seems to have reached, or -1. The tracker then takes the robot to be
// at the corridor's end, which is a new last stop unless to fits.
func (t *Tracker) Extend(from, to int32, s Step) {
	m, direction, cells := t.m, int(from&3), int(min(math.Round(s.Cells), longestRun))
	here, there := from/4, to/4
	if to < 0 || int(to&3) != direction || there == here || m.Stops[there].Sides[direction^2].To >= 0 {
		p := m.Stops[here].place().moved(direction, cells)
		stop := Stop{Frame: p.frame, X: p.x, Y: p.y}
		for i, way := range s.Ways {
			stop.Sides[side(direction, i)] = Side{To: -1, Open: float32(way) * float32(math.Log(1/m.Errors-1))}
		}
		stop.Sides[direction^2].Open = surest
		there, m.Stops, t.views = int32(len(m.Stops)), append(m.Stops, stop), append(t.views, [4]pattern{})
		m.enter(there)
	}
	const doubt = 0.02
	m.Stops[here].Sides[direction] = Side{surest, there, int32(cells), doubt}
	m.Stops[there].Sides[direction^2] = Side{surest, here, int32(cells), doubt}
	m.pave(&m.Stops[here], direction)
	t.look(here)
	t.look(there)
	t.guesses = append(t.guesses[:0], guess{lost, astray}, guess{t.poseAt(there, direction), 1})
}
