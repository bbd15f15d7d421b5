package distil

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/sparse"
)

// This file has a graph on a table, and its exact values.

// everywhere is the block of a blind node.
const everywhere = -1

// node serves the states of one block: those with one visible value. A blind node, which
// repeats its action, serves all, so that every edge has somewhere to lead.
type node struct {
	action, block int
	// next has an edge for each observation, in each block that the action can lead to.
	next []int32
	// values and occupancy are by state, from first on.
	first             int
	values, occupancy []float64
	// flow has the discounted visits to each edge, and mass those to the node.
	flow []float64
	mass float64
}

// dot returns the node's value at a belief.
func (n *node) dot(b sparse.Row) (sum float64) {
	for k, s := range b.Index {
		sum += b.P[k] * n.values[int(s)-n.first]
	}
	return sum
}

// row returns some masses of the node's states, in sparse form.
func (n *node) row(masses []float64) (b sparse.Row) {
	for y, p := range masses {
		if p > 0 {
			b.Index = append(b.Index, int32(n.first+y))
			b.P = append(b.P, p)
		}
	}
	return b
}

// graph begins with a blind node for each action.
type graph struct {
	nodes []node
	// starts has the node for each of the table's roots.
	starts []int32
	value  float64
}

func (g *graph) clone() *graph {
	c := &graph{nodes: slices.Clone(g.nodes), starts: slices.Clone(g.starts)}
	for i := range c.nodes {
		if n := &c.nodes[i]; n.block != everywhere {
			n.next = slices.Clone(n.next)
			n.values = slices.Clone(n.values)
		}
	}
	return c
}

// size counts the nodes that an episode can reach.
func (g *graph) size() (size int) {
	for i := range g.nodes {
		if g.nodes[i].mass > 0 {
			size++
		}
	}
	return size
}

// redirect replaces the end of every edge.
func (g *graph) redirect(to []int32) {
	for i, n := range g.starts {
		g.starts[i] = to[n]
	}
	for _, n := range g.nodes {
		for e, next := range n.next {
			n.next[e] = to[next]
		}
	}
}

// blocksAfter returns the blocks that an action can lead to from one, in order.
func (t *tableBuilder) blocksAfter(block, action int) []int {
	key := [2]int{block, action}
	if blocks, known := t.successors[key]; known {
		return blocks
	}
	var blocks []int
	for s := block * t.Hidden; s < (block+1)*t.Hidden; s++ {
		for _, next := range t.Actions[action].Transition.Row(s).Index {
			if x := int(next) / t.Hidden; !t.Terminal[next] && !slices.Contains(blocks, x) {
				blocks = append(blocks, x)
			}
		}
	}
	slices.Sort(blocks)
	t.successors[key] = blocks
	return blocks
}

// edge returns a branch's place among a node's edges.
func (t *tableBuilder) edge(n *node, b sparse.Branch) int {
	j, _ := slices.BinarySearch(t.blocksAfter(n.block, n.action), b.Visible)
	return j*t.Observations + b.Observation
}

// newNode returns a node whose edges all lead to the best blind one.
func (t *tableBuilder) newNode(block, action int) node {
	edges := len(t.blocksAfter(block, action)) * t.Observations
	return node{
		action: action, block: block, first: block * t.Hidden,
		next: slices.Repeat([]int32{t.fallback}, edges), values: make([]float64, t.Hidden),
	}
}

// backUp fills dst with a node's values, given those of its successors.
func (t *tableBuilder) backUp(g *graph, n *node, dst []float64) {
	after := n.values
	if n.block != everywhere {
		after = t.after
		for j, block := range t.blocksAfter(n.block, n.action) {
			t.expect(g, n.action, block, n.next[j*t.Observations:])
		}
	}
	t.Backups(n.first, n.action, after, dst)
	starts := t.Actions[n.action].Transition.Starts
	t.work += float64(int(starts[n.first+len(dst)]-starts[n.first]) + 4*len(dst))
}

// expect fills t.after with the value of arriving in each state of a block.
func (t *tableBuilder) expect(g *graph, action, block int, next []int32) {
	first := block * t.Hidden
	for o := range t.ends {
		end := &g.nodes[next[o]]
		t.ends[o] = end.values[first-end.first:]
	}
	observation := &t.Actions[action].Observation
	for y := range t.Hidden {
		sum := 0.0
		if !t.Terminal[first+y] {
			for k := observation.Starts[first+y]; k < observation.Starts[first+y+1]; k++ {
				sum += observation.P[k] * t.ends[observation.Index[k]][y]
			}
		}
		t.after[first+y] = sum
	}
	t.work += float64(observation.Starts[first+t.Hidden] - observation.Starts[first])
}

// evaluate solves for the values of some of a graph's nodes, by Gauss-Seidel sweeps.
// Once each sweep's change is a multiple of the last, it adds the rest of that geometric
// series at once, which matters for a discount near 1.
func (t *tableBuilder) evaluate(g *graph, nodes []node, tolerance float64) {
	const mostSweeps, leastSlack = 1_000_000, 1e-4
	changes := make([][]float64, len(nodes))
	for i := range nodes {
		changes[i] = make([]float64, len(nodes[i].values))
	}
	for range mostSweeps {
		var largest, greatest, before, across, now float64
		for i := len(nodes) - 1; i >= 0; i-- {
			values, change := nodes[i].values, changes[i]
			fresh := t.fresh[:len(values)]
			t.backUp(g, &nodes[i], fresh)
			for y, v := range fresh {
				d := v - values[y]
				before += change[y] * change[y]
				across += change[y] * d
				now += d * d
				if math.Abs(d) > largest {
					largest = math.Abs(d)
				}
				if math.Abs(v) > greatest {
					greatest = math.Abs(v)
				}
				change[y] = d
				values[y] = v
			}
		}
		const rounding = 1e-14
		if largest <= greatest*max(rounding, tolerance*max(1-t.Discount, leastSlack)) {
			return
		}
		ratio := across / before
		misfit := math.Sqrt(max(0, 1-ratio*across/now)) // the sine of the angle between the changes
		if ratio > 0 && ratio <= t.Discount+rounding && misfit < (1-ratio)/4 {
			for i := range nodes {
				for y, d := range changes[i] {
					nodes[i].values[y] += d * ratio / (1 - ratio)
				}
				clear(changes[i])
			}
		}
	}
}

// occupy works out the discounted visits to each node in each state. They are rough, but
// none that is positive is left at 0.
func (t *tableBuilder) occupy(g *graph) {
	pending := make([][]float64, len(g.nodes))
	for i := range g.nodes {
		n := &g.nodes[i]
		n.mass = 0
		n.occupancy = nil
		n.flow = make([]float64, len(n.next))
	}
	var spreading bool
	arrive := func(i int32, b sparse.Row, mass float64) {
		n := &g.nodes[i]
		if n.occupancy == nil {
			n.occupancy = make([]float64, len(n.values))
			pending[i] = make([]float64, len(n.values))
		}
		mass = max(mass, 1e-30) // so that nothing underflows
		n.mass += mass
		for k, s := range b.Index {
			y := int(s) - n.first
			p := mass * max(b.P[k], 1e-30)
			spreading = spreading || n.occupancy[y] == 0
			n.occupancy[y] += p
			pending[i][y] += p
		}
		t.work += float64(16 * len(b.Index))
	}
	for i, root := range t.roots {
		arrive(g.starts[i], root.Belief, root.P)
	}
	for sweep, moved := 0, 1.0; spreading || sweep < occupancySweeps && moved > occupancyTolerance; sweep++ {
		spreading, moved = false, 0
		for i := len(t.Actions); i < len(g.nodes); i++ {
			n := &g.nodes[i]
			_, branches := t.brancher.Branches(n.row(pending[i]), n.action)
			clear(pending[i])
			for _, b := range branches {
				e := t.edge(n, b)
				n.flow[e] += b.P
				moved += b.P
				arrive(n.next[e], b.Belief, t.Discount*b.P)
			}
		}
	}
}

// survey drops the nodes that no episode reaches, and works out the values of the rest.
func (t *tableBuilder) survey(g *graph, tolerance float64) {
	t.occupy(g)
	number := make([]int32, len(g.nodes))
	var kept []node
	for i, n := range g.nodes {
		number[i] = t.fallback
		if n.mass > 0 || n.block == everywhere {
			number[i] = int32(len(kept))
			kept = append(kept, n)
		}
	}
	g.nodes = kept
	g.redirect(number)
	t.evaluate(g, g.nodes[len(t.Actions):], tolerance)
	g.value = t.startValue(g)
	t.Progress()
}

func (t *tableBuilder) startValue(g *graph) (value float64) {
	for i, root := range t.roots {
		value += root.P * g.nodes[g.starts[i]].dot(root.Belief)
	}
	return value
}
