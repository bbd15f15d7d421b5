// Package cluster turns a sensor's noisy readings into a few levels.
package cluster

import (
	"math"
	"slices"
)

// Find returns the cuts between the levels of readings, which are in time
// order. Values that recur exactly are levels of their own. Otherwise the
// levels are the clusters, if the readings form any, or else quantiles.
func Find(readings []float64) (cuts []float64) {
	sorted := slices.Sorted(slices.Values(readings))
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) < 2 {
		return nil
	}
	cuts = valleys(sorted, segment(sorted, distinct))
	switch {
	case discrete(len(sorted), distinct, cuts):
		return midpoints(distinct)
	case len(cuts) == 0 || drifts(readings, cuts):
		return quantiles(sorted)
	}
	return cuts
}

// Level returns how many cuts are at or below x.
func Level(cuts []float64, x float64) int {
	i, found := slices.BinarySearch(cuts, x)
	if found {
		i++
	}
	return i
}

// Means returns the mean reading of each level, or for an empty level a value in it.
func Means(readings, cuts []float64) []float64 {
	means, counts := make([]float64, len(cuts)+1), make([]float64, len(cuts)+1)
	for _, x := range readings {
		i := Level(cuts, x)
		counts[i]++
		means[i] += (x - means[i]) / counts[i]
	}
	for i, n := range counts {
		switch {
		case n > 0 || len(cuts) == 0:
		case i == 0:
			means[i] = math.Nextafter(cuts[0], math.Inf(-1))
		default:
			means[i] = (cuts[i-1] + cuts[min(i, len(cuts)-1)]) / 2
		}
	}
	return means
}

// Within returns cuts such that each level's readings could all be one value,
// seen with an error of at most absolute plus relative times that value.
func Within(readings []float64, absolute, relative float64) (cuts []float64) {
	sorted, end := slices.Sorted(slices.Values(readings)), math.Inf(-1)
	for i, x := range sorted {
		if x <= end {
			continue
		}
		if i > 0 {
			cuts = append(cuts, between(sorted[i-1], x))
		}
		centre := (x + absolute) / (1 - math.Copysign(relative, x+absolute))
		end = max(x, centre+absolute+relative*math.Abs(centre))
	}
	return cuts
}

// between returns a cut that puts a in the level below and b in the level above.
func between(a, b float64) float64 { return max(a+(b-a)/2, math.Nextafter(a, b)) }

func midpoints(values []float64) (cuts []float64) {
	for i := 1; i < len(values); i++ {
		cuts = append(cuts, between(values[i-1], values[i]))
	}
	return cuts
}

// discrete reports whether the readings are codes or counts, rather than a few
// clusters written with few digits.
func discrete(n int, distinct, cuts []float64) bool {
	if len(distinct) > 64 || n < 2*len(distinct) {
		return false
	}
	sizes, spread := make([]int, len(cuts)+1), 0
	for _, x := range distinct {
		level := Level(cuts, x)
		sizes[level]++
		if sizes[level] == 2 {
			spread++
		}
	}
	unbroken := distinct[len(distinct)-1]-distinct[0] == float64(len(distinct)-1)
	return unbroken || spread == 0 || spread == 1 && len(distinct) <= 8
}

// drifts reports whether a reading's place within its cluster carries over to
// the next step. Noise would not, so the clusters are then accidents of a
// quantity that moves smoothly, such as the range to a wall.
func drifts(readings, cuts []float64) bool {
	means := Means(readings, cuts)
	var product, squares, pairs float64
	for i := 1; i < len(readings); i++ {
		if level := Level(cuts, readings[i]); level == Level(cuts, readings[i-1]) {
			a, b := readings[i-1]-means[level], readings[i]-means[level]
			product = product + a*b
			squares = squares + (a*a+b*b)/2
			pairs = pairs + 1
		}
	}
	return pairs >= 30 && product > 0.7*squares
}

// quantiles cuts the readings into equal shares: few enough that histories of
// them recur, which is all that a learner has to go on.
func quantiles(sorted []float64) (cuts []float64) {
	levels := min(4, 1+int(math.Log10(float64(len(sorted)))))
	for i := 1; i < levels; i++ {
		x := sorted[i*len(sorted)/levels]
		if first, _ := slices.BinarySearch(sorted, x); first > 0 {
			cuts = append(cuts, between(sorted[first-1], x))
		} else if above := Level(sorted, math.Nextafter(x, math.Inf(1))); above < len(sorted) {
			cuts = append(cuts, math.Nextafter(x, math.Inf(1))) // many readings are at the minimum
		}
	}
	return slices.Compact(cuts)
}
