package classic

import (
	"math"

	"github.com/reckon/reckon"
)

// LightDark returns the problem of Sunberg and Kochenderfer, "Online Algorithms for
// POMDPs with Continuous State, Action, and Observation Spaces" (2018).
//
// The state is an integer from -60 to 60, at first from -30 to 30. An action
// moves by -10, -1, 1 or 10 and costs 1, or is 0 and ends the episode: that
// pays 100 at the origin, and elsewhere costs 100. A reading is the state plus
// normal noise, whose deviation is the distance from the light at 10.
func LightDark() reckon.Model[int, int, float64] { return lightDark{} }

type lightDark struct{}

// Initial implements [reckon.Model].
func (lightDark) Initial(r *reckon.Rand) int { return r.IntN(61) - 30 }

// Step implements [reckon.Model].
func (lightDark) Step(s, a int, r *reckon.Rand) (next int, o, reward float64, done bool) {
	if a == 0 {
		return s, 0, stopReward(s == 0), true
	}
	next = min(max(s+a, -60), 60)
	return next, readInDark(float64(next), r), -1, false
}

// Discount implements [reckon.Model].
func (lightDark) Discount() float64 { return 0.95 }

// Actions implements [reckon.ActionSpace].
func (lightDark) Actions() []int { return []int{-10, -1, 0, 1, 10} }

// Likelihood implements [reckon.Observer].
func (lightDark) Likelihood(_, next int, o float64) float64 {
	return normalDensity(o, float64(next), darkness(float64(next)))
}

// LightDark10 returns the problem of that name in Moss, Corso, Caers and
// Kochenderfer, "BetaZero: Belief-State Planning for Long-Horizon POMDPs using
// Learned Approximations" (2024).
//
// The state is a real number, at first normal with mean 2 and deviation 3. An
// action moves by -1 or 1 for free, or is 0 and ends the episode: that pays 100
// within 1 of the origin, and elsewhere costs 100. Readings are [LightDark]'s.
// The original's cost for reaching step 100, worth 0.003, is left out.
func LightDark10() reckon.Model[float64, int, float64] { return lightDark10{} }

type lightDark10 struct{}

// Initial implements [reckon.Model].
func (lightDark10) Initial(r *reckon.Rand) float64 { return 2 + 3*r.NormFloat64() }

// Step implements [reckon.Model].
func (lightDark10) Step(s float64, a int, r *reckon.Rand) (next, o, reward float64, done bool) {
	if a == 0 {
		return s, 0, stopReward(math.Abs(s) < 1), true
	}
	next = min(max(s+float64(a), -100), 100)
	return next, readInDark(next, r), 0, false
}

// Discount implements [reckon.Model].
func (lightDark10) Discount() float64 { return 0.9 }

// Actions implements [reckon.ActionSpace].
func (lightDark10) Actions() []int { return []int{-1, 0, 1} }

// Likelihood implements [reckon.Observer].
func (lightDark10) Likelihood(_ int, next, o float64) float64 {
	return normalDensity(o, next, darkness(next))
}

func stopReward(atOrigin bool) float64 {
	if atOrigin {
		return 100
	}
	return -100
}

// darkness is the deviation of a reading at a position.
func darkness(position float64) float64 { return math.Abs(position-10) + 1e-4 }

func readInDark(position float64, r *reckon.Rand) float64 {
	return position + darkness(position)*r.NormFloat64()
}

const sqrt2Pi = math.Sqrt2 * math.SqrtPi

func normalDensity(x, mean, deviation float64) float64 {
	z := (x - mean) / deviation
	return math.Exp(-z*z/2) / (deviation * sqrt2Pi)
}
