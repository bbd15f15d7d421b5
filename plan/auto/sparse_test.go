package auto_test

import (
	"errors"
	"math"
	"math/bits"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/auto"
	"github.com/reckon/reckon/plan/auto/internal/listing"
)

// A climber must change hands at every third rung, or falls to the foot of the ladder.
// Only its top pays.
func TestARewardThatRandomWalksMissIsEarned(t *testing.T) {
	testkit.Statistical(t)
	const rungs = 21
	ladder := custom[float64]{
		initial: func(r *reckon.Rand) float64 { return 0.1 * r.Float64() },
		step: func(height float64, hand int, r *reckon.Rand) (float64, float64, float64, bool) {
			rung := 0.0
			if hand == int(height)/3%2 {
				rung = math.Floor(height) + 1
			}
			if rung == rungs {
				return rung, rung, 1, true
			}
			return rung + 0.1*r.Float64(), rung, 0, false
		},
	}
	optimum := math.Pow(ladder.Discount(), rungs-1)
	for _, method := range []auto.Method{auto.Cells, auto.Network} {
		p := prepare(t, ladder, auto.Config{Effort: 0.05, Method: method})
		testkit.Near(t, string(method)+"'s return", meanReturn(t, ladder, p, 4, 2*rungs), optimum, 0.1*optimum)
	}
}

func TestASecondNetworkIsLearnedOnlyIfNothingBeatsTheBlindPolicy(t *testing.T) {
	// The reading shows which half of the line the state is in. Naming that half pays the prize.
	for prize, want := range map[float64]int{0: 2, 1: 1} {
		m := custom[float64]{
			initial: func(r *reckon.Rand) float64 { return 2 * r.Float64() },
			step: func(x float64, a int, r *reckon.Rand) (next, o, reward float64, done bool) {
				if a == int(x) {
					reward = prize
				}
				next = 2 * r.Float64()
				return next, math.Floor(next), reward, false
			},
		}
		p := prepare(t, m, auto.Config{Effort: 0.005, Method: auto.Network})
		if got := strings.Count(p.Summary(), "network"); got != want || (p.Warning() == "") != (prize > 0) {
			t.Errorf("with a prize of %v: %s; the warning is %q", prize, p.Summary(), p.Warning())
		}
	}
}

// Steps that share their random numbers break the same few of the 24 machines.
func TestAListingThatLacksMostStatesIsRefused(t *testing.T) {
	machines := custom[uint32]{
		initial: func(*reckon.Rand) uint32 { return 0 },
		step: func(broken uint32, a int, r *reckon.Rand) (uint32, float64, float64, bool) {
			for i := range 24 {
				if r.Float64() < 0.01 {
					broken |= 1 << i
				}
			}
			return broken, 0, -float64(a * bits.OnesCount32(broken)), false
		},
	}
	for seed := range uint64(3) {
		_, err := auto.Prepare(t.Context(), machines, auto.Config{Effort: 0.01, Method: auto.States, Seed: seed})
		if !errors.Is(err, listing.ErrTooMany) {
			t.Errorf("seed %d: the error is %v", seed, err)
		}
	}
}
