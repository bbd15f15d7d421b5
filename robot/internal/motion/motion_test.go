package motion

import (
	"math"
	"testing"
)

// A base that is simulated in fine steps must stop where Coast says.
func TestCoastIsLearned(t *testing.T) {
	const period, ticks = 0.1, 50
	for _, base := range []struct{ delay, lag float64 }{{0, 0.02}, {0.1, 0.3}, {0.42, 0.15}, {0.2, 0.8}} {
		a := NewAxis(1)
		var sent []float64
		var rate float64
		cycle := func(command float64) (moved float64) {
			a.Command(command)
			for range ticks {
				sent = append(sent, command)
				if k := len(sent) - 1 - int(base.delay/period*ticks); k >= 0 {
					rate += (sent[k] - rate) * (1 - math.Exp(-period/ticks/base.lag))
				}
				moved += rate * period / ticks
			}
			a.Advance(Interval{End: float64(len(sent)) * period / ticks, Timed: true, Moved: moved})
			return moved
		}
		for k := range 60 {
			cycle(float64(k / 15 % 2))
		}
		predicted, latency := a.Coast(), a.Latency()
		coasted := 0.0
		for range 100 {
			coasted += cycle(0)
		}
		if math.Abs(predicted-coasted) > 0.02+0.12*coasted || math.Abs(latency-base.delay-base.lag) > 0.12 {
			t.Errorf("%+v coasts %.3f, not %.3f, and its latency is not %.2f", base, coasted, predicted, latency)
		}
	}
}
