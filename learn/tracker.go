package learn

import (
	"math"
	"slices"
)

// tracker is one learner's view of an episode. Each step is a call of expect,
// any number of questions, and then observe.
type tracker interface {
	reset()
	// expect prepares for an action, and may be called again for another.
	// NoAction breaks off the history.
	expect(action int)
	// probability sums to 1 over all complete combinations of levels.
	probability(o *percept) float64
	// guess returns the percept that it predicts, or nil.
	guess() *percept
	observe(o *percept)
}

// voter is a tracker that the paper defines.
type voter interface {
	// share returns the part of the votes that o has, or 0 if there are none.
	share(o *percept) float64
}

// Tracker follows one episode and predicts its next step. It learns nothing
// that outlasts a Reset. It is not safe for concurrent use.
//
// An action is an index into the model's Log().ActionNames. Any other counts as
// NoAction. Readings are as in that Log, with NaN for those that are missing.
type Tracker struct {
	data  *data
	inner tracker
	seen  percept
	// last has each column's latest reading in the episode, or NaN.
	last []float64
	// followsDrift is whether a drifting number is predicted near its last reading.
	followsDrift bool
	predicted    []float64
}

// NewTracker returns a tracker at the start of an episode.
func (m *Model) NewTracker() *Tracker {
	t := &Tracker{data: m.data, inner: m.newTracker(), followsDrift: m.Learner() == Auto}
	t.last = make([]float64, len(m.data.scales))
	t.Reset()
	return t
}

// Reset begins an episode, in an unknown state.
func (t *Tracker) Reset() {
	t.inner.reset()
	for i := range t.last {
		t.last[i] = math.NaN()
	}
}

func (t *Tracker) expect(action int) {
	if action < 0 || action >= len(t.data.log.ActionNames) {
		action = NoAction
	}
	t.inner.expect(action)
}

// Predict returns the likeliest readings after an action, valid until the next
// call, and the chance of readings in the same levels. It returns nil if the
// learner has no guess. A column that seldom has a reading may be predicted as NaN.
func (t *Tracker) Predict(action int) (readings []float64, p float64) {
	t.expect(action)
	if o := t.inner.guess(); o != nil {
		return t.readings(o), max(math.SmallestNonzeroFloat64, min(t.inner.probability(o), 1))
	}
	return nil, 0
}

// readings returns the numbers to predict for a guess, or nil if there is none.
func (t *Tracker) readings(guess *percept) []float64 {
	if guess == nil {
		return nil
	}
	t.predicted = append(t.predicted[:0], guess.values...)
	if !t.followsDrift {
		return t.predicted
	}
	for i, e := range t.data.extents() {
		if e.drifts && !math.IsNaN(t.last[i]) && guess.levels[i] != missing {
			t.predicted[i] = e.levels[guess.levels[i]].clamp(t.last[i])
		}
	}
	return t.predicted
}

// Probability returns the chance that an action gives readings in the same
// levels as these.
func (t *Tracker) Probability(action int, readings []float64) float64 {
	t.expect(action)
	t.data.encode(&t.seen, readings)
	return t.chance()
}

// chance returns that of t.seen, and fills in its symbol if readings are missing.
func (t *Tracker) chance() float64 {
	switch o := &t.seen; {
	case o.complete():
		return t.inner.probability(o)
	case slices.Max(o.levels) == missing:
		return 1
	default:
		likeliest, total := t.data.complete(o, t.inner.probability)
		if likeliest == nil {
			return t.data.prior.independent(o) / float64(t.data.log.Len()+2)
		}
		o.symbol = likeliest.symbol
		return total
	}
}

// Observe moves on by an action and the readings after it, one for each column.
func (t *Tracker) Observe(action int, readings []float64) {
	t.expect(action)
	t.data.encode(&t.seen, readings)
	if !t.seen.complete() {
		t.chance()
	}
	t.advance()
}

// advance moves on by the action last expected, and the readings in t.seen.
func (t *Tracker) advance() {
	t.inner.observe(&t.seen)
	for i, x := range t.seen.values {
		if !math.IsNaN(x) || t.seen.levels[i] != missing { // having no reading may be a level
			t.last[i] = x
		}
	}
}
