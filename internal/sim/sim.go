// Package sim looks up a model's optional interfaces once, and supplies a
// default for each, so that filters and planners share one reading of them.
package sim

import (
	"fmt"
	"math"
	"reflect"

	"github.com/reckon/reckon"
)

// Sim is a Model with its optional interfaces resolved.
type Sim[S, A, O any] struct {
	reckon.Model[S, A, O]
	reckon.Mover[S, A]
	// Actions is empty if the model lists none.
	Actions []A
	// These are nil if the model lacks them.
	Restricted reckon.Restricted[S, A]
	Guide      reckon.Guided[S, A]
	coarsener  reckon.Coarsener[O]
}

// Batcher is a model, such as a tabular one, that steps many states in one
// call, each by 32 random bits. See [Shortcuts].
type Batcher[S, A, O any] interface {
	StepAll(states []S, a A, throws []uint32, ids []int32, next []S, seen []O, nextIDs []int32) (n int, reward float64)
}

// Shortcuts returns what to ask for a model's Move and StepAll. A tabular model
// keeps them apart from itself.
func Shortcuts(model any) any {
	if m, ok := model.(interface{ Shortcuts(any) any }); ok {
		return m.Shortcuts(model)
	}
	return model
}

// New resolves m. If actions is not empty, it replaces the model's own, and the
// model's rollout policy, which may use others, is dropped.
func New[S, A, O any](m reckon.Model[S, A, O], actions []A) Sim[S, A, O] {
	s := Sim[S, A, O]{Model: m, Mover: stepMover[S, A, O]{m}, Actions: actions}
	if mover, ok := Shortcuts(m).(reckon.Mover[S, A]); ok {
		s.Mover = mover
	}
	if len(actions) == 0 {
		if space, ok := m.(reckon.ActionSpace[A]); ok {
			s.Actions = space.Actions()
		}
		s.Guide, _ = m.(reckon.Guided[S, A])
	}
	s.Restricted, _ = m.(reckon.Restricted[S, A])
	s.coarsener, _ = m.(reckon.Coarsener[O])
	return s
}

// ForPlanning is New for callers that need actions and a valid discount.
func ForPlanning[S, A, O any](m reckon.Model[S, A, O], actions []A) (Sim[S, A, O], error) {
	s := New(m, actions)
	if len(s.Actions) == 0 {
		return s, Missing(m, "Actions() %v, with at least one action", reflect.TypeFor[[]A]())
	}
	if g := m.Discount(); !(g >= 0 && g <= 1) {
		return s, fmt.Errorf("the discount of %T is %v, but must lie in [0, 1]", m, g)
	}
	return s, nil
}

// Missing returns the error for a model that lacks a method.
func Missing(model any, method string, args ...any) error {
	return fmt.Errorf("%T needs the method %s", model, fmt.Sprintf(method, args...))
}

type stepMover[S, A, O any] struct{ m reckon.Model[S, A, O] }

func (v stepMover[S, A, O]) Move(s S, a A, r *reckon.Rand) (S, float64, bool) {
	next, _, reward, done := v.m.Step(s, a, r)
	return next, reward, done
}

// Coarsen returns the representative of o's class, or o if the model has no classes.
func (m *Sim[S, A, O]) Coarsen(o O) O {
	if m.coarsener == nil {
		return o
	}
	return m.coarsener.Coarsen(o)
}

// Open returns the actions legal in s, using *buf if it has to. It returns all
// actions rather than none, since a planner must always have one.
func (m *Sim[S, A, O]) Open(s S, buf *[]A) []A {
	if m.Restricted == nil {
		return m.Actions
	}
	if *buf = reckon.OpenActions((*buf)[:0], m.Restricted, m.Actions, s); len(*buf) == 0 {
		return m.Actions
	}
	return *buf
}

// Choices returns the actions that a decision allows.
func (m *Sim[S, A, O]) Choices(d *reckon.Decision[S, A], buf *[]A) []A {
	if len(d.Open) > 0 {
		return d.Open
	}
	return m.Open(d.Belief.States[0], buf)
}

// Rollout returns the guide's action in s, or without one a random legal action.
func (m *Sim[S, A, O]) Rollout(s S, r *reckon.Rand, buf *[]A) A {
	if m.Guide != nil {
		return m.Guide.Rollout(s, r)
	}
	actions := m.Actions
	if m.Restricted != nil {
		actions = m.Open(s, buf)
	}
	return actions[r.IntN(len(actions))]
}

// Horizon returns the depth past which rewards count for less than 1%, or 250
// if that is less.
func (m *Sim[S, A, O]) Horizon() int {
	const longest = 250
	if g := m.Discount(); math.Pow(g, longest) < 0.01 {
		return max(1, int(math.Ceil(math.Log(0.01)/math.Log(g))))
	}
	return longest
}
