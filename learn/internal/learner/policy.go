package learner

import (
	"context"
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Options says what a Policy is for.
type Options struct {
	// KeepLearning is whether each step joins the log, so that the policy will be replaced.
	KeepLearning bool
	// Explore, if set, is the way to explore, with no heed to rewards.
	Explore string
	// Planner, if set, plans in a World's table.
	Planner reckon.Planner[int, int]
}

// Step is a move of the present episode.
type Step struct {
	// Action is NoAction for a reading that follows no known move.
	Action int
	Seen   *symbols.Percept
	// Reward is in the units of the task's rewards, and Goal is whether it looks like reaching one.
	Reward float64
	Goal   bool
}

// Policy follows an episode, and values what could be done next.
type Policy interface {
	Reset()
	Observe(s Step)
	// Choose returns the best of some actions, with its value, or NoAction if it cannot tell.
	Choose(ctx context.Context, open []int, r *reckon.Rand) (action int, value float64)
	// Patience returns the share by which the log may grow before a new policy is due.
	Patience() float64
}

// Follower is a planner that goes by a table's observations alone, as a finite-state
// controller does. It is not overruled.
type Follower interface {
	reckon.Stateful[int]
	// Follow returns its action, or an open one in its place.
	Follow(open []int) int
}

// TablePolicy is a Policy that has a table.
type TablePolicy interface {
	// Observation returns the table's observation for a step, or -1 if it has none.
	Observation(s Step) int
}

// The patience of a policy that is quick to make, and of one that is slow to make or to age.
const (
	ShortPatience = 0.1
	LongPatience  = 0.5
)

// OnlinePolicy is a Policy that adds each step to its model, and knows where that has
// gaps. One that keeps learning starts where the log ends, unless it is Reset.
type OnlinePolicy interface {
	Policy
	// Explore returns the action that promises to teach most, or NoAction if it cannot tell.
	Explore(open []int, r *reckon.Rand) int
}

// Argmax returns an action with the greatest value, at random among equals, or
// NoAction if all are worth -∞.
func Argmax(open []int, r *reckon.Rand, value func(action int) float64) (choice int, most float64) {
	choice, most = steps.NoAction, math.Inf(-1)
	equals := 0
	for _, action := range open {
		switch v := value(action); {
		case v > most:
			choice, most = action, v
			equals = 1
		case v == most && choice != steps.NoAction:
			equals++
			if r.IntN(equals) == 0 {
				choice = action
			}
		}
	}
	return choice, most
}

// Decide asks a planner for an action and its value.
func Decide(ctx context.Context, p reckon.Planner[int, int], d reckon.Decision[int, int]) (action int, value float64) {
	choice := p.Plan(ctx, d)
	for _, v := range choice.Values {
		if v.Action == choice.Action {
			value = v.Value
		}
	}
	return choice.Action, value
}

// AddState adds a state to a belief.
func AddState(belief *reckon.Distribution[int], s int, weight float64) {
	belief.States = append(belief.States, s)
	belief.Weights = append(belief.Weights, weight)
	belief.Total += weight
}
