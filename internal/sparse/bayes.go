package sparse

import (
	"math/bits"
	"slices"

	"github.com/reckon/reckon"
)

// Bayes is the exact Bayes filter's step over numbered states. Add, Spread and
// Predict accumulate the distribution after an action, Posterior weighs that by
// an observation, and Clear makes ready for the next step. Each takes time in
// proportion to the states that are possible. It is for one thread.
type Bayes struct {
	mass    []float64 // by state
	reached []int32   // the states with mass, in the order in which they got it
	bitmap  []uint64  // for sorting; all zero between calls
}

// NewBayes returns a Bayes, with no mass, for so many states.
func NewBayes(states int) *Bayes {
	return &Bayes{mass: make([]float64, states), bitmap: make([]uint64, states/64+1)}
}

// Add gives state s more mass.
func (b *Bayes) Add(s int, mass float64) {
	if b.mass[s] == 0 && mass > 0 {
		b.reached = append(b.reached, int32(s))
	}
	b.mass[s] += mass
}

// Spread shares out one state's mass by its row of transitions.
func (b *Bayes) Spread(mass float64, row Row) {
	b.reached = spread(b.mass, b.reached, mass, row)
}

// Predict spreads each state of a belief by its row of a transition matrix.
func (b *Bayes) Predict(belief Row, transition *Matrix) {
	mass, reached := b.mass, b.reached
	for k, s := range belief.Index {
		reached = spread(mass, reached, belief.P[k], transition.Row(int(s)))
	}
	b.reached = reached
}

// spread takes a Bayes's slices as arguments, so that a loop can keep them in registers.
func spread(mass []float64, reached []int32, p float64, row Row) []int32 {
	for k, next := range row.Index {
		share := p * row.P[k]
		if mass[next] == 0 && share > 0 {
			reached = append(reached, next)
		}
		mass[next] += share
	}
	return reached
}

// Posterior returns the accumulated states, each weighted by its likelihood, in
// buf's memory. If none has any weight, the Total is 0.
func (b *Bayes) Posterior(buf reckon.Distribution[int], likelihood func(s int) float64) reckon.Distribution[int] {
	d := reckon.Distribution[int]{States: buf.States[:0], Weights: buf.Weights[:0]}
	for _, s := range b.reached {
		if weight := b.mass[s] * likelihood(int(s)); weight > 0 {
			d.States = append(d.States, int(s))
			d.Weights = append(d.Weights, weight)
			d.Total += weight
		}
	}
	return d
}

// Clear takes all mass away.
func (b *Bayes) Clear() {
	for _, s := range b.reached {
		b.mass[s] = 0
	}
	b.reached = b.reached[:0]
}

// sort puts the reached states in order, in linear time.
func (b *Bayes) sort() {
	if slices.IsSorted(b.reached) {
		return
	}
	least, most := b.reached[0], b.reached[0]
	for _, s := range b.reached {
		b.bitmap[uint32(s)/64] |= 1 << (uint32(s) % 64)
		least, most = min(least, s), max(most, s)
	}
	sorted := b.reached[:0]
	for word := least / 64; word <= most/64; word++ {
		for set := b.bitmap[word]; set != 0; set = withoutLowestBit(set) {
			sorted = append(sorted, 64*word+int32(bits.TrailingZeros64(set)))
		}
		b.bitmap[word] = 0
	}
}

func withoutLowestBit(set uint64) uint64 { return set & (set - 1) }
