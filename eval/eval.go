// Package eval measures agents: it plays episodes on all cores and summarises
// them with confidence intervals.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon"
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
	if c.Episodes < 0 || c.First < 0 || c.Steps < 0 || c.Threads < 0 {
		return Summary{}, errors.New("episodes, the first index, steps and threads cannot be negative")
	}
	c.Episodes, c.Steps = cmp.Or(c.Episodes, 100), cmp.Or(c.Steps, 100)
	c.Threads = min(cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), c.Episodes)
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
		agent, err := newAgent()
		if err != nil {
			fail(err)
			return
		}
		p, played := newPlayer(m, agent), make([]Episode, 0, batch)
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

// player is the only place where an agent and a true state meet.
type player[S, A, O any] struct {
	model reckon.Model[S, A, O]
	agent reckon.Agent[A, O]
	// These are nil if the model or the agent lacks them.
	sensor     reckon.Sensor[S, O]
	goal       reckon.Goal[S]
	restricted reckon.Restricted[S, A]
	reporter   reckon.Reporter

	actions, open []A
	rand          reckon.Rand
}

func newPlayer[S, A, O any](m reckon.Model[S, A, O], agent reckon.Agent[A, O]) *player[S, A, O] {
	p := &player[S, A, O]{model: m, agent: agent}
	p.sensor, _ = m.(reckon.Sensor[S, O])
	p.goal, _ = m.(reckon.Goal[S])
	p.restricted, _ = m.(reckon.Restricted[S, A])
	p.reporter, _ = agent.(reckon.Reporter)
	if space, ok := m.(reckon.ActionSpace[A]); ok {
		p.actions = space.Actions()
	}
	return p
}

func (p *player[S, A, O]) play(ctx context.Context, c Config, index int) (Episode, error) {
	e, seed := Episode{Index: index}, reckon.NewRand(c.Seed).Fork(uint64(index))
	p.rand = seed.Fork(0)
	p.agent.Reset(seed.Fork(1))
	s := p.model.Initial(&p.rand)
	if p.sensor != nil {
		if err := p.agent.Sense(p.sensor.Sense(s, &p.rand)); err != nil {
			return e, err
		}
	}
	for weight, discount := 1.0, p.model.Discount(); e.Steps < c.Steps; weight *= discount {
		if p.restricted != nil {
			p.open = reckon.OpenActions(p.open[:0], p.restricted, p.actions, s)
		}
		a, err := p.agent.Act(ctx, p.open)
		// An action from a search that was cut short is not the agent's own.
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return e, err
		}
		next, o, reward, done := p.model.Step(s, a, &p.rand)
		if math.IsNaN(reward) || math.IsInf(reward, 0) {
			return e, fmt.Errorf("the model gave the reward %v", reward)
		}
		s, e.Steps, e.Reward, e.Return = next, e.Steps+1, e.Reward+reward, e.Return+weight*reward
		if done {
			break
		}
		if err := p.agent.Observe(a, o, reward); err != nil {
			return e, err
		}
	}
	e.Success = p.goal != nil && p.goal.AtGoal(s)
	if p.reporter != nil {
		e.Stats = p.reporter.Stats()
	}
	return e, nil
}
