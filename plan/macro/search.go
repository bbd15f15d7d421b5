package macro

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// A course is raced against the best so far on samples of growing size, and
// most lose on the first.
const (
	heats  = 3
	growth = 6 // of the sample, from one heat to the next
)

// searcher is one thread's search for courses. A belief is a list of equally
// likely states. Lists in the order of their sites give better samples.
type searcher[S, A any, L comparable] struct {
	world   World[S, A, L]
	vectors *vectors[L]
	onward  L
	unit    float64
	rand    reckon.Rand
	work    reckon.Work

	tally   tally
	moving  []S
	samples [heats][]S
	flight  [][]S // the states that are still under way before each leg
	tried   []L
	seeds   [][]L
	// flattery is charged for an event that leads from site to site.
	flattery float64
	// weighed, if set, is told of each whole course that runs the last heat.
	weighed func(course []L, value float64)
	_       search.Padding
}

func newSearcher[S, A any, L comparable](w World[S, A, L], v *vectors[L]) *searcher[S, A, L] {
	return &searcher[S, A, L]{world: w, vectors: v, onward: w.Onward(), unit: w.Unit(), tally: newTally(w.Sites()), flight: make([][]S, longest)}
}

func (s *searcher[S, A, L]) leg(course []L, t int) L {
	if t < len(course) {
		return course[t]
	}
	return s.onward
}

// step follows a leg from each state. It puts those that are still under way
// in *dst, which may be b, and tallies those that had an event.
func (s *searcher[S, A, L]) step(dst *[]S, b []S, l L) (reward float64) {
	s.tally.clear()
	s.work.Steps += len(b)
	rest := (*dst)[:0]
	for i := range b {
		next, gain, event, done := s.world.Run(b[i], l, &s.rand)
		if reward += gain; event {
			s.tally.add(s.world.Nearest(next), 1)
			if s.flattery > 0 && s.world.AtSite(b[i]) {
				reward -= s.flattery
			}
		} else if !done {
			rest = append(rest, next)
		}
	}
	*dst = rest
	return reward
}

// value returns the mean return of a course, if the best vector follows each event.
func (s *searcher[S, A, L]) value(b []S, course []L) float64 {
	n, total, weight := float64(len(b)), 0.0, 1.0
	for t := 0; t < longest && len(b) > 0; t++ {
		reward := s.step(&s.moving, b, s.leg(course, t))
		_, later := s.vectors.best(&s.tally)
		b, total, weight = s.moving, total+weight*(reward+discount*later), weight*discount
	}
	return (total + weight*s.vectors.least*float64(len(b))) / n
}

// rank returns the courses of the best n vectors for b, and the index and the
// value of the first. It leaves b in the tally.
func (s *searcher[S, A, L]) rank(b []S, n int) (courses [][]L, first int, value float64) {
	s.tally.clear()
	for i := range b {
		s.tally.add(s.world.Nearest(b[i]), 1/float32(len(b)))
	}
	first, value = s.vectors.best(&s.tally)
	scores := s.tally.scores[:len(s.vectors.courses)]
	s.seeds = s.seeds[:0]
	for range min(n, len(scores)) {
		k := slices.Index(scores, slices.Max(scores))
		s.seeds, scores[k] = append(s.seeds, s.vectors.courses[k]), -math.MaxFloat32
	}
	return s.seeds, first, value
}

// sample draws the states for each heat.
func (s *searcher[S, A, L]) sample(b []S, size int) {
	for heat := range s.samples {
		n := min(size, len(b))
		s.samples[heat], size = slices.Grow(s.samples[heat][:0], n)[:n], size*growth
		reckon.Distribution[S]{States: b}.Draw(s.samples[heat], &s.rand)
	}
}

// pick returns the best of some courses for b.
func (s *searcher[S, A, L]) pick(b []S, courses [][]L, size int) (best []L) {
	s.sample(b, size)
	top := math.Inf(-1)
	for i, course := range courses {
		if slices.ContainsFunc(courses[:i], func(c []L) bool { return slices.Equal(c, course) }) {
			continue
		}
		value := s.value(s.samples[heats-1], course)
		if s.weighed != nil {
			s.weighed(course, value)
		}
		if value > top || i == 0 {
			best, top = course, value
		}
	}
	return best
}

// effort is how hard a search tries.
type effort struct {
	// tries is the number of changes. Each leg's share is that of the states that reach it.
	tries int
	// size is that of the first heat.
	size int
}

// improve changes a course in place, from its last leg to its first. A change
// to a late leg needs only the states that get that far, and can use many of
// them. It tries the ends of the others too.
func (s *searcher[S, A, L]) improve(ctx context.Context, b []S, course []L, others [][]L, e effort) []L {
	s.flight[0] = append(s.flight[0][:0], b...)
	last, reached := 0, len(b)
	for ; last+1 < longest*2/3; last++ {
		if s.step(&s.flight[last+1], s.flight[last], s.leg(course, last)); len(s.flight[last+1]) <= max(e.size, len(b)/64) {
			break
		}
		reached += len(s.flight[last+1])
	}
	for len(course) <= last {
		course = append(course, s.onward)
	}
	for t := last; t >= 0 && ctx.Err() == nil; t-- {
		tries := int(float64(e.tries)*float64(len(s.flight[t]))/float64(reached) + s.rand.Float64())
		if tries > 0 {
			s.sample(s.flight[t], e.size)
			course = s.climb(ctx, course, t, others, tries)
		}
	}
	return course[:min(len(course), longest)]
}

// climb changes a course from its t'th leg on, to suit the samples.
func (s *searcher[S, A, L]) climb(ctx context.Context, course []L, t int, others [][]L, tries int) []L {
	const (
		// The least gain, in units, that is worth a change. It keeps idle legs from piling up.
		worthwhile = 0.003
		// What the first heat asks on top of that, since its small sample flatters.
		handicap = 0.03
		// The share of changes that take over the end of another course.
		splices = 0.35
	)
	var record, times [heats]float64
	known := 0 // heats that the best has run
	for ; tries > 0 && ctx.Err() == nil; tries-- {
		s.work.Iterations++
		if len(others) > 0 && s.rand.Float64() < splices {
			other := others[s.rand.IntN(len(others))]
			if s.rand.IntN(2) == 0 {
				other = s.vectors.courses[s.rand.IntN(len(s.vectors.courses))]
			}
			s.tried = append(s.tried[:0], other[min(len(other), max(0, t+s.rand.IntN(3)-1)):]...)
		} else {
			sample := s.samples[heats-1]
			s.tried = s.world.Vary(s.tried[:0], course[t:], sample[s.rand.IntN(len(sample))], &s.rand)
		}
		if slices.Equal(s.tried, course[t:]) {
			continue
		}
		heat := 0
		for ; heat < heats; heat++ {
			if heat == known {
				record[heat], known = s.value(s.samples[heat], course[t:]), known+1
			}
			times[heat] = s.value(s.samples[heat], s.tried)
			need := record[heat] + worthwhile*s.unit
			if heat == 0 {
				need += handicap * s.unit
			}
			if heat == heats-1 && t == 0 && s.weighed != nil {
				s.weighed(s.tried, times[heat])
			}
			if !(times[heat] > need) {
				break
			}
		}
		if heat == heats {
			course, record = append(course[:t], s.tried...), times
		}
	}
	return course
}
