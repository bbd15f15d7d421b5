package reckon

import (
	"io"
	"reflect"
)

// This file has what a simulator in another process or language needs.

// Batch is many steps of a model, each independent of the others. The caller
// gives every slice its length.
type Batch[S, A, O any] struct {
	States []S
	// Actions has an action for each state, or just one for all of them.
	Actions []A
	// Rands has a random stream for each state.
	Rands []Rand

	// The model fills these, one entry for each state. Next does not overlap
	// States. Observations is empty if the caller wants none.
	Next         []S
	Observations []O
	Rewards      []float64
	Done         []bool
}

// Action returns the action for the i'th state.
func (b *Batch[S, A, O]) Action(i int) A { return b.Actions[min(i, len(b.Actions)-1)] }

// Batcher is a Model for which one call on many states is much cheaper than
// many calls, as when it is vectorised or behind a pipe.
//
// Its results have the distribution of Initial's and Step's, and the same call
// gives the same results. It may advance the streams.
type Batcher[S, A, O any] interface {
	// InitialBatch fills dst with start states, given a stream for each.
	InitialBatch(dst []S, rands []Rand)
	// StepBatch takes the steps of b, of which there is at least one.
	StepBatch(b *Batch[S, A, O])
}

// BatchObserver is a [LogObserver] for many states and observations at once.
type BatchObserver[S, A, O any] interface {
	// LogLikelihoodBatch sets dst[j*len(next)+i] to the log-likelihood of
	// observations[j] after a has led to next[i].
	LogLikelihoodBatch(dst []float64, a A, next []S, observations []O)
}

// Fallible is a Model that can fail. After a failure its methods return at once,
// with zero values, except that each step is done and each discount valid.
// Filters and planners are Fallible too, and report their model's error.
type Fallible interface {
	// Err returns the first failure, from then on, or else nil.
	Err() error
}

// Err returns the error of a model, belief or planner that is [Fallible], or nil.
func Err(v any) error {
	if f, ok := v.(Fallible); ok {
		return f.Err()
	}
	return nil
}

// Exclusive is a Model that threads cannot share. A state belongs to the copy
// that made it, so an agent's belief and planner are given the same copy, and
// search on one thread.
type Exclusive[S, A, O any] interface {
	// Copy returns a model that behaves alike, for another thread. Any thread may
	// call it. The copy is an [io.Closer] if it holds resources, and [Fallible]
	// if making it can fail.
	Copy() Model[S, A, O]
}

// ForThread returns m or, if m is [Exclusive], a copy of it. The thread calls
// release when it has finished with the model.
func ForThread[S, A, O any](m Model[S, A, O]) (own Model[S, A, O], release func()) {
	exclusive, ok := Optional[Exclusive[S, A, O]](m)
	if !ok {
		return m, func() {}
	}
	own = exclusive.Copy()
	return own, func() {
		if closer, ok := own.(io.Closer); ok {
			_ = closer.Close() // what the thread computed stands
		}
	}
}

// Dynamic is a Model whose optional methods are known only at run time. Its type
// has them all, and it says which are to be used.
type Dynamic interface {
	// Lacks reports whether the method of this name, such as "Legal", is absent.
	Lacks(method string) bool
}

// Optional returns a model as its optional interface I, if it has that. Unlike a
// type assertion it heeds a [Dynamic] model.
func Optional[I any](model any) (I, bool) {
	found, ok := model.(I)
	if dynamic, isDynamic := model.(Dynamic); ok && isDynamic {
		for method := range reflect.TypeFor[I]().Methods() {
			if dynamic.Lacks(method.Name) {
				var none I
				return none, false
			}
		}
	}
	return found, ok
}
