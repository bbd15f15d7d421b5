package tabular

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reckon/reckon"
)

// Belief is the exact [reckon.Belief] of a Model. An update costs time in
// proportion to the transitions out of the states that are still possible.
type Belief struct {
	// Recover makes Update rebuild the belief when it cannot explain an
	// observation, instead of returning [reckon.ErrImpossible].
	Recover bool

	model       *Model
	now, next   reckon.Distribution[int]
	accumulated []float64 // by state; all zero between calls
	reached     []int
}

// NewBelief returns the model's start belief.
func NewBelief(m *Model) *Belief {
	b := &Belief{model: m, accumulated: make([]float64, m.states.Len)}
	b.Reset(reckon.Rand{})
	return b
}

// Reset implements [reckon.Belief].
func (b *Belief) Reset(reckon.Rand) {
	b.now = reckon.Distribution[int]{States: b.now.States[:0], Weights: append(b.now.Weights[:0], b.model.start.P...), Total: 1}
	for _, s := range b.model.start.Index {
		b.now.States = append(b.now.States, int(s))
	}
}

// Sense implements [reckon.Belief]. A tabular observation depends on an
// action, so only the visible part of the state can come before the first.
func (b *Belief) Sense(seen int) (recovered bool, err error) {
	m := b.model
	x, o := m.Split(seen)
	if o != Missing || !b.known(seen) {
		return false, errors.New("this model gives no observation before the first action")
	}
	if x == Missing {
		return false, nil
	}
	b.reached = append(b.reached[:0], b.now.States...)
	for i, s := range b.reached {
		b.accumulated[s] = b.now.P(i)
	}
	if b.weigh(0, seen) {
		return false, nil
	}
	if b.Recover && b.weighAll(0, seen) {
		return true, nil
	}
	return false, fmt.Errorf("%w: no start state shows %s", reckon.ErrImpossible, m.visible.Name(x))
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
	if b.condition(b.now, a, o) {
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
	return b.condition(anywhere, a, o) || b.weighAll(a, o)
}

// weighAll makes the belief all states that give o.
func (b *Belief) weighAll(a, o int) bool {
	b.reached = b.reached[:0]
	for s := range b.accumulated {
		b.accumulated[s], b.reached = 1, append(b.reached, s)
	}
	return b.weigh(a, o)
}

// condition makes the belief prior's posterior, if there is one.
func (b *Belief) condition(prior reckon.Distribution[int], a, o int) bool {
	b.propagate(prior, a)
	return b.weigh(a, o)
}

// propagate accumulates the distribution of states after taking a.
func (b *Belief) propagate(prior reckon.Distribution[int], a int) {
	b.reached = b.reached[:0]
	for i, s := range prior.States {
		p, row := prior.P(i), b.model.Transition(s, a)
		for k, next := range row.Index {
			mass := p * row.P[k]
			if b.accumulated[next] == 0 && mass > 0 {
				b.reached = append(b.reached, int(next))
			}
			b.accumulated[next] += mass
		}
	}
}

// weigh turns the accumulated distribution into the belief, if it explains o.
func (b *Belief) weigh(a, o int) bool {
	next := reckon.Distribution[int]{States: b.next.States[:0], Weights: b.next.Weights[:0]}
	for _, terminal := range [...]bool{false, true} {
		for _, s := range b.reached {
			if b.model.terminal[s] != terminal {
				continue
			}
			if w := b.accumulated[s] * b.model.Likelihood(a, s, o); w > 0 {
				next.States, next.Weights, next.Total = append(next.States, s), append(next.Weights, w), next.Total+w
			}
		}
		if next.Total > 0 {
			b.now, b.next = next, b.now
			break
		}
	}
	for _, s := range b.reached {
		b.accumulated[s] = 0
	}
	return next.Total > 0
}

// Predict implements [reckon.Belief] exactly. It predicts the observation
// alone or, in a model that has only one, the visible part of the state.
func (b *Belief) Predict(a int) (o int, p float64) {
	m := b.model
	b.propagate(b.now, a)
	blind := m.observations.Len == 1
	chances := make([]float64, max(m.observations.Len, m.visible.Len))
	for _, s := range b.reached {
		if blind {
			chances[s/m.hidden] += b.accumulated[s]
		} else {
			row := m.Observation(a, s)
			for k, o := range row.Index {
				chances[o] += b.accumulated[s] * row.P[k]
			}
		}
		b.accumulated[s] = 0
	}
	p = slices.Max(chances)
	if o = slices.Index(chances, p); blind {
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
