package auto_test

import (
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/plan/auto"
)

// lqg is the scalar linear-quadratic-Gaussian problem, which is unstable for a growth above 1.
type lqg struct{ growth, discount float64 }

const lqgNoise = 0.3

func (lqg) Initial(r *reckon.Rand) float64      { return r.NormFloat64() }
func (lqg) SampleAction(r *reckon.Rand) float64 { return 8*r.Float64() - 4 }
func (m lqg) Discount() float64                 { return m.discount }

func (m lqg) Step(x, u float64, r *reckon.Rand) (next, o, reward float64, done bool) {
	next = m.growth*x + u + lqgNoise*r.NormFloat64()
	return next, next + lqgNoise*r.NormFloat64(), -x*x - u*u, false
}

func (lqg) Likelihood(_, x, o float64) float64 {
	return math.Exp(-(o - x) * (o - x) / (2 * lqgNoise * lqgNoise))
}

// optimum follows from the Riccati equation and the Kalman filter's variances.
func (m lqg) optimum() float64 {
	a, γ, noise := m.growth, m.discount, lqgNoise*lqgNoise
	p, gain := 0.0, 0.0
	for range 1000 {
		gain = γ * p * a / (1 + γ*p)
		p = 1 + γ*p*a*(a-gain)
	}
	cost, variance := p, 1.0
	for weight := 1.0; weight > 1e-9; weight *= γ {
		cost += weight * (γ*p*noise + (1+γ*p)*gain*gain*variance)
		predicted := a*a*variance + noise
		variance = predicted * noise / (predicted + noise)
	}
	return -cost
}

func TestAnUnstableSystemIsControlledNearlyOptimally(t *testing.T) {
	testkit.Statistical(t)
	m := lqg{growth: 1.2, discount: 0.9}
	for _, method := range []auto.Method{auto.Cells, auto.Network} {
		p := prepare(t, m, auto.Config{Effort: 0.03, Method: method})
		testkit.Near(t, string(method)+"'s return", meanReturn(t, m, p, 30, 30), m.optimum(), -0.3*m.optimum())
	}
}

func TestABlindPolicyMayDivergePastAnyNumber(t *testing.T) {
	p := prepare(t, lqg{growth: 3, discount: 0.99}, auto.Config{Effort: 0.001, Method: auto.Cells})
	if summary := p.Summary(); strings.Contains(summary, "Inf") || strings.Contains(summary, "NaN") {
		t.Error(summary)
	}
}
