package problem

import (
	"context"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

type policySettings struct {
	Policy string "flag:\"policy\" help:\"value the leaves by the policy in `FILE`; with no --planner, act by that policy\""
}

// openedPolicy is a saved policy, with the tabular form of the model that it is for.
type openedPolicy[S, A any] struct {
	policy      *tabular.Policy
	abstraction tabular.Abstraction[S, A]
}

func (s *Setup[S, A, O]) openPolicy(ctx context.Context, path string) (opened openedPolicy[S, A], err error) {
	if controller.IsNamed(path) {
		return opened, fmt.Errorf("%s is a controller, which has no values for a planner's leaves; leave out --planner", path)
	}
	saved, err := policy.Open(path, s.Open)
	if err != nil {
		return opened, err
	}
	opened.abstraction, err = s.Abstraction(ctx)
	if err != nil {
		return opened, err
	}
	opened.policy, err = solve.Restore(ctx, opened.abstraction.Model(), saved)
	if err != nil {
		return opened, fmt.Errorf("%s: %w", path, err)
	}
	s.horizon = saved.Horizon()
	return opened, nil
}

// savedPolicy is the planner that takes the place of the default when a policy is given.
func savedPolicy[S, A, O any]() Planner[S, A, O] {
	prepare := func(ctx context.Context, s *Setup[S, A, O], c policySettings) (Factory[S, A, O], error) {
		if controller.IsNamed(c.Policy) {
			return s.followController(c.Policy)
		}
		saved, err := s.openPolicy(ctx, c.Policy)
		if err != nil {
			return nil, err
		}
		isGraph := saved.policy.Vectors()[0].Next != nil
		// A graph's edges are the table's observations, which only the table itself gives.
		_, isTable := any(s.Model).(reckon.Model[int, int, int])
		return func(reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
			if isGraph && isTable {
				return tabular.Lift(tabular.NewController(saved.policy), saved.abstraction), nil
			}
			return tabular.Lift(saved.policy.Planner(), saved.abstraction), nil
		}, nil
	}
	return NewPlanner("that follows a policy", prepare)
}
