package macro

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/tile"
)

// challenger is a course for the first event, with its value. The course that
// is best at first would get all the trials, and so stay the best, though
// turning the other way might do far better once the vectors after it are
// known. So for a while several get trials of their own.
type challenger[M any] struct {
	course []M
	value  float64
}

// beliefPoint is a belief to back up.
type beliefPoint[S, M any] struct {
	belief     []S
	projected  tile.Belief // on the grid
	depth      int
	challenger *challenger[M]
}

type solver[S, A any, M comparable] struct {
	*Policy[S, A, M]
	searchers   []*searcher[S, A, M]
	rand        reckon.Rand
	starts      []S
	challengers []*challenger[M]
}

// solve runs point-based value iteration until its work is done or ctx ends.
func solve[S, A any, M comparable](ctx context.Context, w World[S, A, M], c Config) *Policy[S, A, M] {
	v := solver[S, A, M]{Policy: &Policy[S, A, M]{world: w}, rand: reckon.NewRand(0)}
	for range min(parallel.Threads(c.Threads), trials+1) {
		s := newSearcher(w, &v.vectors)
		s.deadline = search.NewDeadline(ctx, 0)
		v.searchers = append(v.searchers, s)
	}
	for range startStates {
		v.starts = append(v.starts, w.Initial(&v.rand))
	}
	v.seed(w.Seeds())
	for done := 0.0; done < 1 && ctx.Err() == nil; {
		v.dropChallengers(done)
		v.pass(ctx)
		if c.Progress != nil {
			c.Progress()
		}
		done = float64(v.steps()) * w.Cost() / (defaultWork * c.Work)
	}
	return v.Policy
}

// seed makes the first vectors and the challengers.
func (v *solver[S, A, M]) seed(courses [][]M) {
	alphas := make([][]float32, len(courses))
	v.each(len(courses), func(s *searcher[S, A, M], i int) { alphas[i] = s.blind(courses[i]) })
	for i, alpha := range alphas {
		v.vectors.add(courses[i], alpha)
		v.vectors.least = min(v.vectors.least, float64(slices.Min(alpha)))
	}
	for i := range trials {
		v.challengers = append(v.challengers, &challenger[M]{courses[i%len(courses)], math.Inf(-1)})
	}
}

// dropChallengers keeps the best, and fewer the greater the share of work that is done.
func (v *solver[S, A, M]) dropChallengers(done float64) {
	slices.SortStableFunc(v.challengers, func(a, b *challenger[M]) int { return cmp.Compare(b.value, a.value) })
	keep := max(0, int(math.Ceil(2*trials*(1-done/challengersUntil))))
	v.challengers = v.challengers[:min(len(v.challengers), keep)]
}

// steps returns how many macro-actions have been simulated.
func (v *solver[S, A, M]) steps() (steps int) {
	for _, s := range v.searchers {
		steps += s.work.Steps
	}
	return steps
}

// each runs jobs on all threads. A job's random numbers do not depend on its thread.
func (v *solver[S, A, M]) each(jobs int, do func(s *searcher[S, A, M], i int)) {
	v.rand.Uint64()
	parallel.For(len(v.searchers), jobs, func(worker, i int) {
		v.searchers[worker].rand = v.rand.Fork(uint64(i))
		do(v.searchers[worker], i)
	})
}

// someStarts returns a part of the sample of start states.
func (v *solver[S, A, M]) someStarts(n int, r *reckon.Rand) []S {
	return v.starts[r.IntN(len(v.starts)-n):][:n]
}

// pass improves the opening, runs trials from the start, and backs up their
// beliefs from the deepest.
func (v *solver[S, A, M]) pass(ctx context.Context) {
	paths := make([][]beliefPoint[S, M], trials)
	opening := slices.Clone(v.opening)
	v.each(trials+1, func(s *searcher[S, A, M], i int) {
		if i == 0 {
			opening = s.improve(v.someStarts(openingParticles, &s.rand), opening, nil, backupIterations, openingSample)
		} else {
			paths[i-1] = v.trial(s, i-1)
		}
	})
	v.opening = opening
	points := slices.Concat(paths...)
	slices.SortStableFunc(points, func(p, q beliefPoint[S, M]) int { return q.depth - p.depth })
	for len(points) > 0 && ctx.Err() == nil {
		n := (len(points)-1)%trials + 1 // so that the last batches, at the start, are full
		v.backUpBatch(points[:n])
		points = points[n:]
	}
	for k := range v.vectors.use {
		v.vectors.use[k] *= useDecay
	}
}

// backUpBatch backs up beliefs side by side, and then keeps the vectors that gain.
func (v *solver[S, A, M]) backUpBatch(batch []beliefPoint[S, M]) {
	backups := make([]*backup[M], len(batch))
	v.each(len(batch), func(s *searcher[S, A, M], i int) { backups[i] = v.search(s, batch[i]) })
	for _, u := range backups {
		for t, k := range u.next {
			v.vectors.use[k] += u.mass[t]
		}
		v.vectors.use[u.old]++
	}
	for i, u := range backups {
		gain := (u.value - u.oldValue) / v.world.RewardScale()
		if gain > minVectorGain || batch[i].challenger != nil && gain > -maxChallengerLoss {
			v.vectors.add(u.course, u.alpha)
		}
	}
}

// trial follows the best vectors from the start, and returns the belief at each event.
func (v *solver[S, A, M]) trial(s *searcher[S, A, M], i int) (path []beliefPoint[S, M]) {
	b := v.someStarts(trialParticles, &s.rand)
	course := v.opening
	for depth := range maxTrialDepth {
		var c *challenger[M]
		if depth == 0 && i < len(v.challengers) {
			c = v.challengers[i]
		} else if s.rand.Float64() < detourShare {
			t := s.rand.IntN(1 + s.rand.IntN(len(course)+1)) // mostly early
			detour := v.world.Mutate(nil, course[t:], b[s.rand.IntN(len(b))], &s.rand)
			course = slices.Concat(course[:t], detour)
		}
		b = s.nextBelief(b, course, c != nil)
		if b == nil {
			break
		}
		projected := s.project(b)
		projected = tile.Belief{States: slices.Clone(projected.States), Weights: slices.Clone(projected.Weights)}
		path = append(path, beliefPoint[S, M]{b, projected, depth, c})
		if c != nil {
			course = c.course
		} else {
			best, _ := s.rank(projected, 1)
			course = best[0]
		}
	}
	return path
}

// search finds a good course for a belief, and returns its vector.
func (v *solver[S, A, M]) search(s *searcher[S, A, M], p beliefPoint[S, M]) *backup[M] {
	if c := p.challenger; c != nil {
		c.course = s.improve(p.belief, slices.Clone(c.course), nil, backupIterations, backupSample)
		u := s.backUp(p.belief, p.projected, c.course)
		c.value = u.value
		return u
	}
	known, _ := s.rank(p.projected, spliceCourses)
	course := s.pick(p.belief, known[:min(startCourses, len(known))], backupSample)
	course = s.improve(p.belief, slices.Clone(course), known, backupIterations, backupSample)
	return s.backUp(p.belief, p.projected, course)
}
