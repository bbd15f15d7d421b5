package tabular

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
)

// Planner returns a planner that takes the action of the best vector. Its
// choice's Values has the best vector of each action that has one. If the
// policy's model is known, Explain has every action's value by one-step lookahead.
func (p *Policy) Planner() reckon.Planner[int, int] { return newGreedy(p) }

// greedy is the planner that takes the action of the best vector.
type greedy struct {
	evaluator *Evaluator
	values    []reckon.ActionValue[int]
	places    []int // of each action in values, plus 1; all zero between calls

	// These are for Choice.Explain.
	explain  func() []reckon.ActionValue[int]
	belief   reckon.Distribution[int]
	open     []int
	step     int
	brancher *sparse.Brancher
	states   []int
}

func newGreedy(p *Policy) *greedy {
	g := &greedy{evaluator: p.Evaluator()}
	if p.Origin.Model != nil && !p.isQFunction() {
		g.explain = g.lookAhead
	}
	return g
}

// isQFunction reports whether the vectors are themselves the values of all
// actions, as QMDP's are: one for each action and visible value, in order.
func (p *Policy) isQFunction() bool {
	actions := p.Origin.Model.actions.Len
	for i, v := range p.vectors {
		if v.Action != i%actions || v.Visible != i/actions {
			return false
		}
	}
	return len(p.vectors) == actions*p.visible && p.Horizon() == 0
}

// Plan implements [reckon.Planner].
func (g *greedy) Plan(_ context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	g.remember(&d)
	all := g.evaluator.policy.at(d.Step).vectors
	vectors, dots := g.evaluator.weigh(d.Step, d.Belief)
	choice := reckon.Choice[int]{Values: g.values[:0], Explain: g.explain}
	if len(d.Open) > 0 {
		choice.Action = d.Open[0]
	}
	best := math.Inf(-1)
	for k, i := range vectors {
		a := all[i].Action
		if len(d.Open) > 0 && !slices.Contains(d.Open, a) {
			continue
		}
		if a >= len(g.places) {
			g.places = append(g.places, make([]int, a+1-len(g.places))...)
		}
		if place := g.places[a] - 1; place >= 0 {
			choice.Values[place].Value = max(choice.Values[place].Value, dots[k])
		} else {
			choice.Values = append(choice.Values, reckon.ActionValue[int]{Action: a, Value: dots[k]})
			g.places[a] = len(choice.Values)
		}
		if dots[k] > best {
			choice.Action = a
			best = dots[k]
		}
	}
	for _, v := range choice.Values {
		g.places[v.Action] = 0
	}
	g.values = choice.Values
	return choice
}

// remember keeps what lookAhead needs of a decision.
func (g *greedy) remember(d *reckon.Decision[int, int]) {
	if g.explain != nil {
		g.belief = d.Belief
		g.open = d.Open
		g.step = d.Step
	}
}

// lookAhead returns each open action's value at the latest decision: its reward,
// and the policy's value at the beliefs that follow.
func (g *greedy) lookAhead() []reckon.ActionValue[int] {
	m := g.evaluator.policy.Origin.Model
	if g.brancher == nil {
		g.brancher = sparse.NewBrancher(m.Tables())
	}
	if len(g.open) == 0 {
		g.open = m.Actions()
	}
	belief := g.brancher.Gather(g.belief)
	g.values = g.values[:0]
	for _, a := range g.open {
		value, branches := g.brancher.Branches(belief, a)
		for _, b := range branches {
			next := b.Belief.Distribution(g.states)
			g.states = next.States
			value += m.Discount() * b.P * g.evaluator.Value(g.step+1, next)
		}
		g.values = append(g.values, reckon.ActionValue[int]{Action: a, Value: value})
	}
	return g.values
}
