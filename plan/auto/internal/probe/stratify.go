package probe

import (
	"math/bits"

	"github.com/reckon/reckon"
)

// Strata is a sequence of random streams whose first two numbers cover the unit
// square as Sobol's sequence does. A model that picks an outcome with one draw then
// shows its probabilities with an error of 1/n after n steps, not 1/√n.
type Strata struct {
	streams []reckon.Rand
	rest    reckon.Rand
}

// NewStrata sorts forks of r by their first two numbers into a grid of 256 × 256,
// whose cells are the first points of Sobol's sequence.
func NewStrata(r reckon.Rand) *Strata {
	const cells = 1 << 16
	grid, filled := make([]reckon.Rand, cells), make([]bool, cells)
	for key, left := uint64(0), cells; left > 0; key++ {
		stream := r.Fork(key)
		trial := stream
		if cell := trial.Uint64()>>56<<8 | trial.Uint64()>>56; !filled[cell] {
			grid[cell] = stream
			filled[cell] = true
			left--
		}
	}
	shift := r.Uint64() // a random digital shift keeps every prefix unbiased
	s := &Strata{streams: make([]reckon.Rand, cells), rest: r}
	for i := range s.streams {
		x, y := sobol(uint16(i))
		s.streams[i] = grid[(x>>8<<8|y>>8)^uint16(shift)]
	}
	return s
}

// sobol returns the i'th point, as two binary fractions.
func sobol(i uint16) (x, y uint16) {
	x = bits.Reverse16(i)
	for direction := uint16(1 << 15); i != 0; i >>= 1 {
		if i&1 == 1 {
			y ^= direction
		}
		direction ^= direction >> 1
	}
	return x, y
}

// At returns the i'th stream. Past the grid they are merely independent.
func (s *Strata) At(i int) reckon.Rand {
	if i < len(s.streams) {
		return s.streams[i]
	}
	return s.rest.Fork(uint64(i))
}
