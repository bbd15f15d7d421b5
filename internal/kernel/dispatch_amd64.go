//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var chosen = func() instructions {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return avx512
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return avx2
	}
	return portable
}()

// Dots sets each of the first lanes of out to Σ weights[k]·tile[rows[k]], and
// returns a bit for each of them that is above the limit.
func Dots(tile []Row, rows []int32, weights []float32, lanes int, limit float32, out *Row) (above uint32) {
	switch chosen {
	case avx512:
		return dotsAVX512(&tile[0], &rows[0], &weights[0], len(rows), limit, out) & (1<<lanes - 1)
	case avx2:
		return dotsAVX2(&tile[0], &rows[0], &weights[0], len(rows), limit, out) & (1<<lanes - 1)
	}
	return dotsGo(tile, rows, weights, lanes, limit, out)
}

// Peaks returns a bit for each of the first lanes in which the largest
// tile[k]·weights[states[k]] is below the limit, and sets those lanes of out to
// it. It stops as soon as no lane can be. No number may be negative.
func Peaks(tile []Row, states []int32, weights []float32, lanes int, limit float32, out *Row) (below uint32) {
	switch chosen {
	case avx512:
		return peaksAVX512(&tile[0], &states[0], &weights[0], len(states), limit, out) & (1<<lanes - 1)
	case avx2:
		return peaksAVX2(&tile[0], &states[0], &weights[0], len(states), limit, out) & (1<<lanes - 1)
	}
	return peaksGo(tile, states, weights, lanes, limit, out)
}

// Mix sets out to Σ weights[k]·table[rows[k]], over at least one row.
func Mix(table []Wide, rows []int32, weights []float64, out *Wide) {
	switch chosen {
	case avx512:
		mixAVX512(&table[0], &rows[0], &weights[0], len(rows), out)
	case avx2:
		mixAVX2(&table[0], &rows[0], &weights[0], len(rows), out)
	default:
		mixGo(table, rows, weights, out)
	}
}

// Maxima mixes groups of rows, as Mix does, and raises each out[i] to the largest lane of
// the group that ends at ends[i]. There is at least one group, and none is empty.
func Maxima(table []Wide, rows []int32, weights []float64, ends []int32, out []float64) {
	switch chosen {
	case avx512:
		maximaAVX512(&table[0], &rows[0], &weights[0], &ends[0], len(ends), &out[0])
	case avx2:
		maximaAVX2(&table[0], &rows[0], &weights[0], &ends[0], len(ends), &out[0])
	default:
		maximaGo(table, rows, weights, ends, out)
	}
}

// Combine sets dst to scale times the sum of the rows, each times its weight,
// and returns the sum of dst. Its rows are too short to gain from AVX-512.
func Combine(dst, weights, rows []float32, scale float32) float32 {
	if chosen == portable {
		return combineGo(dst, weights, rows, scale)
	}
	return combineAVX2(&dst[0], &weights[0], &rows[0], len(weights), len(dst), scale)
}

// Accumulate adds to each of the rows its weight times scale times row.
func Accumulate(rows, weights, row []float32, scale float32) {
	if chosen == portable {
		accumulateGo(rows, weights, row, scale)
	} else {
		accumulateAVX2(&rows[0], &weights[0], &row[0], len(weights), len(row), scale)
	}
}
