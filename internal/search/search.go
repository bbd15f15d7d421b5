// Package search holds what anytime tree searches share: a clock, node
// storage, and the running of one search on several threads.
package search

import (
	"cmp"
	"errors"
	"math"
	"runtime"

	"github.com/reckon/reckon"
)

// Tree is one thread's search.
type Tree[S, A any] interface {
	// Search plans from d's belief until the run is spent, and gives it estimates
	// of d.Open's actions or, if there are none, of actions that it has sampled.
	Search(d reckon.Decision[S, A], run *Run[A])
	// Branches is [reckon.Choice]'s Tree, for the last search.
	Branches() []reckon.Branch[A]
}

// Run is one thread's share of a decision: its limits, its work so far, and a
// weighted mean of its estimates for each root action.
type Run[A any] struct {
	Clock Clock
	// Iterations and Nodes are counted by the tree.
	Iterations, Nodes int
	// MaxIterations and MaxSteps are the limits.
	MaxIterations, MaxSteps int

	estimates []estimate[A]
	sampled   bool
}

type estimate[A any] struct {
	action      A
	sum, weight float64
	visits      int
}

func (e *estimate[A]) add(other estimate[A]) {
	e.sum += other.sum
	e.weight += other.weight
	e.visits += other.visits
}

// Spent reports whether no further iteration should begin.
func (r *Run[A]) Spent() bool {
	return r.Iterations >= r.MaxIterations || r.Clock.steps >= r.MaxSteps || r.Clock.stopped
}

// CutAtTwiceTheSteps makes the clock stop an iteration before it takes the run
// past twice its steps, if it ticks no more than batch steps at a time.
func (r *Run[A]) CutAtTwiceTheSteps(batch int) {
	if r.MaxSteps < math.MaxInt/2 {
		r.Clock.Limit(max(r.MaxSteps, 2*r.MaxSteps-batch))
	}
}

// Estimate adds an estimate of the value of a, the root's i'th action.
func (r *Run[A]) Estimate(i int, a A, value, weight float64, visits int) {
	e := estimate[A]{a, value * weight, weight, visits}
	if r.sampled {
		r.estimates = append(r.estimates, e)
	} else {
		r.estimates[i].add(e)
	}
}

// Resolve returns e with no field 0 but perhaps its Budget. If e sets no limit,
// those of fallback apply.
func Resolve(e, fallback reckon.Effort) (reckon.Effort, error) {
	if e.Iterations < 0 || e.Steps < 0 || e.Budget < 0 || e.Threads < 0 {
		return e, errors.New("iterations, steps, budget and threads cannot be negative")
	}
	if e.Iterations == 0 && e.Steps == 0 && e.Budget == 0 {
		e = fallback
	}
	if e.Budget == 0 {
		e.Threads = 1
	}
	e.Iterations = cmp.Or(e.Iterations, math.MaxInt)
	e.Steps = cmp.Or(e.Steps, math.MaxInt)
	e.Threads = cmp.Or(e.Threads, runtime.GOMAXPROCS(0))
	return e, nil
}

// Sized returns a slice of n elements, which hold stale values, in s's memory if
// that is large enough.
func Sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}
