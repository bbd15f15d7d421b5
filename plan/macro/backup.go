package macro

import (
	"slices"

	"github.com/reckon/reckon"
)

// outcome is where a course leads from a site.
type outcome struct {
	sites  [4]int32
	shares [4]float32 // discounted; all 0 unless it ends in an event
	reward float32
	leg    int32 // in which the event came
}

// follow follows a course from one state, and returns the last leg's index. The
// reward is discounted, and weight is the discount after it, or 0 without an event.
func (s *searcher[S, A, L]) follow(state S, course []L) (end S, t int, reward, weight float64) {
	for weight = 1; t < longest; t++ {
		next, gain, event, done := s.world.Run(state, s.leg(course, t), &s.rand)
		state, reward, weight = next, reward+weight*gain, weight*discount
		if s.work.Steps++; event {
			return state, t, reward, weight
		} else if done {
			return state, t, reward, 0
		}
	}
	return state, t, reward + weight*s.vectors.least, 0
}

// outcomes follows a course from every site.
func (s *searcher[S, A, L]) outcomes(course []L) []outcome {
	list := make([]outcome, s.world.Sites())
	for i := range list {
		end, t, reward, weight := s.follow(s.world.Site(i), course)
		o := &list[i]
		if o.reward = float32(reward); weight > 0 {
			o.sites, o.shares = s.world.Around(end)
			for k := range o.shares {
				o.shares[k] *= float32(weight)
			}
			o.leg = int32(t)
		}
	}
	return list
}

// blind returns the vector of taking a course after every event.
func (s *searcher[S, A, L]) blind(course []L) []float32 {
	const sweeps = 500
	outcomes := s.outcomes(course)
	alpha := make([]float32, len(outcomes))
	for range sweeps {
		for i := range outcomes {
			o := &outcomes[i]
			value := o.reward
			for k, site := range o.sites {
				value += o.shares[k] * alpha[site]
			}
			alpha[i] = value
		}
	}
	return alpha
}

// backup is a new vector for a belief.
type backup[L any] struct {
	course []L
	alpha  []float32
	// value is its value for the belief, and rival the best of the old vectors.
	value, rivalValue float64
	rival             int
	// next is the vector that follows an event in each leg, and mass the event's probability.
	next [longest]int
	mass [longest]float64
}

// backUp returns the vector of a course, with the vectors after it that suit b.
func (s *searcher[S, A, L]) backUp(b []S, course []L) *backup[L] {
	// Events that b never gives must get a vector too, or the new one would
	// serve no other belief. So this much of the belief is spread over all sites.
	const doubt = 0.02
	u, outcomes := &backup[L]{course: course}, s.outcomes(course)
	var reached [longest][]int32
	for i := range outcomes {
		if o := &outcomes[i]; o.shares[0] > 0 {
			reached[o.leg] = append(reached[o.leg], o.sites[0])
		}
	}
	n, moving := float64(len(b)), b
	for t := range longest {
		before := len(moving)
		s.step(&s.moving, moving, s.leg(course, t))
		for _, site := range reached[t] {
			s.tally.add(int(site), float32(doubt*n)/float32(len(outcomes)))
		}
		u.next[t], _ = s.vectors.best(&s.tally)
		moving, u.mass[t] = s.moving, float64(before-len(s.moving))/n
	}
	u.alpha = make([]float32, len(outcomes))
	for i := range outcomes {
		o := &outcomes[i]
		u.alpha[i] = o.reward
		for k, site := range o.sites {
			u.alpha[i] += o.shares[k] * s.vectors.at(u.next[o.leg], site)
		}
	}
	_, u.rival, u.rivalValue = s.rank(b, 0)
	for i, site := range s.tally.sites {
		u.value += float64(s.tally.weights[i] * u.alpha[site])
	}
	return u
}

// events follows a course from b, and returns as a belief of the given size the
// states that have an event. Unless pooled, it keeps only those that have it in
// the same leg as a random one. It returns nil if there are none.
func (s *searcher[S, A, L]) events(b []S, course []L, size int, pooled bool) []S {
	type found struct {
		state     S
		site, leg int
	}
	var list []found
	for _, state := range b {
		if end, t, _, weight := s.follow(state, course); weight > 0 {
			list = append(list, found{end, s.world.Nearest(end), t})
		}
	}
	// A trial ends only if two draws would, since late beliefs are the more varied.
	if ends := s.rand.IntN(len(b)) >= len(list); ends && s.rand.IntN(len(b)) >= len(list) {
		return nil
	}
	leg, order := list[s.rand.IntN(len(list))].leg, make([]int64, 0, len(list))
	for i, f := range list {
		if pooled || f.leg == leg {
			order = append(order, int64(f.site)<<32|int64(i))
		}
	}
	slices.Sort(order)
	drawn, next := make([]int64, size), make([]S, size)
	reckon.Distribution[int64]{States: order}.Draw(drawn, &s.rand)
	for i, key := range drawn {
		if next[i] = list[int32(key)].state; i > 0 && drawn[i-1] == key {
			next[i] = s.world.Jitter(next[i], &s.rand)
		}
	}
	return next
}
