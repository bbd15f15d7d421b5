package reckon

import (
	"context"
	"time"
)

// Planner picks an action from a belief. It may keep scratch memory, so each
// thread needs its own, but its choice depends on the Decision alone, unless it
// is [Stateful].
type Planner[S, A any] interface {
	// Plan always returns an action. When ctx ends, it returns the best so far.
	Plan(ctx context.Context, d Decision[S, A]) Choice[A]
}

// Stateful is a Planner that remembers an episode, such as a policy graph or a
// search with a warm start. A [BeliefAgent] calls these methods, and a planner
// that wraps another forwards them.
type Stateful[A any] interface {
	// Restart begins an episode.
	Restart()
	// Observe tells of each step: the action that was really taken, whether or
	// not Plan was asked, and the model's observation that followed.
	Observe(a A, o any)
}

// Decision is all that a Planner is told.
type Decision[S, A any] struct {
	Belief Distribution[S]
	// Open lists the actions to choose from. If empty, the planner uses its own.
	Open []A
	// Step counts the moves made so far in the episode.
	Step int
	Rand Rand
}

// Choice is a Planner's answer.
type Choice[A any] struct {
	Action A
	// Values holds what the planner thought of each action that it weighed. It
	// is valid until the next Plan.
	Values []ActionValue[A]
	// Explain, if set, works out fuller Values than the choice needed, for showing.
	// It is valid until the belief changes or the next Plan.
	Explain func() []ActionValue[A]
	// Tree, if set, returns the root's actions in one thread's search tree. Graph, if
	// set, returns a controller's nodes, and the one that it is at. They are for
	// showing, and all that they lead to is valid as Explain is.
	Tree  func() []Branch[A]
	Graph func() (nodes []Branch[A], present int)
	Work
}

// ActionValue is an estimate of the discounted return after an action.
type ActionValue[A any] struct {
	Action A
	Value  float64
	// Visits counts the search's iterations that began with the action.
	Visits int
}

// Branch is an action in a search tree or a policy graph.
type Branch[A any] struct {
	ActionValue[A]
	// Outcomes lists the observations after which the episode goes on.
	Outcomes func() []Outcome[A]
}

// Outcome is an observation under a [Branch].
type Outcome[A any] struct {
	// Observation is the model's, and may stand for others like it. It is nil for
	// "any other".
	Observation any
	// P is its share of what the action led to.
	P float64
	// Branches lists the actions that were tried next. It is nil at a leaf.
	Branches func() []Branch[A]
	// Node is where it leads in a graph.
	Node int
}

// Work counts what a search did.
type Work struct {
	Iterations int // POMCP's simulations, DESPOT's trials
	Nodes      int // belief nodes created
	Steps      int // steps of the model
}

// Add adds v to w.
func (w *Work) Add(v Work) {
	w.Iterations += v.Iterations
	w.Nodes += v.Nodes
	w.Steps += v.Steps
}

// Effort limits one search, which ends at the first limit that it meets. The zero
// value is the planner's default. Without a Budget the search runs on one thread,
// and its result depends on the seed alone.
type Effort struct {
	// Iterations is the number of iterations.
	Iterations int `flag:"iterations" range:"1,1e9" help:"search effort a step: POMCP's simulations, DESPOT's trials, macro's courses"`
	// Steps ends the search with the iteration that takes it to so many steps of
	// the model, and cuts that iteration short at twice as many. Iterations differ
	// a thousandfold in cost, so this bounds the time far better.
	Steps int
	// Budget is the time allowed.
	Budget time.Duration `flag:"budget" help:"search time a step, such as 50ms, in place of --iterations"`
	// Threads is how many threads search within a Budget; 0 is GOMAXPROCS.
	Threads int
}

// Heuristics is what a search can be told beyond the model, by hand or as derived
// from the simulator. Each planner uses the fields that it can. A nil field
// leaves the model's own method, if there is one. Threads share the functions.
type Heuristics[S, A any] struct {
	// Upper bounds a state's value from above, as [Bounded] does.
	Upper func(s S) float64
	// Lower is a state's value under one blind policy, the same for all states,
	// so that its mean over any belief is a lower bound.
	Lower func(s S) float64
	// Value estimates a leaf state's value, as [Valuer] does.
	Value func(s S) float64
	// Rollout is a rollout policy, under the rule of [Guided].
	Rollout func(s S, r *Rand) A
	// Propose draws an action that would be good if s were known to be the state.
	// A search over sampled actions tries these beside [ActionSampler]'s.
	Propose func(s S, r *Rand) A
	// NewBeliefValue makes, once for each thread, an estimate of what an agent
	// earns from a belief, such as the best alpha vector's or a network's.
	NewBeliefValue func() func(b Distribution[S]) float64
}
