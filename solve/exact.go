package solve

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/tabular"
)

// maxExactStates is the most hidden states that Exact takes.
const maxExactStates = 4096

// Exact is value iteration over all beliefs, by the method of Cassandra,
// Littman and Zhang, "Incremental Pruning: A Simple, Fast, Exact Method for
// Partially Observable Markov Decision Processes". The number of vectors can
// grow exponentially with each step, so it suits only small models.
//
// With a horizon, the policy is that of the first step. Without one, and with
// nothing visible, the vectors form a policy graph.
func Exact(ctx context.Context, m *tabular.Model, o Options) (Result, error) {
	p, err := newProblem(ctx, m, o)
	if err != nil {
		return Result{}, err
	}
	if p.hidden > maxExactStates {
		return Result{}, fmt.Errorf("the exact solver takes at most %d hidden states, and this model has %d: use sarsop", maxExactStates, p.hidden)
	}
	e := &exact{problem: p, pruners: make([]pruner, p.Threads), rewards: emptySpan(), sets: make([][]plan, p.visible)}
	for s := range p.states {
		for a := range p.actions {
			e.rewards.add(p.Reward(s, a))
		}
	}
	for x := range e.sets {
		e.sets[x] = []plan{{values: make([]float64, p.hidden)}}
	}
	// The first step is cheap, and there must be a policy.
	e.step(context.WithoutCancel(ctx))
	for stalled := 0; stalled < 100 && e.steps != p.Horizon && (p.Horizon > 0 || e.bounds().Gap() > p.Precision/2); stalled++ {
		before := e.bounds()
		if p.report(before, e.snapshot); !e.step(ctx) {
			break
		}
		if p.Horizon > 0 || e.bounds().Gap() < before.Gap() {
			stalled = 0
		}
	}
	if p.Horizon == 0 {
		e.simplify(ctx)
	}
	return p.result(ctx, e.bounds(), e.snapshot()), nil
}

// simplify spends the precision that is left on dropping slivers, which would
// vanish in the limit and only clutter a policy graph.
func (e *exact) simplify(ctx context.Context) {
	p, lost := &e.pruners[0], 0.0
	p.tolerance = (e.Precision - e.bounds().Gap()) / 2
	for x := 0; x < len(e.sets) && p.tolerance > 0; x++ {
		if kept, loss := p.prune(ctx, slices.Clone(e.sets[x])); ctx.Err() == nil {
			e.sets[x], lost = kept, max(lost, loss)
		}
	}
	e.rest.most += lost
}

type exact struct {
	*problem
	pruners []pruner
	rewards span
	sets    [][]plan // by visible value
	steps   int
	// rest encloses the optimal value less that of sets, at any belief.
	rest span
	lost float64 // to pruning, in all steps
}

// step looks one step further ahead, and reports whether ctx let it.
func (e *exact) step(ctx context.Context) bool {
	// Pruning may lose a small part of the gap that is left, and no less than
	// rounding does. Later steps make up for it, unless there is a horizon.
	reach, gap := e.tail+1, max(e.Precision, e.rest.most-e.rest.least)
	if e.Horizon > 0 {
		reach, gap = min(reach, float64(e.Horizon)), min(e.Precision, 1e-6)
	}
	for i := range e.pruners {
		e.pruners[i].tolerance = max(1e-3*gap/reach, 1e-15*min(reach, float64(e.steps+1))*max(e.rewards.most, -e.rewards.least))
	}
	threads := min(e.Threads, 1+e.states*len(e.sets[0])/128)
	parts, losses := make([][]plan, e.visible*e.actions), make([]float64, e.visible*e.actions)
	parallel.For(threads, len(parts), func(worker, i int) {
		parts[i], losses[i] = e.plans(ctx, &e.pruners[worker], i/e.actions, i%e.actions)
	})
	sets, change, lost := make([][]plan, e.visible), emptySpan(), 0.0
	for x := range sets {
		set, loss := e.pruners[0].prune(ctx, slices.Concat(parts[x*e.actions:][:e.actions]...))
		sets[x], lost = set, max(lost, loss+slices.Max(losses))
		if e.Horizon == 0 {
			change = span{min(change.least, -e.excess(ctx, e.sets[x], set)), max(change.most, e.excess(ctx, set, e.sets[x]))}
		}
	}
	if ctx.Err() != nil {
		return false
	}
	e.sets, e.steps, e.lost = sets, e.steps+1, e.Discount()*e.lost+lost
	if e.Horizon == 0 {
		e.rest = e.remainder(change)
		e.rest.most += lost * (1 + e.tail)
		return true
	}
	left := float64(e.Horizon - e.steps)
	if g := e.Discount(); g < 1 {
		left = (math.Pow(g, float64(e.steps)) - math.Pow(g, float64(e.Horizon))) / (1 - g)
	}
	e.rest = span{left * e.rewards.least, left*e.rewards.most + e.lost}
	return true
}

// excess returns the most by which the value of a passes that of b.
func (e *exact) excess(ctx context.Context, a, b []plan) float64 {
	most := math.Inf(-1)
	for i := 0; i < len(a) && ctx.Err() == nil; i++ {
		margin, _ := e.pruners[0].margin(a[i].values, b)
		most = max(most, margin)
	}
	return most
}

// plans returns the pruned plans that begin with a, and the most that pruning lost.
func (e *exact) plans(ctx context.Context, p *pruner, x, a int) (sums []plan, lost float64) {
	rewards, projections := make([]float64, e.hidden), map[[2]int32][]plan{}
	for y := range rewards {
		rewards[y] = e.Reward(x*e.hidden+y, a)
		row := e.Transition(x*e.hidden+y, a)
		for k, next := range row.Index {
			seen, observations := next/int32(e.hidden), e.Observation(a, int(next))
			for j, o := range observations.Index {
				key, chance := [2]int32{seen, o}, e.Discount()*row.P[k]*observations.P[j]
				for len(projections[key]) < len(e.sets[seen]) {
					projections[key] = append(projections[key], plan{values: make([]float64, e.hidden)})
				}
				for i, projection := range projections[key] {
					projection.values[y] += chance * e.sets[seen][i].values[next-e.first(int(seen))]
				}
			}
		}
	}
	sums = []plan{{action: a, values: rewards}}
	for _, key := range slices.SortedFunc(maps.Keys(projections), func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }) {
		terms, loss := p.prune(ctx, projections[key])
		var crossed []plan
		for i := 0; i < len(sums) && ctx.Err() == nil; i++ {
			for _, term := range terms {
				crossed = append(crossed, plan{action: a, values: floats.AddTo(make([]float64, e.hidden), sums[i].values, term.values)})
			}
		}
		// Adding one vector to each of a pruned set leaves it pruned.
		if lost += loss; len(sums) > 1 && len(terms) > 1 {
			crossed, loss = p.prune(ctx, crossed)
			lost += loss
		}
		sums = crossed
	}
	return sums, lost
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

// snapshot returns the vectors, moved to be lower bounds.
func (e *exact) snapshot() *tabular.Policy {
	var vectors []tabular.Vector
	for x, set := range e.sets {
		for _, v := range set {
			vectors = append(vectors, tabular.Vector{Action: v.action, Visible: x, Values: e.shift(slices.Clone(v.values), x, e.rest.least)})
		}
	}
	if e.Horizon == 0 && e.visible == 1 {
		e.link(vectors)
	}
	return e.policy(vectors)
}

// link gives each vector, as its successors, those that are best after its witness.
func (e *exact) link(vectors []tabular.Vector) {
	_, _, observations := e.Sets()
	evaluator, belief := e.policy(vectors).Evaluator(), tabular.NewBrancher(e.Model)
	for i, v := range e.sets[0] {
		// A trace of every state brings in every observation that can occur.
		var witness tabular.Row
		for s, p := range v.witness {
			witness.Index, witness.P = append(witness.Index, int32(s)), append(witness.P, p+1e-9)
		}
		vectors[i].Next = slices.Repeat([]int{tabular.Missing}, observations.Len)
		_, branches := belief.Branches(witness, v.action)
		for _, b := range branches {
			vectors[i].Next[b.Observation], _ = evaluator.Best(b.Belief.Distribution(nil))
		}
	}
}
