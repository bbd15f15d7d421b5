package macro

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/cache"
)

// Config holds Solve's settings. A zero field takes its default.
type Config struct {
	// Work is a factor on how many macro-actions to simulate. The default, 1, takes
	// a core about five seconds in a room.
	Work float64 `flag:"preparation" range:"1e-3,1e9" help:"its work before the first step, as a multiple of the default"`
	// Threads is GOMAXPROCS by default. It does not change the result.
	Threads int
	// Progress, if set, is called now and then.
	Progress func()
}

// Policy is a world with its vectors. It is immutable.
type Policy[S, A any, M comparable] struct {
	world   World[S, A, M]
	vectors vectors[M]
	opening []M // the course from the start
}

// Solve computes vectors for the beliefs that follow from the world's start. The
// result depends on the world and on c.Work alone.
//
// For a [Cacheable] world it is kept in the folder "reckon" of [os.UserCacheDir].
// The environment variable RECKON_CACHE names another folder, or is "off".
func Solve[S, A any, M comparable](ctx context.Context, w World[S, A, M], c Config) (*Policy[S, A, M], error) {
	if !(c.Work >= 0) || c.Threads < 0 {
		return nil, errors.New("macro: work and threads cannot be negative")
	}
	if len(w.Seeds()) == 0 || w.GridPoints() == 0 {
		return nil, errors.New("macro: the world needs a seed course and a grid point")
	}
	c.Work = cmp.Or(c.Work, 1)
	cacheable, ok := w.(Cacheable)
	if !ok {
		return solve(ctx, w, c), ctx.Err()
	}
	key := cache.NewKey("macro", c.Work, cacheable.CacheKey(), fmt.Sprintf("%T", w), behaviour(w))
	stored, err := cache.Get(key, func() (storedPolicy[M], error) { return solve(ctx, w, c).store(), ctx.Err() })
	return restore(w, stored), cmp.Or(err, ctx.Err())
}

// behaviour returns a seeded sample of what a world does. It tells apart two
// worlds that wrap one Cacheable, and so share its key.
func behaviour[S, A any, M comparable](w World[S, A, M]) (sample []float64) {
	const episodes = 256
	r := reckon.NewRand(0)
	seeds := w.Seeds()
	for i := range episodes {
		s := w.Jitter(w.Initial(&r), &r)
		for _, m := range append(w.Mutate(nil, seeds[i%len(seeds)], s, &r), w.DefaultMacro()) {
			next, reward, _, done := w.Run(s, m, &r)
			sample = append(sample, reward)
			if done {
				break
			}
			s = next
			sample = append(sample, float64(w.Nearest(s)))
		}
	}
	return append(sample, w.Cost(), w.RewardScale(), float64(w.GridPoints()))
}

// storedPolicy is a Policy as the cache holds it.
type storedPolicy[M any] struct {
	Opening []M
	Courses [][]M
	Alphas  [][]float32
	Least   float64
}

func (p *Policy[S, A, M]) store() storedPolicy[M] {
	stored := storedPolicy[M]{Opening: p.opening, Courses: p.vectors.courses, Least: p.vectors.least}
	for k := range p.vectors.courses {
		alpha := make([]float32, p.world.GridPoints())
		for point := range alpha {
			alpha[point] = p.vectors.at(k, int32(point))
		}
		stored.Alphas = append(stored.Alphas, alpha)
	}
	return stored
}

func restore[S, A any, M comparable](w World[S, A, M], stored storedPolicy[M]) *Policy[S, A, M] {
	p := &Policy[S, A, M]{world: w, opening: stored.Opening, vectors: vectors[M]{least: stored.Least}}
	for k, course := range stored.Courses {
		p.vectors.add(course, stored.Alphas[k])
	}
	return p
}
