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

// lifter is an Abstraction that has its own, cheaper, way to lift.
type lifter[S, A any] interface {
	lift(reckon.Planner[int, int]) reckon.Planner[S, A]
	liftValues([]float64) func(S) float64
}

// Identity returns the abstraction of a model that is already tabular, through
// which [Lift] and [LiftValues] cost nothing.
func Identity(m *Model) Abstraction[int, int] { return identity{m} }

type identity struct{ model *Model }

func (i identity) Model() *Model       { return i.model }
func (identity) StateIndex(s int) int  { return s }
func (identity) ActionIndex(a int) int { return a }
func (identity) Action(a int) int      { return a }

func (identity) lift(p reckon.Planner[int, int]) reckon.Planner[int, int] { return p }

func (identity) liftValues(values []float64) func(int) float64 {
	return func(s int) float64 { return values[s] }
}

// LiftValues turns the values of an abstraction's states into those of the world's.
func LiftValues[S, A any](values []float64, abstraction Abstraction[S, A]) func(S) float64 {
	if own, ok := abstraction.(lifter[S, A]); ok {
		return own.liftValues(values)
	}
	return func(s S) float64 { return values[abstraction.StateIndex(s)] }
}

// Lift turns a planner for an abstraction's model into one for the world that
// the model stands for.
func Lift[S, A any](p reckon.Planner[int, int], abstraction Abstraction[S, A]) reckon.Planner[S, A] {
	if own, ok := abstraction.(lifter[S, A]); ok {
		return own.lift(p)
	}
	l := &lifted[S, A]{planner: p, abstraction: abstraction}
	l.explain = func() []reckon.ActionValue[A] { return l.liftValues(l.explainTabular()) }
	return l
}

type lifted[S, A any] struct {
	planner     reckon.Planner[int, int]
	abstraction Abstraction[S, A]
	explain     func() []reckon.ActionValue[A]

	// These are of the latest decision.
	states, open   []int
	worldOpen      []A
	values         []reckon.ActionValue[A]
	explainTabular func() []reckon.ActionValue[int]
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

// Plan implements [reckon.Planner].
func (l *lifted[S, A]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	l.states = l.states[:0]
	for _, s := range d.Belief.States {
		l.states = append(l.states, l.abstraction.StateIndex(s))
	}
	l.worldOpen = d.Open
	l.open = l.open[:0]
	for _, a := range d.Open {
		l.open = append(l.open, l.abstraction.ActionIndex(a))
	}
	belief := reckon.Distribution[int]{States: l.states, Weights: d.Belief.Weights, Total: d.Belief.Total}
	inner := l.planner.Plan(ctx, reckon.Decision[int, int]{Belief: belief, Open: l.open, Step: d.Step, Rand: d.Rand})
	choice := reckon.Choice[A]{Action: l.action(inner.Action), Values: l.liftValues(inner.Values), Work: inner.Work}
	if inner.Explain != nil {
		l.explainTabular = inner.Explain
		choice.Explain = l.explain
	}
	choice.Tree = l.liftTree(inner.Tree)
	if graph := inner.Graph; graph != nil {
		choice.Graph = func() ([]reckon.Branch[A], int) {
			nodes, present := graph()
			return l.liftBranches(nodes), present
		}
	}
	return choice
}

func (l *lifted[S, A]) liftTree(tree func() []reckon.Branch[int]) func() []reckon.Branch[A] {
	if tree == nil {
		return nil
	}
	return func() []reckon.Branch[A] { return l.liftBranches(tree()) }
}

// liftBranches names the world's actions. The observations stay the table's.
func (l *lifted[S, A]) liftBranches(branches []reckon.Branch[int]) (all []reckon.Branch[A]) {
	for _, b := range branches {
		outcomes := func() (all []reckon.Outcome[A]) {
			for _, o := range b.Outcomes() {
				all = append(all, reckon.Outcome[A]{Observation: o.Observation, P: o.P, Branches: l.liftTree(o.Branches), Node: o.Node})
			}
			return all
		}
		value := reckon.ActionValue[A]{Action: l.action(b.Action), Value: b.Value, Visits: b.Visits}
		all = append(all, reckon.Branch[A]{ActionValue: value, Outcomes: outcomes})
	}
	return all
}

// action returns the open action that a tabular one stands for.
func (l *lifted[S, A]) action(i int) A {
	if k := slices.Index(l.open, i); k >= 0 {
		return l.worldOpen[k]
	}
	return l.abstraction.Action(i)
}

func (l *lifted[S, A]) liftValues(values []reckon.ActionValue[int]) []reckon.ActionValue[A] {
	l.values = l.values[:0]
	for _, v := range values {
		l.values = append(l.values, reckon.ActionValue[A]{Action: l.action(v.Action), Value: v.Value, Visits: v.Visits})
	}
	return l.values
}
