package macro

import (
	"slices"

	"github.com/reckon/reckon"
)

// outcome is where a course leads from a grid point.
type outcome struct {
	points  [4]int32
	weights [4]float32 // discounted; all 0 unless it ends in an event
	reward  float32
	t       int32 // the macro-action in which the event came
}

// follow follows a course from one state, and returns the last macro-action's
// index. The reward is discounted, and weight is the discount after it, or 0
// without an event.
func (s *searcher[S, A, M]) follow(state S, course []M) (end S, t int, reward, weight float64) {
	for weight = 1; t < horizon; t++ {
		next, gain, event, done := s.world.Run(state, s.macro(course, t), &s.rand)
		s.work.Steps++
		state = next
		reward += weight * gain
		weight *= discount
		if event {
			return state, t, reward, weight
		}
		if done {
			return state, t, reward, 0
		}
	}
	return state, t, reward + weight*s.vectors.least, 0
}

// outcomes follows a course from every grid point.
func (s *searcher[S, A, M]) outcomes(course []M) []outcome {
	list := make([]outcome, s.world.GridPoints())
	for i := range list {
		end, t, reward, weight := s.follow(s.world.GridPoint(i), course)
		o := &list[i]
		o.reward = float32(reward)
		if weight > 0 {
			o.t = int32(t)
			o.points, o.weights = s.world.Interpolate(end)
			for k := range o.weights {
				o.weights[k] *= float32(weight)
			}
		}
	}
	return list
}

// blind returns the vector of the blind policy that takes a course after every event.
func (s *searcher[S, A, M]) blind(course []M) []float32 {
	outcomes := s.outcomes(course)
	alpha := make([]float32, len(outcomes))
	for range blindSweeps {
		for i := range outcomes {
			o := &outcomes[i]
			value := o.reward
			for k, point := range o.points {
				value += o.weights[k] * alpha[point]
			}
			alpha[i] = value
		}
	}
	return alpha
}

// backup is a new vector for a belief.
type backup[M any] struct {
	course []M
	alpha  []float32
	value  float64 // for the belief
	// rival is the best of the old vectors for the belief.
	rival      int
	rivalValue float64
	// next is the vector that follows an event in each macro-action, and mass is
	// the probability of stopping there.
	next [horizon]int
	mass [horizon]float64
}

// backUp returns the vector of a course, with the vectors after it that suit b.
func (s *searcher[S, A, M]) backUp(b []S, course []M) *backup[M] {
	u := &backup[M]{course: course}
	outcomes := s.outcomes(course)
	var reached [horizon][]int32
	for i := range outcomes {
		if o := &outcomes[i]; o.weights[0] > 0 {
			reached[o.t] = append(reached[o.t], o.points[0])
		}
	}
	n := float64(len(b))
	uniform := float32(uniformMass*n) / float32(len(outcomes))
	moving := b
	for t := range horizon {
		before := len(moving)
		s.advance(&s.moving, moving, s.macro(course, t))
		moving = s.moving
		for _, point := range reached[t] {
			s.events.merge(int(point), uniform)
		}
		u.next[t], _ = s.vectors.best(&s.events)
		u.mass[t] = float64(before-len(moving)) / n
	}
	u.alpha = make([]float32, len(outcomes))
	for i := range outcomes {
		o := &outcomes[i]
		u.alpha[i] = o.reward
		for k, point := range o.points {
			u.alpha[i] += o.weights[k] * s.vectors.at(u.next[o.t], point)
		}
	}
	_, u.rival, u.rivalValue = s.rank(b, 0)
	for i, point := range s.events.States {
		u.value += float64(s.events.Weights[i] * u.alpha[point])
	}
	return u
}

// sortKey orders the states of a list by their grid points, and then by index.
type sortKey int64

func newSortKey(point, index int) sortKey { return sortKey(point)<<32 | sortKey(index) }

func (k sortKey) index() int32 { return int32(k) }

// nextBelief follows a course from b, and returns a belief over the states that
// have an event. Unless pooled, it keeps only those that have it in the same
// macro-action as a random one. It returns nil if the trial is to end.
func (s *searcher[S, A, M]) nextBelief(b []S, course []M, pooled bool) []S {
	type event struct {
		state    S
		point, t int
	}
	var events []event
	for _, state := range b {
		if end, t, _, weight := s.follow(state, course); weight > 0 {
			events = append(events, event{end, s.world.Nearest(end), t})
		}
	}
	// The trial ends only if two states drawn from b both have no event. That
	// favours late beliefs, which are the more varied.
	ends := func() bool { return s.rand.IntN(len(b)) >= len(events) }
	if first := ends(); first && ends() {
		return nil
	}
	observed := events[s.rand.IntN(len(events))].t
	keys := make([]sortKey, 0, len(events))
	for i, e := range events {
		if pooled || e.t == observed {
			keys = append(keys, newSortKey(e.point, i))
		}
	}
	slices.Sort(keys)
	drawn := make([]sortKey, trialParticles)
	reckon.Distribution[sortKey]{States: keys}.Draw(drawn, &s.rand)
	next := make([]S, trialParticles)
	for i, key := range drawn {
		next[i] = events[key.index()].state
		if i > 0 && drawn[i-1] == key {
			next[i] = s.world.Jitter(next[i], &s.rand)
		}
	}
	return next
}
