package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
)

const (
	// The survey asks for so many rows of each matrix, and ignores the widest few.
	surveyRows, surveyOutliers = 48, 3
	// surveyStride is a prime, so that the sampled actions do not keep step with the states.
	surveyStride = 7919
	// A model with more entries than this is counted before it is stored.
	mostUncounted = sparse.MaxEntries / 8
	// Threads add their entries to the shared count in batches of this size.
	countBatch = 1 << 16
)

// The bytes that a model takes.
const (
	bytesPerRow   = 16 // a reward, and where two rows start
	bytesPerEntry = 12 // a probability and its index
	bytesPerState = 48 // the start belief while it is made, and the list of live states
)

// matrices are the two that each action has.
var matrices = [...]sparse.Table{sparse.TransitionTable, sparse.ObservationTable}

// builder fills a model's tables, and refuses those that are too large before
// they have taken much memory.
type builder struct {
	*Model
	spec *Spec
	// widths has about how many entries a row of each of the matrices has.
	widths [len(matrices)]float64
	// sizes, once they are counted, has the entries of each action's matrices.
	sizes   [][len(matrices)]int
	entries atomic.Int64 // so far
}

func tooDense(t sparse.Table, s, a int) error {
	const format = "the tables are too dense: they would pass the limit of %d probabilities that are not 0"
	return &sparse.RowError{Table: t, State: s, Action: a, Err: fmt.Errorf(format, sparse.MaxEntries)}
}

// width asks for a row, and returns how many entries it has.
func (b *builder) width(t sparse.Table, s, a int, row *Outcomes) int {
	row.entries = row.entries[:0]
	if t == sparse.ObservationTable {
		b.spec.Observation(a, s, row)
	} else if !b.Terminal(s) {
		b.spec.Transition(s, a, row)
	}
	return max(1, len(row.entries))
}

// survey estimates the widths from some rows.
func (b *builder) survey() error {
	rows := b.states.Len * b.actions.Len
	if rows < 4*surveyRows {
		return nil
	}
	var row Outcomes
	for i, t := range matrices {
		var widths [surveyRows]int
		var s, a, dense int
		for k := range widths {
			s = (2*k + 1) * b.states.Len / (2 * surveyRows)
			a = k * surveyStride % b.actions.Len
			widths[k] = b.width(t, s, a, &row)
			if widths[k] > surveyRows*sparse.MaxEntries/rows {
				dense++
			}
			if dense > surveyOutliers {
				return tooDense(t, s, a)
			}
		}
		slices.Sort(widths[:])
		for _, width := range widths[:surveyRows-surveyOutliers] {
			b.widths[i] += float64(width) / (surveyRows - surveyOutliers)
		}
		if b.expected() > sparse.MaxEntries {
			return tooDense(t, s, a)
		}
	}
	return nil
}

// expected returns the number of entries that the survey foresees.
func (b *builder) expected() int64 {
	return int64((b.widths[0] + b.widths[1]) * float64(b.states.Len*b.actions.Len))
}

// bytes returns what the model takes if it has so many entries.
func (b *builder) bytes(entries int64) int64 {
	return int64(b.states.Len)*(bytesPerState+bytesPerRow*int64(b.actions.Len)) + bytesPerEntry*entries
}

func (b *builder) checkMemory(entries int64) error {
	return memory.Check("the model's tables", b.bytes(entries))
}

var errUnexpected = errors.New("the tables are larger than the survey said")

// build trusts the survey while little is at stake. A model that is large, or
// short of memory, or has dense rows that the survey missed, is counted before
// it is stored.
func (b *builder) build() error {
	const growth = 3 // a slice that outgrows its room leaves earlier copies behind
	most := b.expected() + mostUncounted/4
	if b.expected() < mostUncounted && growth*b.bytes(most) < memory.Free() {
		if err := b.tabulateAll(most); !errors.Is(err, errUnexpected) {
			return err
		}
	}
	b.tables.Actions = nil
	b.sizes = make([][len(matrices)]int, b.actions.Len)
	if err := b.forActions(b.count); err != nil {
		return err
	}
	if err := b.checkMemory(b.entries.Load()); err != nil {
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
		if first := failed.Load(); first != 0 && int64(a) >= first {
			return
		}
		errs[a] = do(a)
		if errs[a] != nil {
			failed.CompareAndSwap(0, int64(a)+1)
		}
	})
	return cmp.Or(errs...)
}

// exceeds reports whether all actions' entries exceed most, now that one action
// has so many up to state s. counted has those of them that b.entries includes.
func (b *builder) exceeds(most int64, s, entries int, counted *int) bool {
	fresh := entries - *counted
	if fresh < countBatch && s < b.states.Len-1 {
		return false
	}
	*counted = entries
	return b.entries.Add(int64(fresh)) > most
}

func (b *builder) count(a int) error {
	var row Outcomes
	var size [len(matrices)]int
	counted := 0
	for s := range b.states.Len {
		for i, t := range matrices {
			size[i] += b.width(t, s, a, &row)
			if b.exceeds(sparse.MaxEntries, s, size[0]+size[1], &counted) {
				return tooDense(t, s, a)
			}
		}
	}
	b.sizes[a] = size
	return nil
}

func (b *builder) tabulateAll(most int64) error {
	b.tables.Actions = make([]sparse.Action, b.actions.Len)
	return b.forActions(func(a int) error { return b.tabulate(a, most) })
}

// matrix returns an action's i'th matrix, empty and with room for its entries.
func (b *builder) matrix(a, i int) sparse.Matrix {
	n := b.states.Len
	if b.sizes != nil {
		return sparse.NewMatrix(n, b.sizes[a][i])
	}
	const spare = 1.25 // on all entries of a row but its first
	return sparse.NewMatrix(n, int(float64(n)*(1+spare*max(0, b.widths[i]-1))))
}

func (b *builder) tabulate(a int, most int64) error {
	n := b.states.Len
	action := &b.tables.Actions[a]
	*action = sparse.Action{Transition: b.matrix(a, 0), Observation: b.matrix(a, 1), Reward: make([]float64, n)}
	fault := func(table sparse.Table, s int, format string, cause any) error {
		err := fmt.Errorf(format, b.actions.Name(a), b.states.Name(s), cause)
		return &sparse.RowError{Table: table, State: s, Action: a, Err: err}
	}
	var row Outcomes
	counted := 0
	for s := range n {
		if b.Terminal(s) {
			row.Add(s, 1)
		} else {
			action.Reward[s] = b.spec.Transition(s, a, &row)
		}
		if !(math.Abs(action.Reward[s]) <= sparse.MaxReward) {
			const format = "the reward for action %s in state %s is %v, but must lie within ±1e18"
			return fault(sparse.RewardTable, s, format, action.Reward[s])
		}
		if err := row.moveTo(&action.Transition, n); err != nil {
			return fault(sparse.TransitionTable, s, "transitions for action %s from state %s %v", err)
		}
		b.spec.Observation(a, s, &row)
		if err := row.moveTo(&action.Observation, b.observations.Len); err != nil {
			return fault(sparse.ObservationTable, s, "observations for action %s into state %s %v", err)
		}
		if b.exceeds(most, s, len(action.Transition.P)+len(action.Observation.P), &counted) {
			return errUnexpected
		}
	}
	return nil
}
