package command

import (
	"maps"
	"slices"

	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/solve"
)

var solvers = map[string]solve.Solver{
	"sarsop": solve.SARSOP, "qmdp": solve.QMDPBound, "fib": solve.FIB, "pbvi": solve.PBVI, "exact": solve.Exact,
}

// solverNamed returns the offline solver of that name.
func solverNamed(name string) (solve.Solver, error) {
	if solver, ok := solvers[name]; ok {
		return solver, nil
	}
	return nil, usage.Mark(suggest.Unknown("solver", name, slices.Sorted(maps.Keys(solvers))))
}
