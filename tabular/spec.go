package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// The limits of a model's size.
const (
	MaxLen     = 1 << 24 // states or observations
	MaxActions = 1 << 20
	MaxRows    = 1 << 26 // states × actions
	MaxEntries = 1 << 28 // probabilities that are not 0
)

// MaxReward is the largest size of a reward. It keeps all values far from overflow.
const MaxReward = 1e18

// Spec describes a model row by row, so that no dense table ever exists. [New]
// calls its functions concurrently for different actions, and may ask for a
// row more than once.
type Spec struct {
	States, Actions, Observations Set
	// Visible, unless empty, has the values of a part of the state that the
	// agent sees at every step, the first included. With n states for each
	// value, state s has the value s/n.
	Visible  Set
	Discount float64
	// Costs records that the rewards are negated costs, for reports and files.
	Costs bool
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
	// FindTerminal makes terminal each state, other than a start state, that is
	// idle: see [Model.Idle].
	FindTerminal bool
}

// Table names one of a model's tables.
type Table int

// The tables.
const (
	StartTable Table = iota
	TransitionTable
	ObservationTable
	RewardTable
)

// RowError is the error for a row of a Spec, and says which.
type RowError struct {
	Table         Table
	State, Action int
	error
}

// New tabulates a model. A row within 0.001 of summing to 1 is renormalised;
// any other is a [RowError].
func New(spec Spec) (*Model, error) {
	spec.Visible.Len = max(spec.Visible.Len, 1)
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &Model{
		states: spec.States, actions: spec.Actions, observations: spec.Observations, visible: spec.Visible,
		hidden: spec.States.Len / spec.Visible.Len, discount: spec.Discount, costs: spec.Costs, terminal: make([]bool, spec.States.Len),
	}
	for s := range m.terminal {
		m.terminal[s] = spec.Terminal != nil && spec.Terminal(s)
	}
	b := &builder{Model: m, spec: &spec}
	if err := b.survey(); err != nil {
		return nil, err
	}
	m.findLive()
	if err := m.tabulateStart(spec.Start); err != nil {
		return nil, err
	}
	if err := b.build(); err != nil {
		return nil, err
	}
	for a := range m.tables {
		m.all = append(m.all, a)
	}
	if spec.FindTerminal {
		m.findTerminal()
	}
	m.findSafest()
	return m, nil
}

func (spec *Spec) check() error {
	for _, set := range []Set{spec.States, spec.Actions, spec.Observations, spec.Visible} {
		if set.Len < 1 || set.Len > MaxLen || set.Names != nil && len(set.Names) != set.Len {
			return fmt.Errorf("states, actions and observations must each number from 1 to %d, with a name for all or none", MaxLen)
		}
	}
	switch {
	case spec.Actions.Len > MaxActions:
		return fmt.Errorf("%d actions are past the limit of %d", spec.Actions.Len, MaxActions)
	case spec.States.Len > MaxRows/spec.Actions.Len:
		return fmt.Errorf("%d states with %d actions are past the limit of %d pairs", spec.States.Len, spec.Actions.Len, MaxRows)
	case spec.States.Len%spec.Visible.Len != 0:
		return fmt.Errorf("%d states cannot be shared evenly among %d visible values", spec.States.Len, spec.Visible.Len)
	case !(spec.Discount >= 0 && spec.Discount <= 1):
		return fmt.Errorf("the discount is %v, but must lie in [0, 1]", spec.Discount)
	case spec.Transition == nil || spec.Observation == nil:
		return errors.New("a model needs both Transition and Observation")
	}
	return nil
}

func (m *Model) findLive() {
	m.live = slices.Grow(m.live[:0], len(m.terminal))
	for s, terminal := range m.terminal {
		if !terminal {
			m.live = append(m.live, int32(s))
		}
	}
}

func (m *Model) findTerminal() {
	for s := range m.terminal {
		m.terminal[s] = m.Idle(s) && m.start.At(s) == 0
	}
	m.findLive()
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
	start := newMatrix(1, len(row.entries))
	if err := start.take(&row, m.states.Len); err != nil {
		return &RowError{Table: StartTable, error: fmt.Errorf("the start probabilities %w", err)}
	}
	m.start = start.Row
	if i := slices.IndexFunc(m.start.Index, func(s int32) bool { return m.terminal[s] }); i >= 0 {
		return fmt.Errorf("the start state %s is terminal", m.states.Name(int(m.start.Index[i])))
	}
	return nil
}
