package eval

import (
	"math"

	"github.com/reckon/reckon"
)

// The default length of an episode.
const (
	// negligibleWeight is the discount factor past which rewards are left out, and
	// so the most that a cut takes from a return, as a share of it.
	negligibleWeight = 1e-3
	// leastSteps lets an episode end by itself under a steep discount too, since the
	// plain sum of rewards and the success rate are not discounted.
	leastSteps = 100
	// undiscountedSteps is for models in which no discount sets a length.
	undiscountedSteps = 1000
	// mostSteps serves discounts up to 0.99999.
	mostSteps = 1_000_000
)

// Episodic is a Model that knows how long its episodes need to be, as a room does
// from its size.
type Episodic interface {
	// EpisodeSteps returns the steps in which a good policy nearly always finishes.
	EpisodeSteps() int
}

// DefaultSteps returns where an episode of m is cut by default. Unless m is
// [Episodic], that is where the discount has fallen to 0.1%, but after 100 steps at
// the least and a million at the most; without a discount it is after 1,000.
func DefaultSteps[S, A, O any](m reckon.Model[S, A, O]) int {
	if episodic, ok := reckon.Optional[Episodic](m); ok {
		return max(1, episodic.EpisodeSteps())
	}
	discount := m.Discount()
	if !(discount >= 0 && discount < 1) {
		return undiscountedSteps
	}
	steps := math.Ceil(math.Log(negligibleWeight) / math.Log(discount))
	return int(max(leastSteps, min(steps, mostSteps)))
}
