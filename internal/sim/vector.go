package sim

import "github.com/reckon/reckon"

// Advance is the predicting and weighing of a particle filter, in one call. It takes
// a in each of states. It puts the next states in which the episode goes on and o is
// possible at the front of next, and their likelihoods at the front of weights, both
// of which are as long as states. It returns how many it kept, and how many ended the
// episode. It serves one thread.
type Advance[S, A, O any] func(next []S, weights []float64, states []S, a A, o O, r *reckon.Rand) (kept, ended int)

// Vectoriser is one of reckon's own models that has an [Advance]. Unlike a
// [reckon.Batcher], it is fast one step at a time too, so searches do not batch it.
type Vectoriser interface {
	// Vectorise returns a new Advance for model, or nil if model is a type that
	// embeds this one, and so may have a Move or a Likelihood of its own.
	Vectorise(model any) any
}

// NewAdvance returns the model's [Advance], or nil.
func (m *Sim[S, A, O]) NewAdvance() (advance Advance[S, A, O]) {
	if v, ok := m.Model.(Vectoriser); ok {
		advance, _ = v.Vectorise(m.Model).(Advance[S, A, O])
	}
	return advance
}
