// Package macro plans over macro-actions, in worlds that tell the agent nothing
// for long stretches and then give it an event, as a bumper does.
//
// A course is a sequence of legs, the world's macro-actions, that is followed
// until the next event. So the agent learns something only at events, and the
// states at which they occur are far fewer than all states: for a robot, the
// poses against a wall. The world lays a lattice of sites over them.
//
// [Solve] runs point-based value iteration on that semi-Markov POMDP. An alpha
// vector holds, for each site, the return of one course and of the vectors that
// it chose for its events. The best vector for a belief is worth more the
// sharper the belief is, which is how information gets its value. A backup
// cannot try every course, so it climbs from the best that are known.
//
// A [Planner] repeats that search at every step, on the agent's own particles
// and with the vectors at the leaves.
//
// The search is local, and the vectors are estimates and not bounds, since
// they interpolate between sites.
package macro

import "github.com/reckon/reckon"

// World is a model with states S and actions A, and its legs L. It is
// immutable. Its rewards are not discounted, and should make every step cost.
type World[S, A any, L comparable] interface {
	// Initial draws a start state.
	Initial(r *reckon.Rand) S
	reckon.Jitterer[S]

	// Run follows a leg from s, until it ends, there is an event or the episode
	// is done. At most one of event and done is set.
	Run(s S, l L, r *reckon.Rand) (next S, reward float64, event, done bool)
	// Onward is the leg that is repeated when a course runs out.
	Onward() L
	// Openings returns courses of different kinds, each of which does fairly
	// well if it is taken after every event.
	Openings() [][]L
	// Vary appends to dst a course that begins otherwise than the given one. It
	// may suit s, which is drawn from the belief.
	Vary(dst, course []L, s S, r *reckon.Rand) []L
	// Split returns a leg's first action and what is left of it, if anything is.
	Split(l L) (first A, rest L, more bool)
	// Once returns the leg that is one action.
	Once(a A) L
	// Cost returns about how long a leg takes to run, in units of 40 ns and at
	// least 1. Searches try less where it is high, and so take as long.
	Cost() float64
	// Unit returns about a tenth of what is at stake in an episode. Searches pass
	// over gains of a few thousandths of it.
	Unit() float64

	// Sites returns their number, and Site the state of one.
	Sites() int
	Site(i int) S
	// AtSite reports whether s is among the states that the sites stand for.
	AtSite(s S) bool
	// Nearest returns the site that is most like s.
	Nearest(s S) int
	// Around returns the sites to interpolate between for s, and their shares.
	Around(s S) (sites [4]int32, shares [4]float32)
}

const (
	// discount is for each leg. It only keeps the return of endless wandering finite.
	discount = 0.995
	// longest is the most legs that are followed without an event, after which
	// a state is worth the least that any site is.
	longest = 48
)
