package solve

import (
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sparse"
)

// qTable has a value for each state and action, laid out for the kernels: each of
// its parts has a line for every state, with the values of wide actions.
type qTable [][]kernel.Wide

const wide = len(kernel.Wide{})

// noValue fills the lanes past the last action. It is below every value, and finite in any sum.
const noValue = -1e300

// blankQTable returns a table whose values are all 0.
func (p *problem) blankQTable() qTable {
	q := make(qTable, (p.actions+wide-1)/wide)
	for i := range q {
		q[i] = make([]kernel.Wide, p.states)
	}
	return q
}

// newQTable returns the value of each action in each state, given the next states' values.
func (p *problem) newQTable(values []float64) qTable {
	q := p.blankQTable()
	parallel.For(p.Threads, (p.states-1)/sweepRun+1, func(_, run int) {
		var buffer [sweepRun]float64
		first := run * sweepRun
		column := buffer[:min(sweepRun, p.states-first)]
		for a := range wide * len(q) {
			if a == p.actions {
				for i := range column {
					column[i] = noValue
				}
			} else if a < p.actions && !p.tables.Repeats(a) {
				p.tables.Backups(first, a, values, column)
			}
			lines := q[a/wide][first:][:len(column)]
			for i, v := range column {
				lines[i][uint(a)%uint(wide)] = v
			}
		}
	})
	return q
}

func (q qTable) at(s, a int) *float64 { return &q[a/wide][s][a%wide] }

// best returns the best of so many actions in s, and its value.
func (q qTable) best(s, actions int) (best int, value float64) {
	for a := range actions {
		if v := *q.at(s, a); a == 0 || v > value {
			best, value = a, v
		}
	}
	return best, value
}

// expect sets out to each action's value at a belief. It needs room for every lane.
func (q qTable) expect(b sparse.Row, out []float64) {
	for i, part := range q {
		kernel.Mix(part, b.Index, b.P, (*kernel.Wide)(out[wide*i:]))
	}
}

// vectors returns each of so many actions' values, by state.
func (q qTable) vectors(actions int) [][]float64 {
	vectors := make([][]float64, actions)
	for a := range vectors {
		vectors[a] = make([]float64, len(q[0]))
		for s := range vectors[a] {
			vectors[a][s] = *q.at(s, a)
		}
	}
	return vectors
}
