package sim

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Batch is a [reckon.Batch] that keeps its memory from one use to the next.
type Batch[S, A, O any] struct{ reckon.Batch[S, A, O] }

// Load readies b for taking a in each of states, with or without observations.
// The caller may then fill b.Rands, and give b.Actions an action for each state.
func (b *Batch[S, A, O]) Load(states []S, a A, observe bool) {
	n := len(states)
	b.States = states
	b.Actions = append(b.Actions[:0], a)
	b.Rands = search.Sized(b.Rands, n)
	b.Next = search.Sized(b.Next, n)
	b.Rewards = search.Sized(b.Rewards, n)
	b.Done = search.Sized(b.Done, n)
	b.Observations = b.Observations[:0]
	if observe {
		b.Observations = search.Sized(b.Observations, n)
	}
}

// StepBatch takes b's steps, each by its own stream in b.Rands. If the clock stops
// on the way, the steps that are left are done and pay nothing.
func (m *Sim[S, A, O]) StepBatch(b *Batch[S, A, O]) { m.step(b, nil) }

// StepBatchFrom is StepBatch with all randomness from r.
func (m *Sim[S, A, O]) StepBatchFrom(b *Batch[S, A, O], r *reckon.Rand) {
	if m.Batcher != nil {
		split(b.Rands, r)
	}
	m.step(b, r)
}

// step takes b's steps. One at a time they draw on shared, unless that is nil.
func (m *Sim[S, A, O]) step(b *Batch[S, A, O], shared *reckon.Rand) {
	if m.Batcher != nil && len(b.States) > 0 && !m.Clock.Stopped() {
		m.Batcher.StepBatch(&b.Batch)
		m.Clock.Tick(len(b.States))
		return
	}
	for from := 0; from < len(b.States); {
		to := from + min(len(b.States)-from, m.Clock.Slack())
		if to == from {
			clear(b.Rewards[from:])
			for i := range b.Done[from:] {
				b.Done[from+i] = true
			}
			return
		}
		m.stepEach(b, from, to, shared)
		m.Clock.Tick(to - from)
		from = to
	}
}

// stepEach takes a range of b's steps one at a time.
func (m *Sim[S, A, O]) stepEach(b *Batch[S, A, O], from, to int, shared *reckon.Rand) {
	model, mover, r := m.Model, m.Mover, shared
	states, actions := b.States[:to], b.Actions
	next, rewards, done := b.Next[:to], b.Rewards[:to], b.Done[:to]
	for i := from; i < to; i++ {
		if shared == nil {
			r = &b.Rands[i]
		}
		a := &actions[min(i, len(actions)-1)]
		if len(b.Observations) > 0 {
			next[i], b.Observations[i], rewards[i], done[i] = model.Step(states[i], *a, r)
		} else {
			next[i], rewards[i], done[i] = mover.Move(states[i], *a, r)
		}
	}
}

// InitialBatch fills dst with start states.
func (m *Sim[S, A, O]) InitialBatch(dst []S, r *reckon.Rand) {
	if m.Batcher == nil || len(dst) == 0 {
		for i := range dst {
			dst[i] = m.Initial(r)
		}
		return
	}
	rands := make([]reckon.Rand, len(dst))
	split(rands, r)
	m.Batcher.InitialBatch(dst, rands)
}

// split fills rands with independent streams, and advances r.
func split(rands []reckon.Rand, r *reckon.Rand) {
	for i := range rands {
		rands[i] = reckon.NewRand(r.Uint64())
	}
}
