package predict

import (
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/suffix"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewBigram returns the learner that predicts what most often followed the last
// action, its observation and the next action.
func NewBigram(t *learner.Task) learner.Learner {
	return learner.Rebuilt(func() func() symbols.Predictor {
		if t.Tolerant {
			return func() symbols.Predictor { return &ballot{data: t.Data, memory: newScan(t.Data, everyMatch)} }
		}
		f := t.Text().Frequencies()
		return func() symbols.Predictor { return &bigram{data: t.Data, Frequencies: f} }
	})
}

type bigram struct {
	data *symbols.Data
	*symbols.Frequencies
	last, context suffix.State // Root if the log does not have it
	action        int
}

func (b *bigram) Reset() { b.last = suffix.Root }

func (b *bigram) then(s suffix.State, token int32) suffix.State {
	if s == suffix.Root {
		return s
	}
	return b.Next(s, token)
}

func (b *bigram) Expect(action int) {
	b.action = action
	b.context = b.then(b.last, symbols.ActionToken(action))
}

func (b *bigram) Observe(o *symbols.Percept) {
	b.last = b.then(b.Next(suffix.Root, symbols.ActionToken(b.action)), o.Symbol)
}

func (b *bigram) votes(o *symbols.Percept) (own, all float64) {
	if b.context == suffix.Root {
		return 0, 0
	}
	return float64(b.Count(b.context, o.Symbol)), float64(b.Total[b.context])
}

func (b *bigram) Share(o *symbols.Percept) float64 {
	own, all := b.votes(o)
	return own / max(all, 1)
}

// Probability gives the prior one more vote.
func (b *bigram) Probability(o *symbols.Percept) float64 {
	own, all := b.votes(o)
	return (own + b.data.Prior.After(b.action, o)) / (all + 1)
}

func (b *bigram) Guess() *symbols.Percept {
	if b.context == suffix.Root {
		return nil
	}
	return &b.data.Percepts[b.Top[b.context]]
}
