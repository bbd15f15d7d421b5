package predict

import "github.com/reckon/reckon/learn/internal/symbols"

// experts is a Mixture's predictor. Its experts are each member on its own, then their
// blend, and then the blend as amended by recall. Their weights follow Bayes' rule, with
// the fixed share of Herbster and Warmuth, "Tracking the Best Expert" (1998). So over an
// episode it is never more than -log₂(hedge) bits behind the member that turns out best.
type experts struct {
	alphabet *symbols.Alphabet
	members  []symbols.Predictor
	blend    []float64 // by member
	recall   recall
	// weights and chances are by expert.
	weights, chances []float64
	guesses          []*symbols.Percept
}

func (e *experts) Reset() {
	blended, amended := len(e.members), len(e.members)+1
	third := (1 - hedge*float64(len(e.members))) / 3
	for i, member := range e.members {
		member.Reset()
		e.weights[i] = hedge + third*e.blend[i]
	}
	e.weights[blended] = third
	e.weights[amended] = third
	e.recall.reset()
}

func (e *experts) Expect(action int) {
	for _, member := range e.members {
		member.Expect(action)
	}
	e.recall.expect(action)
}

// Probability leaves the chance that each expert gives o in e.chances.
func (e *experts) Probability(o *symbols.Percept) (p float64) {
	blended, amended := len(e.members), len(e.members)+1
	e.chances[blended] = 0
	for i, member := range e.members {
		e.chances[i] = member.Probability(o)
		e.chances[blended] += e.blend[i] * e.chances[i]
	}
	e.chances[amended] = e.recall.amend(o, e.chances[blended])
	for i, chance := range e.chances {
		p += e.weights[i] * chance
	}
	return p
}

func (e *experts) Guess() *symbols.Percept {
	e.guesses = append(e.guesses[:0], e.recall.guess())
	for _, member := range e.members {
		e.guesses = append(e.guesses, member.Guess())
	}
	return Likeliest(e, e.guesses)
}

func (e *experts) Observe(o *symbols.Percept) {
	surprised := false
	if o.Complete() {
		e.reweigh(e.Probability(o))
		surprised = e.chances[len(e.members)] < surprising
	}
	for _, member := range e.members {
		member.Observe(o)
	}
	e.recall.observe(e.alphabet, o, surprised)
}

// reweigh applies e.chances, whose weighted mean is p.
func (e *experts) reweigh(p float64) {
	if p <= 0 {
		return
	}
	for i := range e.weights {
		e.weights[i] = (1-fixedShareRate)*e.weights[i]*e.chances[i]/p + fixedShareRate/float64(len(e.weights))
	}
}
