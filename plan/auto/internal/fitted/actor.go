package fitted

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// The actors' constants.
const (
	// exploration is the chance of a random action.
	exploration = 0.05
	// wandering is the share of episodes that begin with a random walk, and keeping the
	// chance that the walk repeats an action.
	wandering = 0.25
	keeping   = 0.85
	// revealing is the share of episodes in which the state is partly revealed on the way.
	revealing = 0.25
	// fading is how much of all that exploration is gone by the end.
	fading = 0.7
	// longestEpisode bounds an episode, which is otherwise most of the horizon.
	longestEpisode = 200
	shortEpisode   = 40

	// seenSamples is how many steps value an action, where the state is seen.
	seenSamples = 3
	// An episode's filter starts with particlesPerAxis, or as many as startWork steps,
	// and dwindles to fewestTracked.
	particlesPerAxis = 2048
	startWork        = 500 * probe.Microsecond
	fewestTracked    = 512
)

// curriculum says which episodes an actor plays, and what it learns from them.
type curriculum struct {
	// lambda weighs the returns that follow against the network's values.
	lambda float64
	// anywhere is the share of episodes that start in any state of the survey, which is
	// then known.
	anywhere float64
	// short is whether those are short, and without a random walk.
	short bool
}

// newCurriculum spreads a sparse reward back by short episodes from along the way to
// it. Their whole returns count, or idling would keep any value that is too high.
func newCurriculum(sparse, seen bool) curriculum {
	switch {
	case sparse:
		return curriculum{lambda: 1, anywhere: 0.9, short: true}
	case seen:
		return curriculum{lambda: 0.7, anywhere: 0.5}
	}
	return curriculum{lambda: 0.7}
}

// actor plays episodes in the belief MDP: a reading comes from a particle of the
// belief itself, so the filter is never lost.
type actor[S, A, O any] struct {
	*expander[S, A, O]
	curriculum
	rand   reckon.Rand
	detail resolution
	// samples has those of the latest round, and misses the sum of the sizes of their Bellman errors.
	samples
	misses float64

	belief, spare reckon.Distribution[S]
	drawn         []S
	path          []visit
	points        []float32
}

// visit is a step of an episode.
type visit struct {
	// value is the network's, and lookahead that of the action which seemed best.
	value, lookahead float64
	// onward is the discount to the next visit, or 0 if that did not follow by this action.
	onward float64
}

func newActor[S, A, O any](s *probe.Stepper[S, A, O], seen, sparse bool, r reckon.Rand) *actor[S, A, O] {
	a := &actor[S, A, O]{expander: newExpander(s, nil), rand: r, detail: adapt(training, s.Probe)}
	a.seen = seen
	a.curriculum = newCurriculum(sparse, seen)
	return a
}

// playUntil plays until its work since it was made reaches a total.
func (a *actor[S, A, O]) playUntil(ctx context.Context, value *Learned, total probe.Work, progress float64) {
	a.value = value
	a.misses = 0
	a.samples = samples{a.samples.inputs[:0], a.targets[:0]}
	for first := a.Work == 0; first || a.Work < total && ctx.Err() == nil && reckon.Err(a.Own) == nil; first = false {
		a.play(progress)
	}
}

// play adds an episode's samples.
func (a *actor[S, A, O]) play(progress float64) {
	r, boldness := &a.rand, 1-fading*progress
	length := min(a.Horizon*3/4+1, longestEpisode)
	wander, reveal := 0, -1
	if r.Float64() < wandering*boldness {
		wander = r.IntN(length/2 + 1)
	}
	if r.Float64() < revealing*boldness && !a.seen {
		reveal = r.IntN(wander + length/8 + 1)
	}
	if anywhere := a.start(); anywhere && a.short {
		length = min(length, shortEpisode)
		wander = 0
	}
	a.path = a.path[:0]
	random := r.IntN(len(a.Actions))
	for step, goesOn := 0, true; step < length && goesOn; step++ {
		if step == reveal {
			a.reveal()
		}
		best, v := a.visit()
		explores := step < wander || r.Float64() < exploration*boldness
		action := best
		if explores {
			action = a.FirstLegal(a.belief.States[0], random)
		}
		// An exploring action that would end the episode teaches nothing, and is taken back.
		advanced := a.advance(a.Actions[action])
		goesOn = advanced || explores
		if a.Diverges && a.tried.options[a.tried.best].reward < a.WorstReward {
			goesOn = false // since it has left the states of the survey
		}
		if !advanced || step >= wander || r.Float64() > keeping {
			random = r.IntN(len(a.Actions))
		}
		if action != best || step+1 == reveal || !advanced {
			v.onward = 0
		}
		a.path = append(a.path, v)
	}
	a.addTargets()
}

// visit picks the best action on one sample of the belief, and values it on another,
// since the best of several noisy values is too high.
func (a *actor[S, A, O]) visit() (best int, v visit) {
	n := a.detail.particles
	if a.seen {
		n = seenSamples
	}
	a.sample(n, a.detail.readings)
	best = a.tryBest(a.detail.breadth, &a.rand)
	if len(a.particles) > 1 {
		a.sample(2*n, 2*a.detail.readings)
		a.try(a.Actions[best])
	}
	chosen := a.tried.options[a.tried.best]
	v.lookahead = chosen.value
	a.describeOwn()
	a.samples.inputs = append(a.samples.inputs, a.expander.inputs...)
	v.value = float64(a.evaluate()[0])
	for _, chance := range a.tried.chances[chosen.from:chosen.to] {
		v.onward += a.Discount * chance
	}
	return best, v
}

// sample begins the expansion of so many of the belief's particles.
func (a *actor[S, A, O]) sample(n, readings int) {
	if a.Deterministic && len(a.belief.States) == 1 {
		n = 1
	}
	a.drawn = search.Sized(a.drawn, n)
	a.belief.Draw(a.drawn, &a.rand)
	a.Work += probe.Work(len(a.belief.States))
	a.begin(a.drawn, readings, a.rand.Fork(0))
}

// addTargets works out the λ-returns. Each is the lookahead's value, which is a mean
// over readings, plus the errors found later on the path that was taken.
func (a *actor[S, A, O]) addTargets() {
	first := len(a.targets)
	a.targets = append(a.targets, make([]float32, len(a.path))...)
	later := 0.0
	for step, v := range slices.Backward(a.path) {
		target := v.lookahead + a.lambda*v.onward*later
		if a.Diverges {
			target = max(target, a.WorstReward/(1-a.Discount))
		}
		later = target - v.value
		a.targets[first+step] = float32(target)
		a.misses += math.Abs(v.lookahead - v.value)
	}
}
