//go:build !amd64 || purego

package chmm

func combine(dst, weights, rows []float32, scale float32) float32 {
	return combineGo(dst, weights, rows, scale)
}

func accumulate(rows, weights, row []float32, scale float32) { accumulateGo(rows, weights, row, scale) }
