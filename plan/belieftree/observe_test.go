package belieftree

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/classic"
)

// A function that is linear in the belief then has the same mean before and after an
// observation, however few are sampled and however sharp they are.
func TestChildrenAverageToTheirParent(t *testing.T) {
	testkit.Property(t, 50, func(t *testing.T, r *reckon.Rand) {
		c := settings{method: shared, minParticles: 10, particles: 60, observations: 1 + r.IntN(8), delta: r.Float64()}
		tree, want := newTree(sim.New(classic.LightDark(), nil), c, math.MaxInt), map[int]float64{}
		d := reckon.Decision[int, int]{}
		for range 1 + r.IntN(40) {
			d.Belief.States = append(d.Belief.States, r.IntN(20))
		}
		tree.plant(d, *r)
		tree.load(tree.root, *r)
		for i, s := range tree.belief.Distribution().States {
			want[s+1] += tree.belief.Distribution().P(i)
		}
		tree.step([]int{1}, *r)
		tree.collect(0)
		tree.storeStates()
		tree.branch(1, r.Float64())
		for i, s := range tree.next.states {
			got := 0.0
			for j, chance := range tree.next.chances {
				got += chance * tree.next.row(j)[i]
			}
			testkit.Near(t, "a state's weight", got, want[s], 1e-9)
		}
	})
}
