package particle

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Set is a set of weighted particles. Weights may be given in log space, and be
// of any size. The zero Set is empty, and a Set reuses its memory.
type Set[S any] struct {
	states []S
	// The true weights are these times exp(logScale).
	weights  []float64
	total    float64
	logScale float64
	// cumulative holds the running sums of a prefix of weights, for Sample.
	cumulative []float64
}

// headroom is how many nats a weight may lie above the scale, so that sums of
// weights are far from overflow.
const headroom = 200

// Len returns the number of particles.
func (s *Set[S]) Len() int { return len(s.states) }

// Clear removes all particles.
func (s *Set[S]) Clear() {
	*s = Set[S]{states: s.states[:0], weights: s.weights[:0], cumulative: s.cumulative[:0]}
}

// CopyFrom makes the set a copy of d, such as another set's Distribution, with
// weights that sum to 1.
func (s *Set[S]) CopyFrom(d reckon.Distribution[S]) {
	s.Clear()
	for i, state := range d.States {
		s.Add(state, d.P(i))
	}
}

// Distribution returns a set that is not empty, valid until it next changes.
func (s *Set[S]) Distribution() reckon.Distribution[S] {
	return reckon.Distribution[S]{States: s.states, Weights: s.weights, Total: s.total}
}

// Add adds a particle, if its weight is positive and finite.
func (s *Set[S]) Add(state S, weight float64) {
	if s.logScale != 0 {
		s.AddLog(state, math.Log(weight))
		return
	}
	s.add(state, weight)
}

// add is Add for a weight at the set's scale.
func (s *Set[S]) add(state S, weight float64) {
	if weight > 0 && weight <= math.MaxFloat64 {
		s.states = append(s.states, state)
		s.weights = append(s.weights, weight)
		s.total += weight
	}
}

// reserve returns room for n more particles, of which extend then adds the first.
func (s *Set[S]) reserve(n int) (states []S, weights []float64) {
	s.states = slices.Grow(s.states, n)
	s.weights = slices.Grow(s.weights, n)
	return s.states[s.Len():][:n], s.weights[s.Len():][:n]
}

// extend adds n reserved particles, whose weights are positive and at the set's scale.
func (s *Set[S]) extend(n int) {
	total := s.total
	for _, weight := range s.weights[s.Len():][:n] {
		total += weight
	}
	s.total = total
	s.weights = s.weights[:s.Len()+n]
	s.states = s.states[:s.Len()+n]
}

// AddLog adds a particle of the weight exp(logWeight), if logWeight is finite.
// Particles that are lighter than another by a factor beyond 10³⁰⁰ may be dropped.
func (s *Set[S]) AddLog(state S, logWeight float64) {
	switch {
	case math.IsNaN(logWeight) || math.IsInf(logWeight, 0):
		return
	case len(s.states) == 0:
		s.logScale = logWeight
	case logWeight > s.logScale+headroom:
		s.rescale(logWeight)
	}
	s.add(state, math.Exp(logWeight-s.logScale))
}

func (s *Set[S]) rescale(logScale float64) {
	old, factor := s.Distribution(), math.Exp(s.logScale-logScale)
	s.Clear()
	s.logScale = logScale
	for i, state := range old.States {
		s.add(state, old.Weights[i]*factor)
	}
}

// LogTotal returns the logarithm of the sum of the weights.
func (s *Set[S]) LogTotal() float64 { return s.logScale + math.Log(s.total) }

// ESS returns the effective sample size, (Σw)²/Σw², of a set that is not empty.
func (s *Set[S]) ESS() float64 {
	squares := 0.0
	for _, w := range s.weights {
		p := w / s.total
		squares += p * p
	}
	return 1 / squares
}

// Sample draws one particle, by weight, from a set that is not empty. Between
// additions it takes logarithmic time.
func (s *Set[S]) Sample(r *reckon.Rand) S {
	if len(s.states) == 1 {
		return s.states[0]
	}
	for n := len(s.cumulative); n < len(s.weights); n++ {
		sum := s.weights[n]
		if n > 0 {
			sum += s.cumulative[n-1]
		}
		s.cumulative = append(s.cumulative, sum)
	}
	// This bisection has no branch for the processor to guess at.
	target, first := s.total*r.Float64(), 0
	for size := len(s.cumulative); size > 1; size -= size / 2 {
		passed := 0
		if s.cumulative[first+size/2-1] < target {
			passed = 1
		}
		first += passed * (size / 2)
	}
	return s.states[first]
}

// Resample makes the set n equally likely particles, drawn systematically from d,
// which is not its own Distribution.
func (s *Set[S]) Resample(d reckon.Distribution[S], n int, r *reckon.Rand) {
	s.Clear()
	s.states = search.Sized(s.states, n)
	d.Draw(s.states, r)
	for range n {
		s.weights = append(s.weights, 1/float64(n))
	}
	s.total = 1
}
