// Package solve computes policies for tabular models, offline.
//
// Every solver gives bounds on the optimal value at the start belief. They
// hold, to the rounding of double precision, however early it stops: single
// precision only ever picks a candidate, which is then evaluated in full. When
// its context ends or memory runs short, a solver returns the best that it has.
// No default or tolerance depends on the unit of the rewards.
package solve

import (
	"context"
	"errors"

	"github.com/reckon/reckon/tabular"
)

// Options holds a solver's settings. A zero field takes its default.
type Options struct {
	// Precision is the gap between the bounds at which to stop. By default it is
	// a thousandth of the smallest reward, or five digits of the value if that is more.
	Precision float64
	// Work, if set, stops the solver after about so many units of arithmetic, of a
	// few nanoseconds each. It is counted, not timed, so on one thread it repeats.
	Work int64
	// Threads is GOMAXPROCS by default. With one, results repeat exactly.
	Threads int
	// Progress, if set, is called often. The policy lasts only for the call.
	Progress func(b Bounds, policy func() *tabular.Policy)

	// Horizon, for Exact only, is the number of steps; endless by default.
	Horizon int
	// Points, for PBVI only, is the most beliefs; 1,000 by default.
	Points int
}

// Config is another name for Options.
type Config = Options

// Bounds enclose the optimal expected reward from the start belief.
type Bounds struct{ Lower, Upper float64 }

// Gap returns the distance between the bounds.
func (b Bounds) Gap() float64 { return b.Upper - b.Lower }

// Stop is why a solver stopped.
type Stop string

// The reasons to stop.
const (
	Converged   Stop = "converged" // the gap is within the precision
	Finished    Stop = "finished"  // the method can do no better, or its Work is done
	Cancelled   Stop = "cancelled" // the context ended
	OutOfMemory Stop = "memory"    // the process is close to a limit
)

// Result is a solver's answer.
type Result struct {
	Bounds
	Policy  *tabular.Policy
	Stopped Stop
	// Values, from QMDP only, has each state's value if it could be seen. Where
	// Upper is finite, these are upper bounds too.
	Values []float64
}

// Solver is the type of SARSOP, PBVI, Exact, FIB and QMDP.
type Solver func(context.Context, *tabular.Model, Options) (Result, error)

// ErrEndless is the error for a model whose values need not be finite.
var ErrEndless = errors.New("the discount is 1 and some policy never ends the episode, so values need not be finite")
