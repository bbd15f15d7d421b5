package sim

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// RolloutAction returns the rollout policy's action in s, or else a random one.
func (m *Sim[S, A, O]) RolloutAction(s S, r *reckon.Rand) A {
	if m.Heuristics.Rollout != nil {
		return m.Heuristics.Rollout(s, r)
	}
	return m.RandomAction(s, r)
}

// Stream returns the numbers of a scenario at a depth, out of those of source.
// They are the same whatever the action, and in a tree as in a rollout.
func Stream(source reckon.Rand, scenario int32, depth int) reckon.Rand {
	return source.Fork(uint64(scenario)<<32 | uint64(depth))
}

// rollouts is the scratch memory of Rollouts.
type rollouts[S, A, O any] struct {
	batch   Batch[S, A, O]
	states  []S
	running []int32 // the indices of the rollouts that have not ended
	rand    reckon.Rand
}

// Rollouts sets returns[i] to the discounted return of the rollout policy from
// states[i], between two depths, on the Stream of scenarios[i].
func (m *Sim[S, A, O]) Rollouts(returns []float64, states []S, scenarios []int32, source reckon.Rand, from, to int) {
	if m.Batcher != nil {
		m.rolloutsInLockstep(returns, states, scenarios, source, from, to)
		return
	}
	r, discount := &m.rollouts.rand, m.Discount()
	for i, s := range states {
		total, weight := 0.0, 1.0
		for depth, done := from, false; depth < to && !done && !m.Clock.Stopped(); depth++ {
			*r = Stream(source, ^scenarios[i], depth) // the policy's numbers are not the world's
			a := m.RolloutAction(s, r)
			*r = Stream(source, scenarios[i], depth)
			var reward float64
			s, reward, done = m.Move(s, a, r)
			total += weight * reward
			weight *= discount
			m.Clock.Tick(1)
		}
		returns[i] = total
	}
}

// rolloutsInLockstep is Rollouts with a batch for each depth.
func (m *Sim[S, A, O]) rolloutsInLockstep(returns []float64, states []S, scenarios []int32, source reckon.Rand, from, to int) {
	scratch, b := &m.rollouts, &m.rollouts.batch
	scratch.states = append(scratch.states[:0], states...)
	scratch.running = search.Sized(scratch.running, len(states))
	states, running := scratch.states, scratch.running
	for i := range running {
		running[i], returns[i] = int32(i), 0
	}
	var none A
	for depth, weight := from, 1.0; depth < to && len(states) > 0; depth++ {
		b.Load(states, none, false)
		b.Actions = search.Sized(b.Actions, len(states))
		for k, i := range running {
			scratch.rand = Stream(source, ^scenarios[i], depth)
			b.Actions[k] = m.RolloutAction(states[k], &scratch.rand)
			b.Rands[k] = Stream(source, scenarios[i], depth)
		}
		m.StepBatch(b)
		left := 0
		for k, i := range running {
			returns[i] += weight * b.Rewards[k]
			if !b.Done[k] {
				states[left], running[left] = b.Next[k], i
				left++
			}
		}
		states, running = states[:left], running[:left]
		weight *= m.Discount()
	}
}
