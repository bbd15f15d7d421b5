package controller

import (
	"context"
	"slices"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/fingerprint"
)

// Agent follows a controller, with no belief. It is a [reckon.Agent].
type Agent[A, O any] struct {
	controller *Controller
	actions    []A
	classify   func(O) int
	key        func(A) uint64
	node       int
}

// NewAgent returns an agent for one thread.
func NewAgent[S, A, O any](c *Controller, m reckon.Model[S, A, O]) (*Agent[A, O], error) {
	actions, err := ActionsOf(c, m)
	return &Agent[A, O]{c, actions, NewClassifier(&c.Readings, m), fingerprint.For[A](), 0}, err
}

// NewSeat returns a seat with such an agent, for one thread of [eval.Watch].
func NewSeat[S, A, O any](c *Controller, m reckon.Model[S, A, O]) (eval.Seat[S, A, O], error) {
	own, release := reckon.ForThread(m)
	agent, err := NewAgent(c, own)
	if err != nil {
		release()
		return eval.Seat[S, A, O]{}, err
	}
	return eval.Seat[S, A, O]{Agent: agent, Model: own, Release: release}, nil
}

// Reset implements [reckon.Agent].
func (g *Agent[A, O]) Reset(reckon.Rand) { g.node = 0 }

// Sense implements [reckon.Agent].
func (g *Agent[A, O]) Sense(o O) error {
	if g.node == 0 {
		g.node = g.controller.Start(g.classify(o))
	}
	return nil
}

// Act implements [reckon.Agent].
func (g *Agent[A, O]) Act(_ context.Context, open []A) (A, error) { return g.choose(open), nil }

// choose returns the node's action or, if that is not open, the first that is.
func (g *Agent[A, O]) choose(open []A) A {
	action := g.actions[g.controller.Nodes[g.node].Action]
	if len(open) == 0 || slices.ContainsFunc(open, func(a A) bool { return g.key(a) == g.key(action) }) {
		return action
	}
	return open[0]
}

// Observe follows the reading's edge, whichever action was taken.
func (g *Agent[A, O]) Observe(_ A, o O, _ float64) error {
	g.node = g.controller.Next(g.node, g.classify(o))
	return nil
}

// Planner is an Agent as a [reckon.Stateful] planner. It is a [reckon.Belief] too, so
// that it hears of a reading before the first move. That belief is only for showing,
// and no reading can make it fail.
type Planner[S, A, O any] struct {
	reckon.Belief[S, A, O]
	agent *Agent[A, O]
}

// NewPlanner returns a planner for one thread.
func NewPlanner[S, A, O any](g *Agent[A, O], shown reckon.Belief[S, A, O]) *Planner[S, A, O] {
	return &Planner[S, A, O]{shown, g}
}

// Sense implements [reckon.Belief].
func (p *Planner[S, A, O]) Sense(o O) (recovered bool, err error) {
	recovered, err = p.Belief.Sense(o)
	return recovered || err != nil, p.agent.Sense(o)
}

// Update implements [reckon.Belief].
func (p *Planner[S, A, O]) Update(a A, o O) (recovered bool, err error) {
	recovered, err = p.Belief.Update(a, o)
	return recovered || err != nil, nil
}

// Restart implements [reckon.Stateful].
func (p *Planner[S, A, O]) Restart() { p.agent.Reset(reckon.Rand{}) }

// Observe implements [reckon.Stateful].
func (p *Planner[S, A, O]) Observe(_ A, observation any) {
	g := p.agent
	reading := Unknown
	if o, ok := observation.(O); ok {
		reading = g.classify(o)
	}
	g.node = g.controller.Next(g.node, reading)
}

// Follow returns the action, for a caller that has no belief.
func (p *Planner[S, A, O]) Follow(open []A) A { return p.agent.choose(open) }

// Plan implements [reckon.Planner].
func (p *Planner[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	return reckon.Choice[A]{Action: p.Follow(d.Open), Graph: p.graph}
}

func (p *Planner[S, A, O]) graph() (nodes []reckon.Branch[A], present int) {
	c := p.agent.controller
	for i := range c.Nodes {
		n := &c.Nodes[i]
		outcomes := func() (all []reckon.Outcome[A]) {
			for _, a := range arrows(n.Next, n.Share) {
				label := Label(strings.Join(c.Readings.describe(a.readings), ", "))
				all = append(all, reckon.Outcome[A]{Observation: label, P: a.share, Node: a.to})
			}
			return all
		}
		action := reckon.ActionValue[A]{Action: p.agent.actions[n.Action]}
		nodes = append(nodes, reckon.Branch[A]{ActionValue: action, Outcomes: outcomes})
	}
	return nodes, p.agent.node
}

// Label names the readings of an edge, in place of an observation in a [reckon.Outcome].
type Label string
