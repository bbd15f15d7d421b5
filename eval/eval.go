// Package eval measures agents: it plays episodes on all cores and summarises
// them with confidence intervals.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
)

// Config says what to play. A zero field takes its default.
type Config struct {
	// Episodes is their number; 100 by default.
	Episodes int
	// First is the index of the first, so that a run can be played in parts.
	First int
	// Steps is where an episode is cut; 100 by default.
	Steps int
	// Seed and its index decide an episode, whichever thread plays it. Agents
	// that are run with one seed meet the same starts.
	Seed uint64
	// Threads is how many episodes are played at once; GOMAXPROCS by default.
	Threads int
	// Each, if set, is given every episode, one at a time and in order.
	Each func(Episode)
}

// Episode is the outcome of one episode.
type Episode struct {
	Index, Steps int
	// Reward is the plain sum of the rewards, and Return the discounted one.
	Reward, Return float64
	// Success is whether it ended at a [reckon.Goal].
	Success bool
	// Stats is zero unless the agent is a [reckon.Reporter].
	Stats reckon.Stats
}

// Run plays episodes of m, with one agent from newAgent on each thread. If it
// fails, or ctx ends, it returns the error and a summary of the episodes up to
// the first that is unfinished.
func Run[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], newAgent func() (reckon.Agent[A, O], error), c Config) (Summary, error) {
	return Watch(ctx, m, func() (Seat[S, A, O], error) {
		agent, err := newAgent()
		return Seat[S, A, O]{Agent: agent}, err
	}, c)
}

// Watch is Run with a Seat on each thread, from which the episodes can be
// followed step by step. Watching alone changes no result.
func Watch[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], newSeat func() (Seat[S, A, O], error), c Config) (Summary, error) {
	if c.Episodes < 0 || c.First < 0 || c.Steps < 0 || c.Threads < 0 {
		return Summary{}, errors.New("episodes, the first index, steps and threads cannot be negative")
	}
	c.Episodes, c.Steps = cmp.Or(c.Episodes, 100), cmp.Or(c.Steps, 100)
	c.Threads = min(parallel.Threads(c.Threads), c.Episodes)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	var (
		claimed atomic.Int64
		wg      sync.WaitGroup
		results = collector{each: c.Each, next: c.First, waiting: map[int]Episode{}}
		// Batches spare very short episodes the cost of a lock each.
		batch = max(1, min(c.Episodes/c.Threads/1024, 64))
	)
	thread := func() {
		seat, err := newSeat()
		if err != nil {
			fail(err)
			return
		}
		p, played := newPlayer(m, seat), make([]Episode, 0, batch)
		for ctx.Err() == nil {
			first := int(claimed.Add(int64(batch))) - batch
			if first >= c.Episodes {
				return
			}
			for i := c.First + first; i < c.First+min(first+batch, c.Episodes) && err == nil; i++ {
				var e Episode
				if e, err = p.play(ctx, c, i); err == nil {
					played = append(played, e)
				} else {
					fail(fmt.Errorf("episode %d, step %d: %w", i, e.Steps, err))
				}
			}
			results.add(played)
			played = played[:0]
		}
	}
	for range c.Threads - 1 {
		wg.Go(thread)
	}
	thread() // so that the caller of a run on one thread can recover from a panic
	wg.Wait()
	_, hasGoal := m.(reckon.Goal[S])
	summary := results.tally.Summary(hasGoal)
	if summary.Episodes < c.Episodes {
		return summary, context.Cause(ctx)
	}
	return summary, nil
}

// collector puts episodes in order, so that even rounding errors do not depend
// on the threads.
type collector struct {
	sync.Mutex
	each    func(Episode)
	waiting map[int]Episode
	next    int
	tally   Tally
}

func (c *collector) add(episodes []Episode) {
	c.Lock()
	defer c.Unlock()
	for _, e := range episodes {
		c.waiting[e.Index] = e
	}
	for {
		e, ok := c.waiting[c.next]
		if !ok {
			return
		}
		delete(c.waiting, e.Index)
		c.next++
		if c.tally.Add(e); c.each != nil {
			c.each(e)
		}
	}
}
