package auto

import (
	"context"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/panics"
	"github.com/reckon/reckon/plan/auto/internal/fitted"
)

// Derive works out from the simulator what experts give a tree search by hand: the
// values of states if they could be seen, and the best blind policy. It takes a few
// seconds. The model's own hints are kept where it has them.
//
// Leaves are valued as if states could be seen, unless acting on those values does no
// better than the blind policy, whose values they then get. The values are bounds
// only if the states can be listed, and else estimates.
func Derive[S, A, O any](ctx context.Context, m reckon.Model[S, A, O], c Config) (reckon.Heuristics[S, A], error) {
	p, err := prepareStateValues(ctx, m, c, true)
	if err != nil {
		return reckon.Heuristics[S, A]{}, err
	}
	return p.Heuristics(), nil
}

// prepareStateValues finds only the MDP's values. Where there is no table, it learns them if asked to.
func prepareStateValues[S, A, O any](
	ctx context.Context, m reckon.Model[S, A, O], c Config, learn bool,
) (_ *Prepared[S, A, O], err error) {
	defer panics.Recover(&err)
	w, err := newPreparation(m, c)
	if err != nil {
		return nil, err
	}
	o, err := w.cached(ctx, fmt.Sprint("auto state values ", learn), func(ctx context.Context) (outcome, error) {
		o, err := w.tabulate(ctx, false)
		if err == nil && o.Chosen == "" && !learn {
			err = ErrNoTable
		}
		if err == nil && o.Chosen == "" && len(w.probe.StateSpace.Axes) > 0 {
			o = w.learnStateValue(ctx, w.firstAttempt())
		}
		o.Blind = w.bestBlind()
		if err == nil && o.Chosen != "" && learn {
			o.Misleading, err = w.misleads(ctx, o)
		}
		return o, err
	})
	if err != nil {
		return nil, err
	}
	return w.open(o)
}

// Heuristics returns what [Derive] does, and the value of a belief too.
func (p *Prepared[S, A, O]) Heuristics() (h reckon.Heuristics[S, A]) {
	switch {
	case p.tables != nil:
		h = p.tableHeuristics()
	case p.StateValue != nil:
		h = fitted.Heuristics(p.probe, p.StateValue, p.BeliefValue)
	}
	m := p.probe.Model
	// The blind policy is the default one, unless it may be illegal or the model has its own.
	if _, guided := reckon.Optional[reckon.Guided[S, A]](m); guided || p.probe.Restricts {
		h.Lower = nil
	} else {
		h.Rollout = func(S, *reckon.Rand) A { return p.probe.Actions[p.Blind.Action] }
	}
	if _, bounded := reckon.Optional[reckon.Bounded[S]](m); bounded && p.Chosen != States {
		h.Upper = nil
	}
	if _, valued := reckon.Optional[reckon.Valuer[S]](m); valued {
		h.Value = nil
	} else if p.Misleading {
		h.Value = h.Lower
	}
	return h
}

func (p *Prepared[S, A, O]) tableHeuristics() reckon.Heuristics[S, A] {
	t := p.tables
	lift := func(values []float32, missing float32) func(S) float64 {
		return func(s S) float64 {
			if state := t.state(s); state >= 0 {
				return float64(values[state])
			}
			return float64(missing)
		}
	}
	upper, lower := p.Values.Upper, p.Values.Lower
	h := reckon.Heuristics[S, A]{Upper: lift(upper, slices.Max(upper)), Lower: lift(lower, slices.Min(lower))}
	h.Value = h.Upper
	if len(p.Solution.Vectors) > 0 {
		h.NewBeliefValue = func() func(reckon.Distribution[S]) float64 {
			planner := newTablePlanner(t, 0)
			return func(d reckon.Distribution[S]) float64 {
				planner.project(d, new(reckon.Rand))
				_, value := planner.lookahead.Best(&planner.belief)
				return value
			}
		}
	}
	return h
}
