package tabular

import (
	"context"
	"slices"
	"sync"

	"github.com/reckon/reckon"
)

// NewController returns a [reckon.Stateful] planner that follows the graph of a
// policy whose vectors have Next. The belief only picks a node: the first, and
// another wherever the graph has no edge for what happened.
func NewController(p *Policy) reckon.Planner[int, int] {
	c := &controller{greedy: newGreedy(p), nodes: p.vectors, node: Missing}
	branches := sync.OnceValue(c.branches)
	c.graph = func() ([]reckon.Branch[int], int) { return branches(), c.node }
	return c
}

type controller struct {
	greedy *greedy
	nodes  []Vector
	node   int // Missing while off the graph
	graph  func() ([]reckon.Branch[int], int)
}

// branches returns the nodes as a [reckon.Choice] shows them.
func (c *controller) branches() []reckon.Branch[int] {
	branches := make([]reckon.Branch[int], len(c.nodes))
	for i, v := range c.nodes {
		branches[i].Action = v.Action
		branches[i].Outcomes = func() (edges []reckon.Outcome[int]) {
			for o, next := range v.Next {
				if next != Missing {
					edges = append(edges, reckon.Outcome[int]{Observation: o, Node: next})
				}
			}
			return edges
		}
	}
	return branches
}

// Restart implements [reckon.Stateful].
func (c *controller) Restart() { c.node = Missing }

// Observe implements [reckon.Stateful].
func (c *controller) Observe(a int, observation any) {
	if c.node == Missing {
		return
	}
	v := c.nodes[c.node]
	c.node = Missing
	if o, ok := observation.(int); ok && a == v.Action && o >= 0 && o < len(v.Next) {
		c.node = v.Next[o]
	}
}

// Plan implements [reckon.Planner].
func (c *controller) Plan(ctx context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	if c.node == Missing {
		c.node, _ = c.greedy.evaluator.Best(d.Belief)
	}
	a := c.nodes[max(c.node, 0)].Action
	if len(d.Open) > 0 && !slices.Contains(d.Open, a) {
		return c.greedy.Plan(ctx, d)
	}
	c.greedy.remember(&d)
	return reckon.Choice[int]{Action: a, Explain: c.greedy.explain, Graph: c.graph}
}
