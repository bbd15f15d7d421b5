package reckon

import "errors"

// ErrImpossible is the error for an observation that a belief cannot explain.
var ErrImpossible = errors.New("impossible observation")

// Belief tracks which states a Model may be in, given all that an agent has
// done and observed. A call that fails leaves it as it was.
//
// Sense and Update report as recovered that no state of the belief explained
// the observation, and that the belief was rebuilt from states that do.
type Belief[S, A, O any] interface {
	// Reset returns to the model's initial distribution. It precedes all else.
	Reset(r Rand)
	// Sense weighs a reading taken before the first move.
	Sense(o O) (recovered bool, err error)
	// Update accounts for taking a and then observing o. That the episode goes
	// on is evidence too, against terminal states.
	Update(a A, o O) (recovered bool, err error)
	// Predict returns the likeliest observation after a, and its probability.
	// It changes nothing.
	Predict(a A) (o O, p float64)
	// Distribution returns the belief, valid until it next changes.
	Distribution() Distribution[S]
}

// Distribution is a probability distribution over a list of at least one
// state, in which a state may stand more than once.
type Distribution[S any] struct {
	States []S
	// Weights has a positive weight for each state, or is nil if all are equal.
	Weights []float64
	// Total is the sum of Weights.
	Total float64
}

// P returns the probability of the i'th entry.
func (d Distribution[S]) P(i int) float64 {
	if d.Weights == nil {
		return 1 / float64(len(d.States))
	}
	return d.Weights[i] / d.Total
}

// Draw fills dst by systematic resampling: an entry of probability p is drawn
// p·len(dst) times, rounded up or down at random. The draws keep d's order.
func (d Distribution[S]) Draw(dst []S, r *Rand) {
	offset, last := r.Float64(), len(d.States)-1
	if d.Weights == nil {
		stride := float64(len(d.States)) / float64(len(dst))
		for k := range dst {
			dst[k] = d.States[min(int((float64(k)+offset)*stride), last)]
		}
		return
	}
	// Dividing each weight by the total, rather than the reverse, is safe even
	// for denormal weights.
	n := float64(len(dst))
	i, reach := 0, d.Weights[0]/d.Total*n-offset
	for k := range dst {
		for reach <= float64(k) && i < last {
			i++
			reach += d.Weights[i] / d.Total * n
		}
		dst[k] = d.States[i]
	}
}
