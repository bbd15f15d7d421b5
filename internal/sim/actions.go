package sim

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Open returns the listed actions that are legal in s, valid until the next
// call. It returns all of them rather than none, since a planner must have one.
func (m *Sim[S, A, O]) Open(s S) []A {
	if m.Restricted == nil {
		return m.Actions
	}
	m.open = reckon.OpenActions(m.open[:0], m.Restricted, m.Actions, s)
	if len(m.open) == 0 {
		return m.Actions
	}
	return m.open
}

// voters is how many states of a belief are asked which actions are legal. It is
// odd, so that there is no tie.
const voters = 15

// Choices returns the actions that a decision allows, valid until the next call
// of it or of Open: those that it names, or else the listed ones that are legal in
// most of its belief. If none is, they are those of one of its states.
func (m *Sim[S, A, O]) Choices(d *reckon.Decision[S, A]) []A {
	if len(d.Open) > 0 {
		return d.Open
	}
	if m.Restricted == nil {
		return m.Actions
	}
	r := d.Rand.Fork(voters)
	m.voters = search.Sized(m.voters, voters)
	d.Belief.Draw(m.voters, &r)
	m.open = m.open[:0]
	for _, a := range m.Actions {
		votes := 0
		for _, s := range m.voters {
			if m.Restricted.Legal(s, a) {
				votes++
			}
		}
		if 2*votes > voters {
			m.open = append(m.open, a)
		}
	}
	if len(m.open) == 0 {
		return m.Open(m.voters[r.IntN(voters)])
	}
	return m.open
}

// RandomAction draws an action that is legal in s.
func (m *Sim[S, A, O]) RandomAction(s S, r *reckon.Rand) A {
	if m.Sampler != nil {
		return m.Sampler.SampleAction(r)
	}
	actions := m.Actions
	if m.Restricted != nil {
		actions = m.Open(s)
	}
	return actions[r.IntN(len(actions))]
}

// Candidate draws the n'th action, from 0, for a node that holds the state s to
// try. Every other one is the heuristics' proposal, if they make any.
func (m *Sim[S, A, O]) Candidate(n int, s S, r *reckon.Rand) A {
	if m.Heuristics.Propose != nil && n%2 == 0 {
		return m.Heuristics.Propose(s, r)
	}
	return m.Sampler.SampleAction(r)
}

// Search is the frame of every tree search, as a [reckon.Planner].
type Search[S, A, O any] struct {
	sim    Sim[S, A, O]
	forest *search.Forest[S, A]
	rand   reckon.Rand
}

// NewSearch returns a planner that runs one of newTree's trees on each thread,
// given the bytes that it may take. The effort is one from [Sim.Effort].
func NewSearch[S, A, O any](m Sim[S, A, O], e reckon.Effort, newTree func(bytes int) search.Tree[S, A]) *Search[S, A, O] {
	return &Search[S, A, O]{sim: m, forest: search.NewForest(e, newTree)}
}

// Plan implements [reckon.Planner].
func (p *Search[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	d.Open = p.sim.Choices(&d)
	if len(d.Open) > 0 {
		return p.forest.Plan(ctx, d, d.Open[0])
	}
	p.rand = d.Rand
	return p.forest.Plan(ctx, d, p.sim.Sampler.SampleAction(&p.rand))
}

// Err implements [reckon.Fallible].
func (p *Search[S, A, O]) Err() error { return p.sim.Err() }

// Restrict returns p, kept to the actions of [Sim.Choices]. It is for planners that
// do not know m, such as those of a tabular abstraction.
func Restrict[S, A, O any](m reckon.Model[S, A, O], p reckon.Planner[S, A]) reckon.Planner[S, A] {
	s := New(m, nil)
	if s.Restricted == nil {
		return p
	}
	return &restricted[S, A, O]{s, p}
}

type restricted[S, A, O any] struct {
	sim     Sim[S, A, O]
	planner reckon.Planner[S, A]
}

func (r *restricted[S, A, O]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	d.Open = r.sim.Choices(&d)
	return r.planner.Plan(ctx, d)
}

func (r *restricted[S, A, O]) Err() error { return reckon.Err(r.planner) }

func (r *restricted[S, A, O]) Restart() {
	if p, ok := r.planner.(reckon.Stateful[A]); ok {
		p.Restart()
	}
}

func (r *restricted[S, A, O]) Observe(a A, o any) {
	if p, ok := r.planner.(reckon.Stateful[A]); ok {
		p.Observe(a, o)
	}
}
