// Package route finds a robot's way to a destination, round what the map lacks.
//
// Dijkstra's algorithm runs back from the destination on the map alone, as far as
// it is needed. Its costs guide A* on the map with its obstacles, which then looks
// at little more than the way itself (Silver, "Cooperative Pathfinding", 2005).
// Both can be paused, so no call takes long on a large map.
package route

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/floor"
)

const (
	// The least gap between the robot and a wall, an obstacle or the stairs, in metres.
	wallGap, obstacleGap, stairsGap = 0.02, 0.04, 0.08
	// comfort is the gap, in metres, beyond which a sure robot gains nothing.
	comfort = 0.3
	// A metre counts for this much more with no gap at all, and for stairsCost more by the stairs.
	tightCost, stairsCost = 6, 12
	// stairsComfort is how many times as far as from a wall the robot likes to be from the stairs.
	stairsComfort = 1.6
	// blockedCost is what a metre counts for through an obstacle that is not certain.
	blockedCost = 25
	// greed inflates A*'s estimate, so that it does not try every way of the same length.
	greed = 1.15
	// sliceCells is how many cells one call may expand, which takes about 20 ms.
	sliceCells = 80_000
)

// Destination is where a way may end.
type Destination interface {
	// Boxes cover it.
	Boxes() []geom.Box
	// Penalty is what it costs to end at a point, in metres. It is infinite outside.
	Penalty(p geom.Point) float64
}

// Conditions are what a way must allow for, beside the map.
type Conditions struct {
	Obstacles []geom.Point
	// Doubtful obstacles may be driven through, if there is no other way.
	Doubtful bool
	// Uncertainty is how far the robot may be from where it thinks it is.
	Uncertainty float64
}

// Status is how far a search has come.
type Status uint8

// The states of a search.
const (
	Searching Status = iota
	Found
	NoWay
)

// Planner finds ways to one destination at a time.
type Planner struct {
	floor *floor.Floor
	steps [8]step

	ends     map[int32]float32 // the destination's cells, with their penalties
	backward search
	forward  search
	cameBy   []uint8 // the step by which the forward search reached each cell

	Conditions
	// obstacles has each cell's distance from one, where that is near enough to matter.
	obstacles search
	start     int
	end       int
	total     float32 // of the best way yet, to end
	status    Status
	// Way runs from the start to the destination, once it is Found.
	Way []geom.Point
}

type step struct {
	offset int
	length float32
}

// New returns a planner with no destination.
func New(f *floor.Floor) *Planner {
	p := &Planner{floor: f, ends: map[int32]float32{}, status: NoWay}
	for k, s := range [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
		p.steps[k] = step{s[1]*f.Columns + s[0], float32(f.Side * math.Hypot(float64(s[0]), float64(s[1])))}
	}
	return p
}

// SetDestination forgets any way, and reports whether the robot fits in the destination.
func (p *Planner) SetDestination(d Destination) bool {
	clear(p.ends)
	p.backward.restart(p.floor.Len())
	p.status = NoWay
	p.Way = p.Way[:0]
	for _, box := range d.Boxes() {
		p.floor.Each(box, func(cell int, centre geom.Point) {
			if p.mapGap(cell) < 0 {
				return
			}
			if penalty := float32(d.Penalty(centre)); penalty < unreached {
				p.ends[int32(cell)] = penalty
				p.backward.reach(cell, penalty, 0)
			}
		})
	}
	return len(p.ends) > 0
}

// mapGap returns the room to spare at a cell, by the map. The robot may be there if it is not negative.
func (p *Planner) mapGap(cell int) float64 {
	f := p.floor
	return min(f.Walls.Of(cell)-wallGap, f.Stairs.Of(cell)-stairsGap) - f.Radius
}

func (p *Planner) obstacleGap(cell int) float64 {
	return float64(p.obstacles.costs[cell]) - obstacleGap - p.floor.Radius
}

// gap is mapGap with the obstacles that are certain.
func (p *Planner) gap(cell int) float64 {
	if p.Doubtful {
		return p.mapGap(cell)
	}
	return min(p.mapGap(cell), p.obstacleGap(cell))
}

// allowed reports whether the robot may step between cells with these gaps. Where
// it should not be, it may still move away.
func (p *Planner) allowed(from, to float64) bool {
	return min(from, to) >= 0 || to > from && from > -p.floor.Radius-stairsGap
}

// cost returns what a metre counts for at a cell with some gap, for a robot that likes a wider one.
func (p *Planner) cost(cell int, gap, liked float64) float32 {
	tight := max(0, 1-gap/liked)
	steep := max(0, 1-(p.floor.Stairs.Of(cell)-p.floor.Radius)/(stairsComfort*liked))
	return float32(1 + tightCost*tight*tight + stairsCost*steep*steep)
}

// Begin starts the search for a way from a point. [Planner.Advance] does the work.
func (p *Planner) Begin(from geom.Point, c Conditions) {
	p.Conditions = c
	p.stamp()
	p.start = p.floor.Index(from)
	p.forward.restart(p.floor.Len())
	p.forward.reach(p.start, 0, 0)
	if p.cameBy == nil {
		p.cameBy = make([]uint8, p.floor.Len())
	}
	p.total = unreached
	p.status = Searching
}

// stamp finds the distances from the obstacles.
func (p *Planner) stamp() {
	s := &p.obstacles
	s.restart(p.floor.Len())
	reach := p.floor.Radius + obstacleGap + comfort
	for _, at := range p.Obstacles {
		p.floor.Each(geom.Box{Min: at, Max: at}.Grow(reach), func(cell int, centre geom.Point) {
			way := centre.Sub(at)
			square := float32(way.Dot(way))
			if s.costs[cell] == unreached && square < float32(reach*reach) {
				s.touched = append(s.touched, int32(cell))
				s.costs[cell] = square
			} else if s.costs[cell] != unreached {
				s.costs[cell] = min(s.costs[cell], square)
			}
		})
	}
	for _, cell := range s.touched {
		s.costs[cell] = float32(math.Sqrt(float64(s.costs[cell])))
	}
}

// Advance does a slice of the search, if one is under way.
func (p *Planner) Advance() Status {
	for work := 0; p.status == Searching && work < sliceCells; work++ {
		switch {
		case len(p.backward.open) > 0 && p.backward.open[0].priority < p.backward.costs[p.start]:
			p.expandBackward()
		case p.backward.costs[p.start] == unreached:
			p.finish()
		case len(p.forward.open) > 0 && p.forward.open[0].priority < p.total:
			p.expandForward()
		default:
			p.finish()
		}
	}
	return p.status
}

func (p *Planner) expandBackward() {
	e, current := p.backward.pop()
	if !current {
		return
	}
	cell := int(e.cell)
	gap := p.mapGap(cell)
	cost := p.cost(cell, gap, comfort)
	for _, s := range p.steps {
		before := cell + s.offset
		if through := e.cost + cost*s.length; through < p.backward.costs[before] && p.allowed(p.mapGap(before), gap) {
			p.backward.reach(before, through, 0)
		}
	}
}

// estimate returns the cost from a cell to the destination, by the map, or a lower bound on it.
func (p *Planner) estimate(cell int) float32 {
	if len(p.backward.open) > 0 {
		return min(p.backward.costs[cell], p.backward.open[0].priority)
	}
	return p.backward.costs[cell]
}

func (p *Planner) expandForward() {
	e, current := p.forward.pop()
	if !current {
		return
	}
	cell := int(e.cell)
	// With an inflated estimate, better ways to the cell would have it expanded again and again, for little gain.
	p.forward.costs[cell] = 0
	gap := p.gap(cell)
	if penalty, isEnd := p.ends[e.cell]; isEnd && gap >= 0 && e.cost+penalty < p.total {
		p.end = cell
		p.total = e.cost + penalty
	}
	for k, s := range p.steps {
		next := cell + s.offset
		if p.forward.costs[next] <= e.cost+s.length || !p.allowed(gap, p.gap(next)) {
			continue
		}
		obstacleGap := p.obstacleGap(next)
		cost := max(p.cost(next, p.mapGap(next), comfort+p.Uncertainty), p.cost(next, obstacleGap, comfort))
		if obstacleGap < 0 {
			cost += blockedCost
		}
		estimate := p.estimate(next)
		if estimate < unreached && p.forward.reach(next, e.cost+cost*s.length, greed*estimate) {
			p.cameBy[next] = uint8(k)
		}
	}
}

func (p *Planner) finish() {
	p.Way = p.Way[:0]
	p.status = NoWay
	if p.total == unreached {
		return
	}
	p.status = Found
	for cell := p.end; cell != p.start; cell -= p.steps[p.cameBy[cell]].offset {
		p.Way = append(p.Way, p.floor.Centre(cell))
	}
	p.Way = append(p.Way, p.floor.Centre(p.start))
	slices.Reverse(p.Way)
}

// Follow drops the part of the way that a robot has passed, and returns how far it is from the rest.
func (p *Planner) Follow(at geom.Point) float64 {
	nearest := 0
	for k, q := range p.Way {
		if distance := at.Distance(q); distance < at.Distance(p.Way[nearest]) {
			nearest = k
		} else if distance > at.Distance(p.Way[nearest])+p.floor.Radius {
			break
		}
	}
	p.Way = slices.Delete(p.Way, 0, nearest)
	return at.Distance(p.Way[0])
}

// Waypoint returns the farthest point of the way, within a reach, to which the robot
// can drive straight with about the room that the way itself has.
func (p *Planner) Waypoint(from geom.Point, reach float64) geom.Point {
	f := p.floor
	roomAt := func(q geom.Point) float64 { return min(p.mapGap(f.Index(q)), p.obstacleGap(f.Index(q))) }
	waypoint := p.Way[0]
	needed := min(roomAt(from), comfort+p.Uncertainty)
	for _, q := range p.Way[1:] {
		distance := from.Distance(q)
		needed = min(needed, roomAt(q))
		if distance > f.Radius && waypoint != p.Way[0] {
			for gone := f.Side; gone < distance; gone += f.Side {
				if roomAt(from.Add(q.Sub(from).Scale(gone/distance))) < needed-max(f.Side/2, needed/4) {
					return waypoint
				}
			}
		}
		waypoint = q
		if distance > reach {
			break
		}
	}
	return waypoint
}
