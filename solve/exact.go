package solve

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// Exact is value iteration over all beliefs, by the method of Cassandra,
// Littman and Zhang, "Incremental Pruning: A Simple, Fast, Exact Method for
// Partially Observable Markov Decision Processes" (1997). The number of vectors
// can grow exponentially with each step, so it suits only small models.
//
// With a horizon, the policy has vectors for each step. Without one, and with
// nothing visible, the vectors form a policy graph.
func Exact(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	if _, hidden := m.Visible(); hidden > maxExactStates {
		const format = "the exact solver takes at most %d hidden states, and this model has %d: use sarsop"
		return Result{}, fmt.Errorf(format, maxExactStates, hidden)
	}
	return method{name: "exact", bytesPerPair: 32, takesHorizon: true}.run(ctx, m, o, solveExactly)
}

type exact struct {
	*problem
	pruners []pruner
	sets    [][]candidate // by visible value
	steps   int
	// shorter has, with a horizon, the policies for 1 to steps-1 steps.
	shorter []*tabular.Policy
	// rest encloses the optimal value less that of sets, at any belief.
	rest span
	lost float64 // to pruning, in all steps
}

func solveExactly(ctx context.Context, p *problem) Result {
	e := &exact{problem: p, pruners: make([]pruner, p.Threads), sets: make([][]candidate, p.visible)}
	for x := range e.sets {
		e.sets[x] = []candidate{{values: make([]float64, p.hidden)}}
	}
	// The first step is cheap, and there must be a policy.
	e.step(context.WithoutCancel(ctx))
	for stalled := 0; stalled < mostStalledSteps && !e.done(); stalled++ {
		before := e.bounds()
		p.report(before, e.snapshot)
		if !e.step(ctx) {
			break
		}
		if p.Horizon > 0 || e.bounds().Gap() < before.Gap() {
			stalled = 0
		}
	}
	if p.Horizon == 0 {
		e.simplify(ctx)
	}
	return Result{Bounds: e.bounds(), Policy: e.snapshot()}
}

// done reports whether no step is left to take. Half of the precision is left for simplify.
func (e *exact) done() bool {
	var work int64
	for i := range e.pruners {
		work += e.pruners[i].work
	}
	if e.spent(work) {
		return true
	}
	if e.Horizon > 0 {
		return e.steps == e.Horizon
	}
	b := e.bounds()
	return b.Gap() <= e.precision(b)/2
}

// simplify spends the precision that is left on dropping slivers, which would
// vanish in the limit and only clutter a policy graph.
func (e *exact) simplify(ctx context.Context) {
	p, b := &e.pruners[0], e.bounds()
	p.tolerance = (e.precision(b) - b.Gap()) / 2
	lost := 0.0
	for x := 0; x < len(e.sets) && p.tolerance > 0; x++ {
		kept, loss := p.prune(ctx, slices.Clone(e.sets[x]))
		if ctx.Err() == nil {
			e.sets[x] = kept
			lost = max(lost, loss)
		}
	}
	e.rest.most += lost
}

// tolerance returns what pruning may lose in the next step: a small part of the
// gap that is left, and no less than rounding does.
func (e *exact) tolerance() float64 {
	reach := e.tail + 1
	gap := max(e.Precision, e.rest.width())
	if e.Horizon > 0 {
		reach = min(reach, float64(e.Horizon))
		gap = min(e.Precision, horizonShare*e.defaultPrecision())
	}
	return max(pruningShare*gap/reach, rounding*min(reach, float64(e.steps+1))*e.rewards.size())
}

// step looks one step further ahead, and reports whether ctx let it.
func (e *exact) step(ctx context.Context) bool {
	for i := range e.pruners {
		e.pruners[i].tolerance = e.tolerance()
	}
	threads := min(e.Threads, 1+e.states*len(e.sets[0])/valuesPerThread)
	parts := make([][]candidate, e.visible*e.actions)
	losses := make([]float64, len(parts))
	parallel.For(threads, len(parts), func(worker, i int) {
		parts[i], losses[i] = e.backup(ctx, &e.pruners[worker], i/e.actions, i%e.actions)
	})
	sets := make([][]candidate, e.visible)
	change, unionLoss := emptySpan(), 0.0
	for x := range sets {
		var loss float64
		sets[x], loss = e.pruners[0].prune(ctx, slices.Concat(parts[x*e.actions:][:e.actions]...))
		unionLoss = max(unionLoss, loss)
		if e.Horizon == 0 {
			change = change.union(span{-e.excess(ctx, e.sets[x], sets[x]), e.excess(ctx, sets[x], e.sets[x])})
		}
	}
	if ctx.Err() != nil {
		return false
	}
	if e.Horizon > 0 && e.steps > 0 {
		e.shorter = append(e.shorter, e.policy(e.vectors()))
	}
	lost := unionLoss + slices.Max(losses)
	e.sets = sets
	e.steps++
	e.lost = e.Discount()*e.lost + lost
	if e.Horizon > 0 {
		left := e.stepsLeft()
		e.rest = span{left * e.rewards.least, left*e.rewards.most + e.lost}
	} else {
		e.rest = e.remainder(change)
		e.rest.most += lost * (1 + e.tail)
	}
	return true
}

// stepsLeft returns the discounted number of the horizon's steps that are not yet planned.
func (e *exact) stepsLeft() float64 {
	if g := e.Discount(); g < 1 {
		return (math.Pow(g, float64(e.steps)) - math.Pow(g, float64(e.Horizon))) / (1 - g)
	}
	return float64(e.Horizon - e.steps)
}

// excess returns the most by which the value of a passes that of b.
func (e *exact) excess(ctx context.Context, a, b []candidate) float64 {
	most := math.Inf(-1)
	for i := 0; i < len(a) && ctx.Err() == nil; i++ {
		margin, _ := e.pruners[0].margin(a[i].values, b)
		most = max(most, margin)
	}
	return most
}

// backup returns the pruned vectors that begin with a, and the most that pruning lost.
func (e *exact) backup(ctx context.Context, p *pruner, x, a int) (sums []candidate, lost float64) {
	rewards := e.tables.Actions[a].Reward[e.first(x):][:e.hidden]
	sums = []candidate{{action: a, values: slices.Clone(rewards)}}
	projections := e.project(ctx, x, a)
	for _, seen := range slices.Sorted(maps.Keys(projections)) {
		terms, loss := p.prune(ctx, projections[seen])
		lost += loss
		var crossSum []candidate
		for i := 0; i < len(sums) && ctx.Err() == nil; i++ {
			for _, term := range terms {
				values := floats.AddTo(make([]float64, e.hidden), sums[i].values, term.values)
				crossSum = append(crossSum, candidate{action: a, values: values})
			}
		}
		// Adding one vector to each of a pruned set leaves it pruned.
		if len(sums) > 1 && len(terms) > 1 {
			crossSum, loss = p.prune(ctx, crossSum)
			lost += loss
		}
		sums = crossSum
	}
	return sums, lost
}

// project returns, for each thing that may be seen after a, what following each
// of the present vectors then adds to the values of the states with the visible value x.
func (e *exact) project(ctx context.Context, x, a int) map[int][]candidate {
	projections := map[int][]candidate{}
	for y := 0; y < e.hidden && ctx.Err() == nil; y++ {
		row := e.Transition(x*e.hidden+y, a)
		for k, next := range row.Index {
			nextX, nextY := int(next)/e.hidden, int(next)%e.hidden
			observations := e.Observation(a, int(next))
			for j, o := range observations.Index {
				seen := e.Seen(nextX, int(o))
				for len(projections[seen]) < len(e.sets[nextX]) {
					projections[seen] = append(projections[seen], candidate{values: make([]float64, e.hidden)})
				}
				chance := e.Discount() * row.P[k] * observations.P[j]
				for i, projection := range projections[seen] {
					projection.values[y] += chance * e.sets[nextX][i].values[nextY]
				}
			}
		}
	}
	return projections
}

func (e *exact) bounds() Bounds {
	value := 0.0
	for _, root := range e.roots {
		best := math.Inf(-1)
		for _, v := range e.sets[root.Visible] {
			best = max(best, dot(root.Belief, e.first(root.Visible), v.values))
		}
		value += root.P * best
	}
	return Bounds{value + e.rest.least, value + e.rest.most}
}

// vectors returns the sets as a policy's vectors, which share their memory.
func (e *exact) vectors() (vectors []tabular.Vector) {
	for x, set := range e.sets {
		for _, v := range set {
			vectors = append(vectors, tabular.Vector{Action: v.action, Visible: x, Values: v.values})
		}
	}
	return vectors
}

// snapshot returns the policy so far, with its vectors moved to be lower bounds.
func (e *exact) snapshot() *tabular.Policy {
	vectors := e.vectors()
	for i, v := range vectors {
		vectors[i].Values = e.shift(slices.Clone(v.Values), v.Visible, e.rest.least)
	}
	if e.Horizon == 0 && e.visible == 1 {
		e.link(vectors)
	}
	policy := e.policy(vectors)
	if e.Horizon > 0 {
		policy.Origin.Horizon = e.Horizon
		policy.Origin.Steps = e.steps
		policy.Later = slices.Clone(e.shorter)
		slices.Reverse(policy.Later)
	}
	return policy
}

// link gives each vector, as its successors, those that are best after its witness.
func (e *exact) link(vectors []tabular.Vector) {
	const trace = 1e-9 // of every state, which brings in every observation that can occur
	evaluator, brancher := e.policy(vectors).Evaluator(), sparse.NewBrancher(e.tables)
	for i, v := range e.sets[0] {
		var witness sparse.Row
		for s, p := range v.witness {
			witness.Index = append(witness.Index, int32(s))
			witness.P = append(witness.P, p+trace)
		}
		vectors[i].Next = slices.Repeat([]int{tabular.Missing}, e.tables.Observations)
		_, branches := brancher.Branches(witness, v.action)
		for _, b := range branches {
			vectors[i].Next[b.Observation], _ = evaluator.Best(b.Belief.Distribution(nil))
		}
	}
}
