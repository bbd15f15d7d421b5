package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// plan is an alpha vector of the exact solver.
type plan struct {
	action  int
	values  []float64
	witness []float64 // a belief at which it is best
}

// pruner removes the vectors that are best nowhere, by Lark's filter.
type pruner struct {
	tolerance float64
	// The simplex method's scratch memory.
	tableau, belief, mixture []float64
	basis                    []int
}

// prune returns the plans that are needed, and the most value that is lost at
// any belief without the rest. It reorders plans. If ctx ends, the result is void.
func (p *pruner) prune(ctx context.Context, plans []plan) (kept []plan, lost float64) {
	for len(plans) > 0 && ctx.Err() == nil {
		last := len(plans) - 1
		v := plans[last].values
		if slices.ContainsFunc(kept, func(k plan) bool { return dominates(k.values, v) }) {
			plans = plans[:last]
			continue
		}
		margin, witness := p.margin(v, kept)
		if margin <= p.tolerance {
			plans, lost = plans[:last], max(lost, margin)
			continue
		}
		best, top := last, math.Inf(-1)
		for i, other := range plans {
			if value := floats.Dot(other.values, witness); value > top || value == top && slices.Compare(other.values, plans[best].values) > 0 {
				best, top = i, value
			}
		}
		plans[best].witness = slices.Clone(witness)
		kept = append(kept, plans[best])
		plans[best], plans = plans[last], plans[:last]
	}
	return kept, lost
}

func dominates(a, b []float64) bool {
	for s, v := range a {
		if v < b[s] {
			return false
		}
	}
	return true
}

// margin returns the most by which v beats all others at one belief, and that
// belief, which lasts until the next call.
//
// This is a matrix game between a state and a rival vector, solved by the
// simplex method on a condensed tableau. The margin is read from the rivals'
// mixture, so rounding in the tableau can only make it too large.
func (p *pruner) margin(v []float64, others []plan) (margin float64, witness []float64) {
	rows, columns := len(v), len(others)
	p.belief = append(p.belief[:0], make([]float64, rows)...)
	if columns == 0 {
		floats.AddConst(1/float64(rows), p.belief)
		return math.Inf(1), p.belief
	}
	width, scale := columns+1, math.SmallestNonzeroFloat64
	p.tableau = slices.Grow(p.tableau[:0], (rows+1)*width)[:(rows+1)*width]
	row := func(i int) []float64 { return p.tableau[i*width:][:width] }
	for j, other := range others {
		for s, value := range other.values {
			p.tableau[s*width+j] = v[s] - value
			scale = max(scale, math.Abs(v[s]-value))
		}
	}
	for s := range rows {
		r := row(s)
		for j := range columns {
			r[j] = r[j]/scale + 2
		}
		r[columns] = 1
	}
	// The variables are the rivals, and then the states' slacks. basis names
	// that of each column, and then that of each row.
	costs := row(rows)
	p.basis = p.basis[:0]
	for j := range columns + rows {
		p.basis, costs[min(j, columns)] = append(p.basis, j), -1
	}
	for range 20 * (rows + columns) {
		in, out := floats.MinIdx(costs[:columns]), -1
		for s := range rows {
			if r := row(s); r[in] > 1e-13 && (out < 0 || r[columns]*row(out)[in] < row(out)[columns]*r[in]) {
				out = s
			}
		}
		if costs[in] > -1e-15 || out < 0 {
			break
		}
		pivot, inverse := row(out), 1/row(out)[in]
		pivot[in] = 1
		floats.Scale(inverse, pivot)
		for s := range rows + 1 {
			if r := row(s); s != out {
				factor := r[in]
				r[in] = 0
				floats.AddScaled(r, -factor, pivot)
			}
		}
		p.basis[in], p.basis[columns+out] = p.basis[columns+out], p.basis[in]
	}

	p.mixture = append(p.mixture[:0], make([]float64, rows)...)
	total := 0.0
	for i, variable := range p.basis {
		if i < columns && variable >= columns {
			p.belief[variable-columns] = max(costs[i], 0)
		} else if i >= columns && variable < columns {
			share := max(row(i - columns)[columns], 0)
			floats.AddScaled(p.mixture, share, others[variable].values)
			total += share
		}
	}
	floats.AddConst(1e-300, p.belief)
	floats.Scale(1/floats.Sum(p.belief), p.belief)
	if !(total > 0) {
		return scale, p.belief
	}
	margin = math.Inf(-1)
	for s, value := range v {
		margin = max(margin, value-p.mixture[s]/total)
	}
	return margin, p.belief
}
