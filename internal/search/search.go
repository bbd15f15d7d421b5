// Package search holds what anytime tree searches share: a clock, node
// storage, and the running of one search on several threads.
package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"sync"

	"github.com/reckon/reckon"
)

// memory is the most bytes that the trees of one planner take together.
const memory = 64 << 20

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

// Forest runs a Tree on each thread and pools their root estimates. The trees
// share nothing, so a thread adds its full speed.
type Forest[S, A any] struct {
	effort  reckon.Effort
	workers []*worker[S, A]
	values  []reckon.ActionValue[A]
	tree    func() []reckon.Branch[A] // the first worker's Branches
	wg      sync.WaitGroup
}

type worker[S, A any] struct {
	tree Tree[S, A]
	run  Run[A]
	_    Padding
}

// Padding keeps the fields that two threads write out of one cache line.
type Padding [128]byte

// NewForest returns a forest for an effort from [Resolve]. newTree gets its share
// of memory.
func NewForest[S, A any](e reckon.Effort, newTree func(bytes int) Tree[S, A]) *Forest[S, A] {
	f := &Forest[S, A]{effort: e}
	for range e.Threads {
		f.workers = append(f.workers, &worker[S, A]{tree: newTree(memory / e.Threads)})
	}
	f.tree = f.workers[0].tree.Branches
	return f
}

// Plan returns the action with the best estimate, or fallback if time ran out
// before any had one.
func (f *Forest[S, A]) Plan(ctx context.Context, d reckon.Decision[S, A], fallback A) reckon.Choice[A] {
	deadline := NewDeadline(ctx, f.effort.Budget)
	for i := 1; i < len(f.workers); i++ {
		f.spawn(i, d, deadline)
	}
	f.search(0, d, deadline)
	f.wg.Wait()

	choice := reckon.Choice[A]{Action: fallback}
	pooled := &f.workers[0].run
	for i, w := range f.workers {
		choice.Add(reckon.Work{Iterations: w.run.Iterations, Nodes: w.run.Nodes, Steps: w.run.Clock.steps})
		switch {
		case i == 0:
		case pooled.sampled:
			pooled.estimates = append(pooled.estimates, w.run.estimates...)
		default:
			for k, e := range w.run.estimates {
				pooled.estimates[k].add(e)
			}
		}
	}
	f.values = f.values[:0]
	best := math.Inf(-1)
	for _, e := range pooled.estimates {
		if e.weight == 0 {
			continue
		}
		value := e.sum / e.weight
		f.values = append(f.values, reckon.ActionValue[A]{Action: e.action, Value: value, Visits: e.visits})
		if value > best {
			choice.Action, best = e.action, value
		}
	}
	choice.Values = f.values
	if len(f.values) > 0 {
		choice.Tree = f.tree
	}
	return choice
}

// spawn is apart from Plan so that d escapes only when there are threads.
func (f *Forest[S, A]) spawn(i int, d reckon.Decision[S, A], deadline Deadline) {
	f.wg.Go(func() { f.search(i, d, deadline) })
}

func (f *Forest[S, A]) search(i int, d reckon.Decision[S, A], deadline Deadline) {
	share := func(total int) int { return (total-1)/len(f.workers) + 1 }
	w := f.workers[i]
	w.run = Run[A]{
		MaxIterations: share(f.effort.Iterations),
		MaxSteps:      share(f.effort.Steps),
		estimates:     w.run.estimates[:0],
		sampled:       len(d.Open) == 0,
	}
	for _, a := range d.Open {
		w.run.estimates = append(w.run.estimates, estimate[A]{action: a})
	}
	w.run.Clock.Start(deadline)
	d.Rand = d.Rand.Fork(uint64(i))
	w.tree.Search(d, &w.run)
}

// Sized returns a slice of n elements, which hold stale values, in s's memory if
// that is large enough.
func Sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}
