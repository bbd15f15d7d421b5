package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/sparse"
)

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
	// TransitionReward or ObservationReward, if the reward depends on a step's
	// outcome, returns what an episode is paid; solvers need only the expectation.
	// The model keeps the function, and calls it from any thread.
	TransitionReward  func(s, a, next int) float64
	ObservationReward func(s, a, next, o int) float64
	// Observation adds the probability of each observation after a has led to next.
	Observation func(a, next int, o *Outcomes)
	// Terminal reports whether s ends an episode. If nil, no state does.
	Terminal func(s int) bool
	// FindTerminal makes terminal each state, other than a start state, that no
	// action leaves or is paid in.
	FindTerminal bool
}

// New tabulates a model. A row within 0.001 of summing to 1 is renormalised, and
// any other is an error. So is a model past the limits of docs/files.md, or one
// that would not fit in memory.
func New(spec Spec) (*Model, error) {
	spec.Visible.Len = max(spec.Visible.Len, 1)
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &Model{
		states: spec.States, actions: spec.Actions, observations: spec.Observations, visible: spec.Visible,
		costs: spec.Costs,
		tables: sparse.Tables{
			Hidden: spec.States.Len / spec.Visible.Len, Observations: spec.Observations.Len,
			Discount: spec.Discount, Terminal: make([]bool, spec.States.Len),
			TransitionReward: spec.TransitionReward, ObservationReward: spec.ObservationReward,
		},
	}
	for s := range m.states.Len {
		m.tables.Terminal[s] = spec.Terminal != nil && spec.Terminal(s)
	}
	b := &builder{Model: m, spec: &spec}
	if err := b.survey(); err != nil {
		return nil, err
	}
	if err := b.checkMemory(b.expected()); err != nil {
		return nil, err
	}
	m.findLive()
	if err := m.tabulateStart(spec.Start); err != nil {
		return nil, err
	}
	if err := b.build(); err != nil {
		return nil, err
	}
	m.tables.Share()
	for a := range m.actions.Len {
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
		if set.Len < 1 || set.Len > sparse.MaxLen || set.Names != nil && len(set.Names) != set.Len {
			const format = "states, actions and observations must each number from 1 to %d, with a name for all or none"
			return fmt.Errorf(format, sparse.MaxLen)
		}
	}
	states, actions := spec.States.Len, spec.Actions.Len
	switch {
	case actions > sparse.MaxActions:
		return fmt.Errorf("%d actions are past the limit of %d", actions, sparse.MaxActions)
	case states > sparse.MaxRows/actions:
		return fmt.Errorf("%d states with %d actions are past the limit of %d pairs", states, actions, sparse.MaxRows)
	case states%spec.Visible.Len != 0:
		return fmt.Errorf("%d states cannot be shared evenly among %d visible values", states, spec.Visible.Len)
	case !(spec.Discount >= 0 && spec.Discount <= 1):
		return fmt.Errorf("the discount is %v, but must lie in [0, 1]", spec.Discount)
	case spec.Transition == nil || spec.Observation == nil:
		return errors.New("a model needs both Transition and Observation")
	case spec.TransitionReward != nil && spec.ObservationReward != nil:
		return errors.New("a model takes TransitionReward or ObservationReward, not both")
	}
	return nil
}

func (m *Model) findLive() {
	m.live = slices.Grow(m.live[:0], m.states.Len)
	for s, terminal := range m.tables.Terminal {
		if !terminal {
			m.live = append(m.live, int32(s))
		}
	}
}

func (m *Model) findTerminal() {
	for s := range m.states.Len {
		m.tables.Terminal[s] = m.tables.Idle(s) && m.Start().At(s) == 0
	}
	m.findLive()
}

func (m *Model) findSafest() {
	best := math.Inf(-1)
	for a, action := range m.tables.Actions {
		worst := math.Inf(1)
		for _, s := range m.live {
			worst = min(worst, action.Reward[s])
		}
		if worst > best {
			best = worst
			m.tables.Safest = nil
		}
		if worst == best {
			m.tables.Safest = append(m.tables.Safest, a)
		}
	}
}

func (m *Model) tabulateStart(fill func(*Outcomes)) error {
	var row Outcomes
	if fill != nil {
		fill(&row)
	} else {
		row.entries = make([]entry, 0, len(m.live))
		for _, s := range m.live {
			row.Add(int(s), 1/float64(len(m.live)))
		}
	}
	start := sparse.NewMatrix(1, len(row.entries))
	if err := row.moveTo(&start, m.states.Len); err != nil {
		return &sparse.RowError{Table: sparse.StartTable, Err: fmt.Errorf("the start probabilities %w", err)}
	}
	m.tables.Start = start.Row(0)
	for _, s := range m.tables.Start.Index {
		if m.Terminal(int(s)) {
			return fmt.Errorf("the start state %s is terminal", m.states.Name(int(s)))
		}
	}
	return nil
}
