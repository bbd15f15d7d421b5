// Package tile holds alpha vectors in single precision, laid out so that one
// pass over a sparse belief gives its dot product with [kernel.Lanes] of them.
package tile

import "github.com/reckon/reckon/internal/kernel"

// Tile holds up to [kernel.Lanes] vectors, each in a lane: t[s][lane] is a value
// in state s. Make one with a row for each state.
type Tile []kernel.Row

// Set makes values the vector in a lane.
func (t Tile) Set(lane int, values []float32) {
	for s, v := range values {
		t[s][lane] = v
	}
}

// Copy makes the vector in a lane that of another tile's lane.
func (t Tile) Copy(lane int, from Tile, fromLane int) {
	for s := range t {
		t[s][lane] = from[s][fromLane]
	}
}

// Dots sets the first lanes of out to the values of their vectors at b, which
// must be padded and not empty.
func (t Tile) Dots(b *Belief, lanes int, out *kernel.Row) {
	t.Above(b, lanes, 0, out)
}

// Above is Dots, and returns a bit for each of those lanes whose value is above a limit.
func (t Tile) Above(b *Belief, lanes int, limit float32, out *kernel.Row) uint32 {
	return kernel.Dots(t, b.States, b.Weights, lanes, limit, out)
}

// Belief is a weighted list of a tile's states. It need not be normalised.
type Belief struct {
	States  []int32
	Weights []float32
}

// Clear empties b.
func (b *Belief) Clear() {
	b.States = b.States[:0]
	b.Weights = b.Weights[:0]
}

// Add appends a state.
func (b *Belief) Add(s int32, weight float32) {
	b.States = append(b.States, s)
	b.Weights = append(b.Weights, weight)
}

// Pad appends entries of no weight, until the kernels can take b.
func (b *Belief) Pad() {
	for len(b.States)%kernel.Unroll != 0 {
		b.Add(0, 0)
	}
}

// Padded returns the length of a padded list of n states.
func Padded(n int) int { return (n + kernel.Unroll - 1) / kernel.Unroll * kernel.Unroll }
