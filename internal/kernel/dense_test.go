package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
)

func TestDenseKernelsAgreeWithTheirTwins(t *testing.T) {
	r := reckon.NewRand(1)
	random := func(n int) (xs []float32) {
		for range n {
			xs = append(xs, float32(r.Float64()))
		}
		return xs
	}
	for range 100 {
		n, width := 1+r.IntN(20), Stride*(1+r.IntN(12))
		weights, rows, row := random(n), random(n*width+1), random(width+1) // the last of each is past the end
		twinRows, twinRow := slices.Clone(rows), slices.Clone(row)
		Accumulate(rows[:n*width], weights, row[:width], 0.5)
		accumulateGo(twinRows[:n*width], weights, twinRow[:width], 0.5)
		sum, twinSum := Combine(row[:width], weights, rows[:n*width], 3), combineGo(twinRow[:width], weights, twinRows[:n*width], 3)
		if !slices.EqualFunc(slices.Concat(rows, row, []float32{sum}), slices.Concat(twinRows, twinRow, []float32{twinSum}), func(a, b float32) bool {
			return math.Abs(float64(a-b)) <= 1e-5*float64(b)
		}) {
			t.Fatalf("they differ on %d rows of %d", n, width)
		}
	}
}
