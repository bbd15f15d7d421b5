package tabular_test

import (
	"testing"

	"github.com/reckon/reckon/internal/testkit"
)

// Evenly spaced throws give each outcome its share.
func TestStepAllHasTheModelsProbabilities(t *testing.T) {
	const n = 1 << 14
	throws, ids, states, next, seen := make([]uint32, n), make([]int32, n), make([]int, n), make([]int, n), make([]int, n)
	for seed := range uint64(50) {
		for i := range n {
			throws[i], ids[i] = uint32(i)<<18, int32(i)
		}
		d, counts := testkit.RandomDense(seed), map[[2]int]float64{}
		left, reward := d.Model().StepAll(states, 0, throws, ids, next, seen, ids)
		testkit.Near(t, "the reward", reward/n, d.R[0][0], 1e-9)
		for i := range left {
			counts[[2]int{next[i], seen[i]}]++
		}
		for to, p := range d.T[0][0] {
			if d.Terminal[to] {
				p = 0
			}
			for o, q := range d.O[0][to] {
				testkit.Near(t, "a share", counts[[2]int{to, o}]/n, p*q, 1e-3)
			}
		}
	}
}
