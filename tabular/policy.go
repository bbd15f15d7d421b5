package tabular

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/reckon/reckon"
)

// Vector is an alpha vector: the value of a plan that begins with Action, in
// each of the states whose visible part is Visible.
type Vector struct {
	Action, Visible int
	Values          []float64
	// Next, if the vectors form a policy graph, has for each observation the
	// vector to follow then, or Missing if it cannot occur.
	Next []int
}

// Policy is a set of alpha vectors. It is immutable.
type Policy struct {
	vectors         []Vector
	visible, hidden int
	blocks          func() []block
}

// block holds the vectors of one visible value. They are stored state by state,
// so that a sparse belief reads one contiguous run for each of its states.
type block struct {
	vectors []int
	values  []float64
}

// NewPolicy returns the policy for a model with so many visible values, or 1
// if nothing is visible. It keeps the vectors.
func NewPolicy(visible int, vectors []Vector) (*Policy, error) {
	if len(vectors) == 0 || len(vectors[0].Values) == 0 {
		return nil, errors.New("a policy needs at least one vector, with at least one value")
	}
	p := &Policy{vectors: vectors, visible: visible, hidden: len(vectors[0].Values)}
	for i, v := range vectors {
		if len(v.Values) != p.hidden || v.Action < 0 || v.Visible < 0 || v.Visible >= visible {
			return nil, fmt.Errorf("vector %d needs %d values, an action and a visible value below %d", i, p.hidden, visible)
		}
		if slices.ContainsFunc(v.Next, func(next int) bool { return next < Missing || next >= len(vectors) }) {
			return nil, fmt.Errorf("vector %d leads to one that the policy lacks", i)
		}
	}
	p.blocks = sync.OnceValue(p.transpose)
	return p, nil
}

func (p *Policy) transpose() []block {
	blocks := make([]block, p.visible)
	for i, v := range p.vectors {
		blocks[v.Visible].vectors = append(blocks[v.Visible].vectors, i)
	}
	for x, b := range blocks {
		blocks[x].values = make([]float64, len(b.vectors)*p.hidden)
		for k, i := range b.vectors {
			for y, v := range p.vectors[i].Values {
				blocks[x].values[y*len(b.vectors)+k] = v
			}
		}
	}
	return blocks
}

// Vectors returns the vectors. Callers do not modify them.
func (p *Policy) Vectors() []Vector { return p.vectors }

// Size returns the number of visible values, and the length of a vector.
func (p *Policy) Size() (visible, hidden int) { return p.visible, p.hidden }

// Check returns an error unless the policy has the shape of m.
func (p *Policy) Check(m *Model) error {
	if p.visible != m.visible.Len || p.hidden != m.hidden {
		return fmt.Errorf("the policy is for %d visible × %d hidden states, but the model has %d × %d", p.visible, p.hidden, m.visible.Len, m.hidden)
	}
	for i, v := range p.vectors {
		if v.Action >= m.actions.Len {
			return fmt.Errorf("vector %d takes action %d, but the model has only 0 to %d", i, v.Action, m.actions.Len-1)
		}
		if v.Next != nil && len(v.Next) != m.observations.Len {
			return fmt.Errorf("node %d has %d successors, but the model has %d observations", i, len(v.Next), m.observations.Len)
		}
	}
	return nil
}

// Planner returns a planner that takes the action of the best vector.
func (p *Policy) Planner() reckon.Planner[int, int] { return p.Evaluator() }

// Evaluator returns an Evaluator for one thread.
func (p *Policy) Evaluator() *Evaluator { return &Evaluator{policy: p, blocks: p.blocks()} }

// Evaluator weighs a policy's vectors by beliefs. It is a [reckon.Planner].
// If a belief leaves the visible part in doubt, it goes by the likeliest state's.
type Evaluator struct {
	policy *Policy
	blocks []block
	dots   []float64
	values []reckon.ActionValue[int]
	places []int // of each action in values, plus 1; all zero between calls
}

// weigh returns the vectors that apply to a belief, and their values there.
func (g *Evaluator) weigh(d reckon.Distribution[int]) (vectors []int, dots []float64) {
	x, hidden := 0, g.policy.hidden
	if len(g.blocks) > 1 {
		likeliest := 0
		for i, w := range d.Weights {
			if w > d.Weights[likeliest] {
				likeliest = i
			}
		}
		x = d.States[likeliest] / hidden
	}
	b := &g.blocks[x]
	g.dots = append(g.dots[:0], make([]float64, len(b.vectors))...)
	dots = g.dots
	for i, s := range d.States {
		if y := s - x*hidden; uint(y) < uint(hidden) {
			p := d.P(i)
			for k, v := range b.values[y*len(dots):][:len(dots)] {
				dots[k] += p * v
			}
		}
	}
	return b.vectors, dots
}

// Best returns the index of the best vector at a belief, and its value. Where
// the policy has no vector it returns Missing and 0.
func (g *Evaluator) Best(d reckon.Distribution[int]) (vector int, value float64) {
	vectors, dots := g.weigh(d)
	if len(dots) == 0 {
		return Missing, 0
	}
	value = slices.Max(dots)
	return vectors[slices.Index(dots, value)], value
}

// Plan implements [reckon.Planner].
func (g *Evaluator) Plan(_ context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	vectors, dots := g.weigh(d.Belief)
	choice, best := reckon.Choice[int]{Values: g.values[:0]}, math.Inf(-1)
	if len(d.Open) > 0 {
		choice.Action = d.Open[0]
	}
	for k, i := range vectors {
		a := g.policy.vectors[i].Action
		if len(d.Open) > 0 && !slices.Contains(d.Open, a) {
			continue
		}
		if a >= len(g.places) {
			g.places = append(g.places, make([]int, a+1-len(g.places))...)
		}
		if i := g.places[a] - 1; i >= 0 {
			choice.Values[i].Value = max(choice.Values[i].Value, dots[k])
		} else {
			choice.Values = append(choice.Values, reckon.ActionValue[int]{Action: a, Value: dots[k]})
			g.places[a] = len(choice.Values)
		}
		if dots[k] > best {
			choice.Action, best = a, dots[k]
		}
	}
	for _, v := range choice.Values {
		g.places[v.Action] = 0
	}
	g.values = choice.Values
	return choice
}
