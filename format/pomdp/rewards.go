package pomdp

import (
	"cmp"
	"math"

	"github.com/reckon/reckon/internal/sparse"
)

// payments looks up the R rules. A model whose rewards depend on a step's outcome
// keeps it, and so it holds nothing else of the file.
type payments struct {
	rewardRules cells
	negated     bool // whether the rules give costs
	firstTwin   int
	twins       []way
}

// original returns the file's state that s is, or is a twin of.
func (p *payments) original(s int) int32 {
	if s >= p.firstTwin {
		return p.twins[s-p.firstTwin].to
	}
	return int32(s)
}

func (p *payments) pay(key [4]int32) float64 {
	value := p.rewardRules.at(key).value
	if p.negated {
		return -value
	}
	return value
}

func (p *payments) forTransition(s, a, next int) float64 { return p.forObservation(s, a, next, all) }

func (p *payments) forObservation(s, a, next, o int) float64 {
	return p.pay([4]int32{int32(a), p.original(s), p.original(next), int32(o)})
}

// expectation is a mean of rewards, weighted by probabilities that may not quite sum to 1.
type expectation struct {
	sum, total float64
	tooLarge   float64 // a reward past the limit, if there was one
}

func (e *expectation) add(p, reward float64) {
	e.sum += p * reward
	e.total += p
	if math.Abs(reward) > sparse.MaxReward {
		e.tooLarge = reward
	}
}

// value returns the mean or, so that the model refuses it, a reward past the limit.
func (e *expectation) value() float64 { return cmp.Or(e.tooLarge, e.sum/cmp.Or(e.total, 1)) }
