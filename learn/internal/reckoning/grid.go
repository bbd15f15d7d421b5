package reckoning

// cell is what is known of one square of the grid.
type cell struct {
	open [Directions]float32 // log odds
	stop int32               // 1 + the index of its stop, or 0
	seen bool                // whether the robot has been in it
}

// grid is the cells of which anything is known.
type grid map[place]cell

// set records a cell's sides, which are its neighbours' too.
func (g grid) set(p place, c cell) {
	c.seen = true
	g[p] = c
	for d, open := range c.open {
		if next := g[p.moved(d, 1)]; !next.seen {
			next.open[opposite(d)] = open
			g[p.moved(d, 1)] = next
		}
	}
}

// corridor returns a cell that is run through along a direction.
func corridor(direction int, sureness float32) (c cell) {
	c.open = [...]float32{-sureness, -sureness, -sureness, -sureness}
	c.open[direction] = sureness
	c.open[opposite(direction)] = sureness
	return c
}

// enter puts a stop on the grid, and lists the ways to arrive at it.
func (m *Map) enter(i int32) {
	stop := &m.Stops[i]
	c := cell{stop: i + 1}
	for d, s := range stop.Sides {
		c.open[d] = max(-gridSureness, min(s.Open, gridSureness))
		if s.Open > 0 {
			m.arrivals = append(m.arrivals, PoseAt(i, opposite(d)))
		}
	}
	if m.cells[stop.place()].stop == 0 {
		m.cells.set(stop.place(), c)
	}
}

// pave puts the corridor from one side of a stop on the grid.
func (m *Map) pave(stop *Stop, direction int) {
	side := stop.Sides[direction]
	if side.To < 0 {
		return
	}
	for k := 1; k < int(side.Cells) && len(m.cells) < mostGridCells; k++ {
		if p := stop.place().moved(direction, k); !m.cells[p].seen {
			m.cells.set(p, corridor(direction, gridSureness))
		}
	}
}

// Unknown returns how many sides are not known of the first cell that has any,
// along the way that a pose faces. It is 0 if the walls around tell where that way ends.
func (m *Map) Unknown(p Pose) (sides int) {
	for k := 1; k <= longestRun; k++ {
		c := m.cells[m.Stops[p.Stop()].place().moved(p.Heading(), k)]
		open := func(turn int) float32 { return c.open[compass(p.Heading()+turn)] }
		for _, turn := range WayTurns {
			if open(turn) == 0 {
				sides++
			}
		}
		if sides > 0 || open(Forward) < 0 || open(Left) > 0 || open(Right) > 0 {
			break
		}
	}
	return sides
}

// walk is the grid of what the present walk has seen, in a frame of its own.
type walk struct {
	cells   grid
	at      place
	heading int
	begun   bool // whether it has had a reading
}

func (w *walk) reset() {
	clear(w.cells)
	*w = walk{cells: w.cells}
}

// add records a step that ran so many cells. New readings replace old ones,
// which a slip may have put in the wrong cell.
func (w *walk) add(s Step, cells int) {
	if len(w.cells) > mostWalkedCells {
		clear(w.cells)
	}
	if cells > 0 {
		w.heading = compass(w.heading + s.Turn)
		w.cells.set(w.at, w.stopOpenTo(w.heading))
		for k := 1; k < cells; k++ {
			w.cells.set(w.at.moved(w.heading, k), corridor(w.heading, walkSureness))
		}
		w.at = w.at.moved(w.heading, cells)
	}
	here := w.stopOpenTo(opposite(w.heading))
	for i, way := range s.Ways {
		if way != Unread {
			here.open[wayDirection(w.heading, i)] = walkSureness * float32(way)
		}
	}
	w.cells.set(w.at, here)
	w.begun = true
}

// stopOpenTo returns the robot's cell, marked as a stop that is open in a direction.
func (w *walk) stopOpenTo(direction int) cell {
	c := w.cells[w.at]
	c.open[direction] = walkSureness
	c.stop = 1
	return c
}
