package particle

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
)

// pool holds the weighted states that explain an event.
type pool[S any] struct {
	states  []S
	weights []float64
	indices []int32 // 0, 1, 2, ...
	drawn   []int32
}

func newPool[S any](particles int) pool[S] {
	most := particles + particles/scarce
	p := pool[S]{make([]S, 0, most), make([]float64, 0, most), make([]int32, most), make([]int32, particles)}
	for i := range p.indices {
		p.indices[i] = int32(i)
	}
	return p
}

func (p *pool[S]) clear()      { p.states, p.weights = p.states[:0], p.weights[:0] }
func (p *pool[S]) empty() bool { return len(p.states) == 0 }

// add keeps s if its weight is positive and finite.
func (p *pool[S]) add(s S, weight float64) {
	if weight > 0 && weight <= math.MaxFloat64 {
		p.states, p.weights = append(p.states, s), append(p.weights, weight)
	}
}

// draw returns, in ascending order, an index into states for each particle.
func (p *pool[S]) draw(r *reckon.Rand) []int32 {
	d := reckon.Distribution[int32]{States: p.indices[:len(p.states)]}
	if first := p.weights[0]; slices.ContainsFunc(p.weights, func(w float64) bool { return w != first }) {
		d.Weights = p.weights
		for _, w := range p.weights {
			d.Total += w
		}
	}
	d.Draw(p.drawn, r)
	return p.drawn
}
