package neural

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
)

func batch(rows int, r *reckon.Rand) (inputs, targets []float32) {
	for range rows {
		x, y := r.NormFloat64(), r.NormFloat64()
		inputs = append(inputs, float32(x), float32(y), 0, 1)
		targets = append(targets, float32(math.Abs(x)*math.Tanh(y)))
	}
	return inputs, targets
}

func TestTheGradientIsTheLosssSlope(t *testing.T) {
	r := reckon.NewRand(1)
	trainer := NewTrainer(New(4, []int{32, 32}, &r))
	inputs, targets := batch(8, &r)
	for range 3 {
		trainer.Step(inputs, targets, 0.01)
	}
	trainer.Step(inputs, targets, 0)
	gradient := append([]float32(nil), trainer.gradient...) // the first layer's, which is the last found
	weights := trainer.Network.Weights[0]
	for i := range weights {
		const h = 1e-3
		weights[i] += h
		above := trainer.Step(inputs, targets, 0)
		weights[i] -= 2 * h
		below := trainer.Step(inputs, targets, 0)
		weights[i] += h
		testkit.Near(t, "a slope", 2*float64(gradient[i]), (above-below)/(2*h), 2e-3)
	}
}

func TestItLearnsAFunctionAndCanBeRescaled(t *testing.T) {
	r := reckon.NewRand(1)
	trainer := NewTrainer(New(4, []int{32, 32}, &r))
	for step := range 1000 {
		inputs, targets := batch(64, &r)
		trainer.Step(inputs, targets, 0.01*float64(1000-step)/1000)
	}
	inputs, targets := batch(7, &r)
	trainer.Network.Rescale(2, 10)
	for i, output := range new(Evaluator).Evaluate(trainer.Network, inputs) {
		testkit.Near(t, "an output", float64(output), float64(2*targets[i]+10), 0.15)
	}
}
