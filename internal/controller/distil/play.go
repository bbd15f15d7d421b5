package distil

import (
	"cmp"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/sim"
)

// player follows a builder's graph in many episodes at once, on one thread.
type player[S, A, O any] struct {
	sim.Sim[S, A, O]
	builder  *simulatorBuilder[S, A, O]
	classify func(O) int
	batch    sim.Batch[S, A, O]
	// horizon is the most steps of a rollout.
	horizon int
	// steps and rollouts count the work so far.
	steps, rollouts float64
}

func newPlayer[S, A, O any](b *simulatorBuilder[S, A, O]) *player[S, A, O] {
	p := &player[S, A, O]{Sim: sim.New(b.model, nil), builder: b, classify: controller.NewClassifier(&b.readings, b.model)}
	p.horizon = eval.DefaultSteps(b.model)
	if discount := p.Discount(); discount < 1 {
		p.horizon = min(p.horizon, 1+int(math.Log(rolloutWeight)/math.Log(discount)))
	}
	return p
}

// crowd is some episodes under way. Playing uses it up.
type crowd[S any] struct {
	states []S
	nodes  []int
	rands  []reckon.Rand
}

func (c *crowd[S]) add(s S, node int, r reckon.Rand) {
	c.states = append(c.states, s)
	c.nodes = append(c.nodes, node)
	c.rands = append(c.rands, r)
}

// step takes each node's action or, as a [controller.Agent] does, the first that is open.
func (p *player[S, A, O]) step(c *crowd[S]) *sim.Batch[S, A, O] {
	b := p.builder
	p.batch.Load(c.states, b.actions[0], true)
	copy(p.batch.Rands, c.rands)
	p.batch.Actions = p.batch.Actions[:0]
	for i, node := range c.nodes {
		a := b.actions[b.nodes[node].action]
		if p.Restricted != nil && !p.Restricted.Legal(c.states[i], a) {
			a = p.Open(c.states[i])[0]
		}
		p.batch.Actions = append(p.batch.Actions, a)
	}
	p.StepBatch(&p.batch)
	p.steps += float64(len(c.states))
	return &p.batch
}

// edge returns the one that a reading takes.
func (p *player[S, A, O]) edge(node int, o O) *particleEdge[S] {
	n := &p.builder.nodes[node]
	if reading := p.classify(o); reading != controller.Unknown {
		return &n.edges[reading]
	}
	return n.usual()
}

// usual returns the node's likeliest edge.
func (n *particleNode[S]) usual() *particleEdge[S] {
	usual := &n.edges[0]
	for i := range n.edges {
		if n.edges[i].flow > usual.flow {
			usual = &n.edges[i]
		}
	}
	return usual
}

// play returns each episode's discounted return. It tells take, if that is set, of each
// edge that is taken, and with what weight.
func (p *player[S, A, O]) play(c *crowd[S], take func(e *particleEdge[S], s S, weight float64)) []float64 {
	returns := make([]float64, len(c.states))
	episodes := make([]int, len(c.states))
	for i := range episodes {
		episodes[i] = i
	}
	p.rollouts += float64(len(episodes))
	discount := p.Discount()
	for step, weight := 0, 1.0; step < p.horizon && len(episodes) > 0; step++ {
		batch := p.step(c)
		left := 0
		for i, episode := range episodes {
			returns[episode] += weight * batch.Rewards[i]
			if batch.Done[i] {
				continue
			}
			e := p.edge(c.nodes[i], batch.Observations[i])
			if take != nil {
				take(e, batch.Next[i], weight*discount)
			}
			episodes[left] = episode
			c.states[left] = batch.Next[i]
			c.nodes[left] = e.to
			c.rands[left] = batch.Rands[i]
			left++
		}
		episodes = episodes[:left]
		*c = crowd[S]{c.states[:left], c.nodes[:left], c.rands[:left]}
		weight *= discount
	}
	return returns
}

// race returns the node that earns most from some states, by successive halving on common
// random numbers. The first rival holds the place, and keeps it unless it clearly loses.
func (p *player[S, A, O]) race(nodes []int, states []S, sample int, r reckon.Rand) int {
	type rival struct {
		node int
		// lead and squares sum its return less the holder's.
		lead, squares float64
	}
	var rivals []rival
	for _, node := range nodes {
		rivals = append(rivals, rival{node: node})
	}
	played, offset := 0, r.IntN(len(states))
	for ; len(rivals) > 1 && played < 2*len(states); sample *= 2 {
		var c crowd[S]
		for _, v := range rivals {
			for i := played; i < played+sample; i++ {
				c.add(states[(offset+i)%len(states)], v.node, r.Fork(uint64(i)))
			}
		}
		returns := p.play(&c, nil)
		for i, earned := range returns {
			lead := earned - returns[i%sample]
			rivals[i/sample].lead += lead
			rivals[i/sample].squares += lead * lead
		}
		played += sample
		slices.SortStableFunc(rivals[1:], func(v, w rival) int { return cmp.Compare(w.lead, v.lead) })
		if len(rivals) == 2 {
			break
		}
		rivals = rivals[:1+len(rivals)/2]
	}
	if len(rivals) == 1 {
		return nodes[0]
	}
	best := rivals[1]
	repeats := max(1, float64(played)/float64(len(states)))
	if variance := repeats * (best.squares - best.lead*best.lead/float64(played)); best.lead > math.Sqrt(max(0, variance)) {
		return best.node
	}
	return nodes[0]
}

// survey plays episodes from the start, for the graph's value and the states that take each edge.
func (b *simulatorBuilder[S, A, O]) survey() {
	const chunk = fewestSurveyed // which fits the cache
	for i := range b.nodes {
		for k, e := range b.nodes[i].edges {
			b.nodes[i].edges[k] = particleEdge[S]{to: e.to, tries: e.tries}
		}
	}
	p := b.players[0]
	sensor, senses := reckon.Optional[reckon.Sensor[S, O]](b.model)
	r := reckon.NewRand(b.rand.Uint64())
	// A state is offered with the chance of its weight, to a reservoir sample.
	take := func(e *particleEdge[S], s S, weight float64) {
		e.flow += weight
		if r.Float64() >= weight {
			return
		}
		e.offered++
		if len(e.states) < beliefParticles {
			e.states = append(e.states, s)
		} else if slot := r.IntN(e.offered); slot < beliefParticles {
			e.states[slot] = s
		}
	}
	var returns eval.RunningStats
	episodes, began := 0.0, p.steps
	for episodes == 0 || episodes < mostSurveyed && p.steps-began < b.roundSteps/8 {
		starts := make([]S, chunk)
		p.InitialBatch(starts, &r)
		var c crowd[S]
		for _, s := range starts {
			e := &b.nodes[entry].edges[0]
			if senses {
				e = p.edge(entry, sensor.Sense(s, &r))
			}
			take(e, s, 1)
			c.add(s, e.to, reckon.NewRand(r.Uint64()))
		}
		for _, earned := range p.play(&c, take) {
			returns.Add(earned)
		}
		episodes += chunk
	}
	b.value = returns.Estimate()
	b.summarise(episodes)
	b.Progress()
}

// summarise works out the belief on each edge and at each node, after a survey.
func (b *simulatorBuilder[S, A, O]) summarise(episodes float64) {
	sums := make([]embedding, len(b.nodes))
	masses := make([]float64, len(b.nodes))
	for i := range b.nodes {
		b.nodes[i].mass = 0
	}
	for i := range b.nodes {
		for k := range b.nodes[i].edges {
			e := &b.nodes[i].edges[k]
			e.flow /= episodes
			b.nodes[e.to].mass += e.flow
			if len(e.states) == 0 {
				continue
			}
			e.belief = b.embedder.embed(e.states)
			masses[e.to] += e.flow
			for f, x := range e.belief {
				sums[e.to][f] += float32(e.flow) * x
			}
		}
	}
	for i := range b.nodes {
		for f := range sums[i] {
			sums[i][f] /= float32(cmp.Or(masses[i], 1))
		}
		if masses[i] > 0 || b.nodes[i].belief == nil {
			b.nodes[i].belief = &sums[i]
		}
	}
}
