package solve

import (
	"context"
	"math"
	"slices"
)

// span is the range of some numbers.
type span struct{ least, most float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func spanOf(values []float64) span {
	s := emptySpan()
	for _, v := range values {
		s.add(v)
	}
	return s
}

func (s *span) add(x float64) {
	if x < s.least {
		s.least = x
	}
	if x > s.most {
		s.most = x
	}
}

func (s span) union(t span) span { return span{min(s.least, t.least), max(s.most, t.most)} }
func (s span) width() float64    { return s.most - s.least }

// size returns the largest magnitude in the span.
func (s span) size() float64 { return max(s.most, -s.least) }

// iteration is value iteration on the MDP, as if the state could be seen.
type iteration struct {
	*problem
	choices []int // the actions that it may take
	values  []float64
	next    []float64 // the same as values, if it sweeps in place
	sweeps  int
	// change is the span of the last sweep's changes.
	change span

	bests, others [sweepRun]float64 // for a run of states
}

func (p *problem) newIteration(choices []int) *iteration {
	it := &iteration{problem: p, choices: choices, values: make([]float64, p.states)}
	// Sweeping in place (Gauss-Seidel) is quicker, but only with idle states does
	// it keep the remainder as tight.
	it.next = it.values
	if len(p.idle) == 0 {
		it.next = make([]float64, p.states)
	}
	return it
}

// sweep backs up every state by the best of the choices. Turning round each
// time spreads news both ways through the states' numbering.
func (it *iteration) sweep() {
	change := emptySpan()
	runs := (it.states-1)/sweepRun + 1
	for run := range runs {
		if it.sweeps%2 == 0 {
			run = runs - 1 - run
		}
		first := run * sweepRun
		best := it.bests[:min(sweepRun, it.states-first)]
		it.tables.Backups(first, it.choices[0], it.values, best)
		for _, a := range it.choices[1:] {
			it.tables.Backups(first, a, it.values, it.others[:len(best)])
			for i, v := range it.others[:len(best)] {
				if v > best[i] {
					best[i] = v
				}
			}
		}
		for i, v := range best {
			change.add(v - it.values[first+i])
			it.next[first+i] = v
		}
	}
	it.values, it.next = it.next, it.values
	it.change = change
	it.sweeps++
}

func (it *iteration) workPerSweep() int64 { return workPerPair * int64(it.states*len(it.choices)) }

// work returns the work of all sweeps so far.
func (it *iteration) work() int64 { return int64(it.sweeps) * it.workPerSweep() }

// settle sweeps until the values are good enough for an initial bound, and returns their remainder.
func (it *iteration) settle(ctx context.Context) span {
	for {
		it.sweep()
		rest := it.remainder(it.change)
		if it.settled(rest, spanOf(it.values), it.work()) || ctx.Err() != nil {
			return rest
		}
	}
}

// remainder encloses how far values are from their fixed point, given the span
// of their last change. These are MacQueen's bounds.
func (p *problem) remainder(change span) span {
	if p.endless() {
		return span{math.Inf(-1), math.Inf(1)}
	}
	if len(p.idle) > 0 {
		change.add(0)
	}
	return span{change.least * p.tail, change.most * p.tail}
}

// settled reports whether values with this span and remainder, after so much work, are good enough for an initial bound.
func (p *problem) settled(rest span, values span, work int64) bool {
	enough := initialShare * min(p.Precision, coarsestInitial*p.defaultPrecision())
	size := values.size()
	if p.rough && work > quickWork {
		enough = max(enough, roughShare*size)
	}
	return rest.width() <= max(enough, rounding*p.tail*size)
}

// shift adds to the value of each state that is not idle. The values are those
// of the states from the first with the visible value x.
func (p *problem) shift(values []float64, x int, by float64) []float64 {
	first := p.first(x)
	k, _ := slices.BinarySearch(p.idle, first)
	for s := range values {
		if k < len(p.idle) && p.idle[k] == first+int32(s) {
			k++
		} else {
			values[s] += by
		}
	}
	return values
}
