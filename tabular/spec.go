package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/reckon/reckon/internal/parallel"
)

// The limits of a model's size.
const (
	MaxLen     = 1 << 24 // states, actions or observations
	MaxRows    = 1 << 26 // states × actions
	MaxEntries = 1 << 28 // probabilities that are not 0
)

// MaxReward is the largest size of a reward. It keeps all values far from overflow.
const MaxReward = 1e18

// Spec describes a model row by row, so that no dense table ever exists. [New]
// calls its functions concurrently for different actions, and may ask for a
// row twice.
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
	m.tables = make([]table, spec.Actions.Len)
	errs := make([]error, len(m.tables))
	parallel.For(0, len(m.tables), func(_, a int) {
		// Actions are taken in order, so the first error is never skipped.
		if first := b.failed.Load(); first == 0 || int64(a) < first {
			if errs[a] = b.tabulate(a); errs[a] != nil {
				b.failed.CompareAndSwap(0, int64(a)+1)
			}
		}
	})
	if err := cmp.Or(errs...); err != nil {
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

type builder struct {
	*Model
	spec    *Spec
	widths  [2]float64   // about how many entries a transition and an observation row have
	entries atomic.Int64 // so far
	failed  atomic.Int64 // an action with an error, plus 1
}

func tooDense(t Table, s, a int) error {
	return &RowError{t, s, a, fmt.Errorf("the tables are too dense: they would pass the limit of %d probabilities that are not 0", MaxEntries)}
}

// survey samples some rows, to size the tables and to refuse a dense model
// before any memory is spent on it.
func (b *builder) survey() error {
	const samples, outliers = 48, 3
	rows := b.states.Len * b.actions.Len
	if rows < 4*samples {
		return nil
	}
	var row Outcomes
	for i, t := range [...]Table{TransitionTable, ObservationTable} {
		var widths [samples]int
		var s, a, dense int
		for k := range widths {
			s, a = (2*k+1)*b.states.Len/(2*samples), k*7919%b.actions.Len
			if row.entries = row.entries[:0]; t == ObservationTable {
				b.spec.Observation(a, s, &row)
			} else if !b.terminal[s] {
				b.spec.Transition(s, a, &row)
			}
			if widths[k] = len(row.entries); widths[k] > samples*MaxEntries/rows {
				if dense++; dense > outliers {
					return tooDense(t, s, a)
				}
			}
		}
		slices.Sort(widths[:])
		for _, width := range widths[:samples-outliers] {
			b.widths[i] += float64(width) / (samples - outliers)
		}
		if (b.widths[0]+b.widths[1])*float64(rows) > MaxEntries {
			return tooDense(t, s, a)
		}
	}
	return nil
}

func (b *builder) tabulate(a int) error {
	n, t := b.states.Len, &b.tables[a]
	*t = table{newMatrix(n, b.widths[0]), newMatrix(n, b.widths[1]), make([]float64, n)}
	var row Outcomes
	fault := func(table Table, s int, format string, cause any) error {
		return &RowError{table, s, a, fmt.Errorf(format, b.actions.Name(a), b.states.Name(s), cause)}
	}
	for s, counted := 0, 0; s < n; s++ {
		if b.terminal[s] {
			row.Add(s, 1)
		} else if t.reward[s] = b.spec.Transition(s, a, &row); !(math.Abs(t.reward[s]) <= MaxReward) {
			return fault(RewardTable, s, "the reward for action %s in state %s is %v, but must lie within ±1e18", t.reward[s])
		}
		if err := t.transition.take(&row, n); err != nil {
			return fault(TransitionTable, s, "transitions for action %s from state %s %v", err)
		}
		b.spec.Observation(a, s, &row)
		if err := t.observation.take(&row, b.observations.Len); err != nil {
			return fault(ObservationTable, s, "observations for action %s into state %s %v", err)
		}
		if fresh := len(t.transition.P) + len(t.observation.P) - counted; fresh > 1<<16 || s == n-1 {
			if counted += fresh; b.entries.Add(int64(fresh)) > MaxEntries {
				return tooDense(TransitionTable, s, a)
			}
		}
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
	start := newMatrix(1, 1)
	if err := start.take(&row, m.states.Len); err != nil {
		return &RowError{Table: StartTable, error: fmt.Errorf("the start probabilities %w", err)}
	}
	m.start = start.Row
	if i := slices.IndexFunc(m.start.Index, func(s int32) bool { return m.terminal[s] }); i >= 0 {
		return fmt.Errorf("the start state %s is terminal", m.states.Name(int(m.start.Index[i])))
	}
	return nil
}
