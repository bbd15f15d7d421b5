package reckon

import (
	"math/bits"
	"math/rand/v2"
)

// Rand is a SplitMix64 generator: eight bytes, so that copying one saves a
// stream and seeding one costs nothing. The zero value is ready to use, and a
// *Rand is a [rand.Source]. It is not safe for concurrent use.
//
// A Rand whose address is passed to a [Model] escapes to the heap, so a hot
// loop keeps it in a struct rather than in a local variable.
type Rand struct{ state uint64 }

const golden = 0x9e3779b97f4a7c15 // 2⁶⁴/φ, SplitMix64's increment

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// NewRand returns the generator for a seed. Nearby seeds give unrelated streams.
func NewRand(seed uint64) Rand { return Rand{mix(seed)} }

// Fork returns an independent stream that depends only on r's present state
// and on key. It does not advance r.
func (r Rand) Fork(key uint64) Rand {
	// Another multiplier than golden keeps forks apart from r's own output.
	return Rand{mix(r.state ^ (key+1)*0xd1342543de82ef95)}
}

// Uint64 returns 64 uniform bits.
func (r *Rand) Uint64() uint64 {
	r.state += golden
	return mix(r.state)
}

// Float64 returns a uniform number in [0, 1).
func (r *Rand) Float64() float64 { return float64(int64(r.Uint64()>>11)) * 0x1p-53 }

// IntN returns a uniform integer in [0, n), with a bias below n/2⁶⁴. n must be
// positive.
func (r *Rand) IntN(n int) int {
	hi, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(hi)
}

// NormFloat64 returns a standard normal number.
func (r *Rand) NormFloat64() float64 { return rand.New(r).NormFloat64() }
