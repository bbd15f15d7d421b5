// Package forward implements forward search on a tabular model: it follows
// every action and observation to a fixed depth with exact beliefs, and values
// the leaves by alpha vectors. Depth 1 is one-step lookahead.
//
// Its cost grows as (actions × observations) to the power of the depth.
package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// defaultDepth is the depth when the Effort gives no limit, and maxDepth when it does.
const defaultDepth, maxDepth = 2, 100

// Config holds the search's settings. A zero field takes its default.
type Config struct {
	// Effort ends a search that goes one step deeper each time, on one thread. The
	// deepest that has finished decides, and the first always finishes. An iteration
	// takes one action in one belief, and a step takes it in one of its states.
	reckon.Effort
	// Depth is 2 by default or, with an Effort, as deep as that allows.
	Depth int `flag:"depth" range:"1,10000" help:"steps to look ahead"`
	// Leaves values the beliefs at the greatest depth; by default they are worth 0.
	Leaves *tabular.Policy
}

// Planner is a forward search.
type Planner struct {
	model  *tabular.Model
	config Config
	leaves *tabular.Evaluator

	branchers      []*sparse.Brancher // for each depth
	leafStep       int                // the step of the episode at the leaves
	states         []int
	values, deeper []reckon.ActionValue[int]
	work           reckon.Work
	deadline       search.Deadline
	cut            bool // whether the effort ran out before this depth's search ended
}

// New returns a planner for m.
func New(m *tabular.Model, c Config) (*Planner, error) {
	if c.Depth < 0 {
		return nil, errors.New("forward: the depth cannot be negative")
	}
	if c.Iterations > 0 || c.Steps > 0 || c.Budget > 0 {
		c.Depth = cmp.Or(c.Depth, maxDepth)
	}
	c.Depth = cmp.Or(c.Depth, defaultDepth)
	var err error
	if c.Effort, err = search.Resolve(c.Effort, reckon.Effort{}); err != nil {
		return nil, fmt.Errorf("forward: %w", err)
	}
	p := &Planner{model: m, config: c, branchers: []*sparse.Brancher{sparse.NewBrancher(m.Tables())}}
	if c.Leaves == nil {
		return p, nil
	}
	p.leaves = c.Leaves.Evaluator()
	return p, c.Leaves.Check(m)
}

// Plan implements [reckon.Planner].
func (p *Planner) Plan(ctx context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	p.deadline = search.NewDeadline(ctx, p.config.Budget)
	if len(d.Open) == 0 {
		d.Open = p.model.Actions()
	}
	root := p.branchers[0].Gather(d.Belief)
	p.work = reckon.Work{}
	p.cut = false
	for depth := range p.depth(d.Step) {
		p.leafStep = d.Step + depth + 1
		if depth == len(p.branchers) {
			p.branchers = append(p.branchers, sparse.NewBrancher(p.model.Tables()))
		}
		p.deeper = p.deeper[:0]
		for _, a := range d.Open {
			p.deeper = append(p.deeper, reckon.ActionValue[int]{Action: a, Value: p.q(root, a, depth)})
		}
		if p.cut {
			break
		}
		p.values, p.deeper = p.deeper, p.values
	}
	best := slices.MaxFunc(p.values, func(a, b reckon.ActionValue[int]) int { return cmp.Compare(a.Value, b.Value) })
	return reckon.Choice[int]{Action: best.Action, Values: p.values, Work: p.work}
}

// depth returns how far to search after so many steps: not past the horizon of the leaves' policy.
func (p *Planner) depth(step int) int {
	if leaves := p.config.Leaves; leaves != nil && step < leaves.Horizon() {
		return min(p.config.Depth, leaves.Horizon()-step)
	}
	return p.config.Depth
}

// q returns the value of taking a, and then searching so many steps further.
func (p *Planner) q(belief tabular.Row, a, further int) float64 {
	value, branches := p.branchers[further].Branches(belief, a)
	p.work.Add(reckon.Work{Iterations: 1, Nodes: len(branches), Steps: len(belief.Index)})
	for _, b := range branches {
		best := 0.0
		if further > 0 {
			best = math.Inf(-1)
			for _, next := range p.model.Actions() {
				if !p.spent() {
					best = max(best, p.q(b.Belief, next, further-1))
				}
			}
		} else if p.leaves != nil {
			d := b.Belief.Distribution(p.states)
			p.states = d.States
			best = p.leaves.Value(p.leafStep, d)
		}
		value += p.model.Discount() * b.P * best
	}
	return value
}

func (p *Planner) spent() bool {
	p.cut = p.cut || p.work.Iterations >= p.config.Iterations || p.work.Steps >= p.config.Steps || p.deadline.Passed()
	return p.cut
}
