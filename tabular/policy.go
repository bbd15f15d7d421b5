package tabular

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// Policy is a set of alpha vectors: each gives the value, in every state, of a
// plan that begins with its action. It is immutable.
type Policy struct {
	actions []int
	// The vectors are stored state by state, so that a sparse belief reads one
	// contiguous run for each of its states.
	values []float64
}

// NewPolicy returns the policy whose k'th vector has the action actions[k] and,
// in state s, the value values[s*len(actions)+k]. It keeps both slices.
func NewPolicy(actions []int, values []float64) (*Policy, error) {
	if len(actions) == 0 || len(values) == 0 || len(values)%len(actions) != 0 {
		return nil, errors.New("a policy needs at least one vector, and a value for each in every state")
	}
	return &Policy{actions, values}, nil
}

// Planner returns a planner that takes the action of the best vector.
func (p *Policy) Planner() reckon.Planner[int, int] {
	return &greedy{policy: p, dots: make([]float64, len(p.actions))}
}

type greedy struct {
	policy *Policy
	dots   []float64
	values []reckon.ActionValue[int]
}

func (g *greedy) Plan(_ context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	dots := g.dots
	clear(dots)
	for i, s := range d.Belief.States {
		p := d.Belief.P(i)
		for k, v := range g.policy.values[s*len(dots):][:len(dots)] {
			dots[k] += p * v
		}
	}
	choice, best := reckon.Choice[int]{Values: g.values[:0]}, math.Inf(-1)
	if len(d.Open) > 0 {
		choice.Action = d.Open[0]
	}
	for k, a := range g.policy.actions {
		if len(d.Open) > 0 && !slices.Contains(d.Open, a) {
			continue
		}
		if i := slices.IndexFunc(choice.Values, func(v reckon.ActionValue[int]) bool { return v.Action == a }); i >= 0 {
			choice.Values[i].Value = max(choice.Values[i].Value, dots[k])
		} else {
			choice.Values = append(choice.Values, reckon.ActionValue[int]{Action: a, Value: dots[k]})
		}
		if dots[k] > best {
			choice.Action, best = a, dots[k]
		}
	}
	g.values = choice.Values
	return choice
}
