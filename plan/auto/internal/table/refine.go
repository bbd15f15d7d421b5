package table

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
)

const (
	// trials run side by side in a round, however many threads there are.
	trials = 8
	// trainingProbes fills one tile with candidates, counting the one for no reading.
	trainingProbes = 15
	// widestBackup is the most states of a belief that a backup looks at.
	widestBackup = 384
	// negligible is the probability below which a trial forgets a state.
	negligible = 1e-6
	// vectorMemory is the most bytes of vectors, which are held twice.
	vectorMemory = 96 << 20
	// patience is how many backups a vector may go unused, and how many must gain
	// next to nothing for the refinement to end.
	patience = 2500
)

// refiner improves vectors by point-based backups along simulated episodes, last
// step first, as in Shani, Brafman and Shimony, "Forward Search Value Iteration
// for POMDPs" (2007). Most episodes follow the vectors, and so mend them where
// they will be used.
type refiner struct {
	*Table
	vectors *Vectors
	used    []int // for each vector, the count of backups when it was last the best
	backups int
	// q has each action's value in each state, if states could be seen.
	q         [][]float32
	precision float64
	trials    [trials]trial
}

type trial struct {
	*Lookahead
	rand reckon.Rand
	path []Belief
	// These are the results of the latest backup.
	gain   float64
	vector Vector
	used   []int32
}

// refine improves a solution.
func (t *Table) refine(ctx context.Context, s *Solution, upper []float32, precision float64, c Config) {
	f := &refiner{Table: t, vectors: NewVectors(t, s.Vectors), used: make([]int, len(s.Vectors)), precision: precision}
	for a := range t.Rewards {
		q := slices.Clone(t.Rewards[a])
		for s := range q {
			q[s] += float32(t.Discount) * t.Transitions[a].dot(int32(s), upper)
		}
		f.q = append(f.q, q)
	}
	for i := range f.trials {
		f.trials[i] = trial{Lookahead: NewLookahead(t, f.vectors, trainingProbes), rand: c.Rand.Fork(uint64(i))}
	}
	gain, since := 0.0, 0
	for f.work() < c.Work && ctx.Err() == nil {
		gain += f.round(ctx, c)
		stale := f.backups-since >= patience
		if stale || len(f.used)*t.Block*4 > vectorMemory {
			f.prune()
		}
		if stale && gain < precision*patience {
			s.Settled = true
			break
		}
		if stale {
			gain, since = 0, f.backups
		}
	}
	f.prune()
	start := t.start(0)
	s.Vectors = f.vectors.All
	_, s.Value = f.trials[0].Best(&start)
}

func (t *Table) start(i int) Belief {
	index, p := t.Start.Row(int32(i))
	return Belief{States: index, Weights: p}
}

func (f *refiner) work() (work float64) {
	for i := range f.trials {
		work += f.trials[i].Work
	}
	return work
}

// round runs the trials in step, so that each gains from the others' vectors
// whatever the threads. It returns the sum of the gains.
func (f *refiner) round(ctx context.Context, c Config) (gain float64) {
	parallel.For(c.Threads, trials, func(_, i int) { f.walk(&f.trials[i], i) })
	depth := 0
	for i := range f.trials {
		depth = max(depth, len(f.trials[i].path))
	}
	for ; depth > 0 && ctx.Err() == nil && f.work() < 1.1*c.Work; depth-- {
		c.Progress()
		var active []*trial
		for i := range f.trials {
			if len(f.trials[i].path) >= depth {
				active = append(active, &f.trials[i])
			}
		}
		parallel.For(c.Threads, len(active), func(_, i int) { f.backUp(active[i], &active[i].path[depth-1]) })
		for _, t := range active {
			f.backups++
			for _, vector := range t.used {
				f.used[vector] = f.backups
			}
			if t.vector.Values != nil {
				f.vectors.add(t.vector)
				f.used = append(f.used, f.backups)
				gain += t.gain
			}
		}
	}
	return gain
}

// walk simulates an episode, and keeps its beliefs. Trial 0 acts as if it saw the
// state. Trial 1 first wanders, to find informative states that no policy visits.
func (f *refiner) walk(t *trial, kind int) {
	const (
		exploration = 0.07
		keeping     = 0.8 // the chance that a wanderer repeats its action
		tail        = 0.05
		longest     = 200
	)
	r := &t.rand
	horizon := min(longest, 1+int(math.Log(tail)/math.Log(f.Discount)))
	wander, action := 0, r.IntN(len(f.q))
	if kind == 1 {
		wander = r.IntN(1 + horizon/2)
	}
	var belief Belief
	start := f.start(r.IntN(len(f.Start.Ends)))
	Thin(&belief, &start, math.MaxInt, r)
	state := draw(belief.States, belief.Weights, r)
	t.path = t.path[:0]
	for step := range horizon {
		var thinned Belief
		Thin(&thinned, &belief, widestBackup, r)
		t.path = append(t.path, thinned)
		switch {
		case step < wander && r.Float64() < keeping:
		case step < wander || r.Float64() < exploration:
			action = r.IntN(len(f.q))
		case kind == 0:
			action = f.bestIfSeen(state)
		default:
			action, _ = t.Best(&thinned)
		}
		next, p := f.Transitions[action].Row(state)
		if float32(r.Float64()) >= sum(p) {
			return
		}
		state = draw(next, p, r)
		sensor := f.Sensor(action)
		readings, chances := sensor.Rows.Row(state)
		t.states.AddProduct(&belief, &f.Transitions[action])
		t.states.Take(&belief)
		t.Work += 4 * stateCost * float64(len(belief.States))
		sensor.Weigh(&belief, draw(readings, chances, r))
		if !Normalise(&belief, negligible) {
			return
		}
	}
}

func (f *refiner) bestIfSeen(s int32) (best int) {
	for a := range f.q {
		if f.q[a][s] > f.q[best][s] {
			best = a
		}
	}
	return best
}

// backUp makes a vector for b, if it can better the best one there. It skips the
// actions that could not do so even if the state were seen.
func (f *refiner) backUp(t *trial, b *Belief) {
	_, before := t.Best(b)
	t.used = append(t.used[:0], t.matches[0].vector)
	t.vector = Vector{}

	bounds := make([]plan, len(f.q))
	for a := range bounds {
		bounds[a].action = a
		for k, s := range b.States {
			bounds[a].value += float64(b.Weights[k] * f.q[a][s])
		}
	}
	slices.SortStableFunc(bounds, func(p, q plan) int { return cmp.Compare(q.value, p.value) })
	best := plan{value: math.Inf(-1)}
	for _, bound := range bounds {
		if bound.value <= max(best.value, before) {
			break
		}
		var p plan
		if t.evaluate(b, bound.action, &t.rand, &p) > best.value {
			best = p
		}
	}
	for _, next := range best.branches {
		t.used = append(t.used, next.candidates...)
	}
	t.gain = best.value - before
	if t.gain > f.precision {
		t.vector = t.Lookahead.vector(&best, int(b.States[0])/f.Block)
	}
}

// prune drops the vectors that have long gone unused, and the longest unused of
// those that are too many. Each block keeps the one that was used last.
func (f *refiner) prune() {
	oldest := f.backups - 2*patience
	if most := max(1, vectorMemory/(4*f.Block)*3/4); len(f.used) > most {
		oldest = max(oldest, slices.Sorted(slices.Values(f.used))[len(f.used)-most]+1)
	}
	keep := make([]bool, len(f.used))
	for _, block := range f.vectors.blocks {
		keep[slices.MaxFunc(block.members, func(i, j int32) int { return f.used[i] - f.used[j] })] = true
	}
	var vectors []Vector
	var used []int
	for i, v := range f.vectors.All {
		if keep[i] || f.used[i] >= oldest {
			vectors = append(vectors, v)
			used = append(used, f.used[i])
		}
	}
	if len(used) < len(f.used) {
		*f.vectors = *NewVectors(f.Table, vectors)
		f.used = used
	}
}
