// Package reckoning maps a world of straight corridors and right-angle turns
// by dead reckoning, and predicts from that map.
//
// Turns are exact but distances are not, so a position on the grid is only a
// hint. The map is therefore a graph of stops. It starts as the tree of all
// that a walk saw, in which a place is new unless the robot has just come from
// it. Stops are then merged wherever their surroundings, and their positions,
// make it likely that they are one. Wall readings are votes, so some may be wrong.
package reckoning

import "math"

// Step is one move and what was read after it.
type Step struct {
	// Turn is in quarter turns to the left, or NoTurn.
	Turn int
	// Ways are to the left, ahead and to the right: 1 open, -1 shut, 0 not read.
	Ways [3]int8
	// Cells is the distance run, or NaN.
	Cells float64
	// Goal is whether it arrived at a goal, which tells that stop from most others.
	Goal bool
}

// NoTurn marks a reading that follows no known move, and so begins a new walk.
const NoTurn = -1

// Blocked reports whether the move went nowhere.
func (s Step) Blocked() bool { return s.Cells < 0.5 }

// side returns the compass direction of the i'th of Ways, for a heading.
func side(heading, i int) int { return (heading + 1 - i) & 3 }

// place is a cell. Parts of a map that were never tied together have different frames.
type place struct{ frame, x, y int32 }

func (p place) moved(direction, cells int) place {
	p.x += int32(cells * [4]int{1, 0, -1, 0}[direction&3])
	p.y += int32(cells * [4]int{0, 1, 0, -1}[direction&3])
	return p
}

// port is one side of a node.
type port struct {
	to         int32 // 0 if the robot never went this way
	open, shut int32 // readings
	runs, sum  float32
}

func (p *port) add(q port) {
	p.open, p.shut, p.runs, p.sum = p.open+q.open, p.shut+q.shut, p.runs+q.runs, p.sum+q.sum
}

// votes returns the margin of readings that say open, which is most if the robot went through.
func (p *port) votes() int {
	if p.to != 0 {
		return decisive
	}
	return max(-decisive, min(int(p.open-p.shut), decisive))
}

const decisive = 3

// length returns the likeliest number of cells to the next node, and the chance
// that it is another.
func (p *port) length(variance float64) (cells int, doubt float64) {
	if p.runs == 0 {
		return 1, 0.5
	}
	mean := float64(p.sum / p.runs)
	nearest := max(1, math.Round(mean))
	other := nearest + math.Copysign(1, mean-nearest)
	if other < 1 {
		return 1, 0
	}
	v := variance / float64(p.runs)
	return int(min(nearest, longestRun)), 1 / (1 + density(mean, nearest, v)/(density(mean, other, v)+1e-300))
}

// longestRun bounds a corridor, in cells.
const longestRun = 1000

// density returns that of reading x after so many cells, each with this variance.
func density(x, cells, variance float64) float64 {
	v := variance * max(cells, 0.5)
	return math.Exp(-(x-cells)*(x-cells)/(2*v)) / math.Sqrt(2*math.Pi*v)
}

// node is a stop.
type node struct {
	ports [4]port // by compass direction
	same  int32   // the node that it was merged into, or itself
	mass  int32   // how many nodes the walk found beyond it
	goal  bool
	place // frame 0 until it is placed
	trail
}

// trail is how a node came by its place.
type trail struct {
	parent, depth int32
	// doubt is the expected number of wrong lengths on the way from the root, along each axis.
	doubt [2]float32
}

// graph is a map in the making. Node 0 is none.
type graph struct {
	nodes    []node
	variance float64
	roots    []int32 // a node of each part that is not yet placed
	path     []int32 // the node of each step
}

func (g *graph) find(i int32) int32 {
	for g.nodes[i].same != i {
		g.nodes[i].same = g.nodes[g.nodes[i].same].same
		i = g.nodes[i].same
	}
	return i
}

// next returns the node in a direction from node i, or 0.
func (g *graph) next(i int32, direction int) int32 { return g.find(g.nodes[i].ports[direction&3].to) }

func (g *graph) add() int32 {
	i := int32(len(g.nodes))
	g.nodes = append(g.nodes, node{same: i, mass: 1})
	return i
}

// unroll builds a tree for each walk.
func unroll(steps []Step, variance float64) *graph {
	g := &graph{nodes: make([]node, 1), variance: variance}
	parents := []int32{0}
	var at int32
	heading := 0
	for _, s := range steps {
		switch {
		case s.Turn == NoTurn || at == 0:
			at, parents = g.add(), append(parents, 0)
			g.roots = append(g.roots, at)
		case !s.Blocked():
			heading = (heading + s.Turn) & 3
			to := g.nodes[at].ports[heading].to
			if to == 0 {
				to, parents = g.add(), append(parents, at)
				g.nodes[at].ports[heading].to, g.nodes[to].ports[heading^2].to = to, at
			}
			if !math.IsNaN(s.Cells) {
				run := port{runs: 1, sum: float32(min(s.Cells, longestRun))}
				g.nodes[at].ports[heading].add(run)
				g.nodes[to].ports[heading^2].add(run)
			}
			at = to
		}
		g.path, g.nodes[at].goal = append(g.path, at), g.nodes[at].goal || s.Goal
		for i, way := range s.Ways {
			g.nodes[at].ports[side(heading, i)].add(port{open: int32(max(way, 0)), shut: int32(max(-way, 0))})
		}
	}
	for i := len(g.nodes) - 1; i > 0; i-- {
		g.nodes[parents[i]].mass += g.nodes[i].mass
	}
	return g
}

// errorRate estimates how often a wall reading is wrong, from the ports whose
// truth is known: those that the robot went through or read many times.
func (g *graph) errorRate() float64 {
	wrong, all := 0.2, 50.0
	for i := range g.nodes {
		if g.nodes[i].same != int32(i) {
			continue
		}
		for _, p := range g.nodes[i].ports {
			if p.to != 0 {
				wrong, all = wrong+float64(p.shut), all+float64(p.open+p.shut)
			} else if p.open+p.shut > 2 {
				wrong, all = wrong+float64(min(p.open, p.shut)), all+float64(p.open+p.shut)
			}
		}
	}
	return max(1e-4, min(wrong/all, 0.4))
}

// component returns the nodes that are connected to i.
func (g *graph) component(i int32) []int32 {
	part, seen := []int32{i}, map[int32]bool{0: true, i: true}
	for k := 0; k < len(part); k++ {
		for d := range 4 {
			if next := g.next(part[k], d); !seen[next] {
				seen[next], part = true, append(part, next)
			}
		}
	}
	return part
}
