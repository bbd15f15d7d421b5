package problem

import (
	"cmp"
	"context"
	"runtime"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/sim"
)

// Prepared is a planner whose offline work is done. All threads share one, and each
// makes an agent of its own from it.
type Prepared[S, A, O any] struct {
	setup   *Setup[S, A, O]
	factory Factory[S, A, O]
}

// Model returns the model in which episodes are played. That is the problem's, unless
// the settings changed its sensors.
func (p *Prepared[S, A, O]) Model() reckon.Model[S, A, O] { return p.setup.Model }

// EpisodeSteps returns where an episode is cut by default: at the horizon of a policy
// that was solved for one, or else at [eval.DefaultSteps].
func (p *Prepared[S, A, O]) EpisodeSteps() int {
	return cmp.Or(p.setup.horizon, eval.DefaultSteps(p.setup.Model))
}

// NewPlanner returns a planner for one thread, for a caller with a belief of its own.
func (p *Prepared[S, A, O]) NewPlanner() (reckon.Planner[S, A], error) {
	return p.factory(p.setup.Model)
}

// NewAgent returns an agent for one thread.
func (p *Prepared[S, A, O]) NewAgent() (*reckon.BeliefAgent[S, A, O], error) {
	seat, agent, err := p.NewSeat()
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(agent, func(release func()) { release() }, seat.Release)
	return agent, nil
}

// NewSeat returns a seat for one thread of [eval.Watch], and the agent that is in it.
func (p *Prepared[S, A, O]) NewSeat() (eval.Seat[S, A, O], *reckon.BeliefAgent[S, A, O], error) {
	model, release := reckon.ForThread(p.setup.Model)
	planner, err := p.factory(model)
	if err := cmp.Or(reckon.Err(model), err); err != nil {
		release()
		return eval.Seat[S, A, O]{}, nil, err
	}
	belief, own := planner.(reckon.Belief[S, A, O])
	if !own {
		belief = p.setup.newBelief(model)
	}
	if p.setup.wrap != nil {
		planner = p.setup.wrap(planner)
	}
	agent := reckon.NewAgent(belief, sim.Restrict(model, planner))
	return eval.Seat[S, A, O]{Agent: agent, Model: model, Release: release}, agent, nil
}

// Run plays episodes, as [eval.Run] does.
func (p *Prepared[S, A, O]) Run(ctx context.Context, c eval.Config) (eval.Summary, error) {
	c.Steps = cmp.Or(c.Steps, p.EpisodeSteps())
	return eval.Watch(ctx, p.Model(), func() (eval.Seat[S, A, O], error) {
		if p.setup.controller != nil { // which needs no belief
			return controller.NewSeat(p.setup.controller, p.setup.Model)
		}
		seat, _, err := p.NewSeat()
		return seat, err
	}, c)
}
