package tabular

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
)

// Controller is a [reckon.Stateful] planner that follows a policy graph. The
// belief only picks a node: the first, and another wherever the graph has no
// edge for what happened.
type Controller struct {
	evaluator *Evaluator
	node      int // Missing while off the graph
}

// NewController returns a controller for a policy whose vectors have Next.
func NewController(p *Policy) *Controller { return &Controller{p.Evaluator(), Missing} }

// Restart implements [reckon.Stateful].
func (c *Controller) Restart() { c.node = Missing }

// Observe implements [reckon.Stateful].
func (c *Controller) Observe(a int, observation any) {
	if c.node == Missing {
		return
	}
	v := c.evaluator.policy.vectors[c.node]
	c.node = Missing
	if o, ok := observation.(int); ok && a == v.Action && o >= 0 && o < len(v.Next) {
		c.node = v.Next[o]
	}
}

// Plan implements [reckon.Planner].
func (c *Controller) Plan(ctx context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	if c.node == Missing {
		c.node, _ = c.evaluator.Best(d.Belief)
	}
	a := c.evaluator.policy.vectors[max(c.node, 0)].Action
	if len(d.Open) == 0 || slices.Contains(d.Open, a) {
		return reckon.Choice[int]{Action: a}
	}
	return c.evaluator.Plan(ctx, d)
}
