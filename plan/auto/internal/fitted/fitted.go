// Package fitted learns a neural value function of a belief from simulated
// episodes, and searches with it.
//
// As in Moss, Corso, Caers and Kochenderfer, "BetaZero: Belief-State Planning for
// Long-Horizon POMDPs using Learned Approximations" (2024), the network sees the
// moments of a set of particles, and play and training take turns. It differs in
// having no policy head: episodes act by one step of lookahead, and the targets are
// λ-returns of the lookahead's values, which takes far less simulation than a search.
package fitted

import (
	"math"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/neural"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// Costs, in nominal nanoseconds, as measured on one machine.
const (
	multiplyCost = 0.02 // of one term in a matrix product
	particleCost = 10   // of sorting and weighing a particle after a step
	actionCost   = 100  // of trying an action, besides its particles
	beliefCost   = 150  // of describing a belief to the network
	updateCost   = 4    // of a step of one weight
)

// Learned is a value function. It is plain data.
type Learned struct {
	// Network is nil before any training, when all values are 0.
	Network *neural.Network
	// An input less its Centre, times its Gain, is what the network gets.
	Centres, Gains []float32
	// A value is Mean plus Scale times the network's output.
	Mean, Scale float32
	// Residual is by how much one step of lookahead typically changes a value.
	Residual float64
	// Samples is the number of beliefs that it was learned from.
	Samples int
}

func (l *Learned) standardise(inputs []float32) {
	for n := len(l.Gains); len(inputs) > 0; inputs = inputs[n:] {
		row, centres := inputs[:n], l.Centres[:n]
		for i, gain := range l.Gains {
			row[i] = (row[i] - centres[i]) * gain
		}
	}
}

// evaluate returns the value of each row of inputs, which it standardises.
func (l *Learned) evaluate(e *neural.Evaluator, inputs []float32) []float32 {
	l.standardise(inputs)
	values := e.Evaluate(l.Network, inputs)
	for i, output := range values {
		values[i] = l.Mean + l.Scale*output
	}
	return values
}

func (l *Learned) cost(rows int) probe.Work {
	return beliefCost*probe.Work(rows) + multiplyCost*probe.Work(neural.Padded(rows)*l.Network.Size())
}

// Heuristics returns what tree searches can use of the values of states, and of
// beliefs unless that is nil.
func Heuristics[S, A, O any](p *probe.Probe[S, A, O], states, beliefs *Learned) (h reckon.Heuristics[S, A]) {
	pool := sync.Pool{New: func() any {
		e := newExpander(p.NewStepper(p.Model), states)
		e.seen = true
		return e
	}}
	h.Value = func(s S) float64 {
		e := pool.Get().(*expander[S, A, O])
		defer pool.Put(e)
		e.next = append(e.next[:0], s)
		e.rows = e.encode(e.rows, e.next)
		e.inputs = e.encoder.describe(e.inputs[:0], e.rows)
		return float64(e.evaluate()[0])
	}
	h.Upper = func(s S) float64 { return h.Value(s) + 2*states.Residual }
	if p.Sampled && !p.Foreign {
		h.Propose = func(s S, r *reckon.Rand) A {
			e := pool.Get().(*expander[S, A, O])
			defer pool.Put(e)
			e.begin([]S{s}, 0, r.Fork(0))
			return p.Actions[e.tryBest(training.breadth, r)]
		}
	}
	if beliefs != nil {
		h.NewBeliefValue = func() func(reckon.Distribution[S]) float64 {
			return newExpander(p.NewStepper(p.Model), beliefs).valueOf
		}
	}
	return h
}

func (e *expander[S, A, O]) valueOf(d reckon.Distribution[S]) float64 {
	e.rows = e.encode(e.rows, d.States)
	e.weights = e.weights[:0]
	for i := range d.States {
		e.weights = append(e.weights, float32(d.P(i)))
	}
	e.inputs = e.inputs[:0]
	e.describe(e.rows, len(d.States), 1)
	return float64(e.evaluate()[0])
}

// moments returns the mean and the deviation of every stride'th number.
func moments(xs []float32, stride int) (mean, deviation float64) {
	n := float64((len(xs) + stride - 1) / stride)
	for i := 0; i < len(xs); i += stride {
		mean += float64(xs[i]) / n
	}
	for i := 0; i < len(xs); i += stride {
		deviation += (float64(xs[i]) - mean) * (float64(xs[i]) - mean) / n
	}
	return mean, math.Sqrt(deviation)
}
