package hidden

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// policy tracks the hidden states, and looks one step ahead to the values of a short
// run of SARSOP. Its belief allows for the model's being wrong, and for readings that
// come before a move or are partly missing.
type policy struct {
	*counts
	model   *tabular.Model
	planner reckon.Planner[int, int]
	bayes   *sparse.Bayes
	belief  reckon.Distribution[int]
}

// NewPolicy implements [learner.Actor].
func (w *World) NewPolicy(ctx context.Context, o learner.Options) (_ learner.Policy, err error) {
	effort := 1.0
	if o.KeepLearning {
		effort = min(leastEffort+float64(w.task.Len())/effortSteps, mostEffort)
	}
	p := &policy{counts: w.counts(ctx, effort), planner: o.Planner}
	p.bayes = sparse.NewBayes(p.states + 1)
	if p.model, err = p.table(w.task.Reward.Unit); err != nil {
		return nil, err
	}
	if p.planner == nil {
		p.planner, err = p.solve(ctx, effort)
	}
	return p, err
}

func (p *policy) solve(ctx context.Context, effort float64) (reckon.Planner[int, int], error) {
	r := p.task.Reward
	result, err := solve.SARSOP(ctx, p.model, solve.Options{
		Threads:   1,
		Work:      int64(sarsopWork * effort),
		Precision: sarsopPrecision * (r.Best - min(r.Worst, 0)),
	})
	if err != nil {
		return nil, err
	}
	return forward.New(p.model, forward.Config{Depth: 1, Leaves: result.Policy})
}

func (*policy) Patience() float64 { return learner.LongPatience }

// Observation implements [learner.TablePolicy].
func (*policy) Observation(step learner.Step) int { return int(step.Seen.Symbol) }

func (p *policy) Reset() {
	p.bayes.Clear()
	p.addStart()
	p.belief = p.bayes.Posterior(p.belief, func(int) float64 { return 1 })
}

func (p *policy) addStart() {
	for s, chance := range p.start {
		p.bayes.Add(s, chance)
	}
}

func (p *policy) Observe(step learner.Step) {
	p.bayes.Clear()
	for s, chance := range p.start {
		p.bayes.Add(s, epsilon*(chance+1/float64(p.states)))
	}
	action := step.Action
	if action == steps.NoAction {
		p.addStart()
		if len(p.task.Log.Episodes) < firstReadings {
			action = anyAction
		}
	} else {
		for i, s := range p.belief.States {
			p.bayes.Spread(p.belief.P(i), p.model.Transition(s, action))
		}
	}
	p.belief = p.bayes.Posterior(p.belief, func(s int) float64 { return p.likelihood(s, action, step.Seen) })
}

// likelihood returns that of the readings which o has, given that the episode goes on.
func (p *policy) likelihood(state, action int, o *symbols.Percept) float64 {
	if state == p.states {
		return 0
	}
	known := p.task.Percepts
	likelihood := epsilon * epsilon
	p.emit(state, action, func(symbol int, chance float64) {
		if int32(symbol) == o.Symbol || o.Symbol == symbols.Missing && symbol < len(known) && o.Agrees(&known[symbol]) {
			likelihood += chance
		}
	})
	return likelihood
}

func (p *policy) Choose(ctx context.Context, open []int, r *reckon.Rand) (int, float64) {
	var likely reckon.Distribution[int]
	for i, s := range p.belief.States {
		if chance := p.belief.P(i); chance > negligible {
			learner.AddState(&likely, s, chance)
		}
	}
	return learner.Decide(ctx, p.planner, reckon.Decision[int, int]{Belief: likely, Open: open, Rand: *r})
}
