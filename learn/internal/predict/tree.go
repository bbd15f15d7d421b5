package predict

import (
	"math/bits"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn/internal/learner"
	"github.com/reckon/reckon/learn/internal/suffix"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// NewTree returns a context tree. It blends what followed each suffix of the history,
// from the shortest to the longest that the log has. How far to trust a suffix is
// learned for each class of them, by predicting each step of the log from all the
// others (deleted interpolation), so it suits noisy and exact worlds alike.
func NewTree(t *learner.Task) learner.Learner {
	return learner.Rebuilt(func() func() symbols.Predictor { return buildTree(t.Data) })
}

// TreePredictor returns a predictor of [NewTree]'s.
func TreePredictor(d *symbols.Data) symbols.Predictor { return buildTree(d)() }

func buildTree(d *symbols.Data) func() symbols.Predictor {
	t := tree{data: d, Frequencies: d.Text().Frequencies()}
	t.trust = fitTrust(new(t).leaveOneOut())
	return func() symbols.Predictor { return new(t) }
}

type tree struct {
	data *symbols.Data
	*symbols.Frequencies
	trust *[classes]float64 // the interpolation weight of each class

	history, context suffix.Match
	action           int
	suffixes         []suffix.Match // of the context, longest first
}

// A class of contexts is a size of count, a size of length, and whether only one
// symbol has ever followed. Sizes go up in powers of two.
const (
	countSizes, lengthSizes = 8, 5
	classes                 = countSizes * lengthSizes * 2
)

// ceilLog2 is for n above 0.
func ceilLog2(n int32) int { return bits.Len32(uint32(n - 1)) }

func class(count, length int32, unanimous bool) int {
	wholeSteps := (length + 1) / 2
	c := 2 * (lengthSizes*min(ceilLog2(count), countSizes-1) + min(ceilLog2(wholeSteps), lengthSizes-1))
	if unanimous {
		c++
	}
	return c
}

// priorTrust is the first guess at a class's weight, as if a few more steps had been new ones.
func priorTrust(class int) float64 {
	count := float64(int(1) << (class / 2 / lengthSizes))
	if unanimous := class%2 == 1; unanimous {
		return count / (count + 0.5)
	}
	return count / (count + 3)
}

func (t *tree) Reset() { t.history = t.data.Text().Start }

func (t *tree) Expect(action int) {
	t.action = action
	t.context = t.Slide(t.history, symbols.ActionToken(action), symbols.LongestContext)
	t.suffixes = t.suffixes[:0]
	for m := t.context; m.State != suffix.Root; m = t.Shorten(m) {
		t.suffixes = append(t.suffixes, m)
	}
}

func (t *tree) Observe(o *symbols.Percept) {
	if t.action == steps.NoAction {
		t.Reset()
		t.context = t.history
	}
	t.history = t.Slide(t.context, o.Symbol, symbols.LongestContext)
}

// topCount returns how often a state's commonest symbol followed it.
func (t *tree) topCount(s suffix.State) int32 { return t.Count(s, t.Top[s]) }

func (t *tree) Probability(o *symbols.Percept) float64 {
	p, rest := 0.0, 1.0
	for _, m := range t.suffixes {
		total := t.Total[m.State]
		trust := t.trust[class(total, m.Length, t.topCount(m.State) == total)]
		p += rest * trust * float64(t.Count(m.State, o.Symbol)) / float64(total)
		rest *= 1 - trust
	}
	return p + rest*t.data.Prior.Independent(o)
}

func (t *tree) Guess() (best *symbols.Percept) {
	most := 0.0
	for _, m := range t.suffixes {
		o := &t.data.Percepts[t.Top[m.State]]
		if o == best {
			continue
		}
		if p := t.Probability(o); p > most {
			best, most = o, p
		}
	}
	return best
}

// heldOut is what the contexts of a step make of it, when it is left out of their counts.
type heldOut struct {
	votes []vote // longest context first
	prior float64
}

type vote struct {
	class int
	share float64
}

func (t *tree) leaveOneOut() (all []heldOut) {
	for _, o := range t.data.Replay(t, max(0, t.data.Len()-treeSteps)) {
		if o.Symbol == symbols.Missing || len(t.suffixes) == 0 {
			continue
		}
		step := heldOut{prior: t.data.Prior.Independent(&t.data.Percepts[o.Symbol])}
		for _, m := range t.suffixes {
			total, own := t.Total[m.State]-1, t.Count(m.State, o.Symbol)-1
			if total > 0 {
				unanimous := own == total || own == 0 && t.topCount(m.State) == total
				step.votes = append(step.votes, vote{class(total, m.Length, unanimous), float64(own) / float64(total)})
			}
		}
		all = append(all, step)
	}
	return all
}

// fitTrust fits the weight of each class by expectation-maximisation.
func fitTrust(all []heldOut) *[classes]float64 {
	var trust [classes]float64
	for c := range trust {
		trust[c] = priorTrust(c)
	}
	var parts []float64
	for range treeIterations {
		// The expected number of steps that a class predicted, and that no longer context did.
		var used, reached [classes]float64
		for _, step := range all {
			p, rest := 0.0, 1.0
			parts = parts[:0]
			for _, v := range step.votes {
				part := rest * trust[v.class] * v.share
				parts = append(parts, part)
				p += part
				rest *= 1 - trust[v.class]
			}
			p += rest*step.prior + 1e-300
			left := 1.0
			for i, v := range step.votes {
				used[v.class] += parts[i] / p
				reached[v.class] += left
				left = max(0, left-parts[i]/p)
			}
		}
		for c := range trust {
			trust[c] = (used[c] + treePrior*priorTrust(c)) / (reached[c] + treePrior)
		}
	}
	return &trust
}
