package solve

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/reckon/reckon/tabular"
)

// Config says when value iteration stops. A zero field takes its default.
type Config struct {
	// Residual is the largest change in a sweep that counts as converged; 1e-3
	// by default.
	Residual float64
	// Sweeps is the most sweeps over the states; 10,000 by default.
	Sweeps int
	// Progress, if set, is called after each sweep.
	Progress func(sweep int, residual float64)
}

// MDP is the solution of a model as if its state could be seen.
type MDP struct {
	// Policy has a vector for each action, with its Q-values.
	Policy *tabular.Policy
	// Values has each state's value. With a discount below 1 it is an upper
	// bound, also on the POMDP's value, however early the iteration stopped.
	Values []float64
	// Sweeps were made, and the last changed no value by more than Residual.
	Sweeps   int
	Residual float64
}

// QMDP solves m as an MDP by Gauss-Seidel value iteration. When ctx ends it
// returns what it has.
//
// Acting on the result assumes that all doubt vanishes after one step, so
// QMDP is quick and never acts to learn where it is.
func QMDP(ctx context.Context, m *tabular.Model, c Config) (*MDP, error) {
	if c.Sweeps < 0 || !(c.Residual >= 0) {
		return nil, errors.New("qmdp: sweeps and residual cannot be negative")
	}
	c.Residual, c.Sweeps = cmp.Or(c.Residual, 1e-3), cmp.Or(c.Sweeps, 10_000)
	states, actions, _ := m.Sets()
	mdp := &MDP{Values: make([]float64, states.Len)}
	for converged := false; !converged && mdp.Sweeps < c.Sweeps; {
		// Turning round each time spreads news both ways through the numbering.
		mdp.Residual = sweep(m, mdp.Values, mdp.Sweeps%2 == 1)
		mdp.Sweeps++
		if c.Progress != nil {
			c.Progress(mdp.Sweeps, mdp.Residual)
		}
		converged = mdp.Residual < c.Residual || ctx.Err() != nil
	}

	q, rise := make([][]float64, actions.Len), 0.0
	for a := range q {
		q[a] = backups(m, a, mdp.Values)
		for s, v := range mdp.Values {
			rise = max(rise, q[a][s]-v)
		}
	}
	// If no backup raises a value by more than rise, all further backups
	// together raise none by more than rise/(1-γ).
	if g := m.Discount(); g < 1 {
		for s := range mdp.Values {
			if !m.Terminal(s) {
				mdp.Values[s] += rise / (1 - g)
			}
		}
	}
	var err error
	mdp.Policy, err = policyOf(m, q)
	return mdp, err
}

// backups returns the value of taking a in each state, given the next states' values.
func backups(m *tabular.Model, a int, values []float64) []float64 {
	q := make([]float64, len(values))
	m.Backups(0, a, values, q)
	return q
}

// policyOf returns the policy that has each action's values in every state.
func policyOf(m *tabular.Model, q [][]float64) (*tabular.Policy, error) {
	visible, hidden := m.Visible()
	vectors := make([]tabular.Vector, 0, len(q)*visible.Len)
	for x := range visible.Len {
		for a, values := range q {
			vectors = append(vectors, tabular.Vector{Action: a, Visible: x, Values: values[x*hidden:][:hidden]})
		}
	}
	return tabular.NewPolicy(visible.Len, vectors)
}

// sweep backs up every state in place and returns the largest change.
func sweep(m *tabular.Model, values []float64, backwards bool) (residual float64) {
	actions := len(m.Actions())
	for i := range values {
		s := i
		if backwards {
			s = len(values) - 1 - i
		}
		best := math.Inf(-1)
		for a := range actions {
			best = max(best, m.Backup(s, a, values))
		}
		residual = max(residual, math.Abs(best-values[s]))
		values[s] = best
	}
	return residual
}
