package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryKernelAgreesWithItsPortableTwin(t *testing.T) {
	best := chosen
	defer func() { chosen = best }()
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 900 {
		chosen = instructions(trial) % (best + 1)
		n, lanes := Unroll*(1+r.IntN(9)), 1+r.IntN(Lanes)
		tile, table, rows, weights, exact := make([]Row, n), make([]Wide, n), make([]int32, n), make([]float32, n), make([]float64, n)
		for k := range n {
			rows[k], weights[k], exact[k] = r.Int32N(int32(n)), r.Float32(), r.Float64()
			for lane := range Lanes {
				tile[k][lane], table[k][lane/2] = r.Float32(), r.Float64()
			}
		}
		var dots, plainDots, peaks, plainPeaks Row
		var mix, plainMix Wide
		limit := float32(n) / 4
		if Dots(tile, rows, weights, lanes, limit, &dots) != dotsGo(tile, rows, weights, lanes, limit, &plainDots) {
			t.Fatalf("instructions %d: other lanes are above the limit", chosen)
		}
		Mix(table, rows, exact, &mix)
		mixGo(table, rows, exact, &plainMix)
		ends := []int32{1, 2 + r.Int32N(int32(n-2)), int32(n)}
		maxima, plainMaxima := []float64{0.5, 0, -1}, []float64{0.5, 0, -1}
		Maxima(table, rows, exact, ends, maxima)
		maximaGo(table, rows, exact, ends, plainMaxima)
		if !slices.EqualFunc(maxima, plainMaxima, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Fatalf("instructions %d give the maxima %v, not %v", chosen, maxima, plainMaxima)
		}
		below := Peaks(tile, rows, weights, lanes, 0.7, &peaks)
		if below != peaksGo(tile, rows, weights, lanes, 0.7, &plainPeaks) {
			t.Fatalf("instructions %d: other lanes are below the limit", chosen)
		}
		for lane := range lanes {
			if math.Abs(float64(dots[lane]-plainDots[lane])) > 1e-4 || math.Abs(mix[lane/2]-plainMix[lane/2]) > 1e-12 ||
				below>>lane&1 == 1 && peaks[lane] != plainPeaks[lane] {
				t.Fatalf("instructions %d differ in lane %d", chosen, lane)
			}
		}
	}
}
