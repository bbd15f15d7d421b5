package testkit

import "github.com/reckon/reckon"

// RandomDense returns a random model with sparse rows, whose last state may be terminal.
func RandomDense(seed uint64) Dense {
	r := reckon.NewRand(seed)
	states, actions, observations := 3+r.IntN(4), 1+r.IntN(3), 2+r.IntN(2)
	row := func(n int) []float64 {
		p, sum := make([]float64, n), 0.0
		for range 1 + r.IntN(2*n) {
			w := 0.2 + r.Float64()
			p[r.IntN(n)] += w
			sum += w
		}
		for i := range p {
			p[i] /= sum
		}
		return p
	}
	d := Dense{Discount: 0.5 + 0.4*r.Float64(), Start: append(row(states-1), 0), Terminal: map[int]bool{states - 1: r.IntN(2) == 0}}
	for range actions {
		var t, o [][]float64
		var rewards []float64
		for range states {
			t = append(t, row(states))
			o = append(o, row(observations))
			rewards = append(rewards, 10*r.Float64()-5)
		}
		d.T = append(d.T, t)
		d.O = append(d.O, o)
		d.R = append(d.R, rewards)
	}
	return d
}

// Posterior is Bayes' rule written plainly: the unnormalised probability of
// each state after a and o, if the episode goes on.
func (d Dense) Posterior(belief []float64, a, o int) (next []float64, total float64) {
	next = make([]float64, len(belief))
	for to := range next {
		for from, p := range belief {
			if !d.Terminal[to] && !d.Terminal[from] {
				next[to] += p * d.T[a][from][to] * d.O[a][to][o]
			}
		}
		total += next[to]
	}
	return next, total
}

// Q returns the exact value of taking a and then acting optimally, for steps
// steps in all, from a belief that need not be normalised.
func (d Dense) Q(belief []float64, a, steps int) (q float64) {
	for s, p := range belief {
		if !d.Terminal[s] {
			q += p * d.R[a][s]
		}
	}
	for o := 0; steps > 1 && o < len(d.O[0][0]); o++ {
		next, _ := d.Posterior(belief, a, o)
		best := d.Q(next, 0, steps-1)
		for b := 1; b < len(d.T); b++ {
			best = max(best, d.Q(next, b, steps-1))
		}
		q += d.Discount * best
	}
	return q
}

var (
	identity = [][]float64{{1, 0}, {0, 1}}
	uniform  = [][]float64{{0.5, 0.5}, {0.5, 0.5}}
)

// BoundsMeet is a model whose second action is best everywhere, so that the
// simplest bounds agree at once. Its value is 2.
var BoundsMeet = Dense{
	Discount: 0.5, Start: []float64{0.5, 0.5},
	T: [][][]float64{uniform, uniform}, O: [][][]float64{uniform, uniform}, R: [][]float64{{0, 0}, {1, 1}},
}

// RareObservation is a model in which state 1, and with it observation 1, has
// one chance in 10,000. Action 0 is best in state 0, and action 1 in state 1.
var RareObservation = Dense{
	Discount: 0.5, Start: []float64{0.9999, 0.0001},
	T: [][][]float64{identity, identity}, O: [][][]float64{identity, identity}, R: [][]float64{{1, -100}, {0, 0}},
}

// PerfectSensor is a model in which action 0 shows whether the state is 0 or 1,
// and action 1 ends the episode with observation 2. Observation 3 never occurs.
var PerfectSensor = Dense{
	Discount: 0.9, Start: []float64{0.5, 0.5, 0}, Terminal: map[int]bool{2: true},
	T: [][][]float64{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}},
	O: [][][]float64{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}, {{0, 0, 1, 0}, {0, 0, 1, 0}, {0, 0, 1, 0}}},
	R: [][]float64{{-1, -1, 7}, {10, -10, 7}},
}
