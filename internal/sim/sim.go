// Package sim looks up a model's optional interfaces once, and supplies a
// default for each, so that filters and planners share one reading of them.
package sim

import (
	"fmt"
	"math"
	"reflect"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/tabular"
)

// Sim is a Model with its optional interfaces resolved. It holds scratch memory,
// so each thread takes a copy of an unused one.
type Sim[S, A, O any] struct {
	reckon.Model[S, A, O]
	reckon.Mover[S, A]
	// Heuristics holds the caller's, and else the model's own Upper and Value.
	Heuristics reckon.Heuristics[S, A]
	// Actions is empty if the model lists none.
	Actions []A
	// Clock counts the steps of batches and rollouts, and cuts them short.
	Clock *search.Clock

	// These are nil if the model lacks them. Sampler is nil if there are Actions.
	Sampler    reckon.ActionSampler[A]
	Restricted reckon.Restricted[S, A]
	Guide      reckon.Guided[S, A] // or the heuristics' Rollout
	Batcher    reckon.Batcher[S, A, O]
	Table      Table[S, A]

	discount      float64
	observer      reckon.Observer[S, A, O]
	logObserver   reckon.LogObserver[S, A, O]
	batchObserver reckon.BatchObserver[S, A, O]
	coarsener     reckon.Coarsener[O]
	fingerprint   func(O) uint64

	open     []A
	voters   []S
	rollouts rollouts[S, A, O]
	chain    roller[S] // nil unless CompileRollout has made one
}

// New resolves m. If actions is not empty, it replaces the model's own, and the
// model's rollout policy, which may use others, is dropped.
func New[S, A, O any](m reckon.Model[S, A, O], actions []A) Sim[S, A, O] {
	s := Sim[S, A, O]{
		Model:       m,
		Mover:       stepMover[S, A, O]{m},
		Actions:     actions,
		discount:    m.Discount(),
		Clock:       new(search.Clock),
		fingerprint: fingerprint.For[O](),
	}
	if mover, ok := reckon.Optional[reckon.Mover[S, A]](m); ok {
		s.Mover = mover
	}
	// A type that embeds a table may have its own Step, and does not come here.
	if tables, ok := any(m).(*tabular.Model); ok {
		t := any(newTable(tables))
		s.Mover = t.(reckon.Mover[S, A])
		s.Table = t.(Table[S, A])
	}
	if len(actions) == 0 {
		if space, ok := reckon.Optional[reckon.ActionSpace[A]](m); ok {
			s.Actions = space.Actions()
		}
		s.Guide, _ = reckon.Optional[reckon.Guided[S, A]](m)
	}
	if len(s.Actions) == 0 {
		s.Sampler, _ = reckon.Optional[reckon.ActionSampler[A]](m)
	} else {
		s.Restricted, _ = reckon.Optional[reckon.Restricted[S, A]](m)
	}
	if bounded, ok := reckon.Optional[reckon.Bounded[S]](m); ok {
		s.Heuristics.Upper = bounded.UpperBound
	}
	if valuer, ok := reckon.Optional[reckon.Valuer[S]](m); ok {
		s.Heuristics.Value = valuer.Value
	}
	s.Batcher, _ = reckon.Optional[reckon.Batcher[S, A, O]](m)
	s.observer, _ = reckon.Optional[reckon.Observer[S, A, O]](m)
	s.logObserver, _ = reckon.Optional[reckon.LogObserver[S, A, O]](m)
	s.batchObserver, _ = reckon.Optional[reckon.BatchObserver[S, A, O]](m)
	s.coarsener, _ = reckon.Optional[reckon.Coarsener[O]](m)
	return s
}

// ForPlanning is New for callers that need actions, listed or sampled, and a valid
// discount. The fields of h that are set replace the model's own.
func ForPlanning[S, A, O any](m reckon.Model[S, A, O], actions []A, h reckon.Heuristics[S, A]) (Sim[S, A, O], error) {
	s := New(m, actions)
	if err := s.Err(); err != nil {
		return s, err
	}
	if len(s.Actions) == 0 && s.Sampler == nil {
		return s, Missing(m, "Actions() %v, with at least one action, or SampleAction", reflect.TypeFor[[]A]())
	}
	if g := m.Discount(); !(g >= 0 && g <= 1) {
		return s, fmt.Errorf("the discount of %T is %v, but must lie in [0, 1]", m, g)
	}
	if h.Upper == nil {
		h.Upper = s.Heuristics.Upper
	}
	if h.Value == nil {
		h.Value = s.Heuristics.Value
	}
	if h.Rollout != nil {
		s.Guide = policy[S, A](h.Rollout)
	}
	s.Heuristics = h
	return s, nil
}

// Missing returns the error for a model that lacks a method.
func Missing(model any, method string, args ...any) error {
	return fmt.Errorf("%T needs the method %s", model, fmt.Sprintf(method, args...))
}

type policy[S, A any] func(S, *reckon.Rand) A

func (p policy[S, A]) Rollout(s S, r *reckon.Rand) A { return p(s, r) }

type stepMover[S, A, O any] struct{ m reckon.Model[S, A, O] }

func (v stepMover[S, A, O]) Move(s S, a A, r *reckon.Rand) (S, float64, bool) {
	next, _, reward, done := v.m.Step(s, a, r)
	return next, reward, done
}

// Err implements [reckon.Fallible].
func (m *Sim[S, A, O]) Err() error { return reckon.Err(m.Model) }

// Effort is [search.Resolve], with one thread for a model that threads cannot share.
func (m *Sim[S, A, O]) Effort(e, fallback reckon.Effort) (reckon.Effort, error) {
	e, err := search.Resolve(e, fallback)
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](m.Model); exclusive {
		e.Threads = 1
	}
	return e, err
}

// Horizon returns the depth past which rewards count for less than 1%, or 250
// if that is less.
func (m *Sim[S, A, O]) Horizon() int {
	const longest, negligible = 250, 0.01
	if g := m.Discount(); math.Pow(g, longest) < negligible {
		return max(1, int(math.Ceil(math.Log(negligible)/math.Log(g))))
	}
	return longest
}
