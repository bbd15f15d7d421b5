package reckoning

import (
	"math"
	"slices"
)

// Pattern has a weight for each set of open ways. [IsOpen] reads its indices.
type Pattern [8]float64

// IsOpen reports whether the i'th of [Step.Ways] is open in a set, in which 4 is
// left, 2 ahead and 1 right.
func IsOpen(set, i int) bool { return set&(4>>i) != 0 }

// The sets in which no way is open, and in which only that ahead is, so that a robot does not stop.
const deadEnd, straight = 0, 2

func logistic(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

// independent returns the pattern of three ways that are open with these chances.
func independent(left, ahead, right float64) Pattern {
	a, b, c, d := (1-left)*(1-ahead), (1-left)*ahead, left*(1-ahead), left*ahead
	shut := 1 - right
	return Pattern{a * shut, a * right, b * shut, b * right, c * shut, c * right, d * shut, d * right}
}

// facing returns the pattern of four sides with these log odds, at a heading.
func facing(open [Directions]float32, heading int) Pattern {
	chance := func(turn int) float64 { return logistic(open[compass(heading+turn)]) }
	return independent(chance(Left), chance(Forward), chance(Right))
}

func (s *Stop) view(heading int) *Pattern {
	p := facing([...]float32{s.Sides[0].Open, s.Sides[1].Open, s.Sides[2].Open, s.Sides[3].Open}, heading)
	return &p
}

// Likelihood returns how well each set of open ways explains some readings, each
// of which is wrong with some chance.
func Likelihood(ways [3]int8, errors float64) Pattern {
	chance := func(i int) float64 { return 0.5 + float64(ways[i])*(0.5-errors) }
	return independent(chance(0), chance(1), chance(2))
}

// Dot returns the inner product of two patterns.
func (p *Pattern) Dot(q *Pattern) (sum float64) {
	for i := range p {
		sum += p[i] * q[i]
	}
	return sum
}

func (p *Pattern) normalise() {
	total := p.Dot(&Pattern{1, 1, 1, 1, 1, 1, 1, 1})
	for i := range p {
		p[i] /= total
	}
}

func (p *Pattern) likeliest() int { return slices.Index(p[:], slices.Max(p[:])) }
