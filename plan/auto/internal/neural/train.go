package neural

import (
	"math"

	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/search"
)

// Adam's constants.
const (
	momentum      = 0.9
	scaleMomentum = 0.99
	epsilon       = 1e-7
	// decay pulls weights towards 0, in proportion to the rate.
	decay = 0.02
	// largestError clips an error, so that a few wild targets cannot dominate.
	largestError = 5
)

// Trainer fits a network by least squares.
type Trainer struct {
	Network *Network

	forward          Evaluator
	steps            int
	mean, square     [][]float32 // Adam's moments of the gradient
	gradient, zeros  []float32
	errors, earlier  []float32 // the loss's gradient at a layer's outputs, and at its inputs
	transposed, ones []float32
}

// NewTrainer returns one that changes n.
func NewTrainer(n *Network) *Trainer {
	t := &Trainer{Network: n, zeros: make([]float32, n.Size()), ones: []float32{1}}
	for _, weights := range n.Weights {
		t.mean = append(t.mean, make([]float32, len(weights)))
		t.square = append(t.square, make([]float32, len(weights)))
	}
	return t
}

// Step takes one step on a batch, whose size is a multiple of [kernel.ProductRows].
// It returns the mean squared error before the step.
func (t *Trainer) Step(inputs, targets []float32, rate float64) (loss float64) {
	n, rows := t.Network, len(targets)
	t.steps++
	t.errors = search.Sized(t.errors, rows*kernel.ProductColumns)
	clear(t.errors)
	for i, output := range t.forward.Evaluate(n, inputs) {
		miss := output - targets[i]
		loss += float64(miss*miss) / float64(rows)
		t.errors[i*kernel.ProductColumns] = min(max(miss, -largestError), largestError) / float32(rows)
	}
	for l := len(n.Weights) - 1; l >= 0; l-- {
		t.findGradient(l, rows)
		if l > 0 {
			t.propagate(l, rows)
		}
		t.descend(l, rate)
	}
	return loss
}

func (t *Trainer) findGradient(l, rows int) {
	in, out := t.Network.Widths[l], t.Network.Widths[l+1]
	t.gradient = search.Sized(t.gradient, (in+kernel.ProductRows)*out)
	p := kernel.Product{
		Out: kernel.Dense(t.gradient, out), Add: kernel.Dense(t.zeros, 0), Floor: NoFloor,
		Left: kernel.Dense(t.forward.units[l], in).Transposed(), Right: kernel.Dense(t.errors, out),
		Rows: in, Depth: rows, Columns: out,
	}
	kernel.Multiply(&p)
	// The biases' input is always 1.
	p.Out = kernel.Dense(t.gradient[in*out:], out)
	p.Left = kernel.Matrix{Data: t.ones}
	p.Rows = kernel.ProductRows
	kernel.Multiply(&p)
}

// propagate takes the errors back through a layer, and through the rectifiers before it.
func (t *Trainer) propagate(l, rows int) {
	in, out := t.Network.Widths[l], t.Network.Widths[l+1]
	t.transposed = search.Sized(t.transposed, in*out)
	for i := range in {
		for j, w := range t.Network.Weights[l][i*out:][:out] {
			t.transposed[j*in+i] = w
		}
	}
	t.earlier = search.Sized(t.earlier, rows*in)
	kernel.Multiply(&kernel.Product{
		Out: kernel.Dense(t.earlier, in), Add: kernel.Dense(t.zeros, 0), Floor: NoFloor,
		Left: kernel.Dense(t.errors, out), Right: kernel.Dense(t.transposed, in),
		Rows: rows, Depth: out, Columns: in,
	})
	earlier := t.earlier
	for i, unit := range t.forward.units[l][:len(earlier)] {
		// On bits this compiles to a conditional move, where a branch would often be mispredicted.
		bits := math.Float32bits(earlier[i])
		if math.Float32bits(unit) == 0 {
			bits = 0
		}
		earlier[i] = math.Float32frombits(bits)
	}
	t.errors, t.earlier = t.earlier, t.errors
}

func (t *Trainer) descend(l int, rate float64) {
	steps := float64(t.steps)
	size := float32(rate * math.Sqrt(1-math.Pow(scaleMomentum, steps)) / (1 - math.Pow(momentum, steps)))
	kept := float32(1 - rate*decay)
	weights := t.Network.Weights[l]
	mean, square, gradient := t.mean[l][:len(weights)], t.square[l][:len(weights)], t.gradient[:len(weights)]
	for i, g := range gradient {
		const tiny = 1e-20 // keeps the moments of an idle weight from becoming denormal, and slow
		mean[i] = momentum*mean[i] + (1-momentum)*g + tiny
		square[i] = scaleMomentum*square[i] + (1-scaleMomentum)*g*g + tiny
		weights[i] = kept*weights[i] - size*mean[i]/(float32(math.Sqrt(float64(square[i])))+epsilon)
	}
}

// Approach moves n's weights by a share of the way to those of another network.
func (n *Network) Approach(other *Network, share float32) {
	for l, weights := range n.Weights {
		for i, w := range other.Weights[l][:len(weights)] {
			weights[i] += share * (w - weights[i])
		}
	}
}

// Rescale makes the output scale times what it was, plus shift.
func (n *Network) Rescale(scale, shift float32) {
	last := n.Weights[len(n.Weights)-1]
	for i := range last {
		last[i] *= scale
	}
	last[len(last)-kernel.ProductColumns] += shift
}

// Ignore clears the weights of the inputs in [from, to).
func (n *Network) Ignore(from, to int) { clear(n.Weights[0][from*n.Widths[1] : to*n.Widths[1]]) }
