package python

import (
	"encoding/json"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/draw"
)

// This file has the optional methods that planners call for one state at a time.

// Legal implements [reckon.Restricted].
func (m *Model) Legal(s State, a Value) bool {
	return s.answer(request{call: "legal", actions: []Value{a}}, 1)[0] != 0
}

// AtGoal implements [reckon.Goal].
func (m *Model) AtGoal(s State) bool { return s.answer(request{call: "at_goal"}, 1)[0] != 0 }

// UpperBound implements [reckon.Bounded].
func (m *Model) UpperBound(s State) float64 { return s.answer(request{call: "upper_bound"}, 1)[0] }

// Value implements [reckon.Valuer].
func (m *Model) Value(s State) float64 { return s.answer(request{call: "value"}, 1)[0] }

// Features implements [reckon.Featured].
func (m *Model) Features(dst []float64, s State) []float64 {
	return append(dst, s.answer(request{call: "features"}, m.file.facts.Features)...)
}

// SenseLikelihood implements [reckon.Sensor].
func (m *Model) SenseLikelihood(s State, o Value) float64 {
	if o.missing() {
		return 1
	}
	return s.answer(request{call: "sense_likelihood", observations: []Value{o}}, 1)[0]
}

// Sense implements [reckon.Sensor].
func (m *Model) Sense(s State, r *reckon.Rand) Value {
	return m.value(request{call: "sense", seed: r.Uint64()}, s)
}

// Rollout implements [reckon.Guided].
func (m *Model) Rollout(s State, r *reckon.Rand) Value {
	return m.value(request{call: "rollout", seed: r.Uint64()}, s)
}

// SampleAction implements [reckon.ActionSampler].
func (m *Model) SampleAction(r *reckon.Rand) Value {
	return m.value(request{call: "sample_action", seed: r.Uint64()})
}

// Coarsen implements [reckon.Coarsener].
func (m *Model) Coarsen(o Value) Value {
	if o.missing() {
		return o
	}
	return m.value(request{call: "coarsen", observations: []Value{o}})
}

func (m *Model) value(r request, states ...State) Value {
	m.host.Lock()
	defer m.host.Unlock()
	r.slots = m.host.slotsOf(states)
	return m.host.askValue(r)
}

// Usual implements [reckon.Calibrated].
func (m *Model) Usual(o Value) float64 {
	if o.missing() {
		return 1
	}
	m.host.Lock()
	defer m.host.Unlock()
	return m.host.askFloats(request{call: "usual", observations: []Value{o}}, 1)[0]
}

// Scatter implements [reckon.Scatterer].
func (m *Model) Scatter(r *reckon.Rand) State { return m.state("scatter", r) }

// Jitter implements [reckon.Jitterer].
func (m *Model) Jitter(s State, r *reckon.Rand) State { return m.state("jitter", r, s) }

func (m *Model) state(call string, r *reckon.Rand, from ...State) State {
	m.host.Lock()
	defer m.host.Unlock()
	made, _, _ := m.host.askStates(from, request{call: call, seed: r.Uint64()}, 1, 0)
	return State{made, 0}
}

// Draw implements [draw.Drawer].
func (m *Model) Draw(c *draw.Canvas, s State) {
	h := m.host
	h.Lock()
	defer h.Unlock()
	reply, ok := h.ask(request{call: "draw", slots: h.slotsOf([]State{s})}, 1)
	var shapes []draw.Shape
	if ok && json.Unmarshal(reply[0], &shapes) != nil {
		h.failf("draw must give a colour's name, and points that are pairs of finite numbers, not %.200s", reply[0])
	}
	c.Shapes = append(c.Shapes, shapes...)
}
