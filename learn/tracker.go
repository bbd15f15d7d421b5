package learn

import (
	"errors"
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
}

// NewTracker returns a tracker at the start of an episode.
func (m *Model) NewTracker() *Tracker {
	t := &Tracker{data: m.data, inner: m.newTracker()}
	t.Reset()
	return t
}

// Reset begins an episode, in an unknown state.
func (t *Tracker) Reset() { t.inner.reset() }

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
		return o.values, max(math.SmallestNonzeroFloat64, min(t.inner.probability(o), 1))
	}
	return nil, 0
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
	if t.data.encode(&t.seen, readings); !t.seen.complete() {
		t.chance()
	}
	t.inner.observe(&t.seen)
}

// Score says how well a model predicts a log.
type Score struct {
	// Steps counts those with an action and at least one reading.
	Steps int
	// Accuracy is the share of them in which every reading was in the predicted
	// level. Bits is the mean of -log₂ of the Probability.
	Accuracy, Bits float64
	// Paper is nil unless the learner is bigram or nsmp.
	Paper *PaperScore
}

// PaperScore has the paper's own measures, which flatter a model.
type PaperScore struct {
	// Guesses counts the steps with no votes. Rate is the accuracy, with a
	// credit for each of them of one over the number of observations known.
	Guesses int
	Rate    float64
	// CrossEntropy is the mean of -log₂ of the share of the votes, or where that
	// is 0, of one over the length of the training log.
	CrossEntropy float64
}

// Score predicts each step of a log that has the model's columns, from the
// steps before it in its episode.
func (m *Model) Score(log *Log) (Score, error) {
	if err := log.check(); err != nil {
		return Score{}, err
	}
	aligned := m.Log().Slice(0, 0)
	if err := aligned.Append(log); err != nil {
		return Score{}, err
	}
	var score Score
	var paper PaperScore
	t := m.NewTracker()
	voter, isVoter := t.inner.(voter)
	for step, action := range aligned.Actions {
		if aligned.begins(step) {
			t.Reset()
		}
		p, o := t.Probability(int(action), aligned.Reading(step)), &t.seen
		if action != NoAction && slices.Max(o.levels) != missing {
			score.Steps++
			score.Bits -= math.Log2(max(p, math.SmallestNonzeroFloat64))
			if guess := t.inner.guess(); guess == nil {
				paper.Guesses++
			} else if o.agrees(guess) {
				score.Accuracy++
			}
			if isVoter {
				share := voter.share(o)
				if share == 0 {
					share = 1 / float64(max(m.Log().Len(), 1))
				}
				paper.CrossEntropy -= math.Log2(share)
			}
		}
		t.inner.observe(o)
	}
	if score.Steps == 0 {
		return score, errors.New("it has no step with both an action and a reading")
	}
	n := float64(score.Steps)
	if isVoter {
		paper.Rate, paper.CrossEntropy = (score.Accuracy+m.GuessCredit()*float64(paper.Guesses))/n, paper.CrossEntropy/n
		score.Paper = &paper
	}
	score.Accuracy, score.Bits = score.Accuracy/n, score.Bits/n
	return score, nil
}

// Observations returns the number of different combinations of levels in the model's log.
func (m *Model) Observations() int { return len(m.data.percepts) }

// GuessCredit returns what the paper credits a step that has no prediction with.
func (m *Model) GuessCredit() float64 { return 1 / float64(max(m.Observations(), 1)) }
