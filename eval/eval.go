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
	"github.com/reckon/reckon/internal/panics"
	"github.com/reckon/reckon/internal/parallel"
)

// Config says what to play. A zero field takes its default.
type Config struct {
	// Episodes is their number; 100 by default.
	Episodes int
	// First is the index of the first, so that a run can be played in parts.
	First int
	// Steps is where an episode is cut; [DefaultSteps] by default.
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
	// Cut is whether it was stopped at Config.Steps, before it had ended.
	Cut bool
	// Stats is zero unless the agent is a [reckon.Reporter].
	Stats reckon.Stats
}

// Run plays episodes of m, with one agent from newAgent on each thread. If it
// fails, or ctx ends, it returns the error and a summary of the episodes up to
// the first that is unfinished. A panic in the model or the agent is a failure.
func Run[S, A, O any](
	ctx context.Context, m reckon.Model[S, A, O], newAgent func() (reckon.Agent[A, O], error), c Config,
) (Summary, error) {
	return Watch(ctx, m, func() (Seat[S, A, O], error) {
		agent, err := newAgent()
		return Seat[S, A, O]{Agent: agent}, err
	}, c)
}

// Watch is Run with a Seat on each thread, from which the episodes can be
// followed step by step. Watching alone changes no result.
func Watch[S, A, O any](
	ctx context.Context, m reckon.Model[S, A, O], newSeat func() (Seat[S, A, O], error), c Config,
) (Summary, error) {
	if c.Episodes < 0 || c.First < 0 || c.Steps < 0 || c.Threads < 0 {
		return Summary{}, errors.New("episodes, the first index, steps and threads cannot be negative")
	}
	c.Episodes = cmp.Or(c.Episodes, 100)
	c.Steps = cmp.Or(c.Steps, DefaultSteps(m))
	c.Threads = min(parallel.Threads(c.Threads), c.Episodes)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	episodes := newSchedule(c)
	var threads sync.WaitGroup
	for range c.Threads {
		threads.Go(func() {
			if err := playShare(ctx, m, newSeat, episodes); err != nil {
				fail(err)
			}
		})
	}
	threads.Wait()

	_, hasGoal := reckon.Optional[reckon.Goal[S]](m)
	summary := episodes.tally.Summary(hasGoal)
	if summary.Episodes < c.Episodes {
		return summary, context.Cause(ctx)
	}
	return summary, nil
}

// playShare is one thread's work: it plays episodes until none is left.
func playShare[S, A, O any](
	ctx context.Context, m reckon.Model[S, A, O], newSeat func() (Seat[S, A, O], error), episodes *schedule,
) (err error) {
	defer panics.Recover(&err)
	seat, err := newSeat()
	if err != nil {
		return err
	}
	if seat.Model == nil {
		seat.Model, seat.Release = reckon.ForThread(m)
	}
	if seat.Release != nil {
		defer seat.Release()
	}
	p := newPlayer(seat)
	played := make([]Episode, 0, episodes.batch)
	for ctx.Err() == nil {
		first, end := episodes.claim()
		if first >= end {
			break
		}
		played = played[:0]
		for index := first; index < end; index++ {
			e, err := p.play(ctx, episodes.Config, index)
			if err != nil {
				episodes.handIn(played)
				return fmt.Errorf("episode %d, step %d: %w", index, e.Steps, err)
			}
			played = append(played, e)
		}
		episodes.handIn(played)
	}
	return nil
}

// schedule gives out episodes to threads, and tallies the results in order, so
// that even rounding errors do not depend on the threads.
type schedule struct {
	Config
	// batch is how many are given out at once, to spare very short episodes a lock each.
	batch   int
	claimed atomic.Int64

	mutex   sync.Mutex
	waiting map[int]Episode // those that were finished before an earlier one
	next    int
	tally   Tally
}

func newSchedule(c Config) *schedule {
	batch := max(1, min(c.Episodes/c.Threads/1024, 64))
	return &schedule{Config: c, batch: batch, waiting: map[int]Episode{}, next: c.First}
}

// claim returns the next range of indices, which is empty once all are given out.
func (s *schedule) claim() (first, end int) {
	claimed := int(s.claimed.Add(int64(s.batch)))
	return s.First + claimed - s.batch, s.First + min(claimed, s.Episodes)
}

func (s *schedule) handIn(episodes []Episode) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range episodes {
		s.waiting[e.Index] = e
	}
	for {
		e, ok := s.waiting[s.next]
		if !ok {
			return
		}
		delete(s.waiting, e.Index)
		s.next++
		s.tally.Add(e)
		if s.Each != nil {
			s.Each(e)
		}
	}
}
