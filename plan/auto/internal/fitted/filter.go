package fitted

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// This file has an actor's filter. Unlike an agent's it shrinks as it learns, since
// it costs as much as all the lookahead.

// start draws the first belief, and reports whether that is a state of the survey.
func (a *actor[S, A, O]) start() (anywhere bool) {
	n := 1
	if !a.seen {
		affordable := int(startWork / (a.StepCost + a.WeighCost))
		n = max(fewestTracked, min(affordable, particlesPerAxis*a.StateSpace.Dimension()))
	}
	seed := reckon.NewRand(a.rand.Uint64())
	anywhere = a.anywhere > 0 && a.rand.Float64() < a.anywhere
	if anywhere {
		n = min(n, fewestTracked)
	}
	a.belief = reckon.Distribution[S]{States: search.Sized(a.belief.States, n), Weights: a.belief.Weights[:0], Total: float64(n)}
	a.Initial(a.belief.States, seed)
	for range n {
		a.belief.Weights = append(a.belief.Weights, 1)
	}
	if anywhere {
		known := a.States[a.rand.IntN(len(a.States))]
		for i := range a.belief.States {
			a.belief.States[i] = known
		}
	}
	sensor, senses := reckon.Optional[reckon.Sensor[S, O]](a.Own)
	if !senses || a.seen || anywhere {
		return anywhere
	}
	o := sensor.Sense(a.belief.States[0], &a.rand)
	a.clearSpare()
	for _, s := range a.belief.States {
		a.addSpare(s, sensor.SenseLikelihood(s, o))
	}
	a.Work += a.WeighCost * probe.Work(n)
	a.accept()
	return false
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
	a.next = a.next[:0]
	a.live = a.live[:0]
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
	a.belief = a.spare
	a.spare = all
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
