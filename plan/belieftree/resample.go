package belieftree

import (
	"math"

	"github.com/reckon/reckon"
)

// load makes t.belief the particles with which n is expanded.
func (t *tree[S, A, O]) load(n *node, r reckon.Rand) {
	if t.method == shared {
		t.splitAndThin(n, r)
		return
	}
	t.belief.Clear()
	for _, m := range t.members.Run(n.members, n.count) {
		s := t.states.At(n.states + m.index)
		for range s.copies {
			t.belief.Add(s.state, float64(m.weight)/float64(s.copies))
		}
	}
	// The design effect counts the particles that have been dropped, too.
	size := max(t.belief.Len(), int(n.stepped))
	if t.method == pft || size > t.particles || float64(size) > maxDesignEffect*t.belief.ESS() {
		t.belief.Resample(t.distribution(n), t.sampleSize(int(n.count)), &r)
	}
}

// splitAndThin loads n with as little noise as its number of particles allows
// (Fearnhead and Clifford, "On-line inference for hidden Markov models via particle
// filters", 2003). A heavy state keeps its weight, which it splits among copies, and
// only light ones are resampled.
func (t *tree[S, A, O]) splitAndThin(n *node, r reckon.Rand) {
	size, light := float64(t.sampleSize(int(n.count))), 1/float64(t.particles)
	t.belief.Clear()
	gathered := light * r.Float64()
	for _, m := range t.members.Run(n.members, n.count) {
		s, weight := t.states.At(n.states+m.index).state, float64(m.weight)
		if weight >= light {
			copies := max(1, int(weight*size))
			for range copies {
				t.belief.Add(s, weight/float64(copies))
			}
			continue
		}
		gathered += weight
		if gathered >= light {
			t.belief.Add(s, light)
			gathered -= light
		}
	}
	if t.belief.Len() == 0 { // by rounding, with one particle
		t.belief.Resample(t.distribution(n), 1, &r)
	}
}

// sampleSize is KLD sampling (Fox, "KLD-sampling: adaptive particle filters", 2001):
// the particles that hold a belief on so many bins as well as the fewest hold one on two.
func (t *tree[S, A, O]) sampleSize(bins int) int {
	// This is Wilson and Hilferty's 95th percentile of χ².
	chiSquared := func(degrees float64) float64 {
		const z = 1.645
		v := 2 / (9 * degrees)
		root := 1 - v + z*math.Sqrt(v)
		return degrees * root * root * root
	}
	size := float64(t.minParticles) * chiSquared(float64(max(1, bins-1))) / chiSquared(1)
	return min(t.particles, int(math.Round(size)))
}
