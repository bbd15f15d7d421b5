package solve

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// FIB is the fast informed bound of Hauskrecht, "Value-Function Approximations
// for Partially Observable Markov Decision Processes" (2000). It sees each state
// one step late, and so is tighter than [QMDP]. The policy has its vector for each
// action, and the lower bound is the best blind policy's value.
func FIB(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	how := method{name: "fib", bytesPerPair: 24, bytesPerState: lineBytes}
	return how.run(ctx, m, o, func(ctx context.Context, p *problem) Result {
		lower, q := p.initialBounds(ctx, cmp.Or(p.Work, math.MaxInt64))
		upper := q.vectors(p.actions)
		return Result{Bounds: Bounds{p.atStart(lower), p.atStart(upper)}, Policy: p.policyOf(upper)}
	})
}

// fibIteration is value iteration on the fast informed bound. It numbers the pairs
// of state and action state by state, and backs them up in runs.
type fibIteration struct {
	*problem
	q, next qTable
	perRun  int
	// kept has the successors of each run that there was room for.
	kept    []*successors
	room    atomic.Int64 // in bytes
	workers []fibWorker
}

// successors has the beliefs that can follow each pair of a run, each times its probability.
type successors struct {
	states     []int32
	weights    []float64
	beliefEnds []int32 // in states
	pairEnds   []int32 // in beliefEnds
}

// fibWorker is one thread's share of a sweep.
type fibWorker struct {
	brancher *sparse.Brancher
	scratch  successors
	values   []float64 // by belief

	change, size span
	work         int64
	_            cacheLine
}

// fib tightens QMDP's action values q, with about so much work at most.
func (p *problem) fib(ctx context.Context, q qTable, work int64) qTable {
	entries, products := p.countEntries()
	room := memory.Free() - int64(len(q)*p.states)*lineBytes
	if p.deterministic() || room < 0 || products*workPerFIBEntry > float64(work) {
		return q
	}
	pairs := p.states * p.actions
	it := &fibIteration{problem: p, q: q, next: p.blankQTable()}
	it.perRun = int(min(max(1, fibRunEntries*float64(pairs)/products), sweepRun))
	it.kept = make([]*successors, (pairs-1)/it.perRun+1)
	it.room.Store(min(room/2, fibBytes+fibBytesPerEntry*entries))
	it.workers = make([]fibWorker, min(p.Threads, 1+len(it.kept)/fibRunsPerThread))
	for i := range it.workers {
		it.workers[i].brancher = sparse.NewBrancher(p.tables)
	}
	for i := range q {
		copy(it.next[i], q[i]) // for the lanes with no action
	}
	return it.settle(ctx, work)
}

// countEntries returns the entries of the model's matrices, and about how many pairs of
// a transition and an observation they make.
func (p *problem) countEntries() (entries int64, products float64) {
	for _, action := range p.tables.Actions {
		transitions, observations := len(action.Transition.P), len(action.Observation.P)
		entries += int64(transitions + observations)
		products += float64(transitions) * float64(observations) / float64(p.states)
	}
	return entries, products
}

// deterministic reports whether every transition is certain, so that seeing the
// state one step late is as good as seeing it.
func (p *problem) deterministic() bool {
	return !slices.ContainsFunc(p.tables.Actions, func(action sparse.Action) bool { return !action.Transition.Certain() })
}

// settle sweeps until the values are good enough for an initial bound. Every iterate is a bound.
func (it *fibIteration) settle(ctx context.Context, work int64) qTable {
	var rest span
	for done := false; !done; {
		change, size, spent := it.sweep(ctx)
		if ctx.Err() != nil { // the sweep may have left runs out
			break
		}
		it.q, it.next = it.next, it.q
		rest = it.remainder(change)
		done = spent > work || it.settled(rest, size, spent)
	}
	if rest.most < 0 { // so no state is idle
		for s := range it.states {
			for a := range it.actions {
				*it.q.at(s, a) += rest.most
			}
		}
	}
	return it.q
}

// sweep backs up every pair into it.next. It returns the spans of the changes and of
// the values, and the work of all sweeps so far.
func (it *fibIteration) sweep(ctx context.Context) (change, size span, work int64) {
	for i := range it.workers {
		it.workers[i].change = emptySpan()
		it.workers[i].size = emptySpan()
	}
	parallel.For(len(it.workers), len(it.kept), func(worker, run int) {
		if ctx.Err() == nil {
			it.backUp(&it.workers[worker], run)
		}
	})
	change, size = emptySpan(), emptySpan()
	for i := range it.workers {
		change = change.union(it.workers[i].change)
		size = size.union(it.workers[i].size)
		work += it.workers[i].work
	}
	return change, size, work
}

// backUp backs up a run's pairs: after each belief that can follow, the best action is taken.
func (it *fibIteration) backUp(w *fibWorker, run int) {
	after := it.successorsOf(w, run)
	values := slices.Grow(w.values[:0], len(after.beliefEnds))[:len(after.beliefEnds)]
	for i := range values {
		values[i] = noValue
	}
	for _, part := range it.q {
		if len(values) > 0 {
			kernel.Maxima(part, after.states, after.weights, after.beliefEnds, values)
		}
	}
	s, a := run*it.perRun/it.actions, run*it.perRun%it.actions
	belief := int32(0)
	for _, end := range after.pairEnds {
		future := 0.0
		for ; belief < end; belief++ {
			future += values[belief]
		}
		value := it.Reward(s, a) + it.Discount()*future
		*it.next.at(s, a) = value
		w.change.add(value - *it.q.at(s, a))
		w.size.add(value)
		if a++; a == it.actions {
			s++
			a = 0
		}
	}
	w.values = values
	w.work += int64(workPerFIBEntry*len(it.q)*(len(after.states)+len(values)) + workPerPair*len(after.pairEnds))
}

// successorsOf returns a run's successors, and keeps them for later sweeps if there is room.
func (it *fibIteration) successorsOf(w *fibWorker, run int) *successors {
	if it.kept[run] != nil {
		return it.kept[run]
	}
	all := &w.scratch
	*all = successors{all.states[:0], all.weights[:0], all.beliefEnds[:0], all.pairEnds[:0]}
	certain := sparse.Row{Index: []int32{0}, P: []float64{1}}
	for pair := run * it.perRun; pair < min((run+1)*it.perRun, it.states*it.actions); pair++ {
		certain.Index[0] = int32(pair / it.actions)
		_, branches := w.brancher.Branches(certain, pair%it.actions)
		w.work += workPerBranch * int64(len(branches))
		all.add(branches)
	}
	w.work += workPerBranchState * int64(len(all.states))
	if bytes := 12*len(all.states) + 4*len(all.beliefEnds) + 4*len(all.pairEnds); it.room.Add(-int64(bytes)) >= 0 {
		it.kept[run] = &successors{
			slices.Clone(all.states), slices.Clone(all.weights), slices.Clone(all.beliefEnds), slices.Clone(all.pairEnds),
		}
	}
	return all
}

// add appends a pair's branches. Those in a row with the same belief are stored as one.
func (s *successors) add(branches []sparse.Branch) {
	chance := 0.0
	for i, b := range branches {
		chance += b.P
		if i+1 < len(branches) && b.Belief.Equal(branches[i+1].Belief) {
			continue
		}
		s.states = append(s.states, b.Belief.Index...)
		for _, p := range b.Belief.P {
			s.weights = append(s.weights, chance*p)
		}
		s.beliefEnds = append(s.beliefEnds, int32(len(s.states)))
		chance = 0
	}
	s.pairEnds = append(s.pairEnds, int32(len(s.beliefEnds)))
}
