package probe

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// Stepper is one thread's way to a model. What it returns is valid until the
// same method is next called.
type Stepper[S, A, O any] struct {
	*Probe[S, A, O]
	// Own is the thread's copy of the model.
	Own reckon.Model[S, A, O]
	// Work is the cost of all the calls so far.
	Work Work
	// Steps counts the steps so far.
	Steps int
	// ReadingKey tells readings apart. Without a likelihood it goes by a model's Coarsen.
	ReadingKey func(O) uint64

	sim     sim.Sim[S, A, O]
	batch   sim.Batch[S, A, O]
	streams []reckon.Rand
}

// NewStepper returns a Stepper for the probe's model, or a thread's copy of it.
func (p *Probe[S, A, O]) NewStepper(m reckon.Model[S, A, O]) *Stepper[S, A, O] {
	s := &Stepper[S, A, O]{Probe: p, Own: m, sim: sim.New(m, nil)}
	s.ReadingKey = s.sim.Class
	if s.sim.Weighs() {
		s.ReadingKey = s.sim.Key
	}
	return s
}

// Streams returns n forks of r.
func (s *Stepper[S, A, O]) Streams(r reckon.Rand, n int) []reckon.Rand {
	s.streams = search.Sized(s.streams, n)
	for i := range s.streams {
		s.streams[i] = r.Fork(uint64(i))
	}
	return s.streams
}

// Initial fills dst with start states, drawn from forks of r.
func (s *Stepper[S, A, O]) Initial(dst []S, r reckon.Rand) {
	s.InitialEach(dst, s.Streams(r, len(dst)))
}

// InitialEach is Initial with a stream for each state.
func (s *Stepper[S, A, O]) InitialEach(dst []S, streams []reckon.Rand) {
	s.Work += s.StepCost * Work(len(dst))
	if s.sim.Batcher != nil {
		s.sim.Batcher.InitialBatch(dst, streams)
		return
	}
	for i := range dst {
		dst[i] = s.Own.Initial(&streams[i])
	}
}

// Step takes one action in each of the states, with a copy of its stream. The
// states must not be the result of an earlier Step.
func (s *Stepper[S, A, O]) Step(states []S, a A, streams []reckon.Rand, readings bool) *reckon.Batch[S, A, O] {
	s.batch.Load(states, a, readings)
	return s.step(streams)
}

// StepEach is Step with an action for each state.
func (s *Stepper[S, A, O]) StepEach(states []S, actions []A, streams []reckon.Rand, readings bool) *reckon.Batch[S, A, O] {
	s.batch.Load(states, s.Actions[0], readings)
	s.batch.Actions = append(s.batch.Actions[:0], actions...)
	return s.step(streams)
}

func (s *Stepper[S, A, O]) step(streams []reckon.Rand) *reckon.Batch[S, A, O] {
	s.Work += s.StepCost * Work(len(s.batch.States))
	s.Steps += len(s.batch.States)
	copy(s.batch.Rands, streams)
	s.sim.StepBatch(&s.batch)
	return &s.batch.Batch
}

// Weigh finds the likelihood of each reading in each state, after a. That of
// reading j in state i is weights[j*len(next)+i] times exp(logScales[j]).
func (s *Stepper[S, A, O]) Weigh(weights, logScales []float64, a A, next []S, readings []O) {
	n := len(next)
	s.Work += s.WeighCost * Work(n*len(readings))
	linear := s.sim.Linear()
	if linear == nil {
		s.sim.LogLikelihoods(weights[:n*len(readings)], a, next, readings)
	}
	for j, o := range readings {
		row := weights[j*n:][:n]
		if linear == nil {
			logScales[j] = exponentiate(row)
			continue
		}
		logScales[j] = 0
		for i := range row {
			row[i] = usable(linear.Likelihood(a, next[i], o))
		}
	}
}

// usable turns a weight that is negative, infinite or NaN into 0.
func usable(weight float64) float64 {
	if weight >= 0 && weight <= math.MaxFloat64 {
		return weight
	}
	return 0
}

// exponentiate turns logarithms into weights of at most 1, and returns the largest logarithm.
func exponentiate(logs []float64) (peak float64) {
	const negligible = -60
	peak = -math.MaxFloat64
	for _, x := range logs {
		if x > peak {
			peak = x
		}
	}
	for i, x := range logs {
		logs[i] = 0
		if x-peak > negligible {
			logs[i] = math.Exp(x - peak)
		}
	}
	return peak
}

// Legal reports whether a is open in a state.
func (s *Stepper[S, A, O]) Legal(state S, a A) bool {
	return s.sim.Restricted == nil || s.sim.Restricted.Legal(state, a)
}

// RandomAction returns the index of an action that is legal in a state, if one is.
func (s *Stepper[S, A, O]) RandomAction(state S, r *reckon.Rand) int {
	return s.FirstLegal(state, r.IntN(len(s.Actions)))
}

// FirstLegal returns a, if that action is legal in a state, or else the next that is.
func (s *Stepper[S, A, O]) FirstLegal(state S, a int) int {
	for i := range s.Actions {
		if next := (a + i) % len(s.Actions); s.Legal(state, s.Actions[next]) {
			return next
		}
	}
	return a
}
