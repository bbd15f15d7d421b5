package problem

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/plan/despot"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

type despotSettings[S, A any] struct {
	despot.Config[S, A]
	LowerBound lowerBound "flag:\"lower\" help:\"the lower bound `B`: mdp, mode, blind, rollout or a number\""
	UpperBound upperBound "flag:\"upper\" help:\"the upper bound `B`: mdp, model or a number\""
}

// bound is a way to bound a state's value: by name, or else a constant.
type bound struct {
	name     string
	constant float64
}

type (
	lowerBound struct{ bound }
	upperBound struct{ bound }
)

func (b *lowerBound) UnmarshalText(text []byte) error {
	return b.parse(string(text), "mdp", "mode", "blind", "rollout")
}

func (b *upperBound) UnmarshalText(text []byte) error { return b.parse(string(text), "mdp", "model") }

func (b *bound) parse(text string, names ...string) error {
	if slices.Contains(names, text) {
		b.name = text
		return nil
	}
	constant, err := param.Number(text, -math.MaxFloat64, math.MaxFloat64)
	if err != nil {
		return fmt.Errorf("%w, or give a number", suggest.Unknown("bound", text, names))
	}
	*b = bound{"constant", constant}
	return nil
}

func prepareDESPOT[S, A, O any](ctx context.Context, s *Setup[S, A, O], c despotSettings[S, A]) (Factory[S, A, O], error) {
	c.Effort = s.Effort
	c.Actions = s.actions
	lower, upper := c.LowerBound.name, c.UpperBound.name
	var mdp solvedMDP[S, A]
	var err error
	if s.derive == nil {
		lower, upper = cmp.Or(lower, "mdp"), cmp.Or(upper, "mdp")
	} else if lower == "" || upper == "" {
		c.Heuristics, err = s.derive(ctx)
	}
	if err == nil && (upper == "mdp" || slices.Contains([]string{"mdp", "mode", "blind"}, lower)) {
		mdp, err = s.solveMDP(ctx)
	}
	if err != nil {
		return nil, err
	}
	switch lower {
	case "constant":
		c.Lower = despot.Constant[S](c.LowerBound.constant)
	case "mdp":
		c.Default = mdp.qmdp
	case "rollout":
		c.Heuristics.Lower = nil
		c.Heuristics.NewBeliefValue = nil
	case "mode":
		c.Default = mdp.modePolicy()
	case "blind":
		values, err := solve.Blind(ctx, mdp.abstraction.Model())
		if err != nil {
			return nil, err
		}
		c.Lower = tabular.LiftValues(values, mdp.abstraction)
	}
	switch upper {
	case "constant":
		c.Upper = despot.Constant[S](c.UpperBound.constant)
	case "model":
		c.Heuristics.Upper = nil
	case "mdp":
		c.Upper = tabular.LiftValues(mdp.Values, mdp.abstraction)
	}
	return func(m reckon.Model[S, A, O]) (reckon.Planner[S, A], error) { return despot.New(m, c.Config) }, nil
}
