package reckon

import (
	"cmp"
	"context"
)

// Agent acts in a world that it knows only through observations: its methods
// have no state in them.
type Agent[A, O any] interface {
	// Reset begins an episode. What the agent then does depends on r and on
	// what it is told, not on earlier episodes.
	Reset(r Rand)
	// Sense gives it a reading taken before the first move.
	Sense(o O) error
	// Act picks one of the open actions or, if none are given, one of its own.
	Act(ctx context.Context, open []A) (A, error)
	// Observe tells it which action was really taken, and what followed.
	Observe(a A, o O, reward float64) error
}

// Stats counts what an agent has done since its last Reset.
type Stats struct {
	Work
	// Recoveries counts the times that its belief had to be rebuilt.
	Recoveries int
}

// Reporter is an Agent that keeps Stats.
type Reporter interface {
	Stats() Stats
}

// BeliefAgent is the Agent that tracks a Belief and asks a Planner.
type BeliefAgent[S, A, O any] struct {
	belief  Belief[S, A, O]
	planner Planner[S, A]
	memory  Stateful[A] // nil unless the planner is Stateful
	begun   bool
	rand    Rand
	step    int
	stats   Stats
	choice  Choice[A]
}

// NewAgent joins a belief and a planner. An agent that is used before any Reset
// resets itself, with the zero Rand.
func NewAgent[S, A, O any](b Belief[S, A, O], p Planner[S, A]) *BeliefAgent[S, A, O] {
	memory, _ := p.(Stateful[A])
	return &BeliefAgent[S, A, O]{belief: b, planner: p, memory: memory}
}

// Reset implements [Agent].
func (g *BeliefAgent[S, A, O]) Reset(r Rand) {
	g.belief.Reset(r.Fork(0))
	if g.memory != nil {
		g.memory.Restart()
	}
	*g = BeliefAgent[S, A, O]{belief: g.belief, planner: g.planner, memory: g.memory, begun: true, rand: r.Fork(1)}
}

// ready returns the belief, with an episode under way.
func (g *BeliefAgent[S, A, O]) ready() Belief[S, A, O] {
	if !g.begun {
		g.Reset(Rand{})
	}
	return g.belief
}

// Sense implements [Agent].
func (g *BeliefAgent[S, A, O]) Sense(o O) error { return g.count(g.ready().Sense(o)) }

// Act implements [Agent]. Asking twice changes nothing. It fails only if the
// belief or the planner is [Fallible] and has failed.
func (g *BeliefAgent[S, A, O]) Act(ctx context.Context, open []A) (A, error) {
	belief := g.Belief()
	if err := Err(g.belief); err != nil {
		var none A
		return none, err
	}
	d := Decision[S, A]{Belief: belief, Open: open, Step: g.step, Rand: g.rand.Fork(uint64(g.step))}
	g.choice = g.planner.Plan(ctx, d)
	g.stats.Add(g.choice.Work)
	return g.choice.Action, cmp.Or(Err(g.planner), Err(g.belief))
}

// Observe implements [Agent]. The reward is not taken as evidence.
func (g *BeliefAgent[S, A, O]) Observe(a A, o O, _ float64) error {
	if err := g.count(g.ready().Update(a, o)); err != nil {
		return err
	}
	if g.memory != nil {
		g.memory.Observe(a, o)
	}
	g.step++
	return nil
}

// Predict returns the likeliest observation after a, and its probability.
func (g *BeliefAgent[S, A, O]) Predict(a A) (O, float64) { return g.ready().Predict(a) }

// Belief returns what the agent believes, valid until it is next told anything.
func (g *BeliefAgent[S, A, O]) Belief() Distribution[S] { return g.ready().Distribution() }

// Choice returns the planner's answer to the latest Act, valid until the next.
// If it is asked before the agent is told anything more, the Values are those of Explain.
func (g *BeliefAgent[S, A, O]) Choice() Choice[A] {
	if g.choice.Explain != nil {
		g.choice.Values = g.choice.Explain()
		g.choice.Explain = nil
	}
	return g.choice
}

// Planner returns the planner that it was made with.
func (g *BeliefAgent[S, A, O]) Planner() Planner[S, A] { return g.planner }

// Stats implements [Reporter].
func (g *BeliefAgent[S, A, O]) Stats() Stats { return g.stats }

func (g *BeliefAgent[S, A, O]) count(recovered bool, err error) error {
	g.choice.Explain = nil // the belief that it would look at is gone
	if recovered {
		g.stats.Recoveries++
	}
	return err
}
