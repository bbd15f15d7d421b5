// Package sparse holds a discrete POMDP's sparse tables and the arithmetic on
// them that beliefs, solvers, planners and learners share: Bayes' rule and
// Bellman backups. Package tabular is its public face.
package sparse

import (
	"slices"

	"github.com/reckon/reckon"
)

// Row is a sparse probability distribution: Index[k] has probability P[k].
// The indices ascend. Callers do not modify it.
type Row struct {
	Index []int32
	P     []float64
}

// At returns the probability of i.
func (row Row) At(i int) float64 {
	if len(row.Index) == 1 && int(row.Index[0]) != i { // the commonest case, in a filter
		return 0
	}
	if k, ok := slices.BinarySearch(row.Index, int32(i)); ok {
		return row.P[k]
	}
	return 0
}

// resized returns the row cut or extended to n entries, in its own memory if that has room.
func (row Row) resized(n int) Row {
	more := max(0, n-len(row.Index))
	return Row{slices.Grow(row.Index, more)[:n], slices.Grow(row.P, more)[:n]}
}

// Equal reports whether two rows are the same.
func (row Row) Equal(other Row) bool {
	return slices.Equal(row.P, other.P) && slices.Equal(row.Index, other.Index)
}

// Dot returns the expectation of values.
func (row Row) Dot(values []float64) (sum float64) {
	p := row.P[:len(row.Index)]
	for k, i := range row.Index {
		sum += p[k] * values[i]
	}
	return sum
}

// Distribution returns the row in that form, with its states in buf.
func (row Row) Distribution(buf []int) reckon.Distribution[int] {
	buf = buf[:0]
	for _, i := range row.Index {
		buf = append(buf, int(i))
	}
	return reckon.Distribution[int]{States: buf, Weights: row.P, Total: 1}
}

// Draw returns a random index. A certain one uses up no random number.
func (row Row) Draw(r *reckon.Rand) int {
	last := len(row.Index) - 1
	if last > 0 {
		u := r.Float64()
		for k, p := range row.P[:last] {
			u -= p
			if u < 0 {
				return int(row.Index[k])
			}
		}
	}
	return int(row.Index[last])
}

// Matrix is a stochastic matrix in compressed sparse row form.
type Matrix struct {
	Starts []int32 // of each row, and then the end of the last
	Index  []int32
	P      []float64
}

// NewMatrix returns a matrix with no rows, and room for so many rows and entries.
func NewMatrix(rows, entries int) Matrix {
	return Matrix{make([]int32, 1, rows+1), make([]int32, 0, entries), make([]float64, 0, entries)}
}

// Certain reports whether every row has one entry, so that row i has entry i.
func (m *Matrix) Certain() bool { return len(m.Index) == len(m.Starts)-1 }

func (m *Matrix) equal(other *Matrix) bool {
	return Row{m.Index, m.P}.Equal(Row{other.Index, other.P}) && slices.Equal(m.Starts, other.Starts)
}

// Row returns the i'th row.
func (m *Matrix) Row(i int) Row {
	from, to := m.Starts[i], m.Starts[i+1]
	return Row{m.Index[from:to], m.P[from:to]}
}
