package probe_test

import (
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/world/classic"
)

// A random walk seldom samples a good rock, which is all that shows them to be flags.
func TestRocksAreFoundToBeFlagsInAnyLayout(t *testing.T) {
	for layout := range uint64(40) {
		p := testkit.Must(probe.New(testkit.Must(classic.RockSimulator(15, 15, layout)), reckon.NewRand(layout), 1))
		if n := p.StateSpace.Dimension(); n != 2+15 {
			t.Errorf("layout %d has %d dimensions", layout, n)
		}
	}
}
