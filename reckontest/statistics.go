package reckontest

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

const (
	// sigmas is how many standard errors a sound model is allowed to be off by.
	sigmas = 6
	// draws is how often a step is repeated, and common how often a result must
	// come for its frequency to be judged.
	draws  = 4000
	common = draws / 50
)

// sample is one step, taken many times.
type sample[S, O any] struct {
	// next and seen are of the draws that did not end the episode.
	next []S
	seen []O
	// reward and squares are sums over all of them.
	reward, squares float64
}

func (c *checker[S, A, O]) draw(s S, a A) (d sample[S, O]) {
	for range draws {
		next, o, reward, done := c.sim.Step(s, a, &c.rand)
		if d.reward, d.squares = d.reward+reward, d.squares+reward*reward; !done {
			d.next, d.seen = append(d.next, next), append(d.seen, o)
		}
	}
	return d
}

// tally counts each value, and lists the common ones.
func tally[T comparable](values []T) (counts map[T]float64, commonest []T) {
	counts = map[T]float64{}
	for _, v := range values {
		if counts[v]++; counts[v] == common {
			commonest = append(commonest, v)
		}
	}
	return counts, commonest
}

// alike reports whether two counts may come from one probability.
func alike(a, b float64) bool { return math.Abs(a-b) <= sigmas*math.Sqrt(a+b) }

// checkFrequencies compares how often Step gives an observation with its mean
// Likelihood. It judges only observations that recur, so it passes over densities.
func (c *checker[S, A, O]) checkFrequencies(s S, a A, d sample[S, O]) {
	observer, ok := c.sim.Model.(reckon.Observer[S, A, O])
	if !ok {
		return
	}
	counts, commonest := tally(d.seen)
	for _, o := range commonest {
		expected := 0.0
		for _, next := range d.next {
			expected += observer.Likelihood(a, next, o)
		}
		c.require(math.Abs(counts[o]-expected) <= sigmas*math.Sqrt(max(expected, counts[o])),
			"Step(%+v, %+v) gives %+v with probability %.3f, but Likelihood says %.3f", s, a, o, counts[o]/draws, expected/draws)
	}
}

// checkBatch compares StepAll with Step. They use their random bits differently,
// so they agree only in distribution.
func (c *checker[S, A, O]) checkBatch(s S, a A, d sample[S, O]) {
	batcher, ok := c.sim.Model.(sim.Batcher[S, A, O])
	if !ok {
		return
	}
	next, seen, throws, ids := slices.Repeat([]S{s}, draws), make([]O, draws), make([]uint32, draws), make([]int32, draws)
	for i := range throws {
		throws[i], ids[i] = uint32(c.rand.Uint64()), int32(i)
	}
	n, reward := batcher.StepAll(next, a, throws, ids, next, seen, ids)
	const rule = "StepAll, which DESPOT calls in place of Step(%+v, %+v), gives %v %.3g and not %.3g"

	spread := math.Sqrt(2 * max(0, d.squares-d.reward*d.reward/draws))
	c.require(math.Abs(reward-d.reward) <= sigmas*spread+1e-9*math.Abs(reward), rule, s, a, "the mean reward", reward/draws, d.reward/draws)
	ended, want := float64(draws-n), float64(draws-len(d.next))
	c.require(alike(ended, want), rule, s, a, "an end with probability", ended/draws, want/draws)

	type result struct{ Next, Observation any }
	results := func(next []S, seen []O) []result {
		list := make([]result, len(next))
		for i := range list {
			if list[i].Observation = seen[i]; reflect.ValueOf(next[i]).Comparable() {
				list[i].Next = next[i]
			}
		}
		return list
	}
	batched, these := tally(results(next[:n], seen[:n]))
	single, those := tally(results(d.next, d.seen))
	for _, r := range append(these, those...) {
		c.require(alike(batched[r], single[r]), rule, s, a, fmt.Sprintf("%+v with probability", r), batched[r]/draws, single[r]/draws)
	}
}

// checkBound compares UpperBound with the mean returns of simple policies: each
// action for ever, and the rollout policy.
func (c *checker[S, A, O]) checkBound(start S) {
	bounded, ok := c.sim.Model.(reckon.Bounded[S])
	if !ok {
		return
	}
	const runs, mostActions = 100, 16
	bound := bounded.UpperBound(start)
	for policy := range min(len(c.sim.Actions), mostActions) + 1 {
		var sum, squares float64
		for range runs {
			s, total, weight, done := start, 0.0, 1.0, false
			for step := 0; step < c.sim.Horizon() && !done; step++ {
				a := c.sim.Rollout(s, &c.rand, &c.open)
				if policy > 0 && (c.sim.Restricted == nil || c.sim.Restricted.Legal(s, c.sim.Actions[policy-1])) {
					a = c.sim.Actions[policy-1]
				}
				var reward float64
				s, reward, done = c.sim.Move(s, a, &c.rand)
				total, weight = total+weight*reward, weight*c.sim.Discount()
			}
			if !done {
				total += weight * bounded.UpperBound(s) // for the rest, which may be all costs
			}
			sum, squares = sum+total, squares+total*total
		}
		mean := sum / runs
		slack := sigmas*math.Sqrt(max(0, squares/runs-mean*mean)/runs) + 0.01*math.Abs(mean) + 1e-9
		c.require(finite(bound) && mean <= bound+slack, "UpperBound(%+v) is %.4g, but a simple policy earns %.4g", start, bound, mean)
	}
}
