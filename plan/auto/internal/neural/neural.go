// Package neural is a small multilayer perceptron with one output, trained by Adam
// (Kingma and Ba, "Adam: A Method for Stochastic Optimization", 2015).
package neural

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/search"
)

// Network is plain data. Its hidden layers are rectified.
type Network struct {
	// Widths has the inputs and each layer's units. The last layer is padded for
	// the kernel, and its first unit is the output.
	Widths []int
	// Weights has, for each layer, a row for each input and then one of biases.
	Weights [][]float32
}

// New returns a network whose output is 0. The hidden layers' widths are multiples
// of [kernel.ProductColumns], and the inputs of [kernel.ProductRows].
func New(inputs int, hidden []int, r *reckon.Rand) *Network {
	n := &Network{Widths: slices.Concat([]int{inputs}, hidden, []int{kernel.ProductColumns})}
	for l := range len(n.Widths) - 1 {
		in, out := n.Widths[l], n.Widths[l+1]
		weights := make([]float32, (in+1)*out)
		for i := 0; i < in*out && l < len(hidden); i++ {
			weights[i] = float32(r.NormFloat64() / math.Sqrt(float64(in)))
		}
		n.Weights = append(n.Weights, weights)
	}
	return n
}

// Clone returns a copy.
func (n *Network) Clone() *Network {
	c := &Network{Widths: n.Widths}
	for _, weights := range n.Weights {
		c.Weights = append(c.Weights, slices.Clone(weights))
	}
	return c
}

// Size returns the number of weights.
func (n *Network) Size() (size int) {
	for _, weights := range n.Weights {
		size += len(weights)
	}
	return size
}

// Padded returns the rows that the kernel takes for so many.
func Padded(rows int) int {
	return (rows + kernel.ProductRows - 1) / kernel.ProductRows * kernel.ProductRows
}

// NoFloor is the floor of a [kernel.Product] that is not rectified.
const NoFloor = -math.MaxFloat32

// Evaluator holds one thread's scratch memory.
type Evaluator struct {
	units   [][]float32 // the inputs, and each layer's outputs
	outputs []float32
}

// Evaluate returns the output for each row of inputs, valid until the next call.
func (e *Evaluator) Evaluate(n *Network, inputs []float32) []float32 {
	rows := len(inputs) / n.Widths[0]
	padded := Padded(rows)
	e.units = search.Sized(e.units, len(n.Widths))
	e.units[0] = search.Sized(e.units[0], padded*n.Widths[0])
	clear(e.units[0][copy(e.units[0], inputs):])
	for l, weights := range n.Weights {
		in, out := n.Widths[l], n.Widths[l+1]
		e.units[l+1] = search.Sized(e.units[l+1], padded*out)
		layer := kernel.Product{
			Out: kernel.Dense(e.units[l+1], out), Add: kernel.Dense(weights[in*out:], 0),
			Left: kernel.Dense(e.units[l], in), Right: kernel.Dense(weights, out),
			Rows: padded, Depth: in, Columns: out,
		}
		if l == len(n.Weights)-1 {
			layer.Floor = NoFloor
		}
		kernel.Multiply(&layer)
	}
	e.outputs = e.outputs[:0]
	for i := range rows {
		e.outputs = append(e.outputs, e.units[len(n.Weights)][i*kernel.ProductColumns])
	}
	return e.outputs
}
