package reckoning

import "math"

// port is one side of a node.
type port struct {
	to         int32 // 0 if the robot never went this way
	open, shut int32 // readings
	runs, sum  float32
}

func (p *port) add(q port) {
	p.open += q.open
	p.shut += q.shut
	p.runs += q.runs
	p.sum += q.sum
}

// votes returns the margin of readings that say open, which is most if the robot went through.
func (p *port) votes() int {
	if p.to != 0 {
		return decisiveVotes
	}
	return max(-decisiveVotes, min(int(p.open-p.shut), decisiveVotes))
}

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

// density returns that of reading x after so many cells, each with this variance.
func density(x, cells, variance float64) float64 {
	v := variance * max(cells, 0.5)
	return math.Exp(-(x-cells)*(x-cells)/(2*v)) / math.Sqrt(2*math.Pi*v)
}

// node is a stop.
type node struct {
	ports [Directions]port
	same  int32 // the node that it was merged into, or itself
	mass  int32 // how many nodes the walk found beyond it
	goal  bool
	place
	trail
}

func (n *node) placed() bool { return n.frame != 0 }

// trail is how a node came by its place.
type trail struct {
	parent, depth int32
	// doubt is the expected number of wrong lengths on the way from the root, along each axis.
	doubt [2]float32
}

// graph is a map in the making, and a union-find structure of its nodes. Node 0 is none.
type graph struct {
	nodes    []node
	variance float64
	roots    []int32 // a node of each part that is not yet placed
	path     []int32 // the node of each step
}

// find returns the node that i has been merged into.
func (g *graph) find(i int32) int32 {
	for g.nodes[i].same != i {
		g.nodes[i].same = g.nodes[g.nodes[i].same].same
		i = g.nodes[i].same
	}
	return i
}

func (g *graph) merged(i int32) bool { return g.nodes[i].same != i }

// next returns the node in a direction from node i, or 0.
func (g *graph) next(i int32, direction int) int32 {
	return g.find(g.nodes[i].ports[compass(direction)].to)
}

// unroll builds a tree for each walk.
func unroll(steps []Step, variance float64) *graph {
	g := &graph{nodes: make([]node, 1, len(steps)+1), path: make([]int32, 0, len(steps)), variance: variance}
	parents := []int32{0}
	add := func(parent int32) int32 {
		i := int32(len(g.nodes))
		g.nodes = append(g.nodes, node{same: i, mass: 1})
		parents = append(parents, parent)
		return i
	}
	var at int32
	heading := 0
	for _, s := range steps {
		switch {
		case s.Turn == NoTurn || at == 0:
			at = add(0)
			g.roots = append(g.roots, at)
		case !s.Blocked():
			heading = compass(heading + s.Turn)
			to := g.nodes[at].ports[heading].to
			if to == 0 {
				to = add(at)
			}
			g.join(at, heading, to, s.Cells)
			at = to
		}
		g.path = append(g.path, at)
		g.nodes[at].read(s, heading)
	}
	for i := len(g.nodes) - 1; i > 0; i-- {
		g.nodes[parents[i]].mass += g.nodes[i].mass
	}
	return g
}

// join records a run between two nodes, of so many cells or NaN.
func (g *graph) join(from int32, direction int, to int32, cells float64) {
	out := &g.nodes[from].ports[direction]
	back := &g.nodes[to].ports[opposite(direction)]
	out.to = to
	back.to = from
	if !math.IsNaN(cells) {
		run := port{runs: 1, sum: float32(min(cells, longestRun))}
		out.add(run)
		back.add(run)
	}
}

// read records the readings of a step that arrived at n.
func (n *node) read(s Step, heading int) {
	n.goal = n.goal || s.Goal
	for i, way := range s.Ways {
		switch p := &n.ports[wayDirection(heading, i)]; way {
		case Open:
			p.open++
		case Shut:
			p.shut++
		}
	}
}

// errorRate estimates how often a wall reading is wrong, from the ports whose
// truth is known: those that the robot went through or read many times.
func (g *graph) errorRate() float64 {
	wrong, all := 0.2, 50.0 // the prior
	for i := range int32(len(g.nodes)) {
		if g.merged(i) {
			continue
		}
		for _, p := range g.nodes[i].ports {
			switch {
			case p.to != 0:
				wrong += float64(p.shut)
			case p.open+p.shut > 2:
				wrong += float64(min(p.open, p.shut))
			default:
				continue
			}
			all += float64(p.open + p.shut)
		}
	}
	return max(1e-4, min(wrong/all, 0.4))
}

// component returns the nodes that are connected to i.
func (g *graph) component(i int32) []int32 {
	part := []int32{i}
	seen := map[int32]bool{0: true, i: true}
	for k := 0; k < len(part); k++ {
		for d := range Directions {
			if next := g.next(part[k], d); !seen[next] {
				seen[next] = true
				part = append(part, next)
			}
		}
	}
	return part
}
