package search

import (
	"slices"
	"testing"

	"github.com/reckon/reckon"
)

func TestArenaKeepsRunsApartAndWhole(t *testing.T) {
	var arena Arena[int]
	r := reckon.NewRand(1)
	for _, longest := range []int{3, 700, 20, 5000} {
		arena.Reset(longest)
		var runs [][2]int32
		for i := range 500 {
			n := r.IntN(longest + 1)
			runs = append(runs, [2]int32{arena.Alloc(n), int32(n)})
			copy(arena.Run(runs[i][0], runs[i][1]), slices.Repeat([]int{i}, n))
		}
		for i, run := range runs {
			if run[0] == 0 || !slices.Equal(arena.Run(run[0], run[1]), slices.Repeat([]int{i}, int(run[1]))) {
				t.Fatalf("run %d, of %d at %d, was overwritten", i, run[1], run[0])
			}
		}
	}
}
