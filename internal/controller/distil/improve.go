package distil

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/sparse"
)

// This file improves a graph on a table. A change is judged by the present occupancies,
// which it will itself alter, so each set of changes is evaluated before it is kept.

func (t *tableBuilder) spent() bool { return t.work > t.Effort*tableWork || t.ctx.Err() != nil }

// improve returns the best graph within the limit that it finds from g, or else best.
func (t *tableBuilder) improve(g, best *graph) *graph {
	for previous := math.Inf(-1); ; previous = g.value {
		if !t.spent() {
			g = t.change(g)
		}
		g = t.shrink(g)
		if g.value > best.value {
			best = g
		}
		if t.spent() || g.value-previous <= leastRoundGain*t.scale {
			return t.simplify(best)
		}
	}
}

// members lists the nodes that serve each block.
func (t *tableBuilder) members(g *graph) [][]int32 {
	members := make([][]int32, t.States()/t.Hidden)
	for i, n := range g.nodes {
		for block := range members {
			if n.block == block || n.block == everywhere {
				members[block] = append(members[block], int32(i))
			}
		}
	}
	return members
}

// best returns the best of some nodes at a belief, but for one, and its value.
func (t *tableBuilder) best(g *graph, among []int32, b sparse.Row, except int) (best int32, value float64) {
	value = math.Inf(-1)
	for _, i := range among {
		if v := g.nodes[i].dot(b); v > value && int(i) != except {
			best, value = i, v
		}
	}
	t.work += float64(len(among) * (4 + len(b.Index)))
	return best, value
}

// change is a new end for an edge.
type change struct {
	// from is the edge's node, or -1 for a start.
	from, edge int
	mass       float64
	belief     sparse.Row
	// to is the new end, unless that is a node to be added.
	to    int32
	added *node
	gain  float64
}

func (c *change) end(g *graph) *int32 {
	if c.from < 0 {
		return &g.starts[c.edge]
	}
	return &g.nodes[c.from].next[c.edge]
}

// edges lists those that are taken, with the belief on each, heaviest first.
func (t *tableBuilder) edges(g *graph) (edges []change) {
	for i, root := range t.roots {
		edges = append(edges, change{from: -1, edge: i, mass: root.P, belief: root.Belief})
	}
	for i := len(t.Actions); i < len(g.nodes); i++ {
		n := &g.nodes[i]
		_, branches := t.brancher.Branches(n.row(n.occupancy), n.action)
		for _, b := range branches {
			edges = append(edges, change{from: i, edge: t.edge(n, b), mass: t.Discount * b.P, belief: cloneRow(b.Belief)})
		}
	}
	slices.SortStableFunc(edges, func(a, b change) int { return cmp.Compare(b.mass, a.mass) })
	return edges
}

// propose lists changes, best first: for each edge the best node that there is and, for
// the heaviest, a new one if that is much better.
func (t *tableBuilder) propose(g *graph) []change {
	members := t.members(g)
	edges := t.edges(g)
	began := t.work
	for i := 0; i < len(edges) && t.work < began+roundWork && t.ctx.Err() == nil; i++ {
		e := &edges[i]
		to, value := t.best(g, members[int(e.belief.Index[0])/t.Hidden], e.belief, -1)
		e.to = to
		e.gain = e.mass * (value - g.nodes[*e.end(g)].dot(e.belief))
	}
	for i := 0; i < len(edges) && t.work < began+2*roundWork && t.ctx.Err() == nil; i++ {
		e := &edges[i]
		added, value := t.lookAhead(g, members, e.belief)
		if gain := e.mass * (value - g.nodes[*e.end(g)].dot(e.belief)); gain > 2*e.gain+leastGain*t.scale {
			e.added = &added
			e.gain = gain
		}
	}
	edges = slices.DeleteFunc(edges, func(e change) bool { return e.gain <= leastGain*t.scale })
	slices.SortStableFunc(edges, func(a, b change) int { return cmp.Compare(b.gain, a.gain) })
	return edges
}

// lookAhead returns the best new node at a belief whose edges lead to the present ones.
func (t *tableBuilder) lookAhead(g *graph, members [][]int32, belief sparse.Row) (best node, value float64) {
	value = math.Inf(-1)
	for a := range t.Actions {
		n := t.newNode(int(belief.Index[0])/t.Hidden, a)
		q, branches := t.brancher.Branches(belief, a)
		for _, b := range branches {
			next, v := t.best(g, members[b.Visible], b.Belief, -1)
			n.next[t.edge(&n, b)] = next
			q += t.Discount * b.P * v
		}
		t.work += float64(t.Hidden + 16*len(belief.Index))
		if q > value {
			best, value = n, q
		}
	}
	return best, value
}

// change returns a better graph, or g. If all the proposals together do harm, it tries fewer.
func (t *tableBuilder) change(g *graph) *graph {
	for changes := t.propose(g); len(changes) > 0 && t.ctx.Err() == nil; changes = changes[:len(changes)/4] {
		trial := g.clone()
		added := map[string]int32{}
		room := max(min(t.Nodes-g.size(), 1+g.size()), 1+t.Nodes/growthShare)
		for _, c := range changes {
			if c.added != nil {
				key := fmt.Sprint(c.added.block, c.added.action, c.added.next)
				if _, known := added[key]; !known && len(added) < room {
					added[key] = int32(len(trial.nodes))
					n := t.newNode(c.added.block, c.added.action)
					copy(n.next, c.added.next)
					t.backUp(g, &n, n.values)
					trial.nodes = append(trial.nodes, n)
				}
				to, known := added[key]
				if !known {
					continue
				}
				c.to = to
			}
			*c.end(trial) = c.to
		}
		t.survey(trial, roughTolerance)
		if trial.value > g.value {
			return trial
		}
	}
	return g
}

// merger sends all that comes to one node to another.
type merger struct {
	from, to int32
	loss     float64
}

// mergers lists the best for each node, with the least loss first. No node both gives and takes.
func (t *tableBuilder) mergers(g *graph) []merger {
	members := t.members(g)
	var blind []int32
	for a := range t.Actions {
		if g.nodes[a].mass > 0 {
			blind = append(blind, int32(a))
		}
	}
	var all []merger
	for i := range g.nodes {
		n := &g.nodes[i]
		among := blind
		if n.block != everywhere {
			among = members[n.block]
		}
		belief := n.row(n.occupancy)
		if to, value := t.best(g, among, belief, i); n.mass > 0 && !math.IsInf(value, -1) {
			all = append(all, merger{int32(i), to, math.Abs(n.dot(belief) - value)})
		}
	}
	slices.SortStableFunc(all, func(a, b merger) int { return cmp.Compare(a.loss, b.loss) })
	gives, takes := map[int32]bool{}, map[int32]bool{}
	return slices.DeleteFunc(all, func(m merger) bool {
		if takes[m.from] || gives[m.to] {
			return true
		}
		gives[m.from] = true
		takes[m.to] = true
		return false
	})
}

func (t *tableBuilder) merge(g *graph, mergers []merger) *graph {
	to := make([]int32, len(g.nodes))
	for i := range to {
		to[i] = int32(i)
	}
	for _, m := range mergers {
		to[m.from] = m.to
	}
	merged := g.clone()
	merged.redirect(to)
	t.survey(merged, roughTolerance)
	return merged
}

// shrink merges nodes until there are few enough. Merging two may close a loop that
// loses far more than was foreseen; it then tries the next candidates instead.
func (t *tableBuilder) shrink(g *graph) *graph {
	const tries, surprise = 4, 3
	for g.size() > t.Nodes {
		mergers := t.mergers(g)
		count := min(g.size()-t.Nodes, len(mergers))
		if t.ctx.Err() == nil {
			count = min(count, 1+g.size()/mergeShare)
		}
		var best *graph
		for try := 0; try < tries && len(mergers) > 0; try++ {
			count = min(count, len(mergers))
			merged := t.merge(g, mergers[:count])
			if best == nil || merged.value > best.value {
				best = merged
			}
			foreseen := harmlessLoss * t.scale
			for _, m := range mergers[:count] {
				foreseen += m.loss
			}
			if t.spent() || g.value-merged.value <= surprise*foreseen {
				break
			}
			count = (count + 1) / 2
			mergers = mergers[count:]
		}
		g = best
	}
	return g
}

// simplify merges the nodes that act nearly alike.
func (t *tableBuilder) simplify(g *graph) *graph {
	floor := g.value - harmlessLoss*t.scale
	t.work = min(t.work, t.Effort*tableWork*3/4)
	for most := g.size(); most > 0 && !t.spent(); {
		mergers := t.mergers(g)
		count := 0
		for left := g.value - floor; count < min(most, len(mergers)) && mergers[count].loss <= left/2; count++ {
			left -= 2 * mergers[count].loss
		}
		if count == 0 {
			break
		}
		if merged := t.merge(g, mergers[:count]); merged.value >= floor && merged.size() < g.size() {
			g = merged
		} else {
			most = count / 2
		}
	}
	return g
}
