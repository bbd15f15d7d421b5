// Package macro plans over macro-actions, in worlds that tell the agent nothing
// for long stretches and then give it an event, as a bumper does.
//
// A course is a sequence of macro-actions that is followed, open loop, until the
// next event. So the agent learns something only at events, and the states at
// which they occur are far fewer than all states: for a robot, the poses against
// a wall. The world lays a grid over them.
//
// # The method
//
// From event to event the problem is a semi-Markov POMDP, whose action is a
// course c and whose observation is the index t of the macro-action in which the
// event comes. With a set Γ of alpha vectors over the grid, a belief b is worth
//
//	V(b)    = max over c of Q(b, c)
//	Q(b, c) = Σₜ γᵗ·(Rₜ + γ·max over α in Γ of α·bₜ)
//
// where Rₜ is the expected reward of macro-action t, and bₜ is the part of b, not
// normalised, that has its event there. The maximum over α is worth more the
// sharper bₜ is, which is how information gets its value. A backup at b finds a
// course, takes the best αₜ for each bₜ, and adds the vector
//
//	α(g) = R(g, c) + γᵗ⁺¹·Σᵢ wᵢ·αₜ(gᵢ)
//
// where c, followed from grid point g, earns R and has its event in macro-action
// t, at a state that the weights wᵢ interpolate between grid points gᵢ.
//
// [Solve] is point-based value iteration: it starts from blind policies, samples
// beliefs by trials from the start, and backs them up from the deepest. A
// [Planner] maximises Q again at every step, on the agent's own particles.
//
// Courses are too many to list, so the maximum over c is a stochastic hill climb.
// Each mutation races the incumbent on samples of growing size, and most lose on
// the first. The search is thus local, and the vectors are estimates and not
// bounds, since they interpolate.
//
// # Sources
//
// The parts are known; their combination is reckon's own.
//
//   - Macro-actions: Sutton, Precup and Singh, "Between MDPs and semi-MDPs: A
//     framework for temporal abstraction in reinforcement learning" (1999). On a
//     grid of beliefs: Theocharous and Kaelbling, "Approximate Planning in POMDPs
//     with Macro-Actions" (2003).
//   - Backups at sampled beliefs: Pineau, Gordon and Thrun, "Point-based value
//     iteration: An anytime algorithm for POMDPs" (2003); Spaan and Vlassis,
//     "Perseus: Randomized Point-based Value Iteration for POMDPs" (2005), which
//     also samples its actions.
//   - Racing: Maron and Moore, "Hoeffding Races: Accelerating Model Selection
//     Search for Classification and Function Approximation" (1993). A fixed margin
//     takes the place of their bound.
package macro

import "github.com/reckon/reckon"

// World is a model with states S and actions A, and its macro-actions M. It is
// immutable. Its rewards are not discounted, and should make every step cost.
type World[S, A any, M comparable] interface {
	// Initial draws a start state.
	Initial(r *reckon.Rand) S
	reckon.Jitterer[S]

	// Run follows a macro-action from s, until it ends, there is an event or the
	// episode is done. At most one of event and done is set.
	Run(s S, m M, r *reckon.Rand) (next S, reward float64, event, done bool)
	// DefaultMacro is repeated when a course runs out.
	DefaultMacro() M
	// Seeds returns courses of different kinds, each of which does fairly well if
	// it is taken after every event.
	Seeds() [][]M
	// Mutate appends to dst a course that begins otherwise than the given one. It
	// may suit s, which is drawn from the belief.
	Mutate(dst, course []M, s S, r *reckon.Rand) []M
	// Split returns a macro-action's first action and what is left of it, if anything is.
	Split(m M) (first A, rest M, more bool)
	// Primitive returns the macro-action that is one action.
	Primitive(a A) M
	// Cost returns about how long a macro-action takes to run, in units of 40 ns
	// and at least 1. Searches try less where it is high, and so take as long.
	Cost() float64
	// RewardScale returns about a tenth of what is at stake in an episode. Searches
	// pass over gains of a few thousandths of it.
	RewardScale() float64

	// GridPoints returns their number, and GridPoint the state of one.
	GridPoints() int
	GridPoint(i int) S
	// OnGrid reports whether s is among the states that the grid stands for.
	OnGrid(s S) bool
	// Nearest returns the grid point that is most like s.
	Nearest(s S) int
	// Interpolate returns the grid points around s, and their weights.
	Interpolate(s S) (points [4]int32, weights [4]float32)
}

// Cacheable is a [World] whose Policy [Solve] keeps in the user's cache folder.
// Its macro-actions must have exported fields only.
type Cacheable interface {
	// CacheKey returns all that the world was built from, as data without pointers.
	CacheKey() any
}
