// Package distil turns the policy of a planner, the teacher, into a finite-state controller.
//
// Both of its methods unroll the teacher from the start, most probable beliefs first,
// and then lead each edge to the node that is best for the states that really take it.
//
// [Table] has alpha vectors for a teacher. Beliefs with one best vector share a node, as
// in Grześ, Poupart, Yang and Hoey, "Energy Efficient Execution of POMDP Policies"
// (2015). Nodes have exact values, by which edges are improved and nodes added, much as in
// Hansen, "Solving POMDPs by Searching in Policy Space" (1998), and by which they are merged.
//
// [Simulator] takes any planner. Its beliefs are particles, which share a node if they are
// close, and its values are rollouts, as in Bai, Hsu, Lee and Ngo, "Monte Carlo Value
// Iteration for Continuous-State POMDPs" (2010).
package distil

import (
	"time"

	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/controller"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/tabular"
)

// DefaultNodes fit an ATmega328P, in a room.
const DefaultNodes = 1000

// Config holds the settings of a distillation. When its context ends, it returns the
// best controller so far.
type Config struct {
	// Nodes is the most that the controller has.
	Nodes int
	// Effort scales the work, which is counted.
	Effort float64
	// Seed decides the episodes that measure the result, and nothing else.
	Seed uint64
	// Threads changes no result.
	Threads int
	// Timeout is when the context will end, if that is known.
	Timeout time.Duration
	// Progress is called now and then.
	Progress func()
	// Solver and Options solve a table.
	Solver  solve.Solver
	Options solve.Options
}

// Result is a controller, and what it earns.
type Result struct {
	Controller *controller.Controller
	// Value is the discounted return: exact for a table, and else the mean of Episodes.
	Value    eval.Estimate
	Episodes eval.Summary
	// Optimal, for a table, encloses the value of the best policy of any kind.
	Optimal *solve.Bounds
	// Costs is whether the rewards are negated costs.
	Costs bool
	// Vectors, for a table with no visible part, returns each node's values.
	Vectors func() (*tabular.Policy, error)
}
