package cluster

import (
	"math"
	"slices"
)

// Lattice describes readings that are sums of equal steps, each with its own
// error, as an odometer's are on a grid.
type Lattice struct {
	// Unit is one step, and Variance that of its error, in units squared.
	Unit, Variance float64
}

// FindLattice returns the lattice that best describes the positive readings,
// or false if there are none.
func FindLattice(readings []float64) (Lattice, bool) {
	const most = 2000
	var sample []float64
	for i := 0; i < len(readings); i += len(readings)/most + 1 {
		if readings[i] > 0 {
			sample = append(sample, readings[i])
		}
	}
	if len(sample) == 0 {
		return Lattice{}, false
	}
	slices.Sort(sample)
	median := sample[len(sample)/2]
	first, _ := slices.BinarySearch(sample, median/20) // less is a move that went nowhere
	sample = sample[first:]

	best, least := Lattice{}, math.Inf(1)
	for ratio := 1.5; ratio > 1.0/12; ratio /= 1.03 {
		if l, cost := refine(sample, ratio*median); cost < least {
			best, least = l, cost
		}
	}
	return best, best.Unit > 0
}

// refine fits a lattice from a guess at its unit, and returns the length of
// the sample's description under it.
func refine(sample []float64, unit float64) (l Lattice, cost float64) {
	// A little of a typical error keeps a short log from seeming exact.
	const typical, lean = 0.02, 2
	n := float64(len(sample))
	var steps, scatter, widths float64
	for range 3 {
		sum := 0.0
		steps = 0
		scatter = 0
		widths = 0
		for _, x := range sample {
			k := max(1, math.Round(x/unit))
			sum += x
			steps += k
			scatter += (x/unit - k) * (x/unit - k) / k
			widths += math.Log(k)
		}
		unit = sum / steps
	}
	l = Lattice{unit, (scatter + lean*typical) / (n + lean)}
	// The numbers of steps are coded as geometric.
	p := (n + 1) / (steps + 2)
	return l, (n*math.Log(l.Variance*unit*unit)+widths)/2 - n*math.Log(p) - (steps-n)*math.Log(1-p)
}
