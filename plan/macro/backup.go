package macro

import (
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/tile"
)

// outcome is where a course leads from a grid point.
type outcome struct {
	points  [4]int32
	weights [4]float32 // discounted; all 0 unless it ends in an event
	reward  float32
	t       int32 // the macro-action in which the event came
}

// outcomes follows a course from every grid point.
func (s *searcher[S, A, M]) outcomes(course []M) []outcome {
	for i := len(s.gridStates); i < s.world.GridPoints(); i++ {
		s.gridStates = append(s.gridStates, s.world.GridPoint(i))
	}
	list := make([]outcome, len(s.gridStates))
	rewards, endings := s.follow(s.gridStates, course)
	for i, reward := range rewards {
		list[i].reward = float32(reward)
	}
	for i := range endings {
		e := &endings[i]
		o := &list[e.origin]
		o.t = e.t
		o.points, o.weights = s.world.Interpolate(e.state)
		for k := range o.weights {
			o.weights[k] *= e.weight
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
	// old is the best of the existing vectors for the belief.
	old      int
	oldValue float64
	// next is the vector that follows an event in each macro-action, and mass is
	// the probability of stopping there.
	next [horizon]int
	mass [horizon]float64
}

// backUp returns the vector of a course, with the vectors after it that suit b,
// whose projection on the grid is given too.
func (s *searcher[S, A, M]) backUp(b []S, projected tile.Belief, course []M) *backup[M] {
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
		moving, _ = s.advance(moving, s.macro(course, t))
		s.events.add(reached[t], uniform)
		u.next[t], _ = s.vectors.best(s.events.Belief, &s.scores)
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
	u.old, u.oldValue = s.vectors.best(projected, &s.scores)
	for i, point := range projected.States {
		u.value += float64(projected.Weights[i] * u.alpha[point])
	}
	return u
}

// sortKey orders the states of a list by their grid points, and then by index.
type sortKey int64

func newSortKey(point int32, index int) sortKey { return sortKey(point)<<32 | sortKey(index) }

func (k sortKey) index() int32 { return int32(k) }

// nextBelief follows a course from b, and returns a belief over the states that
// have an event. Unless pooled, it keeps only those that have it in the same
// macro-action as a random one. It returns nil if the trial is to end.
func (s *searcher[S, A, M]) nextBelief(b []S, course []M, pooled bool) []S {
	_, events := s.follow(b, course)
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
