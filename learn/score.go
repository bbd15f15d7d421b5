package learn

import (
	"errors"
	"math"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/predict"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Score says how well a model predicts a log.
type Score struct {
	// Steps counts those with an action and at least one reading.
	Steps int
	// Unseen counts the steps with a reading unlike any that the model learned
	// from: a new label, or a number far out of range. No prediction of one is right.
	Unseen int
	// Accuracy is the share of the steps in which every reading was in the
	// predicted level. RepeatAccuracy is that of predicting each column's last reading.
	Accuracy, RepeatAccuracy float64
	// Bits is the mean of -log₂ of the Probability. An unseen step costs
	// log₂(n+2) more, after a log of n steps, by Laplace's rule of succession.
	Bits    float64
	Columns []ColumnScore
	// Paper is nil unless the learner is bigram or nsmp.
	Paper *PaperScore
}

// ColumnScore is one column's part in a Score.
type ColumnScore struct {
	// Unseen counts the readings unlike any that the model learned from, and
	// Levels the different levels of all readings.
	Unseen, Levels int
	// Error is the mean absolute error of a number in its own units, over the steps
	// where reading and prediction are finite, and NaN if there are none.
	// RepeatError is that of predicting the last reading.
	Error, RepeatError float64
}

// PaperScore has the paper's own measures, which flatter a model.
type PaperScore struct {
	// Guesses counts the steps with no votes. Rate is the accuracy, with a
	// GuessCredit for each of them: one over the number of observations known.
	Guesses           int
	Rate, GuessCredit float64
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
	log, err := m.Log().Align(log)
	if err != nil {
		return Score{}, err
	}
	s := scorer{Tracker: m.NewTracker(), columns: make([]columnScorer, len(log.Columns))}
	for step, action := range log.Actions {
		if log.Begins(step) {
			s.Reset()
		}
		p := s.Probability(int(action), log.Reading(step))
		if action != steps.NoAction && log.Sensed(step) {
			s.add(p)
		}
		s.advance()
	}
	if s.sums.Steps == 0 {
		return Score{}, errors.New("it has no step with both an action and a reading")
	}
	return s.score(), nil
}

// scorer sums up a tracker's predictions.
type scorer struct {
	*Tracker
	sums    Score
	paper   PaperScore
	columns []columnScorer
}

type columnScorer struct {
	unseen        int
	levels        map[int16]bool
	model, repeat meanError
}

type meanError struct{ sum, count float64 }

func (e *meanError) add(predicted, actual float64) {
	if miss := math.Abs(predicted - actual); !math.IsNaN(miss) && !math.IsInf(miss, 0) {
		e.sum += miss
		e.count++
	}
}

// add scores the readings in s.seen, to whose levels the tracker gave the chance p.
func (s *scorer) add(p float64) {
	seen, guess := &s.seen, s.inner.Guess()
	predicted := s.readings(guess)
	unseen, repeated := false, true
	for i, x := range seen.Values {
		if level := seen.Levels[i]; level != symbols.Missing && level != s.data.Quantizers[i].Level(s.last[i]) {
			repeated = false
		}
		if math.IsNaN(x) {
			continue
		}
		c := &s.columns[i]
		if s.data.Unseen(i, x) {
			c.unseen++
			unseen = true
		}
		if c.levels == nil {
			c.levels = map[int16]bool{}
		}
		c.levels[seen.Levels[i]] = true
		if s.data.Log.Columns[i].Kind == steps.Number {
			c.repeat.add(s.last[i], x)
			if predicted != nil {
				c.model.add(predicted[i], x)
			}
		}
	}

	learned := float64(s.data.Log.Len())
	s.sums.Steps++
	s.sums.Bits -= math.Log2(max(p, math.SmallestNonzeroFloat64))
	switch {
	case unseen:
		s.sums.Unseen++
		s.sums.Bits += math.Log2(learned + 2)
	case guess == nil:
		s.paper.Guesses++
	case seen.Agrees(guess):
		s.sums.Accuracy++
	}
	if repeated && !unseen {
		s.sums.RepeatAccuracy++
	}
	if voter, ok := s.inner.(predict.Voter); ok {
		share := voter.Share(seen)
		if share == 0 || unseen {
			share = 1 / max(learned, 1)
		}
		s.paper.CrossEntropy -= math.Log2(share)
	}
}

// score turns the sums into means.
func (s *scorer) score() Score {
	score, n := s.sums, float64(s.sums.Steps)
	if _, ok := s.inner.(predict.Voter); ok {
		credit := 1 / float64(max(len(s.data.Percepts), 1))
		score.Paper = &PaperScore{
			GuessCredit:  credit,
			Guesses:      s.paper.Guesses,
			Rate:         (score.Accuracy + credit*float64(s.paper.Guesses)) / n,
			CrossEntropy: s.paper.CrossEntropy / n,
		}
	}
	score.Accuracy /= n
	score.RepeatAccuracy /= n
	score.Bits /= n
	for _, c := range s.columns {
		score.Columns = append(score.Columns, ColumnScore{
			Unseen:      c.unseen,
			Levels:      len(c.levels),
			Error:       c.model.sum / c.model.count,
			RepeatError: c.repeat.sum / c.repeat.count,
		})
	}
	return score
}
