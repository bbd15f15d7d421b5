// Package search holds what anytime tree searches share: a clock, node
// storage, and the running of one search on several threads.
package search

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/reckon/reckon"
)

// memory is the most bytes that the trees of one planner take together.
const memory = 64 << 20

// Tree is one thread's search.
type Tree[S, A any] interface {
	// Search runs at most the given iterations from d's belief, or until the
	// clock stops it, and adds its estimates of d.Open's actions to the tally.
	Search(d reckon.Decision[S, A], iterations int, clock *Clock, tally *Tally)
}

// Tally is a weighted mean of estimates for each root action.
type Tally struct {
	actions []estimate
	reckon.Work
}

type estimate struct {
	sum, weight float64
	visits      int
}

// Estimate adds an estimate of the i'th action's value.
func (t *Tally) Estimate(i int, value, weight float64, visits int) {
	t.actions[i].add(estimate{value * weight, weight, visits})
}

func (e *estimate) add(f estimate) {
	e.sum += f.sum
	e.weight += f.weight
	e.visits += f.visits
}

// Forest runs a Tree on each thread and pools their root estimates. The trees
// share nothing, so a thread adds its full speed.
type Forest[S, A any] struct {
	effort  reckon.Effort
	workers []*worker[S, A]
	values  []reckon.ActionValue[A]
	wg      sync.WaitGroup
}

type worker[S, A any] struct {
	tree  Tree[S, A]
	clock Clock
	tally Tally
	_     Padding
}

// Padding keeps the fields that two threads write out of one cache line.
type Padding [128]byte

// NewForest returns a forest for an effort. newTree gets its share of memory.
func NewForest[S, A any](e reckon.Effort, defaultIterations int, newTree func(bytes int) Tree[S, A]) (*Forest[S, A], error) {
	switch {
	case e.Iterations < 0 || e.Budget < 0 || e.Threads < 0:
		return nil, errors.New("iterations, budget and threads cannot be negative")
	case e.Budget == 0:
		e.Threads = 1
	case e.Threads == 0:
		e.Threads = runtime.GOMAXPROCS(0)
	}
	switch {
	case e.Iterations > 0:
	case e.Budget > 0:
		e.Iterations = math.MaxInt
	default:
		e.Iterations = defaultIterations
	}
	f := &Forest[S, A]{effort: e}
	for range e.Threads {
		f.workers = append(f.workers, &worker[S, A]{tree: newTree(memory / e.Threads)})
	}
	return f, nil
}

// Plan returns the action of d.Open with the best estimate, or the first if
// time ran out before any had one.
func (f *Forest[S, A]) Plan(ctx context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	start := time.Now()
	for _, w := range f.workers {
		w.clock.reset(ctx, start, f.effort.Budget)
	}
	for i := 1; i < len(f.workers); i++ {
		f.spawn(i, d)
	}
	f.search(0, d)
	f.wg.Wait()

	choice, best := reckon.Choice[A]{Action: d.Open[0]}, math.Inf(-1)
	f.values = f.values[:0]
	for i, a := range d.Open {
		var e estimate
		for _, w := range f.workers {
			e.add(w.tally.actions[i])
		}
		if e.weight == 0 {
			continue
		}
		value := e.sum / e.weight
		f.values = append(f.values, reckon.ActionValue[A]{Action: a, Value: value, Visits: e.visits})
		if value > best {
			choice.Action, best = a, value
		}
	}
	for _, w := range f.workers {
		choice.Add(w.tally.Work)
	}
	choice.Values = f.values
	return choice
}

// spawn is apart from Plan so that d escapes only when there are threads.
func (f *Forest[S, A]) spawn(i int, d reckon.Decision[S, A]) {
	f.wg.Go(func() { f.search(i, d) })
}

func (f *Forest[S, A]) search(i int, d reckon.Decision[S, A]) {
	w := f.workers[i]
	w.tally = Tally{actions: slices.Grow(w.tally.actions[:0], len(d.Open))[:len(d.Open)]}
	clear(w.tally.actions)
	d.Rand = d.Rand.Fork(uint64(i))
	w.tree.Search(d, (f.effort.Iterations-1)/len(f.workers)+1, &w.clock, &w.tally)
	w.tally.Steps = w.clock.steps
}
