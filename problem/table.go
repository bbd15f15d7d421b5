package problem

import (
	"context"
	"errors"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

type tableSetup = Setup[int, int, int]

// sarsopWork is a second or two of SARSOP.
const sarsopWork = 6e8

// tables is the family of tabular models, whose belief is exact.
func tables(table *tabular.Model) family[int, int, int] {
	return family[int, int, int]{
		params:   param.Of[filterSettings](),
		planners: []Planner[int, int, int]{NewPlanner(auto, prepareOffline)},
		configure: func(s *tableSetup) error {
			settings, err := param.Decode[filterSettings](s.Settings)
			s.newBelief = func(m reckon.Model[int, int, int]) reckon.Belief[int, int, int] {
				if settings.Particles > 0 {
					return particle.New(m, particle.Config{Particles: settings.Particles})
				}
				exact := tabular.NewBelief(table)
				exact.Recover = true
				return exact
			}
			s.abstract = func(context.Context) (tabular.Abstraction[int, int], error) { return tabular.Identity(table), nil }
			return err
		},
	}
}

// prepareOffline acts by the policy of a short run of SARSOP, on one thread so that it
// repeats. An effort for each step asks for a search instead, as does a model that
// SARSOP cannot solve.
func prepareOffline(ctx context.Context, s *tableSetup, _ struct{}) (Factory[int, int, int], error) {
	if s.hasEffort() {
		return prepareDESPOT(ctx, s, despotSettings[int, int]{})
	}
	abstraction, err := s.Abstraction(ctx)
	if err != nil {
		return nil, err
	}
	result, err := solve.SARSOP(ctx, abstraction.Model(), solve.Options{
		Threads:  1,
		Work:     sarsopWork,
		Progress: func(solve.Bounds, func() *tabular.Policy) { s.Progress() },
	})
	if errors.Is(err, solve.ErrEndless) {
		return prepareDESPOT(ctx, s, despotSettings[int, int]{})
	}
	if result.Stopped == solve.OutOfMemory {
		s.Note("SARSOP ran short of memory, so its policy is weaker than on a machine with more")
	}
	return func(reckon.Model[int, int, int]) (reckon.Planner[int, int], error) {
		return result.Policy.Planner(), nil
	}, err
}
