// Package predict has the learners that only predict, in any world: the bigram and
// NSMP of the Ratbert paper, one for independent columns, a context tree, an ensemble
// of cloned HMMs, and a mixture of any learners.
package predict

import (
	"slices"

	"github.com/reckon/reckon/learn/internal/symbols"
)

// Voter is a predictor that the Ratbert paper defines.
type Voter interface {
	// Share returns the part of the votes that o has, or 0 if there are none.
	Share(o *symbols.Percept) float64
}

// Likeliest returns the candidate that p gives the best chance, or nil if all are nil.
func Likeliest(p symbols.Predictor, candidates []*symbols.Percept) (best *symbols.Percept) {
	most := -1.0
	for i, o := range candidates {
		if o == nil || slices.Contains(candidates[:i], o) {
			continue
		}
		if chance := p.Probability(o); chance > most {
			best, most = o, chance
		}
	}
	return best
}
