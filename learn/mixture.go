package learn

import (
	"context"
	"math"
	"slices"
)

// mixture is the learner Auto. It blends its members with the weights that
// best predicted the end of the log. It also hedges: each member on its own
// starts an episode with at least a small weight, which then follows Bayes' rule. So
// over a whole episode the mixture is never more than -log₂(hedge), under 5
// bits, behind whichever member turns out best.
type mixture struct {
	*alphabet
	recall  recall
	members []tracker
	blend   []float64
	// bets has the weight of each member on its own, then of the blend, and then
	// of the blend as amended by recall.
	bets, chances []float64
	guesses       []*percept
}

const hedge = 0.0325

func buildMixture(d *data, p *parameters) func() tracker {
	var builders []func() tracker
	var blend []float64
	for _, member := range p.Members {
		builders, blend = append(builders, p.build(d, member.Name)), append(blend, member.Weight)
	}
	if len(builders) == 0 || slices.ContainsFunc(builders, func(b func() tracker) bool { return b == nil }) {
		return nil
	}
	return func() tracker {
		m := &mixture{alphabet: d.alphabet, blend: blend, bets: make([]float64, len(blend)+2), chances: make([]float64, len(blend)+2)}
		for _, build := range builders {
			m.members = append(m.members, build())
		}
		return m
	}
}

func (m *mixture) reset() {
	n := len(m.members)
	third := (1 - hedge*float64(n)) / 3
	for i, member := range m.members {
		member.reset()
		m.bets[i] = hedge + third*m.blend[i]
	}
	m.bets[n], m.bets[n+1] = third, third
	m.recall.reset()
}

func (m *mixture) expect(action int) {
	for _, member := range m.members {
		member.expect(action)
	}
	m.recall.expect(action)
}

// probability leaves the chance that each bet gives o in m.chances.
func (m *mixture) probability(o *percept) (p float64) {
	blended := 0.0
	for i, member := range m.members {
		m.chances[i] = member.probability(o)
		blended += m.blend[i] * m.chances[i]
		p += m.bets[i] * m.chances[i]
	}
	n := len(m.members)
	m.chances[n], m.chances[n+1] = blended, m.recall.amend(o, blended)
	return p + m.bets[n]*m.chances[n] + m.bets[n+1]*m.chances[n+1]
}

func (m *mixture) guess() *percept {
	m.guesses = append(m.guesses[:0], m.recall.guess())
	for _, member := range m.members {
		m.guesses = append(m.guesses, member.guess())
	}
	return likeliest(m, m.guesses)
}

// likeliest returns the candidate that t gives the best chance, or nil if all are nil.
func likeliest(t tracker, candidates []*percept) (best *percept) {
	most := -1.0
	for i, o := range candidates {
		if o != nil && !slices.Contains(candidates[:i], o) {
			if p := t.probability(o); p > most {
				best, most = o, p
			}
		}
	}
	return best
}

func (m *mixture) observe(o *percept) {
	// A trickle of weight lets a bet that has lost come back when the world changes.
	const trickle = 1e-5
	if o.complete() {
		if p := m.probability(o); p > 0 {
			for i := range m.bets {
				m.bets[i] = (1-trickle)*m.bets[i]*m.chances[i]/p + trickle/float64(len(m.bets))
			}
		}
	}
	for _, member := range m.members {
		member.observe(o)
	}
	m.recall.observe(m.alphabet, o, o.complete() && m.chances[len(m.members)] < 0.3)
}

// weigh trains every learner on all but the end of the log, and finds the blend
// of them that best predicts that end.
func weigh(ctx context.Context, d *data, c Config, p *parameters) (members []Member) {
	const most = 2000
	from := len(d.symbols) - min(len(d.symbols)/4, most)
	start := d.slice(0, from)
	p.train(ctx, start, c)
	var chances [][]float64 // by member and step
	for _, l := range predictors {
		if build := l.build(start, p); build != nil {
			members, chances = append(members, Member{Name: l.name}), append(chances, d.chances(build(), from))
		}
	}
	steps := len(chances[0])
	for i := range members {
		members[i].Weight = 1 / float64(len(members))
		for _, p := range chances[i] {
			members[i].Bits -= math.Log2(p) / float64(steps)
		}
	}
	// Expectation-maximisation, with one step's worth of equal weights.
	shares := make([]float64, len(members))
	for range 100 {
		clear(shares)
		for step := range steps {
			total := 0.0
			for i, m := range members {
				total += m.Weight * chances[i][step]
			}
			for i, m := range members {
				shares[i] += m.Weight * chances[i][step] / total
			}
		}
		for i := range members {
			members[i].Weight = (shares[i] + 1/float64(len(members))) / float64(steps+1)
		}
	}
	return members
}

// chances returns what t gives each complete step from some step on, where it
// has to find its bearings as in a new episode.
func (d *data) chances(t tracker, from int) (chances []float64) {
	var o percept
	for step := from; step < len(d.symbols); step++ {
		if step == from || d.log.Begins(step) {
			t.reset()
		}
		t.expect(int(d.log.Actions[step]))
		if d.encode(&o, d.log.Reading(step)); o.complete() && d.log.Actions[step] != NoAction {
			chances = append(chances, max(t.probability(&o), 1e-300))
		}
		o.symbol = d.symbols[step]
		t.observe(&o)
	}
	return chances
}
