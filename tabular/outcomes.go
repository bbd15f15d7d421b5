package tabular

import (
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/sparse"
)

// Row is a sparse probability distribution: Index[k] has probability P[k], and
// the indices ascend. Its methods are At, Dot, Draw and Distribution. Callers do
// not modify it.
type Row = sparse.Row

// Outcomes collects one row of a model's tables.
type Outcomes struct{ entries []entry }

type entry struct {
	index int
	p     float64
}

// Add gives outcome i the probability p, on top of any that it has.
func (o *Outcomes) Add(i int, p float64) {
	if p != 0 {
		o.entries = append(o.entries, entry{i, p})
	}
}

// moveTo empties o into a new row of m, which has the given number of columns,
// and renormalises it. Its error continues a sentence about the row.
func (o *Outcomes) moveTo(m *sparse.Matrix, columns int) error {
	entries := o.entries
	o.entries = entries[:0]
	sum := 0.0
	for _, e := range entries {
		if e.index < 0 || e.index >= columns {
			return fmt.Errorf("include outcome %d, which is not among 0 to %d", e.index, columns-1)
		}
		if !(e.p > 0) {
			return fmt.Errorf("include the probability %v", e.p)
		}
		sum += e.p
	}
	if !(math.Abs(sum-1) <= sparse.Tolerance) {
		return fmt.Errorf("sum to %.6g, not 1", sum)
	}
	if len(entries) > 1 {
		slices.SortFunc(entries, func(a, b entry) int { return a.index - b.index })
	}
	for k, e := range entries {
		if k > 0 && e.index == entries[k-1].index {
			m.P[len(m.P)-1] += e.p / sum
			continue
		}
		m.Index = append(m.Index, int32(e.index))
		m.P = append(m.P, e.p/sum)
	}
	m.Starts = append(m.Starts, int32(len(m.Index)))
	return nil
}
