package learn

import (
	"math/bits"

	"github.com/reckon/reckon/learn/internal/suffix"
)

// tree is a context tree. It blends what followed each suffix of the history,
// from the shortest to the longest that the log has. How far to trust a suffix
// is learned for each class of them, by predicting each step of the log from
// all the others (deleted interpolation), so it suits noisy and exact worlds alike.
type tree struct {
	*data
	*frequencies
	trust *[classes]float64

	history, context suffix.Match
	action           int
	chain            []link // the context and its suffixes, longest first
}

type link struct {
	state  suffix.State
	length int32
}

const (
	deepest = 48 // tokens in a context
	// A class is a size of count, a size of length, and whether only one symbol
	// has ever followed.
	countSizes, lengthSizes = 8, 5
	classes                 = countSizes * lengthSizes * 2
)

func class(count, length int32, unanimous bool) int {
	c := 2 * (lengthSizes*min(bits.Len32(uint32(count-1)), countSizes-1) + min(bits.Len32(uint32(length-1)/2), lengthSizes-1))
	if unanimous {
		c++
	}
	return c
}

func buildTree(d *data, _ *parameters) func() tracker {
	t := tree{data: d, frequencies: d.text().frequencies()}
	trainer := t
	t.trust = trainer.learnTrust()
	return func() tracker { return new(t) }
}

func (t *tree) reset() {
	if t.history = (suffix.Match{}); t.episodic() {
		t.history = t.Extend(t.history, gap)
	}
}

func (t *tree) expect(action int) {
	t.action, t.context, t.chain = action, t.Slide(t.history, actionToken(action), deepest), t.chain[:0]
	for m := t.context; m.State != suffix.Root; m = t.Shorten(m) {
		t.chain = append(t.chain, link{m.State, m.Length})
	}
}

func (t *tree) observe(o *percept) {
	if t.action == NoAction {
		t.reset()
		t.context = t.history
	}
	t.history = t.Slide(t.context, o.symbol, deepest)
}

func (t *tree) probability(o *percept) float64 {
	p, rest := 0.0, 1.0
	for _, l := range t.chain {
		total := t.total[l.state]
		trust := t.trust[class(total, l.length, t.count(l.state, t.top[l.state]) == total)]
		p += rest * trust * float64(t.count(l.state, o.symbol)) / float64(total)
		rest *= 1 - trust
	}
	return p + rest*t.prior.independent(o)
}

func (t *tree) guess() (best *percept) {
	most := 0.0
	for _, l := range t.chain {
		if o := &t.percepts[t.top[l.state]]; o != best {
			if p := t.probability(o); p > most {
				best, most = o, p
			}
		}
	}
	return best
}

// vote is what one context makes of a step that is left out of its counts. The
// last of a step's votes is the prior's, with no class.
type vote struct {
	class int
	share float64
}

func (t *tree) leaveOneOut() (steps [][]vote) {
	const enough = 30_000
	first := max(0, len(t.symbols)-enough)
	for step := first; step < len(t.symbols); step++ {
		if step == first || t.log.Begins(step) {
			t.reset()
		}
		o := &percept{symbol: missing}
		if symbol := t.symbols[step]; symbol != missing {
			o = &t.percepts[symbol]
		}
		if t.expect(int(t.log.Actions[step])); o.symbol != missing && len(t.chain) > 0 {
			var votes []vote
			for _, l := range t.chain {
				if total, own := t.total[l.state]-1, t.count(l.state, o.symbol)-1; total > 0 {
					unanimous := own == total || own == 0 && t.count(l.state, t.top[l.state]) == total
					votes = append(votes, vote{class(total, l.length, unanimous), float64(own) / float64(total)})
				}
			}
			steps = append(steps, append(votes, vote{share: t.prior.independent(o)}))
		}
		t.observe(o)
	}
	return steps
}

// learnTrust fits the trust in each class by expectation-maximisation.
func (t *tree) learnTrust() *[classes]float64 {
	const lean = 4 // steps' worth of the first guess
	var guess [classes]float64
	for c := range guess {
		count := float64(int(1) << (c / 2 / lengthSizes))
		guess[c] = count / (count + [2]float64{3, 0.5}[c%2])
	}
	trust, steps := guess, t.leaveOneOut()
	var parts []float64
	for range 20 {
		var used, reached [classes]float64
		for _, votes := range steps {
			last, rest, p := len(votes)-1, 1.0, 0.0
			parts = parts[:0]
			for _, v := range votes[:last] {
				parts, p = append(parts, rest*trust[v.class]*v.share), p+rest*trust[v.class]*v.share
				rest *= 1 - trust[v.class]
			}
			p += rest*votes[last].share + 1e-300
			for i, left := 0, 1.0; i < last; i++ {
				used[votes[i].class] += parts[i] / p
				reached[votes[i].class] += left
				left = max(0, left-parts[i]/p)
			}
		}
		for c := range trust {
			trust[c] = (used[c] + lean*guess[c]) / (reached[c] + lean)
		}
	}
	return &trust
}
