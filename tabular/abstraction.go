package tabular

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
)

// Abstraction is a tabular stand-in for a model with states S and actions A,
// such as a grid over a continuous world.
type Abstraction[S, A any] interface {
	Model() *Model
	// StateIndex returns the tabular state that stands for s.
	StateIndex(s S) int
	// ActionIndex returns the tabular action that is most like a.
	ActionIndex(a A) int
	// Action returns what the i'th tabular action stands for.
	Action(i int) A
}

// Identity returns the abstraction of a model that is already tabular, through
// which [Lift] and [LiftValues] cost nothing.
func Identity(m *Model) Abstraction[int, int] { return identity{m} }

type identity struct{ model *Model }

func (i identity) Model() *Model       { return i.model }
func (identity) StateIndex(s int) int  { return s }
func (identity) ActionIndex(a int) int { return a }
func (identity) Action(a int) int      { return a }

// LiftValues turns the values of an abstraction's states into those of the world's.
func LiftValues[S, A any](values []float64, abstraction Abstraction[S, A]) func(S) float64 {
	if _, ok := any(abstraction).(identity); ok {
		return any(func(s int) float64 { return values[s] }).(func(S) float64)
	}
	return func(s S) float64 { return values[abstraction.StateIndex(s)] }
}

// Lift turns a planner for an abstraction's model into one for the world that
// the model stands for.
func Lift[S, A any](p reckon.Planner[int, int], abstraction Abstraction[S, A]) reckon.Planner[S, A] {
	if _, ok := any(abstraction).(identity); ok {
		return any(p).(reckon.Planner[S, A])
	}
	return &lifted[S, A]{planner: p, abstraction: abstraction}
}

type lifted[S, A any] struct {
	planner      reckon.Planner[int, int]
	abstraction  Abstraction[S, A]
	states, open []int
	values       []reckon.ActionValue[A]
}

// Restart implements [reckon.Stateful].
func (l *lifted[S, A]) Restart() {
	if p, ok := l.planner.(reckon.Stateful[int]); ok {
		p.Restart()
	}
}

// Observe implements [reckon.Stateful]. The observation stays the world's own.
func (l *lifted[S, A]) Observe(a A, o any) {
	if p, ok := l.planner.(reckon.Stateful[int]); ok {
		p.Observe(l.abstraction.ActionIndex(a), o)
	}
}

func (l *lifted[S, A]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	l.states, l.open, l.values = l.states[:0], l.open[:0], l.values[:0]
	for _, s := range d.Belief.States {
		l.states = append(l.states, l.abstraction.StateIndex(s))
	}
	for _, a := range d.Open {
		l.open = append(l.open, l.abstraction.ActionIndex(a))
	}
	belief := reckon.Distribution[int]{States: l.states, Weights: d.Belief.Weights, Total: d.Belief.Total}
	choice := l.planner.Plan(ctx, reckon.Decision[int, int]{Belief: belief, Open: l.open, Step: d.Step, Rand: d.Rand})
	action := func(i int) A {
		if k := slices.Index(l.open, i); k >= 0 {
			return d.Open[k]
		}
		return l.abstraction.Action(i)
	}
	for _, v := range choice.Values {
		l.values = append(l.values, reckon.ActionValue[A]{Action: action(v.Action), Value: v.Value, Visits: v.Visits})
	}
	return reckon.Choice[A]{Action: action(choice.Action), Values: l.values, Work: choice.Work}
}
