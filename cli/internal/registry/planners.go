package registry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/plan/forward"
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

// planners returns those that work in every world. One more is one more line here.
func planners[S, A any, O comparable]() map[string]planner[S, A, O] {
	return map[string]planner[S, A, O]{
		"random":  online(func(s *setup[S, A, O]) (reckon.Planner[S, A], error) { return random.New(s.model, s.actions) }),
		"qmdp":    {buildQMDP[S, A, O], []string{"grid"}},
		"pomcp":   {buildPOMCP[S, A, O], []string{"depth", "exploration", "discrete", "random-rollouts", "grid"}},
		"pomcpow": {buildPOMCP[S, A, O], []string{"depth", "exploration", "random-rollouts"}},
		"forward": {buildForward[S, A, O], []string{"depth", "policy", "grid"}},
		"despot":  {buildDESPOT[S, A, O], []string{"depth", "scenarios", "lambda", "lower", "upper", "grid"}},
	}
}

// CommonPlanners names those that work in every world.
func CommonPlanners() []string { return slices.Sorted(maps.Keys(planners[int, int, int]())) }

// online is a planner whose threads share no work.
func online[S, A any, O comparable](newPlanner func(*setup[S, A, O]) (reckon.Planner[S, A], error), takes ...string) planner[S, A, O] {
	return planner[S, A, O]{takes: takes, build: func(_ context.Context, s *setup[S, A, O]) (factory[S, A], error) {
		return func() (reckon.Planner[S, A], error) { return newPlanner(s) }, nil
	}}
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

// saved opens the policy of the options, which is for the world's tabular form.
func (s *setup[S, A, O]) saved() (*tabular.Policy, tabular.Abstraction[S, A], error) {
	policy, err := OpenPolicy(s.Files, s.Policy)
	if err != nil {
		return nil, nil, err
	}
	abstraction, err := s.abstract()
	if err != nil {
		return nil, nil, err
	}
	if err := policy.Check(abstraction.Model()); err != nil {
		return nil, nil, fmt.Errorf("%s is for another model: %w", s.Policy, err)
	}
	return policy, abstraction, nil
}

func buildSaved[S, A any, O comparable](_ context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	policy, abstraction, err := s.saved()
	return func() (reckon.Planner[S, A], error) {
		if IsGraph(s.Policy) {
			if _, ok := any(s.model).(reckon.Model[int, int, int]); ok {
				return tabular.Lift(tabular.NewController(policy), abstraction), nil
			}
		}
		return tabular.Lift(policy.Planner(), abstraction), nil
	}, err
}

func buildForward[S, A any, O comparable](ctx context.Context, s *setup[S, A, O]) (_ factory[S, A], err error) {
	var m solved[S, A]
	config := forward.Config{Depth: s.Depth, Effort: s.Effort}
	if s.Policy != "" {
		config.Leaves, m.Abstraction, err = s.saved()
	} else if m, err = s.solve(ctx); err == nil {
		config.Leaves = m.mdp.Policy
	}
	return func() (reckon.Planner[S, A], error) {
		p, err := forward.New(m.Model(), config)
		return tabular.Lift(p, m.Abstraction), err
	}, err
}

func buildQMDP[S, A any, O comparable](ctx context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	m, err := s.solve(ctx)
	return func() (reckon.Planner[S, A], error) { return m.qmdp(), nil }, err
}

func buildPOMCP[S, A any, O comparable](_ context.Context, s *setup[S, A, O]) (factory[S, A], error) {
	if space, ok := s.model.(reckon.ActionSpace[A]); ok && s.RandomRollouts && s.actions == nil {
		s.actions = space.Actions()
	}
	if !s.Discrete {
		config := pomcp.Config[S, A]{
			Effort: s.Effort, Actions: s.actions, Depth: s.Depth, Exploration: s.Exploration, MeanBackups: s.Paper, Widen: s.Planner == "pomcpow",
		}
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
	config := despot.Config[S, A]{Effort: s.Effort, Actions: s.actions, Depth: s.Depth, Scenarios: s.Scenarios}
	config.Steps = s.steps
	if s.Lambda != nil {
		config.Lambda = *s.Lambda
	}
	lower, upper := cmp.Or(s.Lower, "mdp"), cmp.Or(s.Upper, "mdp")
	if v, constant, err := constantBound("lower", lower, "mdp", "mode", "blind", "rollout"); err != nil {
		return nil, err
	} else if constant {
		config.Lower = despot.Constant[S](v)
	}
	if v, constant, err := constantBound("upper", upper, "mdp", "model"); err != nil {
		return nil, err
	} else if constant {
		config.Upper = despot.Constant[S](v)
	}
	if config.Lower == nil && lower != "rollout" || upper == "mdp" {
		m, err := s.solve(ctx)
		if err != nil {
			return nil, err
		}
		switch lower {
		case "mdp":
			config.Default = m.qmdp
		case "mode":
			config.Default = m.modes()
		case "blind":
			if config.Lower, err = m.blind(ctx); err != nil {
				return nil, err
			}
		}
		if upper == "mdp" {
			config.Upper = tabular.LiftValues(m.mdp.Values, m.Abstraction)
		}
	}
	return func() (reckon.Planner[S, A], error) { return despot.New(s.model, config) }, nil
}
