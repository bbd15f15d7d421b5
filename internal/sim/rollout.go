package sim

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/tabular"
)

// RolloutAction returns the rollout policy's action in s, or else a random one.
func (m *Sim[S, A, O]) RolloutAction(s S, r *reckon.Rand) A {
	if m.Guide != nil {
		return m.Guide.Rollout(s, r)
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
		m.rolloutsInLockstep(returns, states, func(i int32, step int) (world, policy reckon.Rand, ok bool) {
			depth := from + step
			return Stream(source, scenarios[i], depth), Stream(source, ^scenarios[i], depth), depth < to
		})
		return
	}
	for i, s := range states {
		returns[i] = m.scenarioRollout(s, scenarios[i], source, from, to)
	}
}

func (m *Sim[S, A, O]) scenarioRollout(s S, scenario int32, source reckon.Rand, depth, to int) (total float64) {
	r, clock := &m.rollouts.rand, m.Clock
	if clock.Stopped() {
		return 0
	}
	// RolloutAction is written out, since a call costs a twentieth of a fast step.
	guide, mover := m.Guide, m.Mover
	for weight := 1.0; depth < to; depth++ {
		*r = Stream(source, ^scenario, depth) // the policy's numbers are not the world's
		var a A
		if guide != nil {
			a = guide.Rollout(s, r)
		} else {
			a = m.RandomAction(s, r)
		}
		*r = Stream(source, scenario, depth)
		next, reward, done := mover.Move(s, a, r)
		s = next
		total += weight * reward
		weight *= m.discount
		if clock.Tick(1) || done {
			break
		}
	}
	return total
}

// RollsOutAtRandom reports whether the rollout policy is known to take no notice of the state.
func (m *Sim[S, A, O]) RollsOutAtRandom() bool {
	_, table := any(m.Guide).(*tabular.Model)
	return m.Guide == nil || table
}

// CompileRollout makes Rollout quicker and less noisy in a tabular model that rolls out
// at random. Guide must not change afterwards. Copies of m share the result.
func (m *Sim[S, A, O]) CompileRollout() {
	model, ok := any(m.Model).(*tabular.Model)
	if !ok || !m.RollsOutAtRandom() {
		return
	}
	actions := any(m.Actions).([]int)
	if m.Guide != nil {
		actions = model.Tables().Safest
	}
	if c := newChain(model, actions); c != nil {
		m.chain = any(c).(roller[S])
	}
}

// Rollout returns the discounted return of at most depth steps of the rollout policy
// from s, and their number. After CompileRollout the return may be the mean of several.
// It leaves the clock to the caller.
func (m *Sim[S, A, O]) Rollout(s S, depth int, r *reckon.Rand) (total float64, steps int) {
	if m.chain != nil {
		return m.chain.rollOut(s, depth, r)
	}
	// The commonest policy is written out, since a call costs a twentieth of a fast step.
	uniform, mover := m.Guide == nil && m.Sampler == nil && m.Restricted == nil, m.Mover
	for weight := 1.0; steps < depth; weight *= m.discount {
		var a A
		if uniform {
			a = m.Actions[r.IntN(len(m.Actions))]
		} else {
			a = m.RolloutAction(s, r)
		}
		next, reward, done := mover.Move(s, a, r)
		s = next
		total += weight * reward
		steps++
		if done {
			break
		}
	}
	return total, steps
}

// RolloutBatch sets returns[i] to the discounted return of at most depths[i] steps of
// the rollout policy from states[i].
func (m *Sim[S, A, O]) RolloutBatch(returns []float64, states []S, depths []int, r *reckon.Rand) {
	source := reckon.NewRand(r.Uint64())
	m.rolloutsInLockstep(returns, states, func(i int32, step int) (world, policy reckon.Rand, ok bool) {
		return Stream(source, i, step), Stream(source, ^i, step), step < depths[i]
	})
}

// rolloutsInLockstep takes a batch for each step. streams gives the numbers for a step
// of the i'th rollout, and whether that step is to be taken.
func (m *Sim[S, A, O]) rolloutsInLockstep(
	returns []float64, states []S, streams func(i int32, step int) (world, policy reckon.Rand, ok bool),
) {
	scratch, b := &m.rollouts, &m.rollouts.batch
	var none A
	b.Load(states, none, false)
	copy(b.Next, states)
	clear(b.Done)
	clear(returns[:len(states)])
	scratch.running = scratch.running[:0]
	for i := range states {
		scratch.running = append(scratch.running, int32(i))
	}
	for step, weight := 0, 1.0; len(scratch.running) > 0; step++ {
		running := scratch.running
		scratch.running = running[:0]
		scratch.states = scratch.states[:0]
		b.Actions = b.Actions[:0]
		b.Rands = b.Rands[:0]
		for k, i := range running {
			world, policy, ok := streams(i, step)
			if b.Done[k] || !ok {
				continue
			}
			scratch.rand = policy
			scratch.running = append(scratch.running, i)
			scratch.states = append(scratch.states, b.Next[k])
			b.Actions = append(b.Actions, m.RolloutAction(b.Next[k], &scratch.rand))
			b.Rands = append(b.Rands, world)
		}
		n := len(scratch.states)
		b.States = scratch.states
		b.Next = b.Next[:n]
		b.Rewards = b.Rewards[:n]
		b.Done = b.Done[:n]
		m.StepBatch(b)
		for k, i := range scratch.running {
			returns[i] += weight * b.Rewards[k]
		}
		weight *= m.discount
	}
}
