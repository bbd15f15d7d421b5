package macro

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
)

// Config holds Solve's settings. A zero field takes its default.
type Config struct {
	// Work is a factor on how many legs to simulate. The default, 1, takes a core
	// about ten seconds.
	Work float64
	// Threads is GOMAXPROCS by default. It does not change the result.
	Threads int
	// Progress, if set, is called now and then.
	Progress func()
}

// Policy is a world with its vectors. It is immutable.
type Policy[S, A any, L comparable] struct {
	world   World[S, A, L]
	vectors vectors[L]
	opening []L // the course from the start
}

const (
	// work is how many legs are simulated by default, at a [World.Cost] of 1.
	work = 240e6
	// trials is how many run side by side, in a round.
	trials = 8
	// particles is the size of a trial's beliefs.
	particles = 2048
)

// offline is the effort for a backup.
var offline = effort{tries: 400, size: 16}

// challenger is a course for the first event, with its value. The course that
// is best at first would get all the trials, and so stay the best, though
// turning the other way might do far better once the vectors after it are
// known. So for a while several get trials of their own.
type challenger[L any] struct {
	course []L
	value  float64
}

// point is a belief to back up.
type point[S, L any] struct {
	belief     []S
	depth      int
	challenger *challenger[L]
}

type solver[S, A any, L comparable] struct {
	*Policy[S, A, L]
	searchers   []*searcher[S, A, L]
	rand        reckon.Rand
	starts      []S
	challengers []*challenger[L]
}

// Solve computes vectors for the beliefs that follow from the world's start.
// The result depends on the world and on c.Work alone.
func Solve[S, A any, L comparable](ctx context.Context, w World[S, A, L], c Config) (*Policy[S, A, L], error) {
	if !(c.Work >= 0) || c.Threads < 0 {
		return nil, errors.New("macro: work and threads cannot be negative")
	}
	openings := w.Openings()
	if len(openings) == 0 || w.Sites() == 0 {
		return nil, errors.New("macro: the world needs an opening and a site")
	}
	v := solver[S, A, L]{Policy: &Policy[S, A, L]{world: w}, rand: reckon.NewRand(0)}
	for range min(parallel.Threads(c.Threads), trials+1) {
		v.searchers = append(v.searchers, newSearcher(w, &v.vectors))
	}
	for range 32 * particles {
		v.starts = append(v.starts, w.Initial(&v.rand))
	}
	alphas := make([][]float32, len(openings))
	v.each(len(openings), func(s *searcher[S, A, L], i int) { alphas[i] = s.blind(openings[i]) })
	for i, alpha := range alphas {
		v.vectors.add(openings[i], alpha)
		v.vectors.least = min(v.vectors.least, float64(slices.Min(alpha)))
	}
	for i := range trials {
		v.challengers = append(v.challengers, &challenger[L]{openings[i%len(openings)], math.Inf(-1)})
	}
	for done := 0.0; done < 1 && ctx.Err() == nil; done = float64(v.legs()) * w.Cost() / (work * cmp.Or(c.Work, 1)) {
		// The worst challengers drop out one by one, and the last when this much is done.
		const until = 0.7
		slices.SortStableFunc(v.challengers, func(a, b *challenger[L]) int { return cmp.Compare(b.value, a.value) })
		v.challengers = v.challengers[:min(len(v.challengers), max(0, int(math.Ceil(2*trials*(1-done/until)))))]
		if v.round(ctx); c.Progress != nil {
			c.Progress()
		}
	}
	return v.Policy, ctx.Err()
}

func (v *solver[S, A, L]) legs() (legs int) {
	for _, s := range v.searchers {
		legs += s.work.Steps
	}
	return legs
}

// each runs jobs on all threads. A job's random numbers do not depend on its thread.
func (v *solver[S, A, L]) each(jobs int, do func(s *searcher[S, A, L], i int)) {
	v.rand.Uint64()
	parallel.For(len(v.searchers), jobs, func(worker, i int) {
		v.searchers[worker].rand = v.rand.Fork(uint64(i))
		do(v.searchers[worker], i)
	})
}

// someStarts returns a part of the sample of start states.
func (v *solver[S, A, L]) someStarts(n int, r *reckon.Rand) []S {
	return v.starts[r.IntN(len(v.starts)-n):][:n]
}

// round runs trials from the start, and backs up their beliefs from the deepest.
func (v *solver[S, A, L]) round(ctx context.Context) {
	const (
		// A vector is kept if it gains this many units, and a challenger's if it loses less than that.
		gain, loss = 0.005, 0.2
		// decay is what is left of a vector's use after a round.
		decay = 0.9
	)
	paths, opening := make([][]point[S, L], trials), v.opening
	v.each(trials+1, func(s *searcher[S, A, L], i int) {
		if i == 0 {
			opening = s.improve(ctx, v.someStarts(8*particles, &s.rand), slices.Clone(v.opening), nil, effort{offline.tries, 4 * offline.size})
		} else {
			paths[i-1] = v.trial(s, i-1)
		}
	})
	v.opening = opening
	points := slices.Concat(paths...)
	slices.SortStableFunc(points, func(p, q point[S, L]) int { return q.depth - p.depth })
	for len(points) > 0 && ctx.Err() == nil {
		batch := points[:(len(points)-1)%trials+1]
		backups := make([]*backup[L], len(batch))
		v.each(len(batch), func(s *searcher[S, A, L], i int) { backups[i] = v.search(ctx, s, batch[i]) })
		for _, u := range backups {
			for t, k := range u.next {
				v.vectors.use[k] += u.mass[t]
			}
			v.vectors.use[u.rival]++
		}
		for i, u := range backups {
			if lead := (u.value - u.rivalValue) / v.world.Unit(); lead > gain || batch[i].challenger != nil && lead > -loss {
				v.vectors.add(u.course, u.alpha)
			}
		}
		points = points[len(batch):]
	}
	for k := range v.vectors.use {
		v.vectors.use[k] *= decay
	}
}

// trial follows the best vectors from the start, and returns the belief at each event.
func (v *solver[S, A, L]) trial(s *searcher[S, A, L], i int) (path []point[S, L]) {
	const deepest, detours = 16, 0.1
	b, course := v.someStarts(particles, &s.rand), v.opening
	for depth := range deepest {
		p := point[S, L]{depth: depth}
		if depth == 0 && i < len(v.challengers) {
			p.challenger = v.challengers[i]
		} else if s.rand.Float64() < detours {
			t := s.rand.IntN(1 + s.rand.IntN(len(course)+1))
			course = append(course[:t:t], v.world.Vary(nil, course[t:], b[s.rand.IntN(len(b))], &s.rand)...)
		}
		if b = s.events(b, course, particles, p.challenger != nil); b == nil {
			break
		}
		p.belief = b
		path = append(path, p)
		if p.challenger != nil {
			course = p.challenger.course
		} else {
			courses, _, _ := s.rank(b, 1)
			course = courses[0]
		}
	}
	return path
}

// search finds a good course for a point, and returns its vector.
func (v *solver[S, A, L]) search(ctx context.Context, s *searcher[S, A, L], p point[S, L]) *backup[L] {
	if c := p.challenger; c != nil {
		u := s.backUp(p.belief, s.improve(ctx, p.belief, slices.Clone(c.course), nil, offline))
		c.course, c.value = u.course, u.value
		return u
	}
	known, _, _ := s.rank(p.belief, 16)
	course := slices.Clone(s.pick(p.belief, known[:min(4, len(known))], offline.size))
	return s.backUp(p.belief, s.improve(ctx, p.belief, course, known, offline))
}
