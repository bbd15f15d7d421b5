package sim

import (
	"math"

	"github.com/reckon/reckon"
)

// Coarsen returns the representative of o's class, or o if the model has no classes.
func (m *Sim[S, A, O]) Coarsen(o O) O {
	if m.coarsener == nil {
		return o
	}
	return m.coarsener.Coarsen(o)
}

// Coarsens reports whether the model has classes of observations.
func (m *Sim[S, A, O]) Coarsens() bool { return m.coarsener != nil }

// Key returns the fingerprint of o.
func (m *Sim[S, A, O]) Key(o O) uint64 { return m.fingerprint(o) }

// Class returns the fingerprint of o's class.
func (m *Sim[S, A, O]) Class(o O) uint64 {
	if m.coarsener != nil {
		o = m.coarsener.Coarsen(o)
	}
	return m.fingerprint(o)
}

// Weighs reports whether the model has a likelihood of any kind.
func (m *Sim[S, A, O]) Weighs() bool {
	return m.observer != nil || m.logObserver != nil || m.batchObserver != nil
}

// Linear returns the model if its only likelihood is not in log space, and else
// nil. Callers can then save a logarithm and an exponential for each state.
func (m *Sim[S, A, O]) Linear() reckon.Observer[S, A, O] {
	if m.logObserver != nil || m.batchObserver != nil {
		return nil
	}
	return m.observer
}

// LogLikelihood returns the log-likelihood of o, in a model that Weighs.
func (m *Sim[S, A, O]) LogLikelihood(a A, next S, o O) float64 {
	switch {
	case m.logObserver != nil:
		return m.logObserver.LogLikelihood(a, next, o)
	case m.batchObserver != nil:
		dst := make([]float64, 1)
		m.batchObserver.LogLikelihoodBatch(dst, a, []S{next}, []O{o})
		return dst[0]
	default:
		return math.Log(m.observer.Likelihood(a, next, o))
	}
}

// LogLikelihoods is [reckon.BatchObserver]'s method, in a model that Weighs.
func (m *Sim[S, A, O]) LogLikelihoods(dst []float64, a A, next []S, observations []O) {
	if m.batchObserver != nil && len(next) > 0 && len(observations) > 0 {
		m.batchObserver.LogLikelihoodBatch(dst, a, next, observations)
		return
	}
	for j, o := range observations {
		row := dst[j*len(next):][:len(next)]
		if m.logObserver != nil {
			for i, s := range next {
				row[i] = m.logObserver.LogLikelihood(a, s, o)
			}
			continue
		}
		for i, s := range next {
			row[i] = math.Log(m.observer.Likelihood(a, s, o))
		}
	}
}
