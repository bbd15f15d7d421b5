package sweep

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/build"
)

// A thread hands in its episodes once they have taken this long, which is
// therefore the most finished work that it can lose.
const handInTime = 500 * time.Millisecond

// Counts has the jobs begun, the episodes played and the planners prepared.
type Counts struct{ Jobs, Episodes, Prepared atomic.Int64 }

// runner is what the threads of one process share.
type runner struct {
	*Counts
	plan    *Plan
	origin  build.Origin
	worlds  shared[worlds.Simulation]
	players shared[worlds.Player]
}

// Local plays what a folder lacks on this machine.
func Local(ctx context.Context, p *Plan, f *Folder, threads int) error {
	return Run(ctx, p, threads, new(Counts), func(ctx context.Context, t *Thread) error {
		for j, ok := f.Next(threads); ok; j, ok = f.Next(threads) {
			if err := t.Play(ctx, j, f.Record); err != nil {
				return err
			}
		}
		return nil
	})
}

// Run calls work on each of some threads. The first error stops them all.
func Run(ctx context.Context, p *Plan, threads int, counts *Counts, work func(context.Context, *Thread) error) error {
	origin, err := build.Here()
	if err != nil {
		return err
	}
	r := &runner{Counts: counts, plan: p, origin: origin}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var wg sync.WaitGroup
	for range threads {
		wg.Go(func() {
			if err := work(ctx, &Thread{runner: r}); err != nil {
				fail(err)
			}
		})
	}
	wg.Wait()
	return context.Cause(ctx)
}

// Thread plays one job at a time. It holds the world and the planner of its
// last job, and the process keeps only what some thread holds. Jobs come cell
// after cell, so each planner is prepared once, and none piles up.
type Thread struct {
	runner *runner
	world  *made[worlds.Simulation]
	player *made[worlds.Player]
}

// Play plays a job, and hands in all that it finishes and all that fails. Its
// errors are those of ctx and of handIn.
func (t *Thread) Play(ctx context.Context, j Job, handIn func(Result) error) error {
	t.runner.Jobs.Add(1)
	player, err := t.prepare(ctx, j.Cell)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return handIn(Result{Job: Job{j.Cell, 0, t.runner.plan.Episodes}, Cause: err.Error()})
	}
	for most := j.Len(); j.Len() > 0 && ctx.Err() == nil; {
		part := Job{j.Cell, j.First, min(j.First+most, j.End)}
		result, err := t.runner.play(ctx, player, part)
		if err != nil && part.Len() == 1 {
			result = Result{Job: part, Cause: err.Error()}
		} else if err != nil {
			most = 1 // to find out which episodes fail
		}
		if result.Len() > 0 {
			if err := handIn(result); err != nil {
				return err
			}
		}
		j.First += result.Len()
	}
	return ctx.Err()
}

func (t *Thread) prepare(ctx context.Context, cell int) (worlds.Player, error) {
	r := t.runner
	name, planner := r.plan.cell(cell)
	// Taking hold of the new ones lets go of the old, before the work begins.
	t.world = r.worlds.hold(cell / len(r.plan.Planners))
	t.player = r.players.hold(cell)
	return t.player.get(func() (worlds.Player, error) {
		world, err := t.world.get(func() (worlds.Simulation, error) { return r.plan.openWorld(ctx, r.plan.open, name) })
		if err != nil {
			return nil, err
		}
		r.Prepared.Add(1)
		return world.Prepare(ctx, r.plan.options(planner))
	})
}

// play plays the first episodes of a job, until it is time to hand them in or
// ctx ends. Its errors are the episodes' own.
func (r *runner) play(ctx context.Context, player worlds.Player, j Job) (_ Result, err error) {
	defer survive(&err)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	start := time.Now()
	episodes := make([]eval.Episode, 0, j.Len())
	summary, err := player.Run(ctx, eval.Config{
		First: j.First, Episodes: j.Len(), Steps: r.plan.Steps, Seed: r.plan.Seed, Threads: 1,
		Each: func(e eval.Episode) {
			episodes = append(episodes, e)
			if time.Since(start) > handInTime {
				stop()
			}
		},
	})
	if ctx.Err() != nil {
		err = nil
	}
	r.Episodes.Add(int64(len(episodes)))
	records := make([]byte, 0, len(episodes)*recordSize)
	for _, e := range episodes {
		records = record{Episode: e, cell: j.Cell, hasGoal: summary.HasGoal}.append(records)
	}
	played := Job{j.Cell, j.First, j.First + len(episodes)}
	return Result{Job: played, Records: records, Took: time.Since(start), Origin: r.origin}, err
}

// survive turns a panic into an error: a fault in one planner must not take
// down each worker in turn.
func survive(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("reckon itself is at fault: %v", fault)
	}
}

// shared has values that threads make once and share, for as long as one is held.
type shared[V any] struct {
	mu    sync.Mutex
	byKey map[int]weak.Pointer[made[V]]
}

func (s *shared[V]) hold(key int) *made[V] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[int]weak.Pointer[made[V]]{}
	}
	m := s.byKey[key].Value()
	if m == nil {
		m = new(made[V])
		s.byKey[key] = weak.Make(m)
	}
	return m
}

type made[V any] struct {
	once  sync.Once
	value V
	err   error
}

func (m *made[V]) get(create func() (V, error)) (V, error) {
	m.once.Do(func() {
		defer survive(&m.err)
		m.value, m.err = create()
	})
	return m.value, m.err
}
