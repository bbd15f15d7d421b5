package forward_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/forward"
	"github.com/reckon/reckon/tabular"
)

func TestValuesAreThoseOfExpectimax(t *testing.T) {
	for seed := range uint64(100) {
		d, depth := testkit.RandomDense(seed), 1+int(seed%4)
		p := testkit.Must(forward.New(d.Model(), forward.Config{Depth: depth}))
		choice := p.Plan(t.Context(), reckon.Decision[int, int]{Belief: tabular.NewBelief(d.Model()).Distribution()})
		for a := range d.T {
			testkit.Near(t, "an action's value", choice.Values[a].Value, d.Q(d.Start, a, depth), 1e-9)
		}
	}
}
