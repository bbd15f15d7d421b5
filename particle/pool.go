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
	total   float64
	tried   int     // states, also those that were not kept
	indices []int32 // 0, 1, 2, ...
	drawn   []int32
}

func newPool[S any](particles int) pool[S] {
	most := particles + particles/scarce
	return pool[S]{states: make([]S, 0, most), weights: make([]float64, 0, most), indices: make([]int32, 0, most), drawn: make([]int32, particles)}
}

func (p *pool[S]) clear()      { p.states, p.weights, p.total, p.tried = p.states[:0], p.weights[:0], 0, 0 }
func (p *pool[S]) empty() bool { return len(p.states) == 0 }

// add keeps s if its weight is positive and finite.
func (p *pool[S]) add(s S, weight float64) {
	if weight > 0 && weight <= math.MaxFloat64 {
		p.states, p.weights, p.total = append(p.states, s), append(p.weights, weight), p.total+weight
	}
}

// evidence returns the log of the mean weight of all that was tried.
func (p *pool[S]) evidence() float64 { return math.Log(p.total) - math.Log(float64(max(p.tried, 1))) }

// draw returns, in ascending order, an index into states for each particle.
func (p *pool[S]) draw(r *reckon.Rand) []int32 {
	for len(p.indices) < len(p.states) {
		p.indices = append(p.indices, int32(len(p.indices)))
	}
	d := reckon.Distribution[int32]{States: p.indices[:len(p.states)]}
	if first := p.weights[0]; slices.ContainsFunc(p.weights, func(w float64) bool { return w != first }) {
		d.Weights, d.Total = p.weights, p.total
	}
	d.Draw(p.drawn, r)
	return p.drawn
}
