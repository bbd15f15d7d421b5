package problem

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/internal/controller/distil"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/room"
)

// A preparation has no result until it ends, so small ones come first, in case there is
// no time for the whole. These are their shares of the effort.
var rehearsals = []float64{0.02, 0.14, 1}

// leastEffort is the least that a preparation takes.
const leastEffort = 0.001

// Distil turns the default planner's policy into a finite-state controller, for reckon solve.
// When ctx ends it returns the best so far. Its types are internal, and may change.
func (p *Problem[S, A, O]) Distil(ctx context.Context, o Options, c distil.Config) (distil.Result, error) {
	o = o.withDefaults()
	_, setup, err := p.resolve(o)
	if err != nil {
		return distil.Result{}, err
	}
	c.Progress = o.Progress
	if table, ok := any(p.model).(*tabular.Model); ok {
		return distilTable(ctx, table, c)
	}
	best, err := p.bestDraft(ctx, setup, c)
	if err != nil {
		return distil.Result{}, err
	}
	best.Fingerprint = controller.Fingerprint(withoutNoise(p.model))
	if rm, ok := any(p.model).(interface{ Spec() room.Spec }); ok {
		best.Period = rm.Spec().DT
	}
	return distil.Measure(context.WithoutCancel(ctx), setup.Model, best, c)
}

// distilTable gives the solver half of the time or, if there is no limit, counted work on
// one thread, so that the result repeats.
func distilTable(ctx context.Context, m *tabular.Model, c distil.Config) (distil.Result, error) {
	const teacherWork = 4 * sarsopWork
	solving := ctx
	if c.Timeout > 0 {
		var stop context.CancelFunc
		solving, stop = context.WithDeadline(ctx, time.Now().Add(c.Timeout/2))
		defer stop()
	} else if c.Options.Precision == 0 {
		c.Options.Work = int64(c.Effort * teacherWork)
		c.Options.Threads = 1
	}
	c.Options.Progress = func(solve.Bounds, func() *tabular.Policy) { c.Progress() }
	solved, err := c.Solver(solving, m, c.Options)
	if err != nil {
		return distil.Result{}, err
	}
	result, err := distil.Table(ctx, m, solved.Policy, c)
	result.Optimal = &solve.Bounds{Lower: max(solved.Lower, result.Value.Value), Upper: max(solved.Upper, result.Value.Value)}
	return result, err
}

// bestDraft returns the best of a blind policy and what the rehearsals give.
func (p *Problem[S, A, O]) bestDraft(ctx context.Context, s *Setup[S, A, O], c distil.Config) (*controller.Controller, error) {
	own, release := reckon.ForThread(s.Model)
	defer release()
	if _, err := sim.ForPlanning(own, nil, reckon.Heuristics[S, A]{}); err != nil {
		return nil, err
	}
	effort := c.Effort
	c.Effort = effort * rehearsals[0]
	best, err := distil.Simulator(ctx, own, distil.Teacher[S, A, O]{}, c)
	if err != nil {
		return nil, err
	}
	for _, share := range rehearsals {
		c.Effort = effort * share
		last := share == 1
		if c.Effort < leastEffort && !last {
			continue
		}
		teacher, err := p.teacher(ctx, s.Options, own, c.Effort, last)
		switch {
		case ctx.Err() != nil:
			return best.Controller, nil
		case err != nil && !last: // more effort may find a way
			continue
		case err != nil:
			return nil, err
		}
		draft, err := distil.Simulator(ctx, own, teacher, c)
		if err != nil {
			return nil, err
		}
		if draft.Beats(best) {
			best = draft
		}
	}
	return best.Controller, nil
}

// teacher prepares the default planner with some effort, for one copy of the model.
func (p *Problem[S, A, O]) teacher(
	ctx context.Context, o Options, own reckon.Model[S, A, O], effort float64, tells bool,
) (t distil.Teacher[S, A, O], err error) {
	o = o.withDefaults()
	if !tells {
		o.Note = func(string) {}
	}
	for _, name := range []string{"effort", "preparation"} {
		if indexOf(p.Params(auto), name) >= 0 {
			o.Settings[name] = strconv.FormatFloat(effort, 'g', -1, 64)
		}
	}
	prepared, err := p.Prepare(ctx, o)
	if err != nil {
		return t, err
	}
	s := prepared.setup
	planner, err := prepared.factory(own)
	if err != nil {
		return t, err
	}
	if s.wrap != nil {
		planner = s.wrap(planner)
	}
	t = distil.Teacher[S, A, O]{Planner: sim.Restrict(own, planner), Belief: s.newBelief(own)}
	if s.solvedTable != nil {
		t.Table = s.solvedTable()
	}
	return t, nil
}

// withoutNoise returns a bumper room without its motion noise, so that one controller can be
// tried under any. It returns another model as it is.
func withoutNoise[S, A, O any](m reckon.Model[S, A, O]) reckon.Model[S, A, O] {
	if bumper, ok := any(m).(room.Bumper); ok {
		return any(room.Bumper{Room: bumper.WithNoise(room.Action{})}).(reckon.Model[S, A, O])
	}
	return m
}

// followController prepares to act by the controller in a file.
func (s *Setup[S, A, O]) followController(path string) (Factory[S, A, O], error) {
	c, err := controller.Open(path, s.Open)
	if err != nil {
		return nil, err
	}
	_, err = controller.ActionsOf(c, s.Model)
	if err := cmp.Or(controller.CheckModel(c, withoutNoise(s.given)), err); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.controller = c
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
		agent, err := controller.NewAgent(c, m)
		return controller.NewPlanner(agent, s.newBelief(m)), err
	}, nil
}
