package python

import (
	"math"
	"slices"
	"time"

	"github.com/reckon/reckon"
)

// Model is a Python class as a [reckon.Model]. It has every optional method, and as a
// [reckon.Dynamic] it says which of them the class lacks.
type Model struct {
	file     *File
	host     *host
	borrowed bool
}

// optional has the Python methods that can stand behind each optional one of Go's.
var optional = map[string][]string{
	"SampleAction":       {"sample_action"},
	"Legal":              {"legal"},
	"LogLikelihood":      likelihoods,
	"LogLikelihoodBatch": likelihoods,
	"Usual":              {"usual"},
	"Sense":              {"sense"},
	"Coarsen":            {"coarsen"},
	"UpperBound":         {"upper_bound"},
	"Value":              {"value"},
	"Rollout":            {"rollout"},
	"Scatter":            {"scatter"},
	"Jitter":             {"jitter"},
	"Draw":               {"draw"},
	"AtGoal":             {"at_goal"},
}

var likelihoods = []string{"likelihood", "log_likelihood", "likelihood_batch", "log_likelihood_batch"}

// Lacks implements [reckon.Dynamic].
func (m *Model) Lacks(method string) bool {
	switch method {
	case "Actions":
		return len(m.file.actions) == 0
	case "EpisodeSteps":
		return m.file.facts.EpisodeSteps <= 0
	}
	behind, isOptional := optional[method]
	return isOptional && !m.file.has(behind...)
}

// Err implements [reckon.Fallible].
func (m *Model) Err() error { return m.host.err() }

// Key returns a hash of the model's source, by which cached preparations are found.
func (m *Model) Key() uint64 { return m.file.digest }

// Discount implements [reckon.Model].
func (m *Model) Discount() float64 { return m.file.facts.Discount }

// Actions implements [reckon.ActionSpace].
func (m *Model) Actions() []Value { return m.file.actions }

// EpisodeSteps returns the class's episode_steps.
func (m *Model) EpisodeSteps() int { return m.file.facts.EpisodeSteps }

// StepCost implements [reckon.Costly].
func (m *Model) StepCost() time.Duration { return m.file.facts.StepCost }

// pick returns the call for one state or for a batch, whichever is wanted if the class has both.
func (m *Model) pick(call string, batch bool, single, vectorised []string) string {
	if m.file.has(vectorised...) && (batch || !m.file.has(single...)) {
		return call + "_batch"
	}
	return call
}

// Initial implements [reckon.Model].
func (m *Model) Initial(r *reckon.Rand) State {
	var s [1]State
	m.initial(s[:], r, false)
	return s[0]
}

// InitialBatch implements [reckon.Batcher].
func (m *Model) InitialBatch(dst []State, rands []reckon.Rand) { m.initial(dst, &rands[0], true) }

func (m *Model) initial(dst []State, r *reckon.Rand, batch bool) {
	m.host.Lock()
	defer m.host.Unlock()
	call := m.pick("initial", batch, []string{"initial"}, []string{"initial_batch"})
	m.host.askStates(dst, nil, request{call: call, seed: r.Uint64()}, 0)
}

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
	q.actions, q.choices = distinct(b.Actions)
	n := len(b.States)
	made, reply, ok := h.askStates(b.Next[:n], b.States, q, 2)
	if ok && len(reply[0]) == 8*n && len(reply[1]) == n {
		copy(bytesOf(b.Rewards), reply[0])
		for i, done := range reply[1] {
			made.done[i] = done != 0
		}
		copy(b.Done, made.done)
		if len(b.Observations) > 0 {
			h.decode(b.Observations[:n], reply[2:])
		}
		if i := slices.IndexFunc(b.Rewards[:n], notFinite); i >= 0 {
			h.failf("step gave the reward %v after the action %v", b.Rewards[i], b.Action(i))
		}
	} else if ok {
		h.failf("step gave another number of results than of states")
	}
	if h.err() != nil {
		for i := range n {
			b.Rewards[i] = 0
			b.Done[i] = true
		}
	}
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// distinct returns the different actions and, if there are several, the index of each.
func distinct(actions []Value) (different []Value, indices []int32) {
	if len(actions) == 1 {
		return actions, nil
	}
	places := map[uint64]int32{}
	indices = make([]int32, len(actions))
	for i, a := range actions {
		key := a.Key()
		place, known := places[key]
		if !known {
			place = int32(len(different))
			places[key] = place
			different = append(different, a)
		}
		indices[i] = place
	}
	if len(different) == 1 {
		return different, nil
	}
	return different, indices
}

// LogLikelihood implements [reckon.LogObserver].
func (m *Model) LogLikelihood(a Value, next State, o Value) float64 {
	var log [1]float64
	m.weigh(log[:], a, []State{next}, []Value{o}, false)
	return log[0]
}

// LogLikelihoodBatch implements [reckon.BatchObserver].
func (m *Model) LogLikelihoodBatch(dst []float64, a Value, next []State, observations []Value) {
	m.weigh(dst[:len(next)*len(observations)], a, next, observations, true)
}

func (m *Model) weigh(dst []float64, a Value, next []State, observations []Value, batch bool) {
	clear(dst)
	if slices.ContainsFunc(observations, Value.missing) { // which only the line protocol gives, one at a time
		return
	}
	h := m.host
	h.Lock()
	defer h.Unlock()
	call := m.pick("likelihood", batch, likelihoods[:2], likelihoods[2:])
	h.askInto(dst, request{call: call, slots: h.slotsOf(next), actions: []Value{a}, observations: observations})
	inLogSpace := m.file.has("log_" + call)
	for i, given := range dst {
		if !inLogSpace {
			dst[i] = math.Log(given)
		}
		if math.IsNaN(dst[i]) || math.IsInf(dst[i], 1) {
			h.failf("the likelihood of %v after %v is %v", observations[i/len(next)], a, given)
			clear(dst)
			return
		}
	}
}
