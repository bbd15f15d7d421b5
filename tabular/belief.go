package tabular

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
)

// Belief is the exact [reckon.Belief] of a Model. An update costs time in
// proportion to the transitions out of the states that are still possible.
type Belief struct {
	// Recover makes Update rebuild the belief when it cannot explain an
	// observation, instead of returning [reckon.ErrImpossible].
	Recover bool

	model      *Model
	bayes      *sparse.Bayes
	now, spare reckon.Distribution[int]
}

// NewBelief returns the model's start belief.
func NewBelief(m *Model) *Belief {
	b := &Belief{model: m, bayes: sparse.NewBayes(m.states.Len)}
	b.Reset(reckon.Rand{})
	return b
}

// Reset implements [reckon.Belief].
func (b *Belief) Reset(reckon.Rand) {
	weights := b.now.Weights[:0]
	b.now = b.model.Start().Distribution(b.now.States)
	b.now.Weights = append(weights, b.now.Weights...)
}

// Sense implements [reckon.Belief]. A tabular observation depends on an
// action, so only the visible part of the state can come before the first.
func (b *Belief) Sense(seen int) (recovered bool, err error) {
	x, o := b.model.Split(seen)
	if o != Missing || !b.known(seen) {
		return false, errors.New("this model gives no observation before the first action")
	}
	if x == Missing {
		return false, nil
	}
	const anyAction = 0
	b.bayes.Clear()
	for i, s := range b.now.States {
		b.bayes.Add(s, b.now.P(i))
	}
	if b.correct(anyAction, seen) {
		return false, nil
	}
	if b.Recover && b.correctUniform(anyAction, seen) {
		return true, nil
	}
	return false, fmt.Errorf("%w: no start state shows %s", reckon.ErrImpossible, b.model.visible.Name(x))
}

func (b *Belief) known(seen int) bool {
	return seen >= Missing && seen <= b.model.Seen(b.model.visible.Len-1, b.model.observations.Len-1)
}

// Update implements [reckon.Belief] by Bayes' rule. Terminal states are ruled
// out, unless only they explain o.
func (b *Belief) Update(a, o int) (recovered bool, err error) {
	if a < 0 || a >= b.model.actions.Len || !b.known(o) {
		return false, fmt.Errorf("the model has no action %d or no observation %d", a, o)
	}
	b.predict(b.now, a)
	if b.correct(a, o) {
		return false, nil
	}
	if b.Recover && b.rebuild(a, o) {
		return true, nil
	}
	return false, fmt.Errorf("%w: %s after %s", reckon.ErrImpossible, b.name(o), b.model.actions.Name(a))
}

func (b *Belief) name(seen int) string {
	x, o := b.model.Split(seen)
	name := "no reading"
	if o != Missing {
		name = b.model.observations.Name(o)
	}
	if x != Missing {
		name += " in " + b.model.visible.Name(x)
	}
	return name
}

// rebuild forgets the history and, if that is not enough, the last move too.
func (b *Belief) rebuild(a, o int) bool {
	var anywhere reckon.Distribution[int]
	for _, s := range b.model.live {
		anywhere.States = append(anywhere.States, int(s))
	}
	b.predict(anywhere, a)
	return b.correct(a, o) || b.correctUniform(a, o)
}

// predict accumulates the distribution of states after taking a.
func (b *Belief) predict(prior reckon.Distribution[int], a int) {
	b.bayes.Clear()
	for i, s := range prior.States {
		b.bayes.Spread(prior.P(i), b.model.Transition(s, a))
	}
}

// correct makes the belief the prediction's posterior, if the prediction explains what was seen.
func (b *Belief) correct(a, seen int) bool {
	likelihood := b.model.likelihoodOf(a, seen)
	terminals := b.model.tables.Terminal
	for _, terminal := range [...]bool{false, true} {
		b.spare = b.bayes.Posterior(b.spare, func(s int) float64 {
			if terminals[s] != terminal {
				return 0
			}
			return likelihood.at(s)
		})
		if b.spare.Total > 0 {
			b.now, b.spare = b.spare, b.now
			return true
		}
	}
	return false
}

// correctUniform is correct, for a prediction in which all states are equally likely.
func (b *Belief) correctUniform(a, o int) bool {
	b.bayes.Clear()
	for s := range b.model.states.Len {
		b.bayes.Add(s, 1)
	}
	return b.correct(a, o)
}

// Predict implements [reckon.Belief] exactly. It predicts the observation
// alone or, in a model that has only one, the visible part of the state.
func (b *Belief) Predict(a int) (o int, p float64) {
	m := b.model
	b.predict(b.now, a)
	b.spare = b.bayes.Posterior(b.spare, func(int) float64 { return 1 })
	visibleOnly := m.observations.Len == 1
	chances := make([]float64, max(m.observations.Len, m.visible.Len))
	for i, s := range b.spare.States {
		if visibleOnly {
			chances[s/m.tables.Hidden] += b.spare.Weights[i]
			continue
		}
		row := m.Observation(a, s)
		for k, o := range row.Index {
			chances[o] += b.spare.Weights[i] * row.P[k]
		}
	}
	p = slices.Max(chances)
	o = slices.Index(chances, p)
	if visibleOnly {
		o = m.Seen(o, 0)
	}
	return o, min(p, 1)
}

// Distribution implements [reckon.Belief]. Each state stands in it at most once.
func (b *Belief) Distribution() reckon.Distribution[int] { return b.now }

// P returns the probability of state s.
func (b *Belief) P(s int) float64 {
	if i := slices.Index(b.now.States, s); i >= 0 {
		return b.now.P(i)
	}
	return 0
}
