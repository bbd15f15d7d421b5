package probe

import (
	"testing"

	"github.com/reckon/reckon"
)

func TestEveryPrefixOfTheStrataIsEven(t *testing.T) {
	strata := NewStrata(reckon.NewRand(1))
	for _, side := range []int{2, 16, 64} {
		taken := map[[2]int]bool{}
		for i := range side * side {
			r := strata.At(i)
			taken[[2]int{r.IntN(side), r.IntN(side)}] = true
		}
		if len(taken) != side*side {
			t.Errorf("the first streams fill %d cells of a grid of %d × %[2]d", len(taken), side)
		}
	}
}
