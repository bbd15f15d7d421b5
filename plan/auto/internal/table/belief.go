package table

import (
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/tile"
)

// Belief is a weighted list of a table's states.
type Belief = tile.Belief

// Sum adds up weights by index, and remembers which indices have one.
type Sum struct {
	weights []float32
	touched []int32
}

// NewSum returns an empty sum over n indices.
func NewSum(n int) *Sum { return &Sum{weights: make([]float32, n)} }

// Add adds a weight that is not negative.
func (s *Sum) Add(i int32, weight float32) {
	if s.weights[i] == 0 && weight > 0 {
		s.touched = append(s.touched, i)
	}
	s.weights[i] += weight
}

// AddProduct adds b times m.
func (s *Sum) AddProduct(b *Belief, m *Matrix) {
	for k, row := range b.States {
		index, p := m.Row(row)
		weight := b.Weights[k]
		for e, column := range index {
			s.Add(column, weight*p[e])
		}
	}
}

// Take moves the sum into dst, in the order of the indices.
func (s *Sum) Take(dst *Belief) {
	dst.Clear()
	const scanning = 16 // is faster than sorting, when one index in so many has a weight
	if len(s.touched)*scanning > len(s.weights) {
		s.touched = s.touched[:0]
		for i, weight := range s.weights {
			if weight > 0 {
				s.touched = append(s.touched, int32(i))
			}
		}
	} else {
		slices.Sort(s.touched)
	}
	for _, i := range s.touched {
		dst.Add(i, s.weights[i])
		s.weights[i] = 0
	}
	s.touched = s.touched[:0]
}

// Normalise scales b's weights to sum to 1, drops those that are then at most
// negligible, and reports whether any are left.
func Normalise(b *Belief, negligible float32) bool {
	total, all := sum(b.Weights), *b
	b.Clear()
	for k, weight := range all.Weights {
		if weight/total > negligible {
			b.Add(all.States[k], weight/total)
		}
	}
	return len(b.States) > 0
}

// Thin sets dst to b or, if that has more states than most, to an unbiased
// systematic sample of them.
func Thin(dst, b *Belief, most int, r *reckon.Rand) {
	dst.Clear()
	if len(b.States) <= most {
		dst.States = append(dst.States, b.States...)
		dst.Weights = append(dst.Weights, b.Weights...)
		return
	}
	stride := float64(sum(b.Weights)) / float64(most)
	reach := r.Float64()
	for k, weight := range b.Weights {
		reach += float64(weight) / stride
		if draws := int(reach); draws > 0 {
			dst.Add(b.States[k], float32(float64(draws)*stride))
			reach -= float64(draws)
		}
	}
}

// Weigh multiplies b's weights by the probability of a reading.
func (s *Sensor) Weigh(b *Belief, reading int32) {
	for k, state := range b.States {
		index, p := s.Rows.Row(state)
		if at, found := slices.BinarySearch(index, reading); found {
			b.Weights[k] *= p[at]
		} else {
			b.Weights[k] = 0
		}
	}
}

// draw picks from a list by weight.
func draw(index []int32, weights []float32, r *reckon.Rand) int32 {
	left := float32(r.Float64()) * sum(weights)
	for k, weight := range weights {
		if left -= weight; left < 0 {
			return index[k]
		}
	}
	return index[len(index)-1]
}
