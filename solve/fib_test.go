package solve_test

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/solve"
)

// plainFIB is the fast informed bound on dense tables, by action and state, run far past convergence.
func plainFIB(d testkit.Dense) [][]float64 {
	q := slices.Repeat([][]float64{make([]float64, len(d.Start))}, len(d.T))
	for range 60 {
		next := make([][]float64, len(q))
		for a := range next {
			next[a] = make([]float64, len(d.Start))
			for s := range next[a] {
				if !d.Terminal[s] {
					next[a][s] = d.R[a][s] + d.Discount*informed(d, q, s, a)
				}
			}
		}
		q = next
	}
	return q
}

func informed(d testkit.Dense, q [][]float64, s, a int) (total float64) {
	for o := range d.O[a][0] {
		best := math.Inf(-1)
		for _, values := range q {
			sum := 0.0
			for to, p := range d.T[a][s] {
				sum += p * d.O[a][to][o] * values[to]
			}
			best = max(best, sum)
		}
		total += best
	}
	return total
}

// Each added action senses as some action does, and moves and pays as the one before it
// does, or as some other. Past eight actions, a state's values take a second line.
func TestFIBAgreesWithItsPlainTwin(t *testing.T) {
	for seed := range uint64(60) {
		d := testkit.RandomDense(seed)
		d.Discount = 0.6
		for i := range int(seed % 12) {
			like := []int{len(d.T) - 1, i}[i%2]
			d.T = append(d.T, d.T[like])
			d.R = append(d.R, d.R[like])
			d.O = append(d.O, d.O[i])
		}
		r := testkit.Must(solve.FIB(t.Context(), d.Model(), solve.Options{Precision: 1e-9}))
		want := plainFIB(d)
		for _, v := range r.Policy.Vectors() {
			for s, value := range v.Values {
				testkit.Near(t, "an action's value", value, want[v.Action][s], 1e-8)
			}
		}
	}
}
