package reckoning

import (
	"cmp"
	"container/heap"
	"slices"
)

// merger places the nodes of a graph one by one, outwards from a root. Each
// either turns out to be a node that is already placed, or takes a new place.
type merger struct {
	*judge
	placed   []int32
	at       map[place][]int32
	frontier queue
	frames   int32
}

// queue is a heap of ports, least key first.
type queue []opening

type opening struct {
	key       float64
	from      int32
	direction int
}

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].key < q[j].key }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(opening)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// placeAll places or merges every node, beginning with the longest walk's.
func (m *merger) placeAll() {
	slices.SortStableFunc(m.roots, func(a, b int32) int { return cmp.Compare(m.nodes[b].mass, m.nodes[a].mass) })
	for ; len(m.roots) > 0; m.roots = m.roots[1:] { // merging may add some
		if root := m.find(m.roots[0]); !m.nodes[root].placed() {
			m.frames++
			m.settle(root, place{frame: m.frames}, trail{})
		}
		for len(m.frontier) > 0 {
			m.advance(heap.Pop(&m.frontier).(opening))
		}
	}
}

// advance settles the node beyond a port, unless it has been placed since it was queued.
func (m *merger) advance(o opening) {
	parent := m.find(o.from)
	from := &m.nodes[parent]
	next := m.next(parent, o.direction)
	if !from.placed() || next == 0 || m.nodes[next].placed() {
		return
	}
	cells, doubt := from.ports[o.direction].length(m.variance)
	way := trail{parent, from.depth + 1, from.doubt}
	way.doubt[axis(o.direction)] += float32(doubt)
	m.settle(next, from.moved(o.direction, cells), way)
}

// settle decides what node b is, given where dead reckoning puts it.
func (m *merger) settle(b int32, at place, way trail) {
	if a := m.matchNearby(b, at, way); a != 0 {
		m.merge(a, b)
		return
	}
	if a, turn := m.matchAnywhere(b, at, way); a != 0 {
		if m.nodes[a].frame != at.frame {
			m.lift(b, turn)
		}
		m.merge(a, b)
		return
	}
	m.nodes[b].place = at
	m.nodes[b].trail = way
	m.placed = append(m.placed, b)
	if len(m.at[at]) < mostInCell {
		m.at[at] = append(m.at[at], b)
	}
	m.queueNeighbours(b)
}

// queueNeighbours queues those of a placed node. Those with most beyond them go
// first, so that the doubtful cases wait for the fullest map.
func (m *merger) queueNeighbours(i int32) {
	for d := range Directions {
		if next := m.next(i, d); next != 0 && !m.nodes[next].placed() {
			heap.Push(&m.frontier, opening{-float64(m.nodes[next].mass), i, d})
		}
	}
}

// lift takes all that is connected to i off the map, and turns it.
func (m *merger) lift(i int32, turn int) {
	for _, i := range m.component(i) {
		n := &m.nodes[i]
		ports := n.ports
		for d, p := range ports {
			n.ports[compass(d+turn)] = p
		}
		n.place = place{}
	}
	m.frontier = m.frontier[:0]
	m.placed = slices.DeleteFunc(m.placed, func(a int32) bool { return !m.nodes[a].placed() || m.merged(a) })
}

// merge makes b one with a, and so their neighbours with each other.
func (m *merger) merge(a, b int32) {
	for pending := []pair{{a, b, noPort}}; len(pending) > 0; pending = pending[1:] {
		p := pair{m.find(pending[0].a), m.find(pending[0].b), pending[0].back}
		if p.a == p.b {
			continue
		}
		if !m.nodes[p.a].placed() && m.nodes[p.b].placed() {
			p.a, p.b = p.b, p.a
		}
		// One false merge, or a robot that was carried off, must not fold the
		// whole map onto itself.
		if p.back != noPort && (m.nodes[p.b].placed() || m.compare(p, 0) < -2) && m.evidence(p, 0) < 0 {
			m.cutLoose(p)
		} else {
			pending = m.absorb(p, pending)
		}
	}
}

// cutLoose makes node b, unless it is placed, the root of a part of its own.
func (m *merger) cutLoose(p pair) {
	b := &m.nodes[p.b]
	if from := m.next(p.b, p.back); !b.placed() && from != 0 {
		m.nodes[from].ports[opposite(p.back)].to = p.a
		b.ports[p.back] = port{}
		m.roots = append(m.roots, p.b)
	}
}

// absorb adds node b to node a, and appends the pairs of neighbours that must then be one.
func (m *merger) absorb(p pair, pending []pair) []pair {
	a, b := &m.nodes[p.a], &m.nodes[p.b]
	b.same = p.a
	a.mass += b.mass
	a.goal = a.goal || b.goal
	for d := range a.ports {
		a.ports[d].add(b.ports[d])
		if a.ports[d].to == 0 {
			a.ports[d].to = b.ports[d].to
		} else if b.ports[d].to != 0 {
			pending = append(pending, pair{a.ports[d].to, b.ports[d].to, opposite(d)})
		}
	}
	if a.placed() {
		m.queueNeighbours(p.a)
	}
	return pending
}

// layOut places every node again, by the way to it with the surest lengths,
// now that each corridor has all its readings. It returns the nodes of each part.
func (m *merger) layOut() (parts [][]int32) {
	m.placed = slices.DeleteFunc(m.placed, m.merged)
	for _, i := range m.placed {
		m.nodes[i].place = place{}
	}
	for _, root := range m.placed {
		if !m.nodes[root].placed() {
			parts = append(parts, m.layOutPart(root, int32(len(parts)+1)))
		}
	}
	return parts
}

// layOutPart is Prim's algorithm, with the doubt in a corridor's length as its cost.
func (m *merger) layOutPart(root, frame int32) (part []int32) {
	visit := func(i int32, at place) {
		m.nodes[i].place = at
		part = append(part, i)
		for d, p := range m.nodes[i].ports {
			if p.to != 0 {
				_, doubt := p.length(m.variance)
				heap.Push(&m.frontier, opening{doubt, i, d})
			}
		}
	}
	visit(root, place{frame: frame})
	for len(m.frontier) > 0 {
		o := heap.Pop(&m.frontier).(opening)
		if next := m.next(o.from, o.direction); !m.nodes[next].placed() {
			from := &m.nodes[o.from]
			cells, _ := from.ports[o.direction].length(m.variance)
			visit(next, from.moved(o.direction, cells))
		}
	}
	return part
}

// mergeTwins merges the nodes that a layout puts in one cell, unless they differ.
func (m *merger) mergeTwins() {
	first := map[place]int32{}
	for _, b := range m.placed {
		if m.merged(b) {
			continue
		}
		if a := m.find(first[m.nodes[b].place]); a == 0 {
			first[m.nodes[b].place] = b
		} else if m.evidence(pair{a, b, noPort}, 0) > twinEvidence {
			m.merge(a, b)
		}
	}
	m.frontier = m.frontier[:0]
}
