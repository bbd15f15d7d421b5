// Package hidden is the world of a learner that has no map: a POMDP whose hidden states
// Baum-Welch finds in a log's actions, observations and rewards, and a policy that plans in it.
package hidden

import (
	"context"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/cluster"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/baumwelch"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/symbols"
	"github.com/reckon/reckon/learn/internal/wire"
	"github.com/reckon/reckon/tabular"
)

// World is a [learner.World] and is [learner.Trainable]. Unless it was trained, it
// finds its states each time that it is asked for a table or a policy.
type World struct {
	task    *learner.Task
	trained *baumwelch.Model
}

// New returns the world of a task.
func New(t *learner.Task) *World { return &World{task: t} }

// Train finds the states, if there is anything to plan for.
func (w *World) Train(ctx context.Context) {
	if w.task.Reward.Varies {
		w.trained = w.findStates(ctx, 1)
	}
}

// Save implements [learner.Trainable].
func (w *World) Save(to *wire.Parameters) {
	if w.trained != nil {
		to.States = w.trained.ToWire()
	}
}

// Load implements [learner.Trainable].
func (w *World) Load(from *wire.Parameters) (err error) {
	if from.States != nil {
		w.trained, err = baumwelch.FromWire(from.States, len(w.task.Log.ActionNames), len(w.task.Percepts))
	}
	return err
}

// Online implements [learner.Actor].
func (*World) Online() bool { return false }

// Tabular implements [learner.World].
func (w *World) Tabular(ctx context.Context) (*tabular.Model, error) {
	return w.counts(ctx, 1).table(1)
}

func (w *World) counts(ctx context.Context, effort float64) *counts {
	if w.trained != nil {
		return newCounts(w.task, w.trained)
	}
	return newCounts(w.task, w.findStates(ctx, effort))
}

// findStates learns the hidden states behind the log's observations and rewards.
func (w *World) findStates(ctx context.Context, effort float64) *baumwelch.Model {
	t := w.task
	outcomes, outcomeOf := w.outcomes()
	var sequence []baumwelch.Step
	for step, action := range t.Log.Actions {
		if action == steps.NoAction {
			sequence = append(sequence, baumwelch.Step{Action: baumwelch.Start, Symbol: t.Symbols[step]})
			continue
		}
		if t.Log.Begins(step) {
			sequence = append(sequence, baumwelch.Step{Action: baumwelch.Start, Symbol: symbols.Missing})
		}
		sequence = append(sequence, baumwelch.Step{Action: int32(action), Outcome: outcomeOf(step), Symbol: t.Symbols[step]})
	}
	found := baumwelch.Find(ctx, sequence, effort, reckon.NewRand(t.Seed))
	found.Outcomes = outcomes
	return found
}

// outcomes lists each level of reward, in the log's own units, twice: with the
// episode going on, and then with its ending. It also says which one a step had.
func (w *World) outcomes() (list []baumwelch.Outcome, of func(step int) int32) {
	r := w.task.Reward
	cuts := slices.Compact(slices.Sorted(slices.Values(r.Rewards)))[1:]
	if len(cuts) >= mostExactRewards {
		cuts = cluster.Find(r.Rewards)
	}
	for _, mean := range cluster.Means(r.Rewards, cuts) {
		list = append(list, baumwelch.Outcome{Reward: mean * r.Unit}, baumwelch.Outcome{Reward: mean * r.Unit, Ends: true})
	}
	return list, func(step int) int32 {
		outcome := int32(2 * cluster.Level(cuts, r.Rewards[step]))
		if r.Ends[step] {
			outcome++
		}
		return outcome
	}
}
