package problem

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/plan/belieftree"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/plan/pomcp"
	"github.com/reckon/reckon/plan/random"
	"github.com/reckon/reckon/tabular"
)

// commonPlanners returns those that work in every family. One more is one more line.
func commonPlanners[S, A, O any]() []Planner[S, A, O] {
	return []Planner[S, A, O]{
		randomPlanner[S, A, O](),
		NewPlanner("qmdp", prepareQMDP[S, A, O]),
		NewPlanner("forward", prepareForward[S, A, O]),
		NewPlanner("pomcp", preparePOMCP[S, A, O]),
		NewPlanner("pomcpow", preparePOMCPOW[S, A, O]),
		NewPlanner("despot", prepareDESPOT[S, A, O]),
		NewPlanner("belieftree", prepareBeliefTree[S, A, O]),
		NewPlanner("adaops", prepareAdaOPS[S, A, O]),
		NewPlanner("pft-dpw", preparePFT[S, A, O]),
	}
}

func randomPlanner[S, A, O any]() Planner[S, A, O] {
	return online("random", func(s *Setup[S, A, O], m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
		return random.New(m, s.actions)
	})
}

func prepareQMDP[S, A, O any](ctx context.Context, s *Setup[S, A, O], _ struct{}) (Factory[S, A, O], error) {
	mdp, err := s.solveMDP(ctx)
	return func(reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return mdp.qmdp(), nil }, err
}

type forwardSettings struct {
	forward.Config
	policySettings
}

func prepareForward[S, A, O any](ctx context.Context, s *Setup[S, A, O], c forwardSettings) (Factory[S, A, O], error) {
	var abstraction tabular.Abstraction[S, A]
	if c.Policy != "" {
		saved, err := s.openPolicy(ctx, c.Policy)
		if err != nil {
			return nil, err
		}
		abstraction = saved.abstraction
		c.Leaves = saved.policy
	} else {
		mdp, err := s.solveMDP(ctx)
		if err != nil {
			return nil, err
		}
		abstraction = mdp.abstraction
		c.Leaves = mdp.Policy
	}
	c.Effort = s.Effort
	return func(reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
		p, err := forward.New(abstraction.Model(), c.Config)
		return tabular.Lift(p, abstraction), err
	}, nil
}

type pomcpSettings[S, A any] struct {
	pomcp.Config[S, A]
	Discrete bool `flag:"discrete" help:"search the room's grid, not the continuous room"`
}

func preparePOMCPOW[S, A, O any](ctx context.Context, s *Setup[S, A, O], c pomcp.Config[S, A]) (Factory[S, A, O], error) {
	c.Widen = true
	return pomcpFactory(ctx, s, c)
}

func preparePOMCP[S, A, O any](ctx context.Context, s *Setup[S, A, O], c pomcpSettings[S, A]) (Factory[S, A, O], error) {
	if !c.Discrete {
		return pomcpFactory(ctx, s, c.Config)
	}
	abstraction, err := s.Abstraction(ctx)
	if err != nil {
		return nil, err
	}
	table := abstraction.Model()
	config, err := param.Decode[pomcp.Config[int, int]](s.Settings)
	config.Effort = s.Effort
	config.Actions = table.Actions()
	config.MeanBackups = s.paper
	return func(reckon.Model[S, A, O]) (reckon.Planner[S, A], error) {
		p, err := pomcp.New(table, config)
		return tabular.Lift(p, abstraction), err
	}, err
}

func pomcpFactory[S, A, O any](ctx context.Context, s *Setup[S, A, O], c pomcp.Config[S, A]) (_ Factory[S, A, O], err error) {
	c.Effort = s.Effort
	c.Actions = s.actions
	c.MeanBackups = s.paper
	if s.derive != nil && !c.RandomRollouts {
		c.Heuristics, err = s.derive(ctx)
	}
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return pomcp.New(m, c) }, err
}

func prepareBeliefTree[S, A, O any](
	ctx context.Context, s *Setup[S, A, O], c belieftree.Config[S, A],
) (_ Factory[S, A, O], err error) {
	c.Effort = s.Effort
	c.Actions = s.actions
	c.Heuristics, err = s.Heuristics(ctx)
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return belieftree.New(m, c) }, err
}

func prepareAdaOPS[S, A, O any](
	ctx context.Context, s *Setup[S, A, O], c belieftree.AdaOPSConfig[S, A],
) (_ Factory[S, A, O], err error) {
	c.Effort = s.Effort
	c.Actions = s.actions
	c.Heuristics, err = s.Heuristics(ctx)
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return belieftree.NewAdaOPS(m, c) }, err
}

func preparePFT[S, A, O any](
	ctx context.Context, s *Setup[S, A, O], c belieftree.PFTConfig[S, A],
) (_ Factory[S, A, O], err error) {
	c.Effort = s.Effort
	c.Actions = s.actions
	c.Heuristics, err = s.Heuristics(ctx)
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return belieftree.NewPFT(m, c) }, err
}
