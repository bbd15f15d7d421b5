//go:build !purego

package chmm

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func combine(dst, weights, rows []float32, scale float32) float32 {
	if vector {
		return combineAVX2(&dst[0], &weights[0], &rows[0], len(weights), len(dst), scale)
	}
	return combineGo(dst, weights, rows, scale)
}

func accumulate(rows, weights, row []float32, scale float32) {
	if vector {
		accumulateAVX2(&rows[0], &weights[0], &row[0], len(weights), len(row), scale)
	} else {
		accumulateGo(rows, weights, row, scale)
	}
}
