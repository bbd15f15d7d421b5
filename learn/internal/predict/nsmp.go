package predict

import (
	"slices"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/suffix"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewNSMP returns Nearest Sequence Memory Prediction. It finds the k steps of the log
// that took the same action after the most similar history, and lets what followed them
// vote. A step's metric is the number of steps before it, action and observation, that
// equal the latest.
func NewNSMP(t *learner.Task) learner.Learner {
	return learner.Rebuilt(func() func() symbols.Predictor {
		if t.Tolerant {
			return func() symbols.Predictor { return &ballot{data: t.Data, memory: newScan(t.Data, t.K)} }
		}
		index := t.Text().NewIndex(t.K)
		return func() symbols.Predictor {
			return &ballot{data: t.Data, memory: &indexed{Index: index, percepts: t.Percepts}}
		}
	})
}

// neighbour is a step of the log that has a vote.
type neighbour struct {
	at      int32 // its place in the log; later is greater
	metric  int32
	outcome *symbols.Percept
}

// memory finds neighbours: by metric, and of equal ones the latest first.
type memory interface {
	reset()
	nearest(dst []neighbour, action int) []neighbour
	observe(action int, o *symbols.Percept)
}

// ballot predicts by the votes of a memory's neighbours. The paper weighs an
// observation by its share of the k neighbours times their mean metric, which
// is in proportion to the sum of their metrics.
type ballot struct {
	data       *symbols.Data
	memory     memory
	action     int
	neighbours []neighbour
	total      float64
	mean       symbols.Percept
}

func (b *ballot) Reset() { b.memory.reset() }

func (b *ballot) Expect(action int) {
	b.action = action
	b.neighbours = b.neighbours[:0]
	if action != steps.NoAction {
		b.neighbours = b.memory.nearest(b.neighbours, action)
	}
	b.total = b.votes(func(*symbols.Percept) bool { return true })
}

func (b *ballot) Observe(o *symbols.Percept) { b.memory.observe(b.action, o) }

func (b *ballot) votes(counts func(outcome *symbols.Percept) bool) (sum float64) {
	for _, n := range b.neighbours {
		if counts(n.outcome) {
			sum += float64(n.metric)
		}
	}
	return sum
}

func (b *ballot) Share(o *symbols.Percept) float64 {
	return b.votes(func(outcome *symbols.Percept) bool { return b.data.Equal(outcome, o) }) / max(b.total, 1)
}

// Probability gives the prior one more vote of metric 1.
func (b *ballot) Probability(o *symbols.Percept) float64 {
	own := b.votes(func(outcome *symbols.Percept) bool { return outcome.Symbol == o.Symbol })
	return (own + b.data.Prior.After(b.action, o)) / (b.total + 1)
}

// Guess breaks ties by the longest match. Equality within a tolerance is not
// transitive, so each neighbour in turn gathers those that equal it, and the
// heaviest group's weighted mean is predicted.
func (b *ballot) Guess() (best *symbols.Percept) {
	most := 0.0
	for _, n := range b.neighbours[:min(len(b.neighbours), MaxK)] {
		if share := b.Share(n.outcome); share > most {
			best, most = n.outcome, share
		}
	}
	if best == nil || !b.data.Tolerant {
		return best
	}
	return b.groupMean(best, most*b.total)
}

// groupMean returns the weighted mean of the neighbours that equal a leader, and have so many votes.
func (b *ballot) groupMean(leader *symbols.Percept, votes float64) *symbols.Percept {
	values := append(b.mean.Values[:0], b.data.Percepts[leader.Symbol].Values...)
	for i := range values {
		if !b.data.Quantizers[i].Tolerant() {
			continue
		}
		values[i] = 0
		for _, n := range b.neighbours {
			if b.data.Equal(n.outcome, leader) {
				values[i] += n.outcome.Values[i] * float64(n.metric) / votes
			}
		}
	}
	b.data.Encode(&b.mean, values)
	return &b.mean
}

// indexed is the memory that uses an index, in a time that does not depend on the log's length.
type indexed struct {
	*symbols.Index
	percepts []symbols.Percept
	history  suffix.Match
}

func (m *indexed) reset() { m.history = suffix.Match{} }

func (m *indexed) observe(action int, o *symbols.Percept) {
	if action == steps.NoAction || o.Symbol == symbols.Missing {
		m.reset()
	} else {
		m.history = m.Extend(m.Extend(m.history, symbols.ActionToken(action)), o.Symbol)
	}
}

func (m *indexed) nearest(dst []neighbour, action int) []neighbour {
	// A match of 2n+1 tokens is n whole steps and the action.
	match := m.Extend(m.history, symbols.ActionToken(action))
	for ; match.Length >= 3 && len(dst) < m.K; match = m.Shorten(match) {
		metric := (match.Length - 1) / 2
		// If only half a step more sets this state apart, its places rank with its link's.
		if m.Length(m.Link(match.State)) >= 2*metric+1 {
			continue
		}
		for _, at := range m.Latest(match.State) {
			if len(dst) < m.K && !slices.ContainsFunc(dst, func(n neighbour) bool { return n.at == at }) {
				dst = append(dst, neighbour{at, metric, &m.percepts[m.Tokens[at+1]]})
			}
		}
	}
	return dst
}
