// Package tabular holds discrete POMDPs as sparse tables, with their exact
// beliefs and alpha-vector policies. States, actions and observations are
// numbered from 0.
package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/reckon/reckon"
)

// Missing is the observation that stands for no reading.
const Missing = -1

// Set is a numbered set of states, actions or observations.
type Set struct {
	Len int
	// Names is nil, or has a name for each member.
	Names []string
}

// Named returns the set with these names.
func Named(names ...string) Set { return Set{len(names), names} }

// Name returns the i'th name, or its number if the set has no names.
func (s Set) Name(i int) string {
	if s.Names == nil {
		return strconv.Itoa(i)
	}
	return s.Names[i]
}

// Spec describes a model row by row, so that no dense table ever exists. [New]
// calls its functions concurrently for different actions.
type Spec struct {
	States, Actions, Observations Set
	Discount                      float64
	// Start adds the probability of each start state. If nil, all states that
	// are not terminal are equally likely.
	Start func(s *Outcomes)
	// Transition adds the probability of each state after taking a in s, and
	// returns the expected reward. It is not asked about terminal states.
	Transition func(s, a int, next *Outcomes) (reward float64)
	// Observation adds the probability of each observation after a has led to next.
	Observation func(a, next int, o *Outcomes)
	// Terminal reports whether s ends an episode. If nil, no state does.
	Terminal func(s int) bool
}

// Model is a [reckon.Model] in sparse tables. Its terminal states lead to
// themselves and pay nothing.
type Model struct {
	states, actions, observations Set

	discount float64
	start    Row
	terminal []bool
	live     []int32 // the states that are not terminal
	tables   []table // for each action
	all      []int   // the actions
	safest   []int   // those whose worst reward is best
}

type table struct {
	transition, observation matrix
	reward                  []float64
}

// New tabulates a model. A row within 0.001 of summing to 1 is renormalised;
// any other is an error that names it.
func New(spec Spec) (*Model, error) {
	for _, set := range []Set{spec.States, spec.Actions, spec.Observations} {
		if set.Len < 1 || set.Len >= math.MaxInt32 || set.Names != nil && len(set.Names) != set.Len {
			return nil, errors.New("states, actions and observations must each number from 1 to 2³¹-2, with a name for all or none")
		}
	}
	if !(spec.Discount >= 0 && spec.Discount <= 1) {
		return nil, fmt.Errorf("the discount is %v, but must lie in [0, 1]", spec.Discount)
	}
	if spec.Transition == nil || spec.Observation == nil {
		return nil, errors.New("a model needs both Transition and Observation")
	}
	m := &Model{
		states: spec.States, actions: spec.Actions, observations: spec.Observations, discount: spec.Discount,
		terminal: make([]bool, spec.States.Len), tables: make([]table, spec.Actions.Len),
	}
	for s := range m.terminal {
		if m.terminal[s] = spec.Terminal != nil && spec.Terminal(s); !m.terminal[s] {
			m.live = append(m.live, int32(s))
		}
	}
	if err := m.tabulateStart(spec.Start); err != nil {
		return nil, err
	}
	var wg sync.WaitGroup
	errs := make([]error, len(m.tables))
	for a := range m.tables {
		m.all = append(m.all, a)
		wg.Go(func() { m.tables[a], errs[a] = m.tabulate(&spec, a) })
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	m.findSafest()
	return m, nil
}

func (m *Model) findSafest() {
	best := math.Inf(-1)
	for a := range m.tables {
		worst := math.Inf(1)
		for _, s := range m.live {
			worst = min(worst, m.tables[a].reward[s])
		}
		if worst > best {
			best, m.safest = worst, nil
		}
		if worst == best {
			m.safest = append(m.safest, a)
		}
	}
}

func (m *Model) tabulateStart(fill func(*Outcomes)) error {
	var row Outcomes
	if fill != nil {
		fill(&row)
	} else {
		for _, s := range m.live {
			row.Add(int(s), 1/float64(len(m.live)))
		}
	}
	start := newMatrix(1)
	if err := start.take(&row, m.states.Len); err != nil {
		return fmt.Errorf("the start probabilities %w", err)
	}
	m.start = start.Row
	if i := slices.IndexFunc(m.start.Index, func(s int32) bool { return m.terminal[s] }); i >= 0 {
		return fmt.Errorf("the start state %s is terminal", m.states.Name(int(m.start.Index[i])))
	}
	return nil
}

func (m *Model) tabulate(spec *Spec, a int) (table, error) {
	n := m.states.Len
	t := table{newMatrix(n), newMatrix(n), make([]float64, n)}
	var row Outcomes
	for s := range n {
		if m.terminal[s] {
			row.Add(s, 1)
		} else if t.reward[s] = spec.Transition(s, a, &row); !(math.Abs(t.reward[s]) <= math.MaxFloat64) {
			return t, fmt.Errorf("the reward for action %s in state %s is %v", m.actions.Name(a), m.states.Name(s), t.reward[s])
		}
		if err := t.transition.take(&row, n); err != nil {
			return t, fmt.Errorf("transitions for action %s from state %s %w", m.actions.Name(a), m.states.Name(s), err)
		}
		spec.Observation(a, s, &row)
		if err := t.observation.take(&row, m.observations.Len); err != nil {
			return t, fmt.Errorf("observations for action %s into state %s %w", m.actions.Name(a), m.states.Name(s), err)
		}
	}
	return t, nil
}

// Sets returns the model's states, actions and observations.
func (m *Model) Sets() (states, actions, observations Set) {
	return m.states, m.actions, m.observations
}

// Start returns the distribution of start states.
func (m *Model) Start() Row { return m.start }

// Transition returns the distribution of states after taking a in s.
func (m *Model) Transition(s, a int) Row { return m.tables[a].transition.row(s) }

// Observation returns the distribution of observations after a has led to next.
func (m *Model) Observation(a, next int) Row { return m.tables[a].observation.row(next) }

// Reward returns the expected reward for taking a in s.
func (m *Model) Reward(s, a int) float64 { return m.tables[a].reward[s] }

// Backup returns the value of taking a in s, given the values of the next states.
func (m *Model) Backup(s, a int, values []float64) float64 {
	t := &m.tables[a]
	return t.reward[s] + m.discount*t.transition.row(s).Dot(values)
}

// Terminal reports whether s ends an episode.
func (m *Model) Terminal(s int) bool { return m.terminal[s] }

// Discount implements [reckon.Model].
func (m *Model) Discount() float64 { return m.discount }

// Initial implements [reckon.Model].
func (m *Model) Initial(r *reckon.Rand) int { return m.start.draw(r) }

// Step implements [reckon.Model]. The reward is the expected one.
func (m *Model) Step(s, a int, r *reckon.Rand) (next, o int, reward float64, done bool) {
	next, reward, done = m.Move(s, a, r)
	return next, m.Observation(a, next).draw(r), reward, done
}

// Move implements [reckon.Mover].
func (m *Model) Move(s, a int, r *reckon.Rand) (next int, reward float64, done bool) {
	next = m.Transition(s, a).draw(r)
	return next, m.Reward(s, a), m.terminal[next]
}

// Actions implements [reckon.ActionSpace].
func (m *Model) Actions() []int { return m.all }

// Rollout implements [reckon.Guided]: a random one of the actions whose worst
// reward is best. Those that can be ruinous would drown all else in noise.
func (m *Model) Rollout(_ int, r *reckon.Rand) int { return m.safest[r.IntN(len(m.safest))] }

// Likelihood implements [reckon.Observer].
func (m *Model) Likelihood(a, next, o int) float64 {
	switch {
	case o == Missing:
		return 1
	case o < 0 || o >= m.observations.Len:
		return 0
	}
	return m.Observation(a, next).At(o)
}

// Scatter implements [reckon.Scatterer].
func (m *Model) Scatter(r *reckon.Rand) int { return int(m.live[r.IntN(len(m.live))]) }
