package distil

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/controller"
)

// embedding places a belief as the mean of random periodic features of its states, so that
// the distance between two is a kernel's mean discrepancy: Rahimi and Recht, "Random
// Features for Large-Scale Kernel Machines" (2007).
type embedding [features]float32

// distance is about 1 between beliefs that are sharp and far apart.
func (e *embedding) distance(f *embedding) float64 {
	var sum float32
	for k := range e {
		sum += (e[k] - f[k]) * (e[k] - f[k])
	}
	const farApart = features * 2.0 / 3 // each wave has a variance of a third
	return math.Sqrt(float64(sum) / farApart)
}

type embedder[S any] struct {
	numbers func(dst []float64, s S) []float64
	// frequencies has each feature's cycles for a unit of each number.
	frequencies [][features]float64
	phases      [features]float64
}

func newEmbedder[S any](model any, sample []S) *embedder[S] {
	e := &embedder[S]{numbers: func(dst []float64, s S) []float64 { return controller.Numbers(dst, s) }}
	if featured, ok := reckon.Optional[reckon.Featured[S]](model); ok {
		e.numbers = featured.Features
	}
	var points [][]float64
	for _, s := range sample {
		points = append(points, e.numbers(nil, s))
	}
	r := reckon.NewRand(0)
	width := len(points[0])
	e.frequencies = make([][features]float64, width)
	for i, spread := range spreads(points, width) {
		for k := range features {
			// Kernels of four widths, each half of the last, tell apart broad beliefs and sharp ones.
			cycles := math.Ldexp(1, k%4) / (math.Pi * math.Sqrt(float64(width)) * 2)
			e.frequencies[i][k] = r.NormFloat64() * spread.scale * cycles
		}
	}
	for k := range e.phases {
		e.phases[k] = r.Float64()
	}
	return e
}

func (e *embedder[S]) embed(states []S) *embedding {
	mean := new(embedding)
	n := min(len(states), embeddedParticles)
	var numbers []float64
	for i := range n {
		numbers = e.numbers(numbers[:0], states[i*len(states)/n])
		phases := e.phases
		for j, x := range numbers[:min(len(numbers), len(e.frequencies))] {
			if math.Abs(x) <= math.MaxFloat32 {
				for k := range phases {
					phases[k] += x * e.frequencies[j][k]
				}
			}
		}
		for k, phase := range phases {
			triangle := 4*math.Abs(phase-math.Floor(phase)-0.5) - 1
			mean[k] += float32(triangle) / float32(n)
		}
	}
	return mean
}
