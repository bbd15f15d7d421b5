package tabular

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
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

// Policy is a set of alpha vectors. It does not change once it is in use.
type Policy struct {
	Origin Origin
	// Later, for a policy with a horizon, has the vectors of each step after the
	// first. Past them, and without them, it goes by those of the first step.
	Later []*Policy

	vectors         []Vector
	visible, hidden int
	blocks          func() []block
}

// Origin is what a policy was solved for, as far as that is known.
type Origin struct {
	// Model is nil in a policy that has only been read from a file.
	Model *Model
	// Fingerprint stands for the model in a file, if the file has one.
	Fingerprint *sparse.Fingerprint
	// Horizon is the number of steps, or 0 for an endless episode. Steps is how
	// many of them the solver planned, which is fewer if it was stopped.
	Horizon, Steps int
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

// Vectors returns the vectors of the first step. Callers do not modify them.
func (p *Policy) Vectors() []Vector { return p.vectors }

// Size returns the number of visible values, and the length of a vector.
func (p *Policy) Size() (visible, hidden int) { return p.visible, p.hidden }

// Horizon returns the number of steps that the policy is for, or 0 if it has no end.
func (p *Policy) Horizon() int { return p.Origin.Horizon }

// at returns the vectors to go by after so many steps.
func (p *Policy) at(step int) *Policy {
	if step > 0 && step <= len(p.Later) {
		return p.Later[step-1]
	}
	return p
}

// Evaluator returns an Evaluator for one thread.
func (p *Policy) Evaluator() *Evaluator { return &Evaluator{policy: p, first: p.blocks()} }

// Evaluator weighs a policy's vectors by beliefs. If a belief leaves the
// visible part in doubt, it goes by the likeliest state's.
type Evaluator struct {
	policy *Policy
	first  []block // of the first step
	dots   []float64
}

// weigh returns the indices of the vectors that apply to a belief after so many
// steps, and their values there.
func (e *Evaluator) weigh(step int, d reckon.Distribution[int]) (vectors []int, dots []float64) {
	blocks := e.first
	if p := e.policy.at(step); p != e.policy {
		blocks = p.blocks()
	}
	x, hidden := 0, e.policy.hidden
	if len(blocks) > 1 {
		x = likeliest(d) / hidden
	}
	b := &blocks[x]
	e.dots = append(e.dots[:0], make([]float64, len(b.vectors))...)
	dots = e.dots
	for i, s := range d.States {
		y := s - x*hidden
		if y < 0 || y >= hidden {
			continue
		}
		p := d.P(i)
		for k, v := range b.values[y*len(dots):][:len(dots)] {
			dots[k] += p * v
		}
	}
	return b.vectors, dots
}

// largest is [slices.Max] without its care for NaN, which makes that several times slower.
func largest(values []float64) float64 {
	most := values[0]
	for _, v := range values {
		if v > most {
			most = v
		}
	}
	return most
}

func likeliest(d reckon.Distribution[int]) int {
	best := 0
	for i, w := range d.Weights {
		if w > d.Weights[best] {
			best = i
		}
	}
	return d.States[best]
}

// Best returns the index of the first step's best vector at a belief, and its
// value. Where the policy has no vector it returns Missing and 0.
func (e *Evaluator) Best(d reckon.Distribution[int]) (vector int, value float64) {
	vectors, dots := e.weigh(0, d)
	if len(dots) == 0 {
		return Missing, 0
	}
	value = largest(dots)
	return vectors[slices.Index(dots, value)], value
}

// Value returns the policy's value at a belief after so many steps. That is 0
// at its horizon, and where it has no vector.
func (e *Evaluator) Value(step int, d reckon.Distribution[int]) float64 {
	if step > 0 && step == e.policy.Horizon() {
		return 0
	}
	if _, dots := e.weigh(step, d); len(dots) > 0 {
		return largest(dots)
	}
	return 0
}
