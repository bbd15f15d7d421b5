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

// OneStepMethod tells a check that Step and StepBatch run the same code, and need no comparing.
func (m *Model) OneStepMethod() bool { return !m.file.has("step") || !m.file.has("step_batch") }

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
	made, _, _ := m.host.askStates(nil, request{call: call, seed: r.Uint64()}, len(dst), 0)
	for i := range dst {
		dst[i] = State{made, int32(i)}
	}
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
