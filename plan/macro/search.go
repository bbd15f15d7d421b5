package macro

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/macrostep"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/tile"
)

// searcher is one thread's search for courses. A belief is a list of equally
// likely states. Lists in the order of their grid points give better samples.
type searcher[S, A any, M comparable] struct {
	world        World[S, A, M]
	vectors      *vectors[M]
	defaultMacro M
	rewardScale  float64
	rand         reckon.Rand
	work         reckon.Work
	deadline     search.Deadline
	stepLimit    int // 0 is none
	// overestimate is charged for an event that leads from the grid to the grid.
	overestimate float64
	// finished, if set, is told of each whole course that runs the last round.
	finished func(course []M, value float64)

	runner  macrostep.Runner[S, M]
	results [2]macrostep.Results[S]
	latest  int // of those

	// The rest is scratch memory.
	rewards    []float64
	endings    []ending[S]
	origins    []int32
	points     []int32
	gridStates []S // made on first use
	events     gridBelief
	scores     kernel.LongRow
	samples    [rounds][]S
	survivors  [horizon][]S // the states that are still under way before each macro-action
	candidate  []M
	ranked     [][]M
	_          search.Padding
}

func newSearcher[S, A any, M comparable](w World[S, A, M], v *vectors[M]) *searcher[S, A, M] {
	return &searcher[S, A, M]{
		world:        w,
		vectors:      v,
		defaultMacro: w.DefaultMacro(),
		rewardScale:  w.RewardScale(),
		runner:       newRunner(w),
		events:       gridBelief{counts: make([]int32, w.GridPoints())},
	}
}

// stopped reports whether the search is out of time or steps.
func (s *searcher[S, A, M]) stopped() bool {
	return s.stepLimit > 0 && s.work.Steps >= s.stepLimit || s.deadline.Passed()
}

// macro returns a course's t'th macro-action.
func (s *searcher[S, A, M]) macro(course []M, t int) M {
	if t < len(course) {
		return course[t]
	}
	return s.defaultMacro
}

// value returns Q(b, course): the mean return, if the best vector follows each event.
func (s *searcher[S, A, M]) value(b []S, course []M) float64 {
	n := float64(len(b))
	total, weight := 0.0, 1.0
	for t := 0; t < horizon && len(b) > 0; t++ {
		moving, reward := s.advance(b, s.macro(course, t))
		later := s.vectors.value(s.events.Belief, &s.scores)
		total += weight * (reward + discount*later)
		weight *= discount
		b = moving
	}
	return (total + weight*s.vectors.least*float64(len(b))) / n
}

// project returns b on its nearest grid points. It is valid until the searcher is next used.
func (s *searcher[S, A, M]) project(b []S) tile.Belief {
	points := s.points[:0]
	for i := range b {
		points = append(points, int32(s.world.Nearest(b[i])))
	}
	s.points = points
	s.events.Clear()
	s.events.add(points, 1/float32(len(b)))
	return s.events.Belief
}

// rank returns the courses of the best n vectors for b, and the value of the first.
func (s *searcher[S, A, M]) rank(b tile.Belief, n int) (courses [][]M, value float64) {
	value = s.vectors.value(b, &s.scores)
	scores := s.scores[:len(s.vectors.courses)]
	s.ranked = s.ranked[:0]
	for range min(n, len(scores)) {
		k := slices.Index(scores, slices.Max(scores))
		s.ranked = append(s.ranked, s.vectors.courses[k])
		scores[k] = -math.MaxFloat32
	}
	return s.ranked, value
}

// sample draws the states for each round of a race, starting at a size.
func (s *searcher[S, A, M]) sample(b []S, size int) {
	for round := range s.samples {
		s.samples[round] = search.Sized(s.samples[round], min(size, len(b)))
		reckon.Distribution[S]{States: b}.Draw(s.samples[round], &s.rand)
		size *= growth
	}
}

// pick returns the best of some courses for b.
func (s *searcher[S, A, M]) pick(b []S, courses [][]M, size int) (best []M) {
	s.sample(b, size)
	top := math.Inf(-1)
	for i, course := range courses {
		if slices.ContainsFunc(courses[:i], func(c []M) bool { return slices.Equal(c, course) }) {
			continue
		}
		value := s.value(s.samples[rounds-1], course)
		if s.finished != nil {
			s.finished(course, value)
		}
		if value > top || i == 0 {
			best, top = course, value
		}
	}
	return best
}

// improve changes a course in place, from its last macro-action to its first. A
// change to a late one needs only the states that get that far, and can use many
// of them. Each gets a share of the iterations like its share of the states. Races
// start on samples of the given size, and splices take the ends of the others.
func (s *searcher[S, A, M]) improve(b []S, course []M, others [][]M, iterations, size int) []M {
	s.survivors[0] = append(s.survivors[0][:0], b...)
	total := len(b)
	last := 0
	for ; last+1 < maxChangedDepth; last++ {
		moving := s.run(s.survivors[last], s.macro(course, last), false).Moving.States
		n := len(moving)
		if n <= max(size, len(b)/rareShare) {
			break
		}
		s.survivors[last+1] = append(s.survivors[last+1][:0], moving...)
		total += n
	}
	for len(course) <= last {
		course = append(course, s.defaultMacro)
	}
	for t := last; t >= 0 && !s.stopped(); t-- {
		share := float64(iterations) * float64(len(s.survivors[t])) / float64(total)
		if tries := int(share + s.rand.Float64()); tries > 0 {
			s.sample(s.survivors[t], size)
			course = s.climb(course, t, others, tries)
		}
	}
	return course[:min(len(course), horizon)]
}

// incumbent has the best course's values in the rounds that it has run so far.
type incumbent struct {
	values [rounds]float64
	rounds int
}

// climb changes a course from its t'th macro-action on, to suit the samples.
func (s *searcher[S, A, M]) climb(course []M, t int, others [][]M, tries int) []M {
	var best incumbent
	for ; tries > 0 && !s.stopped(); tries-- {
		s.work.Iterations++
		s.propose(course, t, others)
		if !slices.Equal(s.candidate, course[t:]) && s.race(course, t, &best) {
			course = append(course[:t], s.candidate...)
		}
	}
	return course
}

// propose makes s.candidate another end for a course, from its t'th macro-action on.
func (s *searcher[S, A, M]) propose(course []M, t int, others [][]M) {
	if len(others) == 0 || s.rand.Float64() >= spliceShare {
		sample := s.samples[rounds-1]
		s.candidate = s.world.Mutate(s.candidate[:0], course[t:], sample[s.rand.IntN(len(sample))], &s.rand)
		return
	}
	other := others[s.rand.IntN(len(others))]
	if s.rand.IntN(2) == 0 {
		other = s.vectors.courses[s.rand.IntN(len(s.vectors.courses))]
	}
	cut := max(0, t+s.rand.IntN(3)-1) // at t, or one to either side
	s.candidate = append(s.candidate[:0], other[min(len(other), cut):]...)
}

// race reports whether s.candidate beats a course's end in every round. If so, it
// is the new incumbent.
func (s *searcher[S, A, M]) race(course []M, t int, best *incumbent) bool {
	var values [rounds]float64
	for round := range rounds {
		if round == best.rounds {
			best.values[round] = s.value(s.samples[round], course[t:])
			best.rounds++
		}
		values[round] = s.value(s.samples[round], s.candidate)
		if round == rounds-1 && t == 0 && s.finished != nil {
			s.finished(s.candidate, values[round])
		}
		need := best.values[round] + minGain*s.rewardScale
		if round == 0 {
			need += firstRoundMargin * s.rewardScale
		}
		if !(values[round] > need) {
			return false
		}
	}
	best.values = values
	return true
}
