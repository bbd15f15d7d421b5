package reckoning

import (
	"cmp"
	"container/heap"
	"math"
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
func (q *queue) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}

func (m *merger) run() {
	slices.SortStableFunc(m.roots, func(a, b int32) int { return cmp.Compare(m.nodes[b].mass, m.nodes[a].mass) })
	for ; len(m.roots) > 0; m.roots = m.roots[1:] { // merging may add some
		if root := m.find(m.roots[0]); m.nodes[root].frame == 0 {
			m.frames++
			m.settle(root, place{frame: m.frames}, trail{})
		}
		for len(m.frontier) > 0 {
			o := heap.Pop(&m.frontier).(opening)
			parent := m.find(o.from)
			if from, next := &m.nodes[parent], m.next(parent, o.direction); from.frame != 0 && next != 0 && m.nodes[next].frame == 0 {
				cells, doubt := from.ports[o.direction].length(m.variance)
				way := trail{parent, from.depth + 1, from.doubt}
				way.doubt[o.direction&1] += float32(doubt)
				m.settle(next, from.moved(o.direction, cells), way)
			}
		}
	}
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
	m.nodes[b].place, m.nodes[b].trail = at, way
	m.placed = append(m.placed, b)
	if len(m.at[at]) < 4 { // more would be no map, and slow to search
		m.at[at] = append(m.at[at], b)
	}
	m.open(b)
}

// open queues the neighbours of a placed node. Those with most beyond them go
// first, so that the doubtful cases wait for the fullest map.
func (m *merger) open(i int32) {
	for d := range 4 {
		if next := m.next(i, d); next != 0 && m.nodes[next].frame == 0 {
			heap.Push(&m.frontier, opening{-float64(m.nodes[next].mass), i, d})
		}
	}
}

// slip returns the chance that dead reckoning is off by so many cells along one axis.
func slip(cells int32, doubt float64) float64 {
	off := 0.6 * (1 - math.Exp(-doubt/2))
	if cells == 0 {
		return 1 - off
	}
	decay := 0.1 + off/2
	return off * (1 - decay) / 2 * math.Pow(decay, math.Abs(float64(cells))-1)
}

// coincide returns the chance that a place, reached by some way, is really that
// of node a. Only the lengths since their trails parted can be to blame.
func (m *merger) coincide(a int32, at place, way trail) float64 {
	n := &m.nodes[a]
	x, y := n.trail, way
	for x.parent != y.parent || x.depth != y.depth {
		if x.depth < y.depth {
			x, y = y, x
		}
		if m.nodes[x.parent].depth >= x.depth {
			break // the trail was lifted from under it
		}
		x = m.nodes[x.parent].trail
	}
	fork := m.nodes[x.parent].doubt
	doubt := func(axis int) float64 { return float64(max(0, n.doubt[axis]+way.doubt[axis]-2*fork[axis])) + 0.002 }
	return slip(n.x-at.x, doubt(0)) * slip(n.y-at.y, doubt(1))
}

// matchNearby returns the placed node near a place that b clearly is, or 0.
func (m *merger) matchNearby(b int32, at place, way trail) (match int32) {
	const reach, clearly = 3, 4
	best, all, taken := 0.0, 0.0, 0.0
	for dx := int32(-reach); dx <= reach; dx++ {
		for dy := int32(-reach); dy <= reach; dy++ {
			p := place{at.frame, at.x + dx, at.y + dy}
			for k, a := range m.at[p] {
				if m.nodes[a].same != a || m.nodes[a].place != p {
					continue
				}
				prior := m.coincide(a, at, way)
				if k == 0 {
					taken += prior
				}
				odds := prior * math.Exp(min(m.evidence(pair{a, b, -1}, 0), 40))
				if all += odds; odds > best {
					best, match = odds, a
				}
			}
		}
	}
	// Two candidates that both have strong evidence are twins, and either will do.
	if best < clearly*(max(1-taken, 0.02)+min(all-best, 1e4)) {
		return 0
	}
	return match
}

// matchAnywhere returns the placed node that b is on the evidence alone, and
// how far b's frame must turn to fit, or 0. This ties walks together, and mends
// a large slip.
func (m *merger) matchAnywhere(b int32, at place, way trail) (match int32, turn int) {
	const mostWork, margin = 100e6, 8
	least := math.Log(4*float64(len(m.placed)+1)) + margin
	if m.nodes[b].goal {
		least = margin // only the few other goals can match, so it takes less to be sure
	} else if m.nodes[b].mass < 4 {
		return 0, 0
	}
	if m.work > mostWork {
		return 0, 0
	}
	for _, a := range m.placed {
		n, turns := &m.nodes[a], 4
		if n.frame == at.frame {
			turns = 1
		}
		for t := 0; t < turns && n.same == a && n.frame != 0; t++ {
			if m.compare(pair{a, b, -1}, t) < -1 {
				continue
			}
			score := m.evidence(pair{a, b, -1}, t)
			if score > least && n.frame == at.frame {
				score += max(-15, min(0, math.Log(m.coincide(a, at, way))+10))
			}
			if score > least {
				least, match, turn = score, a, t
			}
		}
	}
	return match, turn
}

// lift takes all that is connected to i off the map, and turns it.
func (m *merger) lift(i int32, turn int) {
	for _, i := range m.component(i) {
		n := &m.nodes[i]
		ports := n.ports
		for d, p := range ports {
			n.ports[(d+turn)&3] = p
		}
		n.place = place{}
	}
	m.frontier = m.frontier[:0]
	m.placed = slices.DeleteFunc(m.placed, func(a int32) bool { return m.nodes[a].frame == 0 || m.nodes[a].same != a })
}

// merge makes b one with a, and so their neighbours with each other.
func (m *merger) merge(a, b int32) {
	for pending := []pair{{a, b, -1}}; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		if p.a, p.b = m.find(p.a), m.find(p.b); p.a == p.b {
			continue
		}
		if m.nodes[p.a].frame == 0 && m.nodes[p.b].frame != 0 {
			p.a, p.b = p.b, p.a
		}
		a, b := &m.nodes[p.a], &m.nodes[p.b]
		// One false merge, or a robot that was carried off, must not fold the
		// whole map onto itself. What does not fit is cut loose.
		if p.back >= 0 && (b.frame != 0 || m.compare(p, 0) < -2) && m.evidence(p, 0) < 0 {
			if from := m.next(p.b, p.back); b.frame == 0 && from != 0 {
				m.nodes[from].ports[p.back^2].to, b.ports[p.back] = p.a, port{}
				m.roots = append(m.roots, p.b)
			}
			continue
		}
		b.same, a.mass, a.goal = p.a, a.mass+b.mass, a.goal || b.goal
		for d := range a.ports {
			if a.ports[d].add(b.ports[d]); a.ports[d].to == 0 {
				a.ports[d].to = b.ports[d].to
			} else if b.ports[d].to != 0 {
				pending = append(pending, pair{a.ports[d].to, b.ports[d].to, d ^ 2})
			}
		}
		if a.frame != 0 {
			m.open(p.a)
		}
	}
}

// layOut places every node again, by the way to it with the surest lengths,
// now that each corridor has all its readings. It returns the nodes of each part.
func (m *merger) layOut() (parts [][]int32) {
	m.placed = slices.DeleteFunc(m.placed, func(a int32) bool { return m.nodes[a].same != a })
	for _, i := range m.placed {
		m.nodes[i].place = place{}
	}
	for _, root := range m.placed {
		if m.nodes[root].frame != 0 {
			continue
		}
		var part []int32
		visit := func(i int32, at place) {
			m.nodes[i].place, part = at, append(part, i)
			for d, p := range m.nodes[i].ports {
				if _, doubt := p.length(m.variance); p.to != 0 {
					heap.Push(&m.frontier, opening{doubt, i, d})
				}
			}
		}
		for visit(root, place{frame: int32(len(parts) + 1)}); len(m.frontier) > 0; {
			o := heap.Pop(&m.frontier).(opening)
			if from, next := &m.nodes[o.from], m.next(o.from, o.direction); m.nodes[next].frame == 0 {
				cells, _ := from.ports[o.direction].length(m.variance)
				visit(next, from.moved(o.direction, cells))
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// mergeTwins merges the nodes that a layout puts in one cell, unless they differ.
func (m *merger) mergeTwins() {
	first := map[place]int32{}
	for _, b := range m.placed {
		if m.nodes[b].same != b {
			continue
		}
		if a := m.find(first[m.nodes[b].place]); a == 0 {
			first[m.nodes[b].place] = b
		} else if m.evidence(pair{a, b, -1}, 0) > 0.5 {
			m.merge(a, b)
		}
	}
	m.frontier = m.frontier[:0]
}
