package registry

import (
	"cmp"
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// factory makes a planner for one thread.
type factory[S, A any] func() (reckon.Planner[S, A], error)

type planner[S, A any, O comparable] struct {
	// build does the work that all threads share.
	build func(context.Context, *setup[S, A, O]) (factory[S, A], error)
	// takes names the settings that it uses.
	takes []string
}

// planners returns those that work in every world.
func planners[S, A any, O comparable]() map[string]planner[S, A, O] {
	return map[string]planner[S, A, O]{
		"random": {buildRandom[S, A, O], nil},
		"qmdp":   {buildQMDP[S, A, O], []string{"grid"}},
		"pomcp":  {buildPOMCP[S, A, O], []string{"depth", "exploration", "discrete", "grid"}},
		"despot": {buildDESPOT[S, A, O], []string{"depth", "scenarios", "lambda", "lower", "upper", "grid"}},
	}
}

//nolint:unparam // it has the type of every build
func buildRandom[S, A any, O comparable](_ context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	return func() (reckon.Planner[S, A], error) { return random.New(s.model, s.actions) }, nil
}

// solved is a world's tabular form, solved as if its state could be seen.
type solved[S, A any] struct {
	tabular.Abstraction[S, A]
	mdp *solve.MDP
}

func (s *setup[S, A, O]) solve(ctx context.Context) (solved[S, A], error) {
	abstraction, err := s.abstract()
	if err != nil {
		return solved[S, A]{}, err
	}
	config := solve.Config{Sweeps: s.sweeps}
	if s.Progress != nil {
		config.Progress = func(int, float64) { s.Progress() }
	}
	mdp, err := solve.QMDP(ctx, abstraction.Model(), config)
	return solved[S, A]{abstraction, mdp}, err
}

func (m solved[S, A]) qmdp() reckon.Planner[S, A] {
	return tabular.Lift(m.mdp.Policy.Planner(), m.Abstraction)
}

func (m solved[S, A]) value(s S) float64 { return m.mdp.Values[m.StateIndex(s)] }

func buildQMDP[S, A any, O comparable](ctx context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	m, err := s.solve(ctx)
	return func() (reckon.Planner[S, A], error) { return m.qmdp(), nil }, err
}

func buildPOMCP[S, A any, O comparable](_ context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	if !s.Discrete {
		config := pomcp.Config[S, A]{Effort: s.Effort, Actions: s.actions, Depth: s.Depth, Exploration: s.Exploration, MeanBackups: s.Paper}
		return func() (reckon.Planner[S, A], error) { return pomcp.New(s.model, config) }, nil
	}
	abstraction, err := s.abstract()
	return func() (reckon.Planner[S, A], error) {
		m := abstraction.Model()
		p, err := pomcp.New(m, pomcp.Config[int, int]{Effort: s.Effort, Actions: m.Actions(), Depth: s.Depth, Exploration: s.Exploration, MeanBackups: s.Paper})
		return tabular.Lift(p, abstraction), err
	}, err
}

func buildDESPOT[S, A any, O comparable](ctx context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	config := despot.Config[S, A]{Effort: s.Effort, Steps: s.steps, Actions: s.actions, Depth: s.Depth, Scenarios: s.Scenarios}
	if s.Lambda != nil {
		config.Lambda = *s.Lambda
	}
	lower, upper := cmp.Or(s.Lower, "mdp"), cmp.Or(s.Upper, "mdp")
	if v, constant, err := constantBound("lower", lower, "mdp", "rollout"); err != nil {
		return nil, err
	} else if constant {
		config.Lower = despot.Constant[S](v)
	}
	if v, constant, err := constantBound("upper", upper, "mdp", "model"); err != nil {
		return nil, err
	} else if constant {
		config.Upper = despot.Constant[S](v)
	}
	if lower == "mdp" || upper == "mdp" {
		m, err := s.solve(ctx)
		if err != nil {
			return nil, err
		}
		if lower == "mdp" {
			config.Default = m.qmdp
		}
		if upper == "mdp" {
			config.Upper = m.value
		}
	}
	return func() (reckon.Planner[S, A], error) { return despot.New(s.model, config) }, nil
}
