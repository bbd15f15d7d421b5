package fitted

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// resolution is how finely a belief is looked ahead from.
type resolution struct {
	particles, readings int
	breadth
}

var (
	training = resolution{int(knob("N", 64)), int(knob("K", 4)), breadth{10, 2}}
	// lambda weighs the returns that follow against the network's values.
	lambda = knob("LAMBDA", 0.7)
	// exploration is the chance of a random action.
	exploration = knob("EPS", 0.05)
	// wandering is the share of episodes that begin with a random walk.
	wandering = knob("WANDER", 0.25)
	// revealing is the share in which the state is partly revealed on the way.
	revealing = knob("REVEAL", 0.25)
	// anywhere is the share of episodes that start in any state of the survey, where the state is seen.
	anywhere    = knob("ANY", 0.5)
	lengthShare = knob("LEN", 0.75)
	// startWork is the cost of a step of an episode's filter at its start.
	startWork = knob("START", 500) * probe.Microsecond
	// fewestTracked is the number of particles that the filter dwindles to.
	fewestTracked = int(knob("FLOOR", 512))
)

const (
	// seenSamples is how many steps value an action, where the state is seen.
	seenSamples = 3
	// particlesPerAxis is as many as a filter has a use for at the start.
	particlesPerAxis = 2048
)

// actor plays episodes in the belief MDP: a reading comes from a particle of the
// belief itself, so the filter is never lost.
type actor[S, A, O any] struct {
	*expander[S, A, O]
	rand reckon.Rand
	// samples has those of the latest round, and misses the sum of the sizes of their Bellman errors.
	samples
	misses float64

	belief, spare reckon.Distribution[S]
	drawn         []S
	path          []visit
	points        []float32

	any                              bool
	startSum, startN, v0, lastReward float64
}

// visit is a step of an episode.
type visit struct {
	// value is the network's, and lookahead that of the action which seemed best.
	value, lookahead float64
	// onward is the discount to the next visit, or 0 if that did not follow by this action.
	onward float64
}

func newActor[S, A, O any](s *probe.Stepper[S, A, O], seen bool, r reckon.Rand) *actor[S, A, O] {
	a := &actor[S, A, O]{expander: newExpander(s, nil), rand: r}
	a.seen = seen
	return a
}

// playUntil plays until its work since it was made reaches a total.
func (a *actor[S, A, O]) playUntil(ctx context.Context, value *Learned, total probe.Work, progress float64) {
	a.value, a.misses = value, 0
	a.samples = samples{a.samples.inputs[:0], a.targets[:0]}
	for first := a.Work == 0; first || a.Work < total && ctx.Err() == nil && reckon.Err(a.Own) == nil; first = false {
		a.play(progress)
	}
}

// play adds an episode's samples. Exploration fades as learning progresses.
func (a *actor[S, A, O]) play(progress float64) {
	const keeping = 0.85 // the chance that a wanderer repeats its action
	r, boldness := &a.rand, 1-0.7*progress
	length := min(int(float64(a.Horizon)*lengthShare)+1, 200)
	wander, reveal := 0, -1
	if r.Float64() < wandering*boldness {
		wander = r.IntN(length/2 + 1)
	}
	if r.Float64() < revealing*boldness && !a.seen {
		reveal = r.IntN(wander + length/8 + 1)
	}
	a.start()
	a.path = a.path[:0]
	ret, disc := 0.0, 1.0
	wandered := a.RandomAction(a.belief.States[0], r)
	for step := range length {
		if step == reveal {
			a.reveal()
		}
		best, v, live := a.visit()
		if step == 0 && reveal != 0 {
			a.v0 = v.value
		}
		action := best
		switch {
		case step < wander:
			if r.Float64() > keeping {
				wandered = r.IntN(len(a.Actions))
			}
			action = a.FirstLegal(a.belief.States[0], wandered)
		case r.Float64() < exploration*boldness:
			action = a.RandomAction(a.belief.States[0], r)
		}
		if action == best && step+1 != reveal {
			v.onward = a.Discount * live
		}
		a.path = append(a.path, v)
		// An exploring action that would end the episode teaches nothing, and is taken back.
		goesOn := a.advance(a.Actions[action])
		if step == 0 {
			ret = v.value
		}
		ret += disc * (v.lookahead - v.value)
		disc *= a.Discount
		if !goesOn {
			if action == best && step >= wander {
				break
			}
			a.path[step].onward = 0
			wandered = r.IntN(len(a.Actions))
		}
	}
	if wander == 0 && reveal < 0 && !a.any {
		a.startSum += ret
		a.startN++
	}
	a.addTargets()
}

// visit picks the best action on one sample of the belief, and values it on another,
// since the best of several noisy values is too high.
func (a *actor[S, A, O]) visit() (best int, v visit, live float64) {
	n := training.particles * max(1, a.StateSpace.Dimension()/6)
	a.sample(n)
	best = a.tryBest(training.breadth, &a.rand)
	if len(a.particles) > 1 {
		a.sample(2 * n)
		a.readings *= 2
		a.try(a.Actions[best])
	}
	chosen := a.tried.options[a.tried.best]
	v.lookahead = chosen.value
	a.describeOwn()
	a.samples.inputs = append(a.samples.inputs, a.expander.inputs...)
	v.value = float64(a.evaluate()[0])
	for _, chance := range a.tried.chances[chosen.from:chosen.to] {
		live += chance
	}
	return best, v, live
}

// sample begins the expansion of so many of the belief's particles.
func (a *actor[S, A, O]) sample(n int) {
	switch {
	case a.Deterministic && len(a.belief.States) == 1:
		n = 1
	case a.seen:
		n = n * seenSamples / training.particles
	}
	a.drawn = search.Sized(a.drawn, n)
	a.belief.Draw(a.drawn, &a.rand)
	a.Work += probe.Work(len(a.belief.States))
	a.begin(a.drawn, training.readings, a.rand.Fork(0))
}

// addTargets works out the λ-returns. Each is the lookahead's value, which is a mean
// over readings, plus the errors found later on the path that was taken.
func (a *actor[S, A, O]) addTargets() {
	first := len(a.targets)
	a.targets = append(a.targets, make([]float32, len(a.path))...)
	later := 0.0
	for step, v := range slices.Backward(a.path) {
		target := v.lookahead + lambda*v.onward*later
		later = target - v.value
		a.targets[first+step] = float32(target)
		a.misses += math.Abs(v.lookahead - v.value)
	}
}

// start draws the first belief.
func (a *actor[S, A, O]) start() {
	n := 1
	if !a.seen {
		affordable := int(startWork / (a.StepCost + a.WeighCost))
		n = max(fewestTracked, min(affordable, particlesPerAxis*a.StateSpace.Dimension()))
	}
	a.belief = reckon.Distribution[S]{States: search.Sized(a.belief.States, n), Weights: a.belief.Weights[:0], Total: float64(n)}
	a.Initial(a.belief.States, reckon.NewRand(a.rand.Uint64()))
	for range n {
		a.belief.Weights = append(a.belief.Weights, 1)
	}
	if a.any = a.seen && a.rand.Float64() < anywhere; a.any {
		a.belief.States[0] = a.States[a.rand.IntN(len(a.States))]
	}
	sensor, senses := reckon.Optional[reckon.Sensor[S, O]](a.Own)
	if !senses || a.seen {
		return
	}
	o := sensor.Sense(a.belief.States[0], &a.rand)
	a.clearSpare()
	for _, s := range a.belief.States {
		a.addSpare(s, sensor.SenseLikelihood(s, o))
	}
	a.Work += a.WeighCost * probe.Work(n)
	a.accept()
}

func (a *actor[S, A, O]) clearSpare() {
	a.spare = reckon.Distribution[S]{States: a.spare.States[:0], Weights: a.spare.Weights[:0]}
}

func (a *actor[S, A, O]) addSpare(s S, weight float64) {
	if weight > 0 {
		a.spare.States = append(a.spare.States, s)
		a.spare.Weights = append(a.spare.Weights, weight)
		a.spare.Total += weight
	}
}

// advance takes an action, and reports whether the episode goes on. If not, the
// belief is as it was.
func (a *actor[S, A, O]) advance(action A) bool {
	a.clearSpare()
	a.drawn = search.Sized(a.drawn, 1)
	a.belief.Draw(a.drawn, &a.rand)
	b := a.Step(a.drawn, action, a.Streams(a.rand.Fork(0), 1), true)
	truth, o := b.Next[0], b.Observations[0]
	a.lastReward = b.Rewards[0]
	if b.Done[0] {
		return false
	}
	if !a.seen {
		a.filter(action, o)
	}
	if len(a.spare.States) == 0 {
		a.addSpare(truth, 1)
	}
	a.accept()
	return true
}

// filter puts the belief's successors into spare.
func (a *actor[S, A, O]) filter(action A, o O) {
	states, weights := a.belief.States, a.belief.Weights
	b := a.Step(states, action, a.Streams(a.rand.Fork(1), len(states)), !a.HasLikelihood)
	a.Work += particleCost * probe.Work(len(states))
	if !a.HasLikelihood {
		key := a.ReadingKey(o)
		for i, done := range b.Done {
			if !done && a.ReadingKey(b.Observations[i]) == key {
				a.addSpare(b.Next[i], weights[i])
			}
		}
		return
	}
	a.next, a.live = a.next[:0], a.live[:0]
	for i, done := range b.Done {
		if !done {
			a.next = append(a.next, b.Next[i])
			a.live = append(a.live, i)
		}
	}
	a.distinct = append(a.distinct[:0], o)
	a.weigh(action)
	for k, i := range a.live {
		a.addSpare(a.next[k], weights[i]/a.belief.Total*a.likelihoods[k])
	}
}

// accept makes spare the belief. As readings rule states out it needs fewer
// particles, so it is resampled to a multiple of its effective size, with no copies
// unless it is small and a step would part them.
func (a *actor[S, A, O]) accept() {
	if len(a.spare.States) == 0 {
		return
	}
	all, squares := a.spare, 0.0
	for i, weight := range all.Weights {
		all.Weights[i] = weight / all.Total
		squares += all.Weights[i] * all.Weights[i]
	}
	effective := int(1 / squares)
	n := max(fewestTracked, effective*3/2)
	copies := n == fewestTracked && !a.seen && (!a.Deterministic || !a.HasLikelihood)
	a.spare = a.belief
	if effective*2 > len(all.States) && (len(all.States) >= fewestTracked/2 || !copies) {
		a.belief = reckon.Distribution[S]{States: all.States, Weights: all.Weights, Total: 1}
		return
	}
	a.clearSpare()
	reach := a.rand.Float64()
	for i, weight := range all.Weights {
		reach += weight * float64(n)
		draws := int(reach)
		reach -= float64(draws)
		if !copies {
			a.addSpare(all.States[i], float64(draws))
			continue
		}
		for range draws {
			a.addSpare(all.States[i], 1)
		}
	}
	a.belief, a.spare = a.spare, all
}

// reveal narrows the belief to some of the particles that are nearest to one of
// them, so that the worth of knowing is learned before a way to find out is. Axes
// weigh at random, so that some are revealed and others not.
func (a *actor[S, A, O]) reveal() {
	const unevenness = 2.5 // the deviation of the logarithm of an axis's weight
	states, r := a.belief.States, &a.rand
	a.points = a.StateSpace.Points(a.points[:0], states)
	weights := make([]float32, a.StateSpace.Dimension())
	for k := range weights {
		weights[k] = float32(math.Exp(unevenness * r.NormFloat64()))
	}
	centre, distances := a.points[r.IntN(len(states))*len(weights):], make([]float32, len(states))
	for i := range distances {
		for k, x := range a.points[i*len(weights):][:len(weights)] {
			distances[i] += weights[k] * (x - centre[k]) * (x - centre[k])
		}
	}
	rank := int(math.Pow(float64(len(states)), r.Float64())) - 1
	radius := slices.Sorted(slices.Values(distances))[rank]
	a.clearSpare()
	for i, distance := range distances {
		if distance <= radius {
			a.addSpare(states[i], a.belief.Weights[i])
		}
	}
	a.Work += probe.Work(len(states) * (60 + 2*len(weights)))
	a.accept()
}
