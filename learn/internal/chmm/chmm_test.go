package chmm

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

// Summing over every path of clones gives the likelihood and the counts by their definitions.
func TestExpectationAgreesWithEnumeration(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, r *reckon.Rand) {
		clones, steps := []int32{1, 2, 3}, make([]Step, 7)
		for i := range steps {
			steps[i] = Step{int32(r.IntN(2)), int32(r.IntN(3))}
		}
		steps[0].Action, steps[4].Action = -1, -1
		tr := newTrainer(steps, clones)
		tr.randomise(r)
		tr.maximise()

		counts, total := make([]float64, len(tr.Counts)), 0.0
		var walk func(i int, clone int32, p float64, used []int32)
		walk = func(i int, clone int32, p float64, used []int32) {
			if i == len(steps) {
				for _, at := range used {
					counts[at] += p
				}
				total += p
				return
			}
			for next, m := int32(0), tr.moves[i]; next < m.clones; next++ {
				if at := m.block + clone*m.stride + next; m.block < 0 {
					walk(i+1, next, p/float64(m.clones), used)
				} else {
					walk(i+1, next, p*float64(tr.forward[at]), append(used, at))
				}
			}
		}
		walk(0, 0, 1, nil)
		testkit.Near(t, "the log likelihood", tr.expect(), math.Log(total), 1e-5)
		for i, count := range counts {
			testkit.Near(t, "a count", float64(tr.Counts[i]), count/total, 1e-5)
		}
	})
}

// room is a random walk on a 6×8 floor whose tiles have four colours.
func room(n int) (steps []Step) {
	r := reckon.NewRand(1)
	var tiles [6][8]int32
	for i := range 48 {
		tiles[i/8][i%8] = int32(r.IntN(4))
	}
	for x, y := 0, 0; len(steps) < n; {
		a := r.IntN(4)
		x, y = max(0, min(x+[]int{-1, 1, 0, 0}[a], 5)), max(0, min(y+[]int{0, 0, -1, 1}[a], 7))
		steps = append(steps, Step{int32(a), tiles[x][y]})
	}
	return steps
}

func TestTrainingFindsTheHiddenFloor(t *testing.T) {
	steps := room(10_000)
	_, history := Train(t.Context(), steps, Config{Clones: []int32{40, 40, 40, 40}, Iterations: 150})
	for i := 1; i < len(history); i++ {
		if history[i] < history[i-1]-1 { // the pseudocount may cost a little
			t.Fatalf("iteration %d lowered the log likelihood from %v to %v", i, history[i-1], history[i])
		}
	}
	if bits := -history[len(history)-1] / math.Ln2 / float64(len(steps)); bits > 0.2 {
		t.Errorf("%v bits a step remain of 2", bits)
	}
}

// With 4 symbols and 4 actions, as CSCG is timed.
func BenchmarkBaumWelch(b *testing.B) {
	const iterations = 50
	steps := room(10_000)
	for _, clones := range []int32{10, 20, 70} {
		b.Run(fmt.Sprint("states=", 4*clones), func(b *testing.B) {
			for b.Loop() {
				Train(b.Context(), steps, Config{Clones: slices.Repeat([]int32{clones}, 4), Iterations: iterations})
			}
			b.ReportMetric(float64(b.N*iterations*len(steps))/b.Elapsed().Seconds(), "steps·iterations/s")
		})
	}
}
