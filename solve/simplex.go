package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// simplex solves the matrix game between a state and a rival vector, by the
// simplex method on a condensed tableau. Unlike gonum's, it reuses its memory
// over millions of small games, and its rounding errs on one side only.
//
// The tableau has a row for each state and then the costs, and a column for each
// rival and then the right-hand side. The variables are the rivals, and then the
// states' slacks.
type simplex struct {
	rows, columns   int
	tableau         []float64
	basis           []int // the variable of each column, and then that of each row
	belief, mixture []float64
	work            int64
}

// The simplex method's tolerances, in a game whose payoffs lie from 1 to 3.
const (
	leastPivot        = 1e-13
	leastGain         = 1e-15
	pivotsPerVariable = 20 // more would mean that it cycles
)

func (x *simplex) row(i int) []float64 { return x.tableau[i*(x.columns+1):][:x.columns+1] }

// margin returns the most by which v beats all rivals at one belief, and that
// belief, which lasts until the next call. The margin is read from the rivals'
// mixture, so rounding in the tableau can only make it too large.
func (x *simplex) margin(v []float64, rivals []candidate) (margin float64, witness []float64) {
	x.belief = append(x.belief[:0], make([]float64, len(v))...)
	if len(rivals) == 0 {
		floats.AddConst(1/float64(len(v)), x.belief)
		return math.Inf(1), x.belief
	}
	scale := x.fill(v, rivals)
	for range pivotsPerVariable * (x.rows + x.columns) {
		if !x.pivot() {
			break
		}
	}
	total := x.readStrategies(rivals)
	if !(total > 0) {
		return scale, x.belief
	}
	margin = math.Inf(-1)
	for s, value := range v {
		margin = max(margin, value-x.mixture[s]/total)
	}
	return margin, x.belief
}

// fill sets up the game, and returns the largest difference between v and a rival.
func (x *simplex) fill(v []float64, rivals []candidate) (scale float64) {
	x.rows = len(v)
	x.columns = len(rivals)
	width := x.columns + 1
	size := (x.rows + 1) * width
	x.tableau = slices.Grow(x.tableau[:0], size)[:size]
	scale = math.SmallestNonzeroFloat64
	tableau := x.tableau
	for j := range rivals {
		for s, value := range rivals[j].values {
			lead := v[s] - value
			tableau[s*width+j] = lead
			if size := math.Abs(lead); size > scale {
				scale = size
			}
		}
	}
	for s := range x.rows {
		row := x.row(s)
		for j, lead := range row[:x.columns] {
			row[j] = lead/scale + 2
		}
		row[x.columns] = 1
	}
	costs := x.row(x.rows)
	for j := range costs {
		costs[j] = -1
	}
	variables := x.columns + x.rows
	basis := slices.Grow(x.basis[:0], variables)[:variables]
	for variable := range basis {
		basis[variable] = variable
	}
	x.basis = basis
	return scale
}

// pivot takes one step, and reports whether there was one to take.
func (x *simplex) pivot() bool {
	costs, side := x.row(x.rows), x.columns
	in, out := floats.MinIdx(costs[:side]), -1
	for s := range x.rows {
		row := x.row(s)
		if row[in] > leastPivot && (out < 0 || row[side]*x.row(out)[in] < x.row(out)[side]*row[in]) {
			out = s
		}
	}
	x.work += int64(len(x.tableau))
	if costs[in] > -leastGain || out < 0 {
		return false
	}
	pivotRow := x.row(out)
	inverse := 1 / pivotRow[in]
	pivotRow[in] = 1
	floats.Scale(inverse, pivotRow)
	for s := range x.rows + 1 {
		if s == out {
			continue
		}
		row := x.row(s)
		factor := row[in]
		row[in] = 0
		floats.AddScaled(row, -factor, pivotRow)
	}
	x.basis[in], x.basis[x.columns+out] = x.basis[x.columns+out], x.basis[in]
	return true
}

// readStrategies sets the belief, and the weighted sum of the rivals, and returns their total weight.
func (x *simplex) readStrategies(rivals []candidate) (total float64) {
	const trace = 1e-300 // keeps the belief's sum from being 0
	x.mixture = append(x.mixture[:0], make([]float64, x.rows)...)
	costs := x.row(x.rows)
	for i, variable := range x.basis {
		isColumn, isRival := i < x.columns, variable < x.columns
		if isColumn && !isRival {
			x.belief[variable-x.columns] = max(costs[i], 0)
		} else if !isColumn && isRival {
			weight := max(x.row(i - x.columns)[x.columns], 0)
			floats.AddScaled(x.mixture, weight, rivals[variable].values)
			total += weight
		}
	}
	floats.AddConst(trace, x.belief)
	floats.Scale(1/floats.Sum(x.belief), x.belief)
	return total
}
