package route

import (
	"math"
	"slices"
)

var unreached = float32(math.Inf(1))

// search is the state of a best-first search over a lattice, which can be paused.
type search struct {
	costs   []float32 // of the best way yet to each cell
	touched []int32   // the cells whose cost is finite
	open    []entry   // a binary heap
}

type entry struct {
	priority, cost float32
	cell           int32
}

func (s *search) restart(cells int) {
	if s.costs == nil {
		s.costs = slices.Repeat([]float32{unreached}, cells)
	}
	for _, cell := range s.touched {
		s.costs[cell] = unreached
	}
	s.touched = s.touched[:0]
	s.open = s.open[:0]
}

// reach notes a way to a cell, and reports whether it is the best yet.
func (s *search) reach(cell int, cost, estimate float32) bool {
	if cost >= s.costs[cell] {
		return false
	}
	if s.costs[cell] == unreached {
		s.touched = append(s.touched, int32(cell))
	}
	s.costs[cell] = cost
	e := entry{cost + estimate, cost, int32(cell)}
	i := len(s.open)
	s.open = append(s.open, e)
	for ; i > 0 && s.open[(i-1)/2].priority > e.priority; i = (i - 1) / 2 {
		s.open[i] = s.open[(i-1)/2]
	}
	s.open[i] = e
	return true
}

// pop returns the first open entry, and whether it is still its cell's best.
func (s *search) pop() (first entry, current bool) {
	first = s.open[0]
	n := len(s.open) - 1
	last := s.open[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && s.open[child+1].priority < s.open[child].priority {
			child++
		}
		if last.priority <= s.open[child].priority {
			break
		}
		s.open[i] = s.open[child]
		i = child
	}
	s.open[i] = last
	s.open = s.open[:n]
	return first, first.cost == s.costs[first.cell]
}
