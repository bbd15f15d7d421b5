package distil

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/parallel"
)

// This file changes a graph in a simulator.

// place is where an edge is.
type place struct{ node, reading int }

func (b *simulatorBuilder[S, A, O]) at(p place) *particleEdge[S] {
	return &b.nodes[p.node].edges[p.reading]
}

// sampled lists the edges that have enough particles to go by, the newest nodes' first.
func (b *simulatorBuilder[S, A, O]) sampled() (places []place) {
	for node, n := range slices.Backward(b.nodes) {
		for reading, e := range n.edges {
			if len(e.states) >= fewestParticles {
				places = append(places, place{node, reading})
			}
		}
	}
	return places
}

// ranked returns the nodes with the least keys, at most so many.
func (b *simulatorBuilder[S, A, O]) ranked(most int, key func(n *particleNode[S]) float64) (nodes []int) {
	var keys []float64
	for i := entry + 1; i < len(b.nodes); i++ {
		k := key(&b.nodes[i])
		if len(keys) == most && k >= keys[most-1] {
			continue
		}
		rank, _ := slices.BinarySearch(keys, k)
		keys = slices.Insert(keys, rank, k)[:min(most, len(keys)+1)]
		nodes = slices.Insert(nodes, rank, i)[:len(keys)]
	}
	return nodes
}

func (b *simulatorBuilder[S, A, O]) nearest(most int, belief *embedding) []int {
	return b.ranked(most, func(n *particleNode[S]) float64 { return n.belief.distance(belief) })
}

// claim is how much an edge needs a node of its own.
func (b *simulatorBuilder[S, A, O]) claim(e *particleEdge[S]) float64 {
	return e.flow * (distanceFloor + e.belief.distance(b.nodes[e.to].belief)) / math.Pow(retryPenalty, float64(e.tries))
}

// grow gives nodes to the edges with the greatest claims, and to their edges in turn. An old
// edge keeps its end until [simulatorBuilder.rewire] finds the new node to be better.
func (b *simulatorBuilder[S, A, O]) grow() {
	var open queue[place]
	for _, p := range b.sampled() {
		open.push(b.claim(b.at(p)), p)
	}
	const leastGrowth = 8
	old := len(b.nodes)
	limit := old + max(leastGrowth, int(float64(b.Nodes)*min(1, math.Sqrt(b.Effort)))/roundShare)
	memory, remembers := b.Planner.(reckon.Stateful[A])
	for len(open) > 0 && len(b.nodes) < limit {
		if remembers {
			memory.Restart()
		}
		// The teacher is taken down the likeliest edges, since its plan may last many steps.
		for from, goesOn := open.pop().item, true; goesOn && len(b.nodes) < limit; {
			if b.ctx.Err() != nil {
				return
			}
			node := b.teach(from)
			if from.node >= old {
				b.at(from).to = node
			}
			from, goesOn = b.branch(node, &open)
			if remembers {
				memory.Observe(b.actions[b.nodes[node].action], b.examples[from.reading])
			}
		}
	}
}

// teach adds a node that does what the teacher would with an edge's belief, and returns it.
// Its edges lead to the nodes that are nearest to their beliefs.
func (b *simulatorBuilder[S, A, O]) teach(from place) int {
	e := b.at(from)
	e.tries++
	decision := reckon.Decision[S, A]{Belief: reckon.Distribution[S]{States: b.spread(e.states)}, Rand: reckon.NewRand(b.rand.Uint64())}
	if from.node != entry {
		decision.Step = 1
	}
	node := b.add(b.actionIndex(b.Planner.Plan(b.ctx, decision).Action), e.to)
	n := &b.nodes[node]
	n.belief = e.belief

	var c crowd[S]
	for _, s := range decision.Belief.States {
		c.add(s, node, reckon.NewRand(b.rand.Uint64()))
	}
	p := b.players[0]
	batch := p.step(&c)
	for i, o := range batch.Observations {
		if reading := p.classify(o); !batch.Done[i] && reading != controller.Unknown {
			n.edges[reading].states = append(n.edges[reading].states, batch.Next[i])
			n.edges[reading].flow += e.flow * p.Discount() / float64(len(c.states))
		}
	}
	for reading := range n.edges {
		if next := &n.edges[reading]; len(next.states) > 0 {
			next.belief = b.embedder.embed(next.states)
			next.to = b.nearest(1, next.belief)[0]
		}
	}
	b.Progress()
	return node
}

// spread returns a belief of full size, with its copies moved apart if the model can do that.
func (b *simulatorBuilder[S, A, O]) spread(states []S) []S {
	size := max(len(states), beliefParticles/int(math.Sqrt(stepCost(b.model, 0))))
	jitterer, jitters := reckon.Optional[reckon.Jitterer[S]](b.model)
	spread := slices.Clone(states)
	for i := len(states); i < size; i++ {
		s := states[i%len(states)]
		if jitters {
			s = jitterer.Jitter(s, &b.rand)
		}
		spread = append(spread, s)
	}
	return spread
}

// branch queues a new node's edges. It returns the likeliest instead, if its claim is not
// far behind the greatest.
func (b *simulatorBuilder[S, A, O]) branch(node int, open *queue[place]) (next place, goesOn bool) {
	const head = 4 // start, as a factor
	n := &b.nodes[node]
	for reading := range n.edges {
		e := &n.edges[reading]
		switch {
		case len(e.states) < fewestParticles:
		case e == n.usual() && (len(*open) == 0 || head*b.claim(e) >= (*open)[0].priority):
			next, goesOn = place{node, reading}, true
		default:
			open.push(b.claim(e), place{node, reading})
		}
	}
	return next, goesOn
}

// rewire leads each edge to the best of some rivals. The work is shared out by the roots of
// the flows, so that a rare edge gets some.
func (b *simulatorBuilder[S, A, O]) rewire() {
	const stages = 5 // of a race, each of which costs the same
	places := b.sampled()
	shares := 0.0
	for _, p := range places {
		shares += math.Sqrt(b.at(p).flow)
	}
	busiest := b.ranked(busyRivals, func(n *particleNode[S]) float64 { return -n.mass })
	stepsBefore, _ := b.work()
	for group := range slices.Chunk(places, raceGroup) {
		steps, rollouts := b.work()
		if b.ctx.Err() != nil {
			return
		}
		samples := (b.roundSteps - (steps - stepsBefore)) * rollouts / steps / (stages * (nearRivals + busyRivals))
		r := reckon.NewRand(b.rand.Uint64())
		ends := make([]int, len(group))
		parallel.For(len(b.players), len(group), func(worker, i int) {
			e := b.at(group[i])
			rivals := []int{e.to}
			for _, node := range slices.Concat(b.nearest(nearRivals, e.belief), busiest) {
				if !slices.Contains(rivals, node) {
					rivals = append(rivals, node)
				}
			}
			ends[i] = e.to
			// An edge whose share is too small for a race takes its chance of one.
			draw := r.Fork(uint64(i))
			if sample := samples * math.Sqrt(e.flow) / shares; sample > leastRaceSample*draw.Float64() {
				size := max(leastRaceSample, min(int(sample), mostRaceSample, len(e.states)))
				ends[i] = b.players[worker].race(rivals, e.states, size, draw)
			}
		})
		for i, p := range group {
			b.at(p).to = ends[i]
			shares = max(shares-math.Sqrt(b.at(p).flow), math.SmallestNonzeroFloat32)
		}
		b.Progress()
	}
}

// work returns the steps and rollouts of all threads so far.
func (b *simulatorBuilder[S, A, O]) work() (steps, rollouts float64) {
	for _, p := range b.players {
		steps += p.steps
		rollouts += p.rollouts
	}
	return steps, rollouts
}

// legalise leads an edge whose states forbid the action at its end to a copy of that node,
// with the action that an agent would take in its place. So the graph acts alike where
// nothing tells it what is legal. It reports whether there was such an edge.
func (b *simulatorBuilder[S, A, O]) legalise() (changed bool) {
	p := b.players[0]
	if p.Restricted == nil {
		return false
	}
	copies := map[[2]int]int{} // by node and action
	for _, n := range slices.Clone(b.nodes) {
		for reading := range n.edges {
			e := &n.edges[reading]
			wanted := b.actions[b.nodes[e.to].action]
			sample := e.states[:min(len(e.states), fewestParticles)]
			if len(sample) == 0 || slices.ContainsFunc(sample, func(s S) bool { return p.Restricted.Legal(s, wanted) }) {
				continue
			}
			key := [2]int{e.to, b.actionIndex(p.Open(sample[0])[0])}
			if _, known := copies[key]; !known {
				copies[key] = len(b.nodes)
				b.nodes = append(b.nodes, particleNode[S]{action: key[1], edges: slices.Clone(b.nodes[e.to].edges)})
			}
			e.to = copies[key]
		}
	}
	return len(copies) > 0
}

// trim keeps the busiest nodes within the limit, and leads other edges to the nearest of
// them. It reports whether that has changed an edge that is taken.
func (b *simulatorBuilder[S, A, O]) trim() (changed bool) {
	old := b.nodes
	kept := b.ranked(b.Nodes, func(n *particleNode[S]) float64 { return -n.mass })
	if b.Table == nil { // a table's nodes are there for a reason, though no episode has met it
		kept = slices.DeleteFunc(kept, func(i int) bool { return old[i].mass == 0 })
	}
	slices.Sort(kept)
	number := map[int]int{}
	b.nodes = []particleNode[S]{old[entry]}
	for _, i := range kept {
		number[i] = len(b.nodes)
		b.nodes = append(b.nodes, old[i])
	}
	for _, n := range b.nodes {
		for reading := range n.edges {
			e := &n.edges[reading]
			to, stays := number[e.to]
			if !stays {
				to = b.nearest(1, cmp.Or(e.belief, old[e.to].belief))[0]
				changed = changed || e.flow > 0
			}
			e.to = to
		}
	}
	return changed
}
