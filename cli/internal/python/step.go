package python

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
)

// Step implements [reckon.Model].
func (m *Model) Step(s State, a Value, r *reckon.Rand) (next State, o Value, reward float64, done bool) {
	b := reckon.Batch[State, Value, Value]{
		States: []State{s}, Actions: []Value{a},
		Next: make([]State, 1), Observations: make([]Value, 1), Rewards: make([]float64, 1), Done: make([]bool, 1),
	}
	m.step(&b, r, false)
	return b.Next[0], b.Observations[0], b.Rewards[0], b.Done[0]
}

// StepBatch implements [reckon.Batcher].
func (m *Model) StepBatch(b *reckon.Batch[State, Value, Value]) {
	m.step(b, &b.Rands[0], true)
	for i := 1; i < len(b.Rands); i++ {
		b.Rands[i].Uint64() // so that the next batch is new, whichever stream comes first in it
	}
}

func (m *Model) step(b *reckon.Batch[State, Value, Value], r *reckon.Rand, batch bool) {
	h := m.host
	h.Lock()
	defer h.Unlock()
	call := "move"
	if len(b.Observations) > 0 {
		call = "step"
	}
	q := request{call: m.pick(call, batch, []string{"step"}, []string{"step_batch"}), seed: r.Uint64()}
	work := &h.scratch
	q.actions, q.counts = work.groupByAction(b)
	n := len(b.States)
	made, reply, ok := h.askStates(work.states, q, n, 2)
	clear(work.states) // which would keep them from being freed
	work.rewards = search.Sized(work.rewards, n)
	work.observations = search.Sized(work.observations, min(n, len(b.Observations)))
	if ok {
		work.read(h, made, reply)
	}
	failed := h.err() != nil
	if failed {
		clear(work.rewards)
	}
	for i, place := range work.places {
		b.Next[i] = State{made, place}
		b.Rewards[i] = work.rewards[place]
		b.Done[i] = made.done[place] || failed
	}
	for i := range work.observations {
		b.Observations[i] = work.observations[work.places[i]]
	}
}

// scratch holds a batch in the order of its actions, so that Python loops over each in turn.
type scratch struct {
	// places has the index here of each of the batch's states.
	places       []int32
	states       []State
	rewards      []float64
	observations []Value
}

// read takes in the reply to a step.
func (work *scratch) read(h *host, made *block, reply [][]byte) {
	if len(reply[0]) != len(bytesOf(work.rewards)) || len(reply[1]) != len(made.done) {
		h.failf("step gave another number of results than of states")
		return
	}
	copy(bytesOf(work.rewards), reply[0])
	for i, done := range reply[1] {
		made.done[i] = done != 0
	}
	if len(work.observations) > 0 {
		h.decode(work.observations, reply[2:])
	}
	if i := slices.IndexFunc(work.rewards, notFinite); i >= 0 {
		next := made.describe([]int32{made.first + int32(i)})[0]
		h.failf("step gave the reward %v, on its way to the state %s", work.rewards[i], next)
	}
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// groupByAction sorts a batch's states, and returns its different actions and how many states
// take each.
func (work *scratch) groupByAction(b *reckon.Batch[State, Value, Value]) (actions []Value, counts []int32) {
	work.places = search.Sized(work.places, len(b.States))
	work.states = search.Sized(work.states, len(b.States))
	places := work.places
	groups := map[uint64]int32{}
	var group int32
	for i := range places {
		if i < len(b.Actions) && (i == 0 || b.Actions[i].Key() != b.Actions[i-1].Key()) {
			var known bool
			if group, known = groups[b.Actions[i].Key()]; !known {
				group = int32(len(actions))
				groups[b.Actions[i].Key()] = group
				actions = append(actions, b.Actions[i])
				counts = append(counts, 0)
			}
		}
		places[i] = group
		counts[group]++
	}
	next := make([]int32, len(counts))
	for group := 1; group < len(counts); group++ {
		next[group] = next[group-1] + counts[group-1]
	}
	for i, group := range places {
		places[i] = next[group]
		next[group]++
		work.states[places[i]] = b.States[i]
	}
	return actions, counts
}
