package reckon_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
)

// These are the first outputs of the reference SplitMix64 from state 0.
func TestRandIsSplitMix64(t *testing.T) {
	var r reckon.Rand
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if got := r.Uint64(); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}

func TestStreamsDoNotOverlap(t *testing.T) {
	seen := map[uint64]bool{}
	draw := func(r reckon.Rand) {
		for range 20 {
			x := r.Uint64()
			if seen[x] {
				t.Fatalf("%#x came twice", x)
			}
			seen[x] = true
		}
	}
	for seed := range uint64(20) {
		r := reckon.NewRand(seed)
		draw(r)
		for i := range uint64(20) {
			draw(r.Fork(i))
			for j := range uint64(20) {
				draw(r.Fork(i).Fork(j))
			}
		}
	}
}

func TestRandMoments(t *testing.T) {
	const n = 200_000
	r := reckon.NewRand(1)
	var uniform, die, normal, squares, product float64
	for i := range uint64(n) {
		z, a, b := r.NormFloat64(), r.Fork(i), r.Fork(i+1)
		uniform, die, normal, squares = uniform+r.Float64(), die+float64(r.IntN(6)), normal+z, squares+z*z
		product += a.Float64() * b.Float64()
	}
	testkit.Near(t, "the mean of Float64", uniform/n, 0.5, 0.003)
	testkit.Near(t, "the mean of IntN(6)", die/n, 2.5, 0.02)
	testkit.Near(t, "the mean of NormFloat64", normal/n, 0, 0.01)
	testkit.Near(t, "the variance of NormFloat64", squares/n, 1, 0.015)
	testkit.Near(t, "the mean product of neighbouring forks", product/n, 0.25, 0.003)
}

func TestDrawIsSystematic(t *testing.T) {
	testkit.Property(t, 200, func(t *testing.T, r *reckon.Rand) {
		scale := []float64{1, 1e-310, 1e300}[r.IntN(3)]
		var d reckon.Distribution[int]
		for i := range 1 + r.IntN(30) {
			w := 0.001 + r.Float64()
			d.States, d.Weights, d.Total = append(d.States, i), append(d.Weights, w*scale), d.Total+w*scale
		}
		if r.IntN(2) == 0 {
			d.Weights = nil
		}
		drawn, counts := make([]int, 1+r.IntN(500)), make([]float64, len(d.States))
		d.Draw(drawn, r)
		for _, s := range drawn {
			counts[s]++
		}
		for i, n := range counts {
			if want := d.P(i) * float64(len(drawn)); !(math.Abs(n-want) < 1+1e-6) {
				t.Fatalf("state %d was drawn %v times, want %v rounded", i, n, want)
			}
		}
	})
}

func TestAnAgentNeedsNoFirstReset(t *testing.T) {
	agent := reckon.NewAgent(particle.New(Corridor{}, particle.Config{}), nil)
	mean := 0.0
	for i, belief := 0, agent.Belief(); i < len(belief.States); i++ {
		mean += belief.P(i) * float64(belief.States[i])
	}
	testkit.Near(t, "the mean start", mean, -1, 0.1)
}
