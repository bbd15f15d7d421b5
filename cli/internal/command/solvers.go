package command

import (
	"context"
	"maps"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

var solvers = map[string]solve.Solver{
	"sarsop": solve.SARSOP, "qmdp": boundedQMDP, "fib": solve.FIB, "pbvi": solve.PBVI, "exact": solve.Exact,
}

// solverNamed returns the offline solver of that name.
func solverNamed(name string) (solve.Solver, error) {
	if solver, ok := solvers[name]; ok {
		return solver, nil
	}
	return nil, usage.Mark(suggest.Unknown("solver", name, slices.Sorted(maps.Keys(solvers))))
}

// boundedQMDP is QMDP with the best blind policy's value as a lower bound.
func boundedQMDP(ctx context.Context, m *tabular.Model, o solve.Options) (solve.Result, error) {
	blind, err := solve.Blind(ctx, m)
	if err != nil {
		return solve.Result{}, err
	}
	result, err := solve.QMDP(ctx, m, o)
	result.Lower = max(result.Lower, m.Start().Dot(blind))
	result.Upper = max(result.Upper, result.Lower)
	return result, err
}
