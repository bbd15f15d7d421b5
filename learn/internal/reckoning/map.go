package reckoning

import (
	"math"
	"slices"
)

// Map is a learned floor plan.
type Map struct {
	Stops []Stop
	// Variance is that of one cell's distance, in cells squared.
	Variance float64
	// Errors is the chance that one wall reading is wrong.
	Errors float64
	// Blocked and Backed are how readily the robot drives into a wall, and
	// turns back where it need not, compared with taking an open way.
	Blocked, Backed float64

	cells    grid
	patterns pattern   // how common each is, over all cells
	arrivals []arrival // the ways to be at a stop
	coverage float64
}

// Stop is a place where the robot stops.
type Stop struct {
	Frame, X, Y int32
	Sides       [4]Side // by compass direction
}

// Side is one side of a Stop.
type Side struct {
	// Open is the log of the odds that it is.
	Open float32
	// To is the next stop, or -1 if the robot never went this way. It is Cells
	// away, or with the chance Doubt one more or less.
	To, Cells int32
	Doubt     float32
}

func (s *Stop) place() place { return place{s.Frame, s.X, s.Y} }

// Doubtful reports whether the stop has a way that was never taken, and that
// more readings may yet show to be a wall.
func (s *Stop) Doubtful() bool {
	return slices.ContainsFunc(s.Sides[:], func(s Side) bool { return s.Open > 0 && s.Open < surest })
}

// Build maps the world of some steps, whose distances have the given variance
// for each cell. It also returns the stop that each step arrived at, or -1.
func Build(steps []Step, variance float64) (_ *Map, path []int32) {
	g := unroll(steps, variance)
	m := &merger{judge: newJudge(g), at: map[place][]int32{}}
	m.run()
	m.layOut()
	m.mergeTwins()
	parts := m.layOut()

	// Scraps that fit nowhere are mostly copies of what is mapped elsewhere. But
	// one may be all that is known of the goal, or of where the robot is now.
	const scrap, mostStops = 12, 200_000
	slices.SortStableFunc(parts, func(a, b []int32) int { return len(b) - len(a) })
	var kept []int32
	first := slices.IndexFunc(parts, func(part []int32) bool {
		return slices.ContainsFunc(part, func(n int32) bool { return g.nodes[n].goal })
	})
	for i, part := range parts {
		if (i < 4 || len(part) >= scrap || i == first || slices.Contains(part, g.find(g.path[len(steps)-1]))) && len(kept) < mostStops {
			kept = append(kept, part...)
		}
	}
	result := &Map{Variance: variance, Errors: g.errorRate()}
	result.Blocked, result.Backed = habits(steps)
	path = result.record(g, kept)
	result.index()
	return result, path
}

func habits(steps []Step) (blocked, backed float64) {
	for i := 1; i < len(steps); i++ {
		if steps[i].Blocked() && steps[i].Turn != NoTurn {
			blocked++
		} else if steps[i].Turn == 2 && slices.Contains(steps[i-1].Ways[:], 1) {
			backed++
		}
	}
	n := float64(len(steps) + 1)
	return min(1, 3*(blocked+0.01)/n), min(1, 3*(backed+0.1)/n)
}

const surest = 12 // the greatest log odds

// record makes stops of some nodes, and returns g's path through them.
func (m *Map) record(g *graph, nodes []int32) (path []int32) {
	number := slices.Repeat([]int32{-1}, len(g.nodes))
	for i, n := range nodes {
		number[n] = int32(i)
	}
	for _, i := range nodes {
		n := &g.nodes[i]
		stop := Stop{Frame: n.frame, X: n.x, Y: n.y}
		for d, p := range n.ports {
			stop.Sides[d] = Side{To: -1, Open: float32(max(-surest, min(float64(p.open-p.shut)*math.Log(1/m.Errors-1), surest)))}
			to := number[g.next(i, d)]
			if to < 0 {
				continue
			}
			cells, doubt := p.length(g.variance)
			// A loop of surer corridors outvotes this one's own readings.
			for _, other := range [...]int{cells - 1, cells + 1} {
				if there := &g.nodes[g.next(i, d)]; other > 0 && doubt > 0.01 && n.moved(d, other) == there.place {
					cells, doubt = other, 0.2
				}
			}
			stop.Sides[d] = Side{surest, to, int32(cells), float32(min(doubt, 0.5))}
		}
		m.Stops = append(m.Stops, stop)
	}
	for _, n := range g.path {
		path = append(path, number[g.find(n)])
	}
	return path
}

// Unknown returns how many sides are not known of the first cell that has any,
// along a way out of a stop. It is 0 if the walls around tell where that way ends.
func (m *Map) Unknown(stop int32, direction int) (sides int) {
	for k := 1; k <= longestRun; k++ {
		open := m.cells[m.Stops[stop].place().moved(direction, k)].open
		for turn := -1; turn <= 1; turn++ {
			if open[(direction+turn)&3] == 0 {
				sides++
			}
		}
		if sides > 0 || open[direction] < 0 || open[direction^1] > 0 || open[direction^3] > 0 {
			break
		}
	}
	return sides
}

// cell is what is known of one square of the grid.
type cell struct {
	open [4]float32 // log odds
	stop int32      // 1 + the index of its stop, or 0
	seen bool       // whether the robot has been in it
}

// grid is the cells of which anything is known.
type grid map[place]cell

// set records a cell's sides, which are its neighbours' too.
func (g grid) set(p place, c cell) {
	c.seen = true
	g[p] = c
	for d, open := range c.open {
		if next := g[p.moved(d, 1)]; !next.seen {
			next.open[d^2] = open
			g[p.moved(d, 1)] = next
		}
	}
}

// corridor returns a cell that is run through along a direction.
func corridor(direction int, sureness float32) (c cell) {
	c.open = [4]float32{-sureness, -sureness, -sureness, -sureness}
	c.open[direction&3], c.open[direction&3^2] = sureness, sureness
	return c
}

// arrival is a stop and the heading in which the robot can arrive at it.
type arrival struct {
	stop    int32
	heading int
}

// index derives what tracking needs.
func (m *Map) index() {
	linked := 0.0
	m.cells, m.patterns = grid{}, pattern{2, 2, 4, 2, 2, 2, 2, 1}
	for i := range m.Stops {
		m.enter(int32(i))
		for d, s := range m.Stops[i].Sides {
			if s.Open > 0 {
				m.patterns[m.Stops[i].view(d^2).likeliest()]++
			}
			if s.To >= 0 {
				linked++
				m.patterns[straight] += float64(s.Cells - 1)
			}
		}
	}
	for i := range m.Stops {
		m.pave(&m.Stops[i], 0)
		m.pave(&m.Stops[i], 1)
	}
	m.patterns.normalise()
	m.coverage = math.Pow(linked/float64(len(m.arrivals)+1), 6)
}

// gridSureness bounds the log odds of a wall on the grid, where a place may be off by a slip.
const gridSureness = 4

// enter puts a stop on the grid, and lists the ways to arrive at it.
func (m *Map) enter(i int32) {
	stop, c := &m.Stops[i], cell{stop: i + 1}
	for d, s := range stop.Sides {
		if c.open[d] = max(-gridSureness, min(s.Open, gridSureness)); s.Open > 0 {
			m.arrivals = append(m.arrivals, arrival{i, d ^ 2})
		}
	}
	if m.cells[stop.place()].stop == 0 {
		m.cells.set(stop.place(), c)
	}
}

// pave puts the corridor from one side of a stop on the grid.
func (m *Map) pave(stop *Stop, direction int) {
	for s, k := stop.Sides[direction], 1; s.To >= 0 && k < int(s.Cells) && len(m.cells) < 1<<21; k++ {
		if p := stop.place().moved(direction, k); !m.cells[p].seen {
			m.cells.set(p, corridor(direction, gridSureness))
		}
	}
}
