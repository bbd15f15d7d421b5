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

// matrix is a stochastic matrix in compressed sparse row form.
type matrix struct {
	starts []int32 // of each row, and then the end of the last
	Row
}

func newMatrix(rows, entries int) matrix {
	return matrix{make([]int32, 1, rows+1), Row{Index: make([]int32, 0, entries), P: make([]float64, 0, entries)}}
}

func (m *matrix) row(i int) Row {
	from, to := m.starts[i], m.starts[i+1]
	return Row{Index: m.Index[from:to], P: m.P[from:to]}
}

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

// Tolerance is how far from 1 a row may sum, as one written to four decimal
// places can.
const Tolerance = 1e-3

// take empties o into a new row of m, which has the given number of columns,
// and renormalises it. Its error continues a sentence about the row.
func (m *matrix) take(o *Outcomes, columns int) error {
	entries, sum := o.entries, 0.0
	o.entries = entries[:0]
	for _, e := range entries {
		if e.index < 0 || e.index >= columns {
			return fmt.Errorf("include outcome %d, which is not among 0 to %d", e.index, columns-1)
		}
		if !(e.p > 0) {
			return fmt.Errorf("include the probability %v", e.p)
		}
		sum += e.p
	}
	if !(math.Abs(sum-1) <= Tolerance) {
		return fmt.Errorf("sum to %.6g, not 1", sum)
	}
	if len(entries) > 1 {
		slices.SortFunc(entries, func(a, b entry) int { return a.index - b.index })
	}
	for k, e := range entries {
		if k > 0 && e.index == entries[k-1].index {
			m.P[len(m.P)-1] += e.p / sum
		} else {
			m.Index, m.P = append(m.Index, int32(e.index)), append(m.P, e.p/sum)
		}
	}
	m.starts = append(m.starts, int32(len(m.Index)))
	return nil
}
