package search

import (
	"context"
	"math"
	"sync"

	"github.com/reckon/reckon"
)

// memory is the most bytes that the trees of one planner take together.
const memory = 64 << 20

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
	for _, w := range f.workers {
		choice.Add(reckon.Work{Iterations: w.run.Iterations, Nodes: w.run.Nodes, Steps: w.run.Clock.steps})
	}
	f.values = f.values[:0]
	best := math.Inf(-1)
	for _, e := range f.pool() {
		if e.weight == 0 {
			continue
		}
		value := e.sum / e.weight
		f.values = append(f.values, reckon.ActionValue[A]{Action: e.action, Value: value, Visits: e.visits})
		if value > best {
			choice.Action = e.action
			best = value
		}
	}
	choice.Values = f.values
	if len(f.values) > 0 {
		choice.Tree = f.tree
	}
	return choice
}

// pool adds the other workers' estimates to those of the first, and returns them.
func (f *Forest[S, A]) pool() []estimate[A] {
	first := &f.workers[0].run
	for _, w := range f.workers[1:] {
		if first.sampled {
			first.estimates = append(first.estimates, w.run.estimates...)
			continue
		}
		for k, e := range w.run.estimates {
			first.estimates[k].add(e)
		}
	}
	return first.estimates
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
