// Package tabular holds discrete POMDPs as sparse tables, with their exact
// beliefs and alpha-vector policies. States, actions and observations are
// numbered from 0.
package tabular

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
)

// Missing is the observation that stands for no reading.
const Missing = sparse.Missing

// Model is a [reckon.Model] in sparse tables. Its terminal states lead to
// themselves and pay nothing.
//
// If part of the state is visible (see [Spec]), the observations that Step
// gives, and that beliefs take, are those of [Model.Seen].
type Model struct {
	states, actions, observations, visible Set

	tables sparse.Tables
	costs  bool
	live   []int32 // the states that are not terminal
	all    []int   // the actions
}

// Tables returns the model as reckon's own solvers and formats take it.
func (m *Model) Tables() *sparse.Tables { return &m.tables }

// Sets returns the model's states, actions and observations.
func (m *Model) Sets() (states, actions, observations Set) {
	return m.states, m.actions, m.observations
}

// Visible returns the values of the state's visible part, of which there is at
// least one, and the number of hidden states for each.
func (m *Model) Visible() (values Set, hidden int) { return m.visible, m.tables.Hidden }

// Costs reports whether the rewards are negated costs.
func (m *Model) Costs() bool { return m.costs }

// Seen returns what an agent is given when the visible part is x and the
// observation is o, which may be Missing. With nothing visible, that is o.
func (m *Model) Seen(x, o int) int {
	if m.visible.Len == 1 {
		return o
	}
	return (x+1)*(m.observations.Len+1) + o
}

// Split undoes Seen. A plain observation has Missing for its visible part.
func (m *Model) Split(seen int) (x, o int) {
	if seen < m.observations.Len {
		return Missing, seen
	}
	n := m.observations.Len + 1
	return (seen+1)/n - 1, (seen+1)%n - 1
}

// seenIn is Seen in state s.
func (m *Model) seenIn(s, o int) int {
	if m.visible.Len == 1 {
		return o
	}
	return m.Seen(int(uint32(s)/uint32(m.tables.Hidden)), o)
}

// Start returns the distribution of start states.
func (m *Model) Start() Row { return m.tables.Start }

// Transition returns the distribution of states after taking a in s.
func (m *Model) Transition(s, a int) Row { return m.tables.Actions[a].Transition.Row(s) }

// Observation returns the distribution of observations after a has led to next.
func (m *Model) Observation(a, next int) Row { return m.tables.Actions[a].Observation.Row(next) }

// Reward returns the expected reward for taking a in s.
func (m *Model) Reward(s, a int) float64 { return m.tables.Actions[a].Reward[s] }

// Backup returns the value of taking a in s, given the values of the next states.
func (m *Model) Backup(s, a int, values []float64) float64 {
	return m.Reward(s, a) + m.tables.Discount*m.Transition(s, a).Dot(values)
}

// Terminal reports whether s ends an episode.
func (m *Model) Terminal(s int) bool { return m.tables.Terminal[s] }

// Discount implements [reckon.Model].
func (m *Model) Discount() float64 { return m.tables.Discount }

// Initial implements [reckon.Model].
func (m *Model) Initial(r *reckon.Rand) int { return m.tables.Start.Draw(r) }

// Step implements [reckon.Model]. The reward is that of the outcome drawn.
func (m *Model) Step(s, a int, r *reckon.Rand) (next, o int, reward float64, done bool) {
	next = m.Transition(s, a).Draw(r)
	o = m.Observation(a, next).Draw(r)
	reward = m.tables.Pay(s, a, sparse.Outcome{Next: next, Observation: o})
	return next, m.seenIn(next, o), reward, m.Terminal(next)
}

// Actions implements [reckon.ActionSpace].
func (m *Model) Actions() []int { return m.all }

// Rollout implements [reckon.Guided]: a random one of the actions whose worst
// reward is best. Those that can be ruinous would drown all else in noise.
func (m *Model) Rollout(_ int, r *reckon.Rand) int {
	safest := m.tables.Safest
	return safest[r.IntN(len(safest))]
}

// Likelihood implements [reckon.Observer].
func (m *Model) Likelihood(a, next, seen int) float64 {
	l := m.likelihoodOf(a, seen)
	return l.at(next)
}

// likelihood is the probability of seeing one thing after one action, by state.
type likelihood struct {
	from, to    int // the states that the visible part allows
	observation int
	table       *sparse.Matrix
}

func (m *Model) likelihoodOf(a, seen int) likelihood {
	x, o := m.Split(seen)
	l := likelihood{to: m.states.Len, observation: o, table: &m.tables.Actions[a].Observation}
	switch {
	case o < Missing, x != Missing && m.visible.Len == 1:
		l.to = 0
	case x != Missing:
		l.from = x * m.tables.Hidden
		l.to = l.from + m.tables.Hidden
	}
	return l
}

func (l *likelihood) at(s int) float64 {
	if s < l.from || s >= l.to {
		return 0
	}
	if l.observation == Missing {
		return 1
	}
	return l.table.Row(s).At(l.observation)
}

// Sense implements [reckon.Sensor]: it gives the visible part of s, if there
// is one, and else Missing.
func (m *Model) Sense(s int, _ *reckon.Rand) int { return m.seenIn(s, Missing) }

// SenseLikelihood implements [reckon.Sensor].
func (m *Model) SenseLikelihood(s, seen int) float64 {
	if seen == Missing || seen == m.seenIn(s, Missing) {
		return 1
	}
	return 0
}

// Scatter implements [reckon.Scatterer].
func (m *Model) Scatter(r *reckon.Rand) int { return int(m.live[r.IntN(len(m.live))]) }
