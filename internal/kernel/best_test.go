package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The numbers are whole, so that every order of adding gives the same sums.
func TestBestAgreesWithItsPortableTwin(t *testing.T) {
	fastest := chosen
	defer func() { chosen = fastest }()
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 3 * LongLanes {
		chosen = instructions(trial) % (fastest + 1)
		n, winner := 1+r.IntN(9), trial/3
		table, rows, weights := make([]LongRow, n), make([]int32, n), make([]float32, n)
		for k := range n {
			rows[k] = r.Int32N(int32(n))
			weights[k] = float32(1 + r.IntN(9))
			for lane := range LongLanes {
				table[k][lane] = float32(-2 - r.IntN(100))
			}
			table[k][winner] = -1
			table[k][(winner+1)%LongLanes] = float32(math.Inf(-1))
		}
		var got, want LongRow
		bestGo(table, rows, weights, &want)
		if top := Best(table, rows, weights, &got); got != want || top != want[winner] {
			t.Fatalf("instructions %d give %v, the greatest of %v, and not lane %d of %v", chosen, top, got, winner, want)
		}
	}
}
