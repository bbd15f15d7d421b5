package learn

import (
	"errors"
	"math"
	"slices"
)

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
	if err := log.Validate(); err != nil {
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
		if aligned.Begins(step) {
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
