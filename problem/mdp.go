package problem

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// solvedMDP is a model's tabular form, solved as if its state could be seen.
type solvedMDP[S, A any] struct {
	solve.Result
	abstraction tabular.Abstraction[S, A]
}

func (s *Setup[S, A, O]) solveMDP(ctx context.Context) (solvedMDP[S, A], error) {
	abstraction, err := s.Abstraction(ctx)
	if err != nil {
		return solvedMDP[S, A]{}, err
	}
	table := abstraction.Model()
	options := solve.Options{Threads: s.Threads, Progress: func(solve.Bounds, func() *tabular.Policy) { s.Progress() }}
	if discount := table.Discount(); s.paper && discount < 1 {
		options.Precision = paperResidual * discount / (1 - discount)
	}
	mdp, err := solve.QMDP(ctx, table, options)
	return solvedMDP[S, A]{mdp, abstraction}, err
}

// Heuristics returns the bounds and leaf values that a search can use: those derived
// from a simulator, or else the values of the tabular form's MDP and best blind policy.
func (s *Setup[S, A, O]) Heuristics(ctx context.Context) (h reckon.Heuristics[S, A], err error) {
	if s.derive != nil {
		return s.derive(ctx)
	}
	mdp, err := s.solveMDP(ctx)
	if err != nil {
		return h, err
	}
	blind, err := solve.Blind(ctx, mdp.abstraction.Model())
	h.Upper = tabular.LiftValues(mdp.Values, mdp.abstraction)
	h.Lower = tabular.LiftValues(blind, mdp.abstraction)
	h.Value = h.Upper
	return h, err
}

func (m solvedMDP[S, A]) qmdp() reckon.Planner[S, A] {
	return tabular.Lift(m.Policy.Planner(), m.abstraction)
}

// modePolicy returns a maker of the mode-MDP policy of Somani and others, "DESPOT: Online
// POMDP Planning with Regularization" (2013).
func (m solvedMDP[S, A]) modePolicy() func() reckon.Planner[S, A] {
	table := m.abstraction.Model()
	best := make([]int, len(m.Values))
	for s := range best {
		for _, a := range table.Actions() {
			if table.Backup(s, a, m.Values) > table.Backup(s, best[s], m.Values) {
				best[s] = a
			}
		}
	}
	return func() reckon.Planner[S, A] {
		return tabular.Lift(&modePlanner{best, make([]int32, len(best))}, m.abstraction)
	}
}

// modePlanner takes the MDP's action in the commonest of equally likely states.
type modePlanner struct {
	best   []int   // the action, by state
	counts []int32 // by state; all zero between calls
}

func (p *modePlanner) Plan(_ context.Context, d reckon.Decision[int, int]) reckon.Choice[int] {
	// With the count in the high half and the state in the low, one maximum finds the
	// mode without a branch.
	var mode uint64
	counts := p.counts
	for _, s := range d.Belief.States {
		counts[s]++
		mode = max(mode, uint64(counts[s])<<32|uint64(s))
	}
	for _, s := range d.Belief.States {
		counts[s] = 0
	}
	return reckon.Choice[int]{Action: p.best[uint32(mode)]}
}
