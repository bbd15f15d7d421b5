package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/reckon/reckon"
)

// Seat is an agent, and whoever watches it and may see the true state.
type Seat[S, A, O any] struct {
	Agent reckon.Agent[A, O]
	// Model and Release, if set, are from [reckon.ForThread]: the copy of the model that
	// the agent uses, so that the thread needs no second one.
	Model   reckon.Model[S, A, O]
	Release func()
	// Start, if set, is where every episode begins. The agent is not told.
	Start *S
	// ObserveLast tells the agent of the step that ends an episode too, as one that
	// learns needs. A belief would take that step as a sign that the episode goes on.
	ObserveLast bool
	// Watch, if set, is shown each Moment, which lasts only for the call. It may
	// change Next, to take another action than the agent's, and State, to kidnap it.
	Watch func(*Moment[S, A, O]) error
}

// Moment is an episode at its start or after a step, once the agent has been
// told of that step and has chosen the next.
type Moment[S, A, O any] struct {
	// Episode is the outcome so far.
	Episode Episode
	State   S
	// Action, Observation and Reward are those of the step that led here. At the
	// start there is only the Observation, and only from a [reckon.Sensor].
	Action      A
	Observation O
	Reward      float64
	// Next is the agent's choice, unless this moment is the Last.
	Next A
	// Done is whether the State is terminal, of which the agent is not told.
	Last, Done bool
	// Sensed is whether there was an Observation at the start.
	Sensed bool
}

// player is the only place where an agent and a true state meet.
type player[S, A, O any] struct {
	Seat[S, A, O]
	// These are nil if the model or the agent lacks them.
	sensor     reckon.Sensor[S, O]
	goal       reckon.Goal[S]
	restricted reckon.Restricted[S, A]
	fallible   reckon.Fallible
	reporter   reckon.Reporter

	actions, open []A
	rand          reckon.Rand
	now           Moment[S, A, O]
}

func newPlayer[S, A, O any](seat Seat[S, A, O]) *player[S, A, O] {
	p := &player[S, A, O]{Seat: seat}
	p.sensor, _ = reckon.Optional[reckon.Sensor[S, O]](seat.Model)
	p.goal, _ = reckon.Optional[reckon.Goal[S]](seat.Model)
	p.restricted, _ = reckon.Optional[reckon.Restricted[S, A]](seat.Model)
	p.fallible, _ = seat.Model.(reckon.Fallible)
	p.reporter, _ = seat.Agent.(reckon.Reporter)
	if space, ok := reckon.Optional[reckon.ActionSpace[A]](seat.Model); ok {
		p.actions = space.Actions()
	}
	return p
}

// failure returns the model's error, if it has failed.
func (p *player[S, A, O]) failure() error {
	if p.fallible == nil {
		return nil
	}
	return p.fallible.Err()
}

func (p *player[S, A, O]) play(ctx context.Context, c Config, index int) (Episode, error) {
	seed := reckon.NewRand(c.Seed).Fork(uint64(index))
	p.rand = seed.Fork(0)
	p.Agent.Reset(seed.Fork(1))
	p.now = Moment[S, A, O]{Episode: Episode{Index: index}, State: p.Model.Initial(&p.rand)}
	now := &p.now
	e := &now.Episode
	if p.Start != nil {
		now.State = *p.Start
	}
	if p.sensor != nil {
		now.Observation = p.sensor.Sense(now.State, &p.rand)
		now.Sensed = true
		if err := cmp.Or(p.failure(), p.Agent.Sense(now.Observation)); err != nil {
			return *e, err
		}
	}
	discount := p.Model.Discount()
	for weight := 1.0; e.Steps < c.Steps && !now.Done; weight *= discount {
		if err := p.step(ctx, weight); err != nil {
			return *e, err
		}
	}
	now.Last = true
	e.Cut = !now.Done
	e.Success = p.goal != nil && p.goal.AtGoal(now.State)
	if p.reporter != nil {
		e.Stats = p.reporter.Stats()
	}
	if err := p.failure(); err != nil || p.Watch == nil {
		return *e, err
	}
	return *e, p.Watch(now)
}

// step takes one action, whose reward has the given weight in the return.
func (p *player[S, A, O]) step(ctx context.Context, weight float64) (err error) {
	now := &p.now
	e := &now.Episode
	if p.restricted != nil {
		p.open = reckon.OpenActions(p.open[:0], p.restricted, p.actions, now.State)
	}
	now.Next, err = p.Agent.Act(ctx, p.open)
	// An action from a search that was cut short is not the agent's own.
	if err := cmp.Or(p.failure(), err, ctx.Err()); err != nil {
		return err
	}
	if p.Watch != nil {
		if p.reporter != nil {
			e.Stats = p.reporter.Stats()
		}
		if err := p.Watch(now); err != nil {
			return err
		}
	}
	now.Action = now.Next
	now.State, now.Observation, now.Reward, now.Done = p.Model.Step(now.State, now.Action, &p.rand)
	if err := p.failure(); err != nil {
		return err
	}
	if math.IsNaN(now.Reward) || math.IsInf(now.Reward, 0) {
		return fmt.Errorf("the model gave the reward %v", now.Reward)
	}
	e.Steps++
	e.Reward += now.Reward
	e.Return += weight * now.Reward
	if now.Done && !p.ObserveLast {
		return nil
	}
	return p.Agent.Observe(now.Action, now.Observation, now.Reward)
}
