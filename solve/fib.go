package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	return method{name: "fib", bytesPerPair: 24}.run(ctx, m, o, func(ctx context.Context, p *problem) Result {
		lower, upper := p.firstBounds(ctx, cmp.Or(p.Work, math.MaxInt64))
		return Result{Bounds: Bounds{p.atStart(lower), p.atStart(upper)}, Policy: p.policyOf(upper)}
	})
}

// cacheLine pads the scratch memory of one thread away from the next one's.
type cacheLine [64]byte

// fibWorker is one thread's share of a sweep of the fast informed bound.
type fibWorker struct {
	*problem
	// These are all zero between backups.
	sums       []float64 // by observation and next action
	isObserved []bool

	observed []int32
	change   span
	work     int64
	_        cacheLine
}

// fib tightens QMDP's action values q, with about so much work at most.
func (p *problem) fib(ctx context.Context, q [][]float64, work int64) {
	const statesPerThread = 256
	threads := min(p.Threads, 1+p.states/statesPerThread)
	sums := p.tables.Observations * p.actions
	affordable := sums <= sparse.MaxRows && 8*int64(threads*sums+p.states*p.actions) <= memory.Free()
	if p.deterministic() || !affordable || ctx.Err() != nil {
		return
	}
	workers := make([]fibWorker, threads)
	for i := range workers {
		workers[i] = fibWorker{problem: p, sums: make([]float64, sums), isObserved: make([]bool, p.tables.Observations)}
	}
	byState := make([]float64, p.states*p.actions)
	var rest span
	for done := false; !done; {
		for a, values := range q {
			for s, v := range values {
				byState[s*p.actions+a] = v
			}
		}
		for i := range workers {
			workers[i].change = emptySpan()
		}
		parallel.For(threads, p.actions, func(worker, a int) {
			w := &workers[worker]
			for s, old := range q[a] {
				q[a][s] = w.backup(s, a, byState)
				w.change.add(q[a][s] - old)
			}
		})
		change, spent := emptySpan(), int64(0)
		for i := range workers {
			change = change.union(workers[i].change)
			spent += workers[i].work
		}
		rest = p.remainder(change)
		done = spent > work || p.settled(rest, byState, spent) || ctx.Err() != nil
	}
	for _, values := range q {
		p.shift(values, 0, min(rest.most, 0)) // each iterate is a bound as it is
	}
}

// deterministic reports whether every transition is certain, so that seeing the
// state one step late is as good as seeing it.
func (p *problem) deterministic() bool {
	uncertain := func(action sparse.Action) bool { return len(action.Transition.Index) > p.states }
	return !slices.ContainsFunc(p.tables.Actions, uncertain)
}

// backup returns the bound's next value for taking a in s. q has its present
// values, by state and action.
func (w *fibWorker) backup(s, a int, q []float64) float64 {
	action := &w.tables.Actions[a]
	future := 0.0
	for _, row := range w.tables.ByVisible(action.Transition.Row(s)) {
		future += w.informed(row, &action.Observation, q)
	}
	return action.Reward[s] + w.tables.Discount*future
}

// informed returns what some next states with one visible value are worth, if the
// best action is taken after each observation.
func (w *fibWorker) informed(states sparse.Row, observation *sparse.Matrix, q []float64) (value float64) {
	n := w.actions
	if len(states.Index) == 1 { // no observation has anything to add
		w.work += int64(n + workPerFIBEntry)
		return states.P[0] * largest(q[int(states.Index[0])*n:][:n])
	}
	observed := w.observed[:0]
	for k, next := range states.Index {
		values := q[int(next)*n:][:n]
		observations := observation.Row(int(next))
		for j, o := range observations.Index {
			if !w.isObserved[o] {
				w.isObserved[o] = true
				observed = append(observed, o)
			}
			chance := states.P[k] * observations.P[j]
			sums := w.sums[int(o)*n:][:len(values)]
			for b, v := range values {
				sums[b] += chance * v
			}
		}
		w.work += int64((n + workPerFIBEntry) * len(observations.Index))
	}
	for _, o := range observed {
		sums := w.sums[int(o)*n:][:n]
		value += largest(sums)
		clear(sums)
		w.isObserved[o] = false
	}
	w.observed = observed
	return value
}

// largest is slices.Max, which is slower for minding NaNs and the sign of 0.
func largest(values []float64) float64 {
	most := values[0]
	for _, v := range values[1:] {
		if v > most {
			most = v
		}
	}
	return most
}
