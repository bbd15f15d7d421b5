package reckoning

import (
	"math"
	"slices"
)

// pattern has a weight for each set of open ways: 4 is left, 2 ahead, 1 right.
type pattern [8]float64

// straight is the set in which a robot does not stop.
const straight = 2

func logistic(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

// independent returns the pattern of three ways that are open with these chances.
func independent(left, ahead, right float64) pattern {
	a, b, c, d := (1-left)*(1-ahead), (1-left)*ahead, left*(1-ahead), left*ahead
	return pattern{a * (1 - right), a * right, b * (1 - right), b * right, c * (1 - right), c * right, d * (1 - right), d * right}
}

// facing returns the pattern of four sides with these log odds, at a heading.
func facing(open [4]float32, heading int) pattern {
	return independent(logistic(open[side(heading, 0)]), logistic(open[side(heading, 1)]), logistic(open[side(heading, 2)]))
}

func (s *Stop) view(heading int) *pattern {
	p := facing([4]float32{s.Sides[0].Open, s.Sides[1].Open, s.Sides[2].Open, s.Sides[3].Open}, heading)
	return &p
}

// Likelihood returns how well each set of open ways explains some readings.
func Likelihood(ways [3]int8, errors float64) Outcome {
	chance := func(i int) float64 { return 0.5 + float64(ways[i])*(0.5-errors) }
	return independent(chance(0), chance(1), chance(2))
}

func (p *pattern) dot(q *pattern) (sum float64) {
	for i := range p {
		sum += p[i] * q[i]
	}
	return sum
}

func (p *pattern) normalise() {
	total := p.dot(&pattern{1, 1, 1, 1, 1, 1, 1, 1})
	for i := range p {
		p[i] /= total
	}
}

func (p *pattern) likeliest() int { return slices.Index(p[:], slices.Max(p[:])) }
