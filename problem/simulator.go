package problem

import (
	"context"
	"errors"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/tabular"
)

// filterSettings are those of a belief that is, or can be, a particle filter.
type filterSettings struct {
	Particles int `flag:"particles" range:"1,1e7" help:"particles in the belief"`
}

// simulators is the family of models that can only be stepped.
func simulators[S, A, O any]() family[S, A, O] {
	return family[S, A, O]{
		params:   param.Of[filterSettings](),
		planners: []Planner[S, A, O]{NewPlanner(auto, preparePOMCP[S, A, O])},
		configure: func(s *Setup[S, A, O]) error {
			settings, err := param.Decode[filterSettings](s.Settings)
			s.derive = func(context.Context) (reckon.Heuristics[S, A], error) { return reckon.Heuristics[S, A]{}, nil }
			s.newBelief = func(m reckon.Model[S, A, O]) reckon.Belief[S, A, O] {
				return particle.New(m, particle.Config{Particles: settings.Particles})
			}
			s.abstract = func(context.Context) (tabular.Abstraction[S, A], error) {
				return nil, errors.New("this world is a simulator, with no tables to solve; plan in it with pomcp, pomcpow or despot")
			}
			return err
		},
	}
}
