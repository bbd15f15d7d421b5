package reckontest

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/sim"
)

const (
	// sigmas is how many standard errors a sound model is allowed to be off by.
	sigmas = 6
	// draws is how often a step is repeated, and common how often a result must
	// come for its frequency to be judged.
	draws  = 4000
	common = draws / 50
	// fewDraws is enough to tell continuous observations.
	fewDraws = 1000
)

// sample is one step, taken many times.
type sample[S, O any] struct {
	// next and seen are of the draws that did not end the episode.
	next []S
	seen []O
	// reward and squares are sums over all of them.
	reward, squares float64
}

func (d *sample[S, O]) add(next S, o O, reward float64, done bool) {
	d.reward += reward
	d.squares += reward * reward
	if !done {
		d.next = append(d.next, next)
		d.seen = append(d.seen, o)
	}
}

// draw takes a step many times. It takes them in a batch if the model says that Step and
// StepBatch run the same code, as a Python class does, whose single steps each cross a pipe.
func (c *checker[S, A, O]) draw(s S, a A) (d sample[S, O]) {
	if m, ok := c.sim.Model.(interface{ OneStepMethod() bool }); ok && m.OneStepMethod() {
		return c.drawBatch(s, a, draws, c.rand.Fork(0))
	}
	n := draws
	if !c.sim.Weighs() && c.sim.Batcher == nil {
		n = fewDraws
	}
	for range n {
		d.add(c.sim.Step(s, a, &c.rand))
	}
	return d
}

func (c *checker[S, A, O]) drawBatch(s S, a A, n int, r reckon.Rand) (d sample[S, O]) {
	var b sim.Batch[S, A, O]
	b.Load(slices.Repeat([]S{s}, n), a, true)
	c.sim.StepBatchFrom(&b, &r)
	for i := range b.Next {
		d.add(b.Next[i], b.Observations[i], b.Rewards[i], b.Done[i])
	}
	return d
}

// checkRepeats requires a likelihood of a model whose observations, or their classes,
// never recur, since a particle filter could match none of them.
func (c *checker[S, A, O]) checkRepeats(s S, a A, d sample[S, O]) {
	if c.sim.Weighs() || len(d.seen) < fewDraws/2 {
		return
	}
	counts, _ := tally(d.seen, c.sim.Class)
	c.require(len(counts) < len(d.seen),
		"Step(%+v, %+v) never gives the same observation twice, so the model needs the method Likelihood(a, next, o)", s, a)
}

// tally counts values by their fingerprints, and lists the common ones.
func tally[T any](values []T, key func(T) uint64) (counts map[uint64]float64, commonest []T) {
	counts = map[uint64]float64{}
	for _, v := range values {
		k := key(v)
		counts[k]++
		if counts[k] == common {
			commonest = append(commonest, v)
		}
	}
	return counts, commonest
}

// alike reports whether two counts may come from one probability.
func alike(a, b float64) bool { return math.Abs(a-b) <= sigmas*math.Sqrt(a+b) }

// mismatch returns a value that is common in one list, and not about as common in the other.
func mismatch[T any](these, those []T) (v T, here, there float64, found bool) {
	key := fingerprint.For[T]()
	counts, commonest := tally(these, key)
	otherCounts, otherCommonest := tally(those, key)
	for _, v := range append(commonest, otherCommonest...) {
		if here, there := counts[key(v)], otherCounts[key(v)]; !alike(here, there) {
			return v, here / draws, there / draws, true
		}
	}
	return v, 0, 0, false
}

// checkFrequencies compares how often Step gives an observation with its mean
// likelihood. It judges only observations that recur, so it passes over densities.
func (c *checker[S, A, O]) checkFrequencies(s S, a A, d sample[S, O]) {
	if !c.sim.Weighs() {
		return
	}
	counts, commonest := tally(d.seen, c.sim.Key)
	logs := make([]float64, len(commonest)*len(d.next))
	c.sim.LogLikelihoods(logs, a, d.next, commonest)
	for j, o := range commonest {
		count, expected := counts[c.sim.Key(o)], 0.0
		for _, logP := range logs[j*len(d.next):][:len(d.next)] {
			expected += math.Exp(logP)
		}
		c.require(math.Abs(count-expected) <= sigmas*math.Sqrt(max(expected, count)),
			"Step(%+v, %+v) gives %+v with probability %.3f, but Likelihood says %.3f", s, a, o, count/draws, expected/draws)
	}
}

// checkBatch compares StepBatch with Step. They may use their streams differently,
// so they agree only in distribution.
func (c *checker[S, A, O]) checkBatch(s S, a A, single sample[S, O]) {
	if c.sim.Batcher == nil {
		return
	}
	key := fingerprint.For[sample[S, O]]()
	first, second := c.drawBatch(s, a, common, c.rand), c.drawBatch(s, a, common, c.rand)
	c.require(key(first) == key(second),
		"StepBatch(%+v, %+v) gave two results for the same streams: take all randomness from them", s, a)

	const rule = "StepBatch, which is called in place of Step(%+v, %+v), gives %v %.3g and not %.3g"
	batched := c.drawBatch(s, a, draws, c.rand)
	spread := math.Sqrt(2 * max(0, single.squares-single.reward*single.reward/draws))
	c.require(math.Abs(batched.reward-single.reward) <= sigmas*spread+1e-6*math.Abs(single.reward),
		rule, s, a, "the mean reward", batched.reward/draws, single.reward/draws)
	ended, want := float64(draws-len(batched.next)), float64(draws-len(single.next))
	c.require(alike(ended, want), rule, s, a, "an end with probability", ended/draws, want/draws)

	type result struct {
		Next        S
		Observation O
	}
	results := func(d sample[S, O]) (list []result) {
		for i := range d.next {
			list = append(list, result{d.next[i], d.seen[i]})
		}
		return list
	}
	if r, here, there, found := mismatch(results(batched), results(single)); found {
		c.require(false, rule, s, a, fmt.Sprintf("%+v with probability", r), here, there)
	}
}

// checkInitialBatch compares InitialBatch with Initial.
func (c *checker[S, A, O]) checkInitialBatch() {
	if c.sim.Batcher == nil {
		return
	}
	batched, single := make([]S, draws), make([]S, draws)
	c.sim.InitialBatch(batched, &c.rand)
	for i := range single {
		single[i] = c.sim.Initial(&c.rand)
	}
	s, here, there, found := mismatch(batched, single)
	c.require(!found, "InitialBatch gives %+v with probability %.3g, and Initial with %.3g", s, here, there)
}

// checkBound compares UpperBound with the mean returns of simple policies: the
// rollout policy, and each action for ever.
func (c *checker[S, A, O]) checkBound(start S) {
	const mostActions = 16
	if c.sim.Heuristics.Upper == nil {
		return
	}
	rollout := func(s S) A { return c.sim.RolloutAction(s, &c.rand) }
	c.checkBoundAgainst(start, rollout)
	for _, a := range c.sim.Actions[:min(len(c.sim.Actions), mostActions)] {
		c.checkBoundAgainst(start, func(s S) A {
			if c.sim.Restricted != nil && !c.sim.Restricted.Legal(s, a) {
				return rollout(s)
			}
			return a
		})
	}
}

func (c *checker[S, A, O]) checkBoundAgainst(start S, policy func(S) A) {
	const runs = 100
	upper, horizon := c.sim.Heuristics.Upper, c.sim.Horizon()
	var sum, squares float64
	for range runs {
		s, done := start, false
		total, weight := 0.0, 1.0
		for step := 0; step < horizon && !done; step++ {
			var reward float64
			s, reward, done = c.sim.Move(s, policy(s), &c.rand)
			total += weight * reward
			weight *= c.sim.Discount()
		}
		if !done {
			total += weight * upper(s) // for the rest, which may be all costs
		}
		sum += total
		squares += total * total
	}
	mean, bound := sum/runs, upper(start)
	slack := sigmas*math.Sqrt(max(0, squares/runs-mean*mean)/runs) + 0.01*math.Abs(mean)
	c.require(finite(bound) && mean <= bound+slack,
		"UpperBound(%+v) is %.4g, but a simple policy earns %.4g", start, bound, mean)
}
