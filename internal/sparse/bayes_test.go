package sparse_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/internal/testkit"
)

func TestBayesAgreesWithDenseTables(t *testing.T) {
	for seed := range uint64(100) {
		dense := testkit.RandomDense(seed)
		dense.Terminal = nil
		m, bayes := dense.Model(), sparse.NewBayes(len(dense.Start))
		for o := range dense.O[0][0] {
			bayes.Clear()
			for s, p := range dense.Start {
				bayes.Spread(p, m.Transition(s, 0))
			}
			got := bayes.Posterior(reckon.Distribution[int]{}, func(s int) float64 { return dense.O[0][s][o] })
			want, total := dense.Posterior(dense.Start, 0, o)
			testkit.Near(t, "the observation's probability", got.Total, total, 1e-12)
			for i, s := range got.States {
				testkit.Near(t, "a state's weight", got.Weights[i], want[s], 1e-12)
			}
		}
	}
}
