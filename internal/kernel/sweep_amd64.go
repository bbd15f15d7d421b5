//go:build !purego

package kernel

// Sweep makes the first n moves, of at least one, by testing each against every
// wall. It returns a bit for each move that it leaves to the caller, because the
// disc grazes a wall or meets two at once.
func Sweep(s *Scene, m *Moves, n int) (unsettled uint64) {
	switch chosen {
	case avx512:
		return sweepAVX512(s, m, n) & firstBits(n)
	case avx2:
		return sweepAVX2(s, m, n) & firstBits(n)
	}
	return sweepGo(s, m, n)
}

// Classify returns a bit for each of the first n contacts that is 0, and for each that is 1.
func Classify(contacts *[BlockSize]int64, n int) (zeros, ones uint64) {
	switch chosen {
	case avx512:
		zeros, ones = classifyAVX512(contacts)
	case avx2:
		zeros, ones = classifyAVX2(contacts)
	default:
		return classifyGo(contacts, n)
	}
	return zeros & firstBits(n), ones & firstBits(n)
}

// Perturb sets dst to a perturbation of each noise.
func Perturb(dst *[BlockSize]float64, noise *[BlockSize]int32, p *Perturbation) {
	switch chosen {
	case avx512:
		perturbAVX512(dst, noise, p)
	case avx2:
		perturbAVX2(dst, noise, p)
	default:
		perturbGo(dst, noise, p)
	}
}

//go:noescape
func perturbAVX2(dst *[BlockSize]float64, noise *[BlockSize]int32, p *Perturbation)

//go:noescape
func perturbAVX512(dst *[BlockSize]float64, noise *[BlockSize]int32, p *Perturbation)

//go:noescape
func classifyAVX2(contacts *[BlockSize]int64) (zeros, ones uint64)

//go:noescape
func classifyAVX512(contacts *[BlockSize]int64) (zeros, ones uint64)

//go:noescape
func sweepAVX2(scene *Scene, moves *Moves, n int) uint64

//go:noescape
func sweepAVX512(scene *Scene, moves *Moves, n int) uint64
