package predict

import (
	"math"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// Where readings change slowly, as a sonar's do, it is hard to do better than to predict
// the last ones. A model that is a little off then loses each time that it bets on a change.

// persistence is a predictor that guesses the last readings, unless the one within it is
// nearly certain of others. Its probabilities are those of the one within.
type persistence struct {
	symbols.Predictor
	alphabet *symbols.Alphabet
	// last has each column's latest level in the episode.
	last, repeated symbols.Percept
}

func newPersistence(a *symbols.Alphabet, inner symbols.Predictor) *persistence {
	return &persistence{Predictor: inner, alphabet: a, last: symbols.Percept{Levels: make([]int16, len(a.Quantizers))}}
}

func (p *persistence) Reset() {
	p.Predictor.Reset()
	for column := range p.last.Levels {
		p.last.Levels[column] = symbols.Missing
	}
}

func (p *persistence) Observe(o *symbols.Percept) {
	p.Predictor.Observe(o)
	overlay(&p.last, o)
}

func (p *persistence) Guess() *symbols.Percept {
	guess := p.Predictor.Guess()
	if guess == nil || p.last.Agrees(guess) || p.Probability(guess) >= nearlyCertain {
		return guess
	}
	p.repeated.Levels = append(p.repeated.Levels[:0], guess.Levels...)
	overlay(&p.repeated, &p.last)
	p.alphabet.Decode(&p.repeated)
	return &p.repeated
}

// overlay sets the levels of one percept that another has.
func overlay(to, from *symbols.Percept) {
	for column, level := range from.Levels {
		if level != symbols.Missing {
			to.Levels[column] = level
		}
	}
}

// persists reports whether any column keeps its level clearly more often than chance would.
func persists(d *symbols.Data) bool {
	first := max(1, d.Len()-persistenceSteps)
	n := float64(d.Len() - first)
	for column := range d.Quantizers {
		q := &d.Quantizers[column]
		excess := 0.0
		for step := first; step < d.Len(); step++ {
			level := q.Level(d.Log.Reading(step)[column])
			before := q.Level(d.Log.Reading(step - 1)[column])
			if level == symbols.Missing || before == symbols.Missing {
				continue
			}
			excess -= d.Prior.Marginals[column][before]
			if level == before {
				excess++
			}
		}
		if n > 0 && excess > persistenceDeviations*math.Sqrt(n)/2 {
			return true
		}
	}
	return false
}

// beatsPersistence is a sign test of whether a predictor's guesses, from some step on, are
// right more often than the last readings are.
func beatsPersistence(d *symbols.Data, inner symbols.Predictor, from int) bool {
	p := newPersistence(d.Alphabet, inner)
	var wins, losses float64
	for step, o := range d.Replay(p, from) {
		if d.Log.Actions[step] == steps.NoAction || !p.last.Complete() {
			continue
		}
		guess := inner.Guess()
		switch right, repeats := guess != nil && o.Agrees(guess), o.Agrees(&p.last); {
		case right && !repeats:
			wins++
		case repeats && !right:
			losses++
		}
	}
	return wins-losses > beatingDeviations*math.Sqrt(wins+losses)
}
