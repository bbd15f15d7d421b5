//go:build !purego

package kernel

// Best sets out to Σ weights[k]·table[rows[k]], over at least one row, and returns
// its greatest lane. No sum may be NaN.
func Best(table []LongRow, rows []int32, weights []float32, out *LongRow) float32 {
	switch chosen {
	case avx512:
		return bestAVX512(&table[0], &rows[0], &weights[0], len(rows), out)
	case avx2:
		return bestAVX2(&table[0], &rows[0], &weights[0], len(rows), out)
	}
	return bestGo(table, rows, weights, out)
}
