// Package macrostep lets a world of reckon's own run a macro-action from many states
// at once, for package macro. The two cannot import each other.
package macrostep

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Batched is a macro.World that is faster on many states at once than on each in turn.
type Batched[S, M any] interface {
	// NewRunner returns a Runner for one thread.
	NewRunner() Runner[S, M]
}

// Runner is the world's Run from each of states, and its Nearest after an event. It
// adds to results, which have been Reset for states and share no memory with them.
type Runner[S, M any] func(results *Results[S], states []S, m M, r *reckon.Rand)

// Results says where a macro-action led from each of some states. A state that ended
// the episode is in neither list.
type Results[S any] struct {
	Rewards []float64 // for each state, if they were asked for
	Total   float64   // their sum
	// Moving are the next states without an event, and Stopped those with one.
	Moving, Stopped List[S]
	// Points has the grid point of each of Stopped.
	Points []int32
}

// List has next states, in about the order of those that they came from.
type List[S any] struct {
	States  []S
	Origins []int32 // the index of the state that each came from
}

// Reset empties the results, and gives every list the capacity for n states.
func (r *Results[S]) Reset(n int, eachReward bool) {
	r.Rewards = r.Rewards[:0]
	if eachReward {
		r.Rewards = search.Sized(r.Rewards, n)
		clear(r.Rewards)
	}
	r.Total = 0
	r.Moving.reset(n)
	r.Stopped.reset(n)
	r.Points = search.Sized(r.Points, n)[:0]
}

func (l *List[S]) reset(n int) {
	l.States = search.Sized(l.States, n)[:0]
	l.Origins = search.Sized(l.Origins, n)[:0]
}

// Add appends a state.
func (l *List[S]) Add(s S, origin int) {
	l.States = append(l.States, s)
	l.Origins = append(l.Origins, int32(origin))
}
