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
	patterns Pattern // how common each is, over all cells
	arrivals []Pose  // those that a move can end in
	// coverage is the chance that a robot that is put down anywhere is on the map.
	coverage float64
}

// Stop is a place where the robot stops.
type Stop struct {
	Frame, X, Y int32
	Sides       [Directions]Side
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

// LargestPart returns the stops of the largest part, which come first.
func (m *Map) LargestPart() []Stop {
	if end := slices.IndexFunc(m.Stops, func(s Stop) bool { return s.Frame != m.Stops[0].Frame }); end >= 0 {
		return m.Stops[:end]
	}
	return m.Stops
}

// Side returns the side that a pose faces.
func (m *Map) Side(p Pose) *Side { return &m.Stops[p.Stop()].Sides[p.Heading()] }

// IsOpen reports whether a pose more likely faces a corridor than a wall.
func (m *Map) IsOpen(p Pose) bool { return m.Side(p).Open > 0 }

// Beyond returns the pose at the end of the corridor that p faces, or NoPose if it was never taken.
func (m *Map) Beyond(p Pose) Pose {
	if to := m.Side(p).To; to >= 0 {
		return PoseAt(to, p.Heading())
	}
	return NoPose
}

// Build maps the world of some steps, whose distances have the given variance
// for each cell. It also returns the stop that each step arrived at, or -1.
func Build(steps []Step, variance float64) (_ *Map, path []int32) {
	g := unroll(steps, variance)
	m := &merger{judge: newJudge(g), at: map[place][]int32{}}
	m.placeAll()
	m.layOut()
	m.mergeTwins()
	nodes := g.worthKeeping(m.layOut())

	result := &Map{Variance: variance, Errors: g.errorRate()}
	result.Blocked, result.Backed = habits(steps)
	path = result.record(g, nodes)
	result.index()
	return result, path
}

// worthKeeping returns the nodes of some parts, the largest part first. Small parts
// that fit nowhere are mostly copies of what is mapped elsewhere. But one may be all
// that is known of the goal, or of where the robot is now.
func (g *graph) worthKeeping(parts [][]int32) (nodes []int32) {
	slices.SortStableFunc(parts, func(a, b []int32) int { return len(b) - len(a) })
	withGoal := slices.IndexFunc(parts, func(part []int32) bool {
		return slices.ContainsFunc(part, func(n int32) bool { return g.nodes[n].goal })
	})
	for i, part := range parts {
		large := i < largestParts || len(part) >= leastPart
		if (large || i == withGoal || slices.Contains(part, g.find(g.path[len(g.path)-1]))) && len(nodes) < mostStops {
			nodes = append(nodes, part...)
		}
	}
	return nodes
}

// habits estimates [Map.Blocked] and [Map.Backed].
func habits(steps []Step) (blocked, backed float64) {
	for i := 1; i < len(steps); i++ {
		if steps[i].Blocked() && steps[i].Turn != NoTurn {
			blocked++
		} else if steps[i].Turn == Back && slices.Contains(steps[i-1].Ways[:], Open) {
			backed++
		}
	}
	n := float64(len(steps) + 1)
	return min(1, 3*(blocked+0.01)/n), min(1, 3*(backed+0.1)/n)
}

// readingOdds returns the log odds that one reading gives a way.
func (m *Map) readingOdds() float64 { return math.Log(1/m.Errors - 1) }

// record makes stops of some nodes, and returns g's path through them.
func (m *Map) record(g *graph, nodes []int32) (path []int32) {
	stopOf := slices.Repeat([]int32{-1}, len(g.nodes))
	for i, n := range nodes {
		stopOf[n] = int32(i)
	}
	for _, i := range nodes {
		n := &g.nodes[i]
		stop := Stop{Frame: n.frame, X: n.x, Y: n.y}
		for d, p := range n.ports {
			if to := stopOf[g.next(i, d)]; to >= 0 {
				cells, doubt := g.corridorLength(i, d)
				stop.Sides[d] = Side{surest, to, int32(cells), float32(min(doubt, 0.5))}
			} else {
				odds := float64(p.open-p.shut) * m.readingOdds()
				stop.Sides[d] = Side{To: -1, Open: float32(max(-surest, min(odds, surest)))}
			}
		}
		m.Stops = append(m.Stops, stop)
	}
	for _, n := range g.path {
		path = append(path, stopOf[g.find(n)])
	}
	return path
}

// corridorLength is [port.length] once the nodes are laid out, when a loop of surer
// corridors may outvote this one's own readings.
func (g *graph) corridorLength(i int32, direction int) (cells int, doubt float64) {
	const sure, outvoted = 0.01, 0.2 // doubts
	from, to := &g.nodes[i], &g.nodes[g.next(i, direction)]
	cells, doubt = from.ports[direction].length(g.variance)
	for _, other := range [...]int{cells - 1, cells + 1} {
		if other > 0 && doubt > sure && from.moved(direction, other) == to.place {
			return other, outvoted
		}
	}
	return cells, doubt
}

// index derives what tracking needs.
func (m *Map) index() {
	m.cells = grid{}
	m.patterns = Pattern{2, 2, 4, 2, 2, 2, 2, 1} // the prior, in counts
	taken := 0.0
	for i := range m.Stops {
		m.enter(int32(i))
		for d, s := range m.Stops[i].Sides {
			if s.Open > 0 {
				m.patterns[m.Stops[i].view(opposite(d)).likeliest()]++
			}
			if s.To >= 0 {
				taken++
				m.patterns[straight] += float64(s.Cells - 1)
			}
		}
	}
	for i := range m.Stops {
		m.pave(&m.Stops[i], 0)
		m.pave(&m.Stops[i], 1)
	}
	m.patterns.normalise()
	// Each way that was never taken may hide several stops.
	m.coverage = math.Pow(taken/float64(len(m.arrivals)+1), 6)
}
