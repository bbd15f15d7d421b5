// Package instance has the learners of McCallum, "Reinforcement Learning with Selective
// Perception and Hidden State" (1996): Nearest Sequence Memory, Utile Suffix Memory and
// U-Tree. They keep a log's steps as instances, and value an action by the instances
// that took it in a like situation. They differ in what they find alike.
package instance

import (
	"context"
	"math"
	"slices"

	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// actor is a learner that acts by instances.
type actor struct {
	learner.Learner
	newPolicy func() learner.Policy
}

func (a actor) NewPolicy(context.Context, learner.Options) (learner.Policy, error) {
	return a.newPolicy(), nil
}

func (actor) Online() bool { return false }

// instances is the steps of a log, with their Q-values.
type instances struct {
	*learner.Task
	// q is each step's reward, plus the discounted value of the situation after it.
	q []float64
	// possible has the actions that are possible after each symbol, by the mask of an agent that is learning.
	possible [][]int
}

func newInstances(t *learner.Task) *instances {
	in := &instances{Task: t, q: slices.Clone(t.Reward.Rewards), possible: make([][]int, len(t.Percepts))}
	for _, symbol := range t.Symbols {
		if symbol != symbols.Missing && in.possible[symbol] == nil {
			in.possible[symbol] = t.Mask().Possible(&t.Percepts[symbol], nil, true)
		}
	}
	return in
}

// Patience is for the policies that embed instances.
func (*instances) Patience() float64 { return learner.ShortPatience }

// vote returns the mean Q-value of some steps less its standard error, or -∞ if
// there are none. The best of several plain means would be too high, and most so
// where the voters are a mixture of states, which would make it pay to get lost.
func (in *instances) vote(voters []int32) float64 {
	if len(voters) == 0 {
		return math.Inf(-1)
	}
	var sum, squares float64
	for _, step := range voters {
		sum += in.q[step]
		squares += in.q[step] * in.q[step]
	}
	n := float64(len(voters))
	return (sum - math.Sqrt(max(0, squares-sum*sum/n))) / n
}

// iterate runs value iteration. after has the situation that each step led to, and
// voters has the steps that speak for each action, situation after situation.
func (in *instances) iterate(after []int32, voters [][]int32) {
	actions := len(in.Log.ActionNames)
	votes := make([]float64, len(voters))
	values := make([]float64, len(voters)/actions)
	floor := min(0, slices.Min(in.Reward.Rewards)) / (1 - in.Discount)
	for range mostSweeps {
		for i := range votes {
			votes[i] = max(floor, in.vote(voters[i]))
		}
		for s := range values {
			values[s] = slices.Max(votes[s*actions:][:actions])
		}
		settled := true
		for step, q := range in.Reward.Rewards {
			value := values[after[step]]
			// A situation may lump together places with different ways out. To count on
			// a way that is shut here would make a circle seem to lead to the goal.
			if symbol := in.Symbols[step]; symbol != symbols.Missing && len(in.possible[symbol]) < actions {
				value = floor
				for _, action := range in.possible[symbol] {
					value = max(value, votes[int(after[step])*actions+action])
				}
			}
			if !in.Reward.Ends[step] {
				q += in.Discount * value
			}
			settled = settled && math.Abs(q-in.q[step]) <= convergence*math.Abs(q)
			in.q[step] = q
		}
		if settled {
			return
		}
	}
}
