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

// builder fills a model's tables, and refuses those that are too dense before
// they have taken much memory.
type builder struct {
	*Model
	spec *Spec
	// widths has about how many entries a transition and an observation row have.
	widths [2]float64
	// sizes, once they are counted, has the entries of each action's two tables.
	sizes   [][2]int
	entries atomic.Int64 // so far
}

func tooDense(t Table, s, a int) error {
	return &RowError{t, s, a, fmt.Errorf("the tables are too dense: they would pass the limit of %d probabilities that are not 0", MaxEntries)}
}

var matrices = [...]Table{TransitionTable, ObservationTable}

// width asks for a row, and returns how many entries it has.
func (b *builder) width(t Table, s, a int, row *Outcomes) int {
	if row.entries = row.entries[:0]; t == ObservationTable {
		b.spec.Observation(a, s, row)
	} else if !b.terminal[s] {
		b.spec.Transition(s, a, row)
	}
	return max(1, len(row.entries))
}

// survey estimates the widths from some rows.
func (b *builder) survey() error {
	const samples, outliers = 48, 3
	rows := b.states.Len * b.actions.Len
	if rows < 4*samples {
		return nil
	}
	var row Outcomes
	for i, t := range matrices {
		var widths [samples]int
		var s, a, dense int
		for k := range widths {
			s, a = (2*k+1)*b.states.Len/(2*samples), k*7919%b.actions.Len
			if widths[k] = b.width(t, s, a, &row); widths[k] > samples*MaxEntries/rows {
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

var errUnexpected = errors.New("the tables are larger than the survey said")

// build trusts the survey while little is at stake. A large model, or one with
// dense rows that the survey missed, is counted before it is stored.
func (b *builder) build() error {
	const little = MaxEntries / 8
	if expected := (b.widths[0] + b.widths[1]) * float64(b.states.Len*b.actions.Len); expected < little {
		if err := b.tabulateAll(int64(expected) + little/4); !errors.Is(err, errUnexpected) {
			return err
		}
	}
	b.tables, b.sizes = nil, make([][2]int, b.actions.Len)
	if err := b.forActions(b.count); err != nil {
		return err
	}
	return b.tabulateAll(math.MaxInt64)
}

// forActions returns the error of the first action that has one.
func (b *builder) forActions(do func(a int) error) error {
	var failed atomic.Int64 // an action with an error, plus 1
	errs := make([]error, b.actions.Len)
	b.entries.Store(0)
	parallel.For(0, len(errs), func(_, a int) {
		// Actions are taken in order, so the first error is never skipped.
		if first := failed.Load(); first == 0 || int64(a) < first {
			if errs[a] = do(a); errs[a] != nil {
				failed.CompareAndSwap(0, int64(a)+1)
			}
		}
	})
	return cmp.Or(errs...)
}

// passes reports whether the entries pass most, now that an action has so many
// up to state s. Threads add theirs seldom, and counted has those added.
func (b *builder) passes(most int64, s, entries int, counted *int) bool {
	fresh := entries - *counted
	if fresh < 1<<16 && s < b.states.Len-1 {
		return false
	}
	*counted = entries
	return b.entries.Add(int64(fresh)) > most
}

func (b *builder) count(a int) error {
	var row Outcomes
	var size [2]int
	for s, counted := 0, 0; s < b.states.Len; s++ {
		for i, t := range matrices {
			if size[i] += b.width(t, s, a, &row); b.passes(MaxEntries, s, size[0]+size[1], &counted) {
				return tooDense(t, s, a)
			}
		}
	}
	b.sizes[a] = size
	return nil
}

func (b *builder) tabulateAll(most int64) error {
	b.tables = make([]table, b.actions.Len)
	return b.forActions(func(a int) error { return b.tabulate(a, most) })
}

// matrix returns an action's i'th matrix, empty and with room for its entries.
func (b *builder) matrix(a, i int) matrix {
	n := b.states.Len
	if b.sizes != nil {
		return newMatrix(n, b.sizes[a][i])
	}
	return newMatrix(n, int(float64(n)*max(1, 1.25*b.widths[i]-0.25)))
}

func (b *builder) tabulate(a int, most int64) error {
	n, t := b.states.Len, &b.tables[a]
	*t = table{b.matrix(a, 0), b.matrix(a, 1), make([]float64, n)}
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
		if b.passes(most, s, len(t.transition.P)+len(t.observation.P), &counted) {
			return errUnexpected
		}
	}
	return nil
}
