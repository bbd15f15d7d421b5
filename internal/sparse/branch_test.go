package sparse_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/testkit"
)

// The Brancher has short cuts for certain transitions that keep the states' order, and for
// states that allow the same observations. These models take each, and give each up half way.
func TestBranchesAgreeWithDenseTables(t *testing.T) {
	for seed := range uint64(400) {
		dense, r := testkit.RandomDense(seed), reckon.NewRand(seed)
		dense.Terminal = nil
		states, observations := len(dense.Start), len(dense.O[0][0])
		for s := range states {
			if next := []int{s, r.IntN(states), sparse.Missing}[seed%3]; next != sparse.Missing {
				dense.T[0][s] = make([]float64, states)
				dense.T[0][s][next] = 1
			}
			if seed%2 == 0 {
				for o, p := range dense.O[0][s] {
					dense.O[0][s][o] = (p + 1/float64(observations)) / 2
				}
			}
		}
		m := dense.Model()
		_, branches := sparse.NewBrancher(m.Tables()).Branches(m.Start(), 0)
		total := 0.0
		for _, b := range branches {
			want, chance := dense.Posterior(dense.Start, 0, b.Observation)
			testkit.Near(t, "a branch's probability", b.P, chance, 1e-12)
			for s, weight := range want {
				testkit.Near(t, "a state's probability", b.Belief.At(s), weight/chance, 1e-12)
			}
			total += b.P
		}
		testkit.Near(t, "the probability of all branches", total, 1, 1e-12)
	}
}
