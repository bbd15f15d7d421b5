package learn

import (
	"math"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Tracker follows one episode and predicts its next step. It learns nothing
// that outlasts a Reset. It is not safe for concurrent use.
//
// An action is an index into the model's Log().ActionNames. Any other counts as a
// move that is not known. Readings are as in that Log, with NaN for those that are missing.
type Tracker struct {
	data  *symbols.Data
	inner symbols.Predictor
	seen  symbols.Percept
	// last has each column's latest reading in the episode, or NaN.
	last []float64
	// followsDrift is whether a drifting number is predicted near its last reading.
	followsDrift bool
	predicted    []float64
}

// NewTracker returns a tracker at the start of an episode.
func (m *Model) NewTracker() *Tracker {
	t := &Tracker{data: m.task.Data, inner: m.learner.NewPredictor(), followsDrift: m.name == auto}
	t.last = make([]float64, len(m.task.Quantizers))
	t.Reset()
	return t
}

// Reset begins an episode, in an unknown state.
func (t *Tracker) Reset() {
	t.inner.Reset()
	for i := range t.last {
		t.last[i] = math.NaN()
	}
}

func (t *Tracker) expect(action int) {
	if action < 0 || action >= len(t.data.Log.ActionNames) {
		action = steps.NoAction
	}
	t.inner.Expect(action)
}

// Predict returns the likeliest readings after an action, valid until the next
// call, and the chance of readings in the same levels. It returns nil if the
// learner has no guess. A column that seldom has a reading may be predicted as NaN.
func (t *Tracker) Predict(action int) (readings []float64, p float64) {
	t.expect(action)
	if o := t.inner.Guess(); o != nil {
		return t.readings(o), max(math.SmallestNonzeroFloat64, min(t.inner.Probability(o), 1))
	}
	return nil, 0
}

// readings returns the numbers to predict for a guess, or nil if there is none.
func (t *Tracker) readings(guess *symbols.Percept) []float64 {
	if guess == nil {
		return nil
	}
	t.predicted = append(t.predicted[:0], guess.Values...)
	if t.followsDrift {
		t.data.FollowDrift(t.predicted, guess.Levels, t.last)
	}
	return t.predicted
}

// Probability returns the chance that an action gives readings in the same
// levels as these.
func (t *Tracker) Probability(action int, readings []float64) float64 {
	t.expect(action)
	t.data.Encode(&t.seen, readings)
	return t.chance()
}

// chance returns that of t.seen, and fills in its symbol if readings are missing.
func (t *Tracker) chance() float64 {
	switch o := &t.seen; {
	case o.Complete():
		return t.inner.Probability(o)
	case o.Blank():
		return 1
	default:
		likeliest, total := t.data.Impute(o, t.inner.Probability)
		if likeliest == nil {
			return t.data.Prior.Independent(o) / float64(t.data.Log.Len()+2)
		}
		o.Symbol = likeliest.Symbol
		return total
	}
}

// Observe moves on by an action and the readings after it, one for each column.
func (t *Tracker) Observe(action int, readings []float64) {
	t.expect(action)
	t.data.Encode(&t.seen, readings)
	if !t.seen.Complete() {
		t.chance()
	}
	t.advance()
}

// advance moves on by the action last expected, and the readings in t.seen.
func (t *Tracker) advance() {
	t.inner.Observe(&t.seen)
	for i, x := range t.seen.Values {
		if !math.IsNaN(x) || t.seen.Levels[i] != symbols.Missing { // having no reading may be a level
			t.last[i] = x
		}
	}
}
