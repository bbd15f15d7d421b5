package tabular

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
)

// Controller follows a policy graph. It is both the belief and the planner of
// an agent. The belief only picks a node: the first, and another wherever the
// graph has no edge for what happened.
type Controller struct {
	reckon.Belief[int, int, int]
	evaluator *Evaluator
	node      int // Missing while off the graph
}

// NewController returns a controller for a policy whose vectors have Next.
func NewController(p *Policy, b reckon.Belief[int, int, int]) *Controller {
	return &Controller{b, p.Evaluator(), Missing}
}

// Reset implements [reckon.Belief].
func (c *Controller) Reset(r reckon.Rand) {
	c.Belief.Reset(r)
	c.node = Missing
}

// Update implements [reckon.Belief].
func (c *Controller) Update(a, o int) (recovered bool, err error) {
	v := c.vector()
	if recovered, err = c.Belief.Update(a, o); err == nil {
		if c.node = Missing; a == v.Action && o >= 0 && o < len(v.Next) {
			c.node = v.Next[o]
		}
	}
	return recovered, err
}

// Plan implements [reckon.Planner].
func (c *Controller) Plan(ctx context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	if a := c.vector().Action; len(d.Open) == 0 || slices.Contains(d.Open, a) {
		return reckon.Choice[int]{Action: a}
	}
	return c.evaluator.Plan(ctx, d)
}

func (c *Controller) vector() Vector {
	if c.node == Missing {
		c.node, _ = c.evaluator.Best(c.Distribution())
	}
	return c.evaluator.policy.vectors[max(c.node, 0)]
}
