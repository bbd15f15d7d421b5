package problem

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller/distil"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/particle"
	autoplan "github.com/reckon/reckon/plan/auto"
	"github.com/reckon/reckon/tabular"
)

// filterSettings are those of a belief that is, or can be, a particle filter.
type filterSettings struct {
	Particles int `flag:"particles" range:"1,1e7" help:"particles in the belief"`
}

type simulatorSettings struct {
	filterSettings
	Effort float64 `flag:"effort" range:"0.001,1000" help:"a simulator's preparation, as a multiple of the usual work"`
}

type autoSettings struct {
	Method autoplan.Method `flag:"method" help:"the only method that auto tries in a simulator: states, cells, network or blind"`
}

// simulators is the family of models that can only be stepped.
func simulators[S, A, O any]() family[S, A, O] {
	return family[S, A, O]{
		params:    param.Of[simulatorSettings](),
		planners:  []Planner[S, A, O]{NewPlanner(auto, prepareAuto[S, A, O])},
		configure: configureSimulator[S, A, O],
	}
}

func configureSimulator[S, A, O any](s *Setup[S, A, O]) error {
	settings, err := param.Decode[simulatorSettings](s.Settings)
	s.derive = func(ctx context.Context) (reckon.Heuristics[S, A], error) {
		return autoplan.Derive(ctx, s.Model, s.autoConfig(settings))
	}
	s.abstract = func(ctx context.Context) (tabular.Abstraction[S, A], error) {
		return autoplan.Tabulate(ctx, s.Model, s.autoConfig(settings))
	}
	s.newBelief = func(m reckon.Model[S, A, O]) reckon.Belief[S, A, O] {
		return particle.New(m, particle.Config{Particles: settings.Particles})
	}
	return err
}

// autoConfig leaves the seed at 0, so that one preparation serves all runs.
func (s *Setup[S, A, O]) autoConfig(settings simulatorSettings) autoplan.Config {
	return autoplan.Config{Effort: settings.Effort, Progress: func(string) { s.Progress() }}
}

func prepareAuto[S, A, O any](ctx context.Context, s *Setup[S, A, O], c autoSettings) (Factory[S, A, O], error) {
	settings, err := param.Decode[simulatorSettings](s.Settings)
	if err != nil {
		return nil, err
	}
	config := s.autoConfig(settings)
	config.Method = c.Method
	prepared, err := autoplan.Prepare(ctx, s.Model, config)
	if err != nil {
		return nil, err
	}
	s.Note("auto: " + prepared.Summary())
	if warning := prepared.Warning(); warning != "" {
		s.Note("warning: " + warning)
	}
	s.solvedTable = func() distil.SolvedTable[A, O] {
		if table, err := prepared.Table(); err == nil && table.Policy() != nil {
			return table
		}
		return nil
	}
	if settings.Particles == 0 {
		s.newBelief = prepared.NewBelief
	}
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
		return prepared.NewPlanner(m, s.Effort), nil
	}, nil
}
