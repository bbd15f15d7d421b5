package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// QMDPBound solves m as if its state could be seen. The policy is [QMDP]'s, the
// upper bound is what that expects to earn, and the lower bound is the value of
// the best single action taken for ever.
func QMDPBound(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	return relaxation(ctx, "qmdp", m, o, 0)
}

// FIB is [QMDPBound] with the fast informed bound of Hauskrecht, "Value-Function
// Approximations for Partially Observable Markov Decision Processes", which
// sees each state only one step late, and so is tighter.
func FIB(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	return relaxation(ctx, "fib", m, o, math.MaxInt)
}

func relaxation(ctx context.Context, name string, m *tabular.Model, o Options, work int) (Result, error) {
	p, err := endless(ctx, name, m, o)
	if err != nil {
		return Result{}, err
	}
	blind, q := p.firstBounds(ctx, work)
	policy, err := policyOf(m, q)
	return p.result(ctx, Bounds{p.atStart(blind), p.atStart(q)}, policy), err
}

// firstBounds returns both bounds on each action's value in each state. The
// dearest goes last, so that it cannot use up the others' time.
func (p *problem) firstBounds(ctx context.Context, fibWork int) (lower, upper [][]float64) {
	if p.hidden == 1 { // seeing the state late is as good as seeing it
		upper = p.qmdp(ctx)
		return p.blind(ctx, upper), upper
	}
	lower, upper = p.blind(ctx, nil), p.qmdp(ctx)
	if fibWork > 0 {
		p.fib(ctx, upper, fibWork)
	}
	return lower, upper
}

// Blind returns a lower bound on each state's value: that of the one action
// that is best to take for ever from the start.
func Blind(ctx context.Context, m *tabular.Model) ([]float64, error) {
	p, err := newProblem(ctx, m, Options{})
	if err != nil {
		return nil, err
	}
	return slices.MaxFunc(p.blind(ctx, nil), func(a, b []float64) int { return cmp.Compare(m.Start().Dot(a), m.Start().Dot(b)) }), nil
}

// atStart returns the value at the start of the best of some vectors over all states.
func (p *problem) atStart(vectors [][]float64) (value float64) {
	for _, root := range p.roots {
		best := math.Inf(-1)
		for _, v := range vectors {
			best = max(best, root.Belief.Dot(v))
		}
		value += root.P * best
	}
	return value
}

// span is the range of some numbers.
type span struct{ least, most float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) add(x float64) {
	if x < s.least {
		s.least = x
	}
	if x > s.most {
		s.most = x
	}
}

// sweep backs up every state by the best of the actions, from values into next,
// which may be the same, and returns the span of the changes. It takes the
// states in runs, so that each action's table is read as a stream.
func (p *problem) sweep(actions []int, values, next []float64, backwards bool) span {
	var bests, others [512]float64
	change, runs := emptySpan(), (p.states-1)/len(bests)+1
	for run := range runs {
		if backwards {
			run = runs - 1 - run
		}
		first := run * len(bests)
		best := bests[:min(len(bests), p.states-first)]
		p.Backups(first, actions[0], values, best)
		for _, a := range actions[1:] {
			p.Backups(first, a, values, others[:len(best)])
			for i, v := range others[:len(best)] {
				if v > best[i] {
					best[i] = v
				}
			}
		}
		for i, v := range best {
			change.add(v - values[first+i])
			next[first+i] = v
		}
	}
	return change
}

// remainder encloses how far values are from their fixed point, given the span
// of their last change. These are MacQueen's bounds.
func (p *problem) remainder(change span) span {
	if p.episodic {
		change.add(0)
	}
	return span{change.least * p.tail, change.most * p.tail}
}

// settled reports whether more iterations are of no use.
func (p *problem) settled(ctx context.Context, rest span, values []float64) bool {
	size := emptySpan()
	for _, v := range values {
		size.add(v)
	}
	return rest.most-rest.least <= max(min(p.Precision, 1e-2)/16, 1e-15*p.tail*max(size.most, -size.least)) || ctx.Err() != nil
}

// iterate runs a sweep to its fixed point, and returns the values and their remainder.
func (p *problem) iterate(ctx context.Context, sweep func(values, next []float64, backwards bool) span) ([]float64, span) {
	// Sweeping in place is quicker, but only with idle states does it keep
	// the remainder as tight.
	values := make([]float64, p.states)
	next := values
	if !p.episodic {
		next = make([]float64, p.states)
	}
	for i := 0; ; i++ {
		rest := p.remainder(sweep(values, next, i%2 == 0))
		if values, next = next, values; p.settled(ctx, rest, values) {
			return values, rest
		}
	}
}

// shift adds to the value of each state that is not idle, from the first
// with the visible value x.
func (p *problem) shift(values []float64, x int, by float64) []float64 {
	for s := range values {
		if !p.Idle(x*p.hidden + s) {
			values[s] += by
		}
	}
	return values
}

// blind returns a lower bound for each action: its value if taken for ever. With
// q, for a state that is all visible, q's greedy policy follows the action instead.
func (p *problem) blind(ctx context.Context, q [][]float64) [][]float64 {
	var greedy []float64
	if q != nil {
		values, rest := p.iterate(ctx, func(values, next []float64, _ bool) span {
			change := emptySpan()
			for s, v := range values {
				best := 0
				for a := range q {
					if q[a][s] > q[best][s] {
						best = a
					}
				}
				next[s] = p.Backup(s, best, values)
				change.add(next[s] - v)
			}
			return change
		})
		greedy = p.shift(values, 0, rest.least)
	}
	vectors := make([][]float64, p.actions)
	parallel.For(p.Threads, p.actions, func(_, a int) {
		if greedy != nil {
			vectors[a] = backups(p.Model, a, greedy)
			return
		}
		values, rest := p.iterate(ctx, func(values, next []float64, backwards bool) span {
			return p.sweep(p.Actions()[a:a+1], values, next, backwards)
		})
		vectors[a] = p.shift(values, 0, rest.least)
	})
	return vectors
}

// qmdp returns an upper bound on each action's value in each state.
func (p *problem) qmdp(ctx context.Context) [][]float64 {
	values, rest := p.iterate(ctx, func(values, next []float64, backwards bool) span {
		return p.sweep(p.Actions(), values, next, backwards)
	})
	p.shift(values, 0, rest.most)
	q := make([][]float64, p.actions)
	parallel.For(p.Threads, p.actions, func(_, a int) { q[a] = backups(p.Model, a, values) })
	return q
}

// fib tightens qmdp's q, with about the given number of multiplications at most.
func (p *problem) fib(ctx context.Context, q [][]float64, work int) {
	doubt := false
	for a := range q {
		for s := 0; s < p.states && !doubt; s++ {
			doubt = len(p.Transition(s, a).Index) > 1
		}
	}
	if !doubt || ctx.Err() != nil {
		return
	}
	_, _, observations := p.Sets()
	if observations.Len > tabular.MaxRows/p.actions {
		return // its sums would take more memory than the largest model's rewards
	}
	type informer struct {
		sums   []float64 // by observation and next action
		change span
		work   int
		_      [64]byte
	}
	workers, byState := make([]informer, p.Threads), make([]float64, p.states*p.actions)
	for i := range workers {
		workers[i].sums = make([]float64, observations.Len*p.actions)
	}
	for spent := 0; ; {
		for a, values := range q {
			for s, v := range values {
				byState[s*p.actions+a] = v
			}
		}
		for i := range workers {
			workers[i].change, workers[i].work = emptySpan(), 0
		}
		parallel.For(min(p.Threads, 1+p.states/256), p.actions, func(worker, a int) {
			w := &workers[worker]
			for s, old := range q[a] {
				value, work := p.informed(s, a, byState, w.sums)
				w.change.add(value - old)
				q[a][s], w.work = value, w.work+work
			}
		})
		change := emptySpan()
		for _, w := range workers {
			change, spent = span{min(change.least, w.change.least), max(change.most, w.change.most)}, spent+w.work
		}
		if rest := p.remainder(change); spent > work || p.settled(ctx, rest, byState) {
			for _, values := range q {
				p.shift(values, 0, min(rest.most, 0)) // each iterate is a bound as it is
			}
			return
		}
	}
}

// informed backs up one value of the fast informed bound. sums is all zero between calls.
func (p *problem) informed(s, a int, byState, sums []float64) (value float64, work int) {
	row, n, from := p.Transition(s, a), p.actions, 0
	for k, next := range row.Index {
		observations := p.Observation(a, int(next))
		for j, o := range observations.Index {
			chance, sum := row.P[k]*observations.P[j], sums[int(o)*n:][:n]
			for b, v := range byState[int(next)*n:][:n] {
				sum[b] += chance * v
			}
		}
		work += (n + 8) * len(observations.Index)
		if k+1 < len(row.Index) && row.Index[k+1] < p.first(int(next)/p.hidden+1) {
			continue
		}
		// That was the last state of a visible value. A cleared sum adds nothing.
		for _, next := range row.Index[from : k+1] {
			for _, o := range p.Observation(a, int(next)).Index {
				if sum := sums[int(o)*n:][:n]; slices.ContainsFunc(sum, func(v float64) bool { return v != 0 }) {
					value += slices.Max(sum)
					clear(sum)
				}
			}
		}
		from = k + 1
	}
	return p.Reward(s, a) + p.Discount()*value, work
}
