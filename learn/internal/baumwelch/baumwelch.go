// Package baumwelch learns a POMDP from a log: how many hidden states it has,
// how actions move between them, and what is paid and seen.
//
// Baum-Welch alone needs the number of states, and stops at the nearest local
// optimum. So a search splits every state, trains, and merges back those that do
// not earn their keep, by helping to describe the log and the model in fewer nats.
package baumwelch

import (
	"context"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/parallel"
)

// Step is an action, the outcome that it paid, and the symbol seen after it,
// which is negative if there was none.
type Step struct{ Action, Outcome, Symbol int32 }

// Start is the action of a step that begins an episode, as the first must.
const Start = -1

// Model has the expected number of times that each thing happened in a log.
type Model struct {
	States    int32
	Moves     []Move
	Emissions []Emission
	// Outcomes says what each one stands for. Find leaves that to its caller.
	Outcomes []Outcome
}

// Move is a change of state. That of a Start is from state 0.
type Move struct {
	From, Action, Outcome, To int32
	Count                     float64
}

// Emission is a symbol that is seen on reaching a state by an action.
type Emission struct {
	State, Action, Symbol int32
	Count                 float64
}

// Outcome is a reward, and whether it ends the episode.
type Outcome struct {
	Reward float64
	Ends   bool
}

// Find returns the best model of some steps that it finds with some effort, of
// which 1 is at most about four seconds of one core. It is counted, not timed, so
// the result repeats. When ctx ends it returns the best so far.
func Find(ctx context.Context, steps []Step, effort float64, r reckon.Rand) *Model {
	// Noisy worlds are best grown from one state, and exact ones from a state for each symbol.
	var found [4]scored
	parallel.For(0, len(found), func(_, i int) {
		s := &search{trainer: newTrainer(ctx, latest(steps, searchedSteps), effort), rand: r.Fork(uint64(i))}
		found[i] = s.grow(s.initial(i%2 == 1))
	})
	winner := found[0]
	for _, f := range found {
		if f.cost < winner.cost {
			winner = f
		}
	}
	last := &search{trainer: newTrainer(ctx, latest(steps, searchedSteps), effort/2)}
	m := last.simplify(winner).Model
	trained := latest(steps, max(searchedSteps, mostMessages/int(m.States)))
	return newTrainer(ctx, trained, effort).train(m, 20, false).Model
}

func latest(steps []Step, n int) []Step {
	if len(steps) <= n {
		return steps
	}
	return append([]Step{{Start, 0, -1}}, steps[len(steps)-n:]...)
}
