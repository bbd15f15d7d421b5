package cluster

import (
	"math"
	"slices"
)

// bin is a run of sorted readings that is never split. Its sums are cumulative.
type bin struct {
	end             int
	n, sum, squares float64
}

// segment splits sorted readings into the normal clusters that describe them
// most briefly, by dynamic programming, and returns where each ends.
//
// Each reading is charged for naming its cluster, so halving a flat or a bell
// shaped cluster gains nothing, where a mixture's likelihood would gain a little.
func segment(sorted, distinct []float64) (ends []int) {
	bins := binned(sorted)
	span := sorted[len(sorted)-1] - sorted[0]
	resolution := math.Inf(1)
	for i := 1; i < len(distinct); i++ {
		resolution = min(resolution, distinct[i]-distinct[i-1])
	}
	resolution /= span
	// Small clusters say little about their width, so they lean on a typical
	// one, and each of several is tried.
	least := math.Inf(1)
	for typical := 0.3; typical > 1e-4; typical /= 2.5 {
		if cost, e := partition(bins, typical*typical, resolution*resolution/12); cost < least {
			least, ends = cost, e
		}
	}
	return ends
}

// binned scales the readings to [0, 1] and groups them finely enough, by both
// rank and value, that no cut between clusters is lost.
func binned(sorted []float64) []bin {
	const fineness = 120
	bins := []bin{{}}
	span := sorted[len(sorted)-1] - sorted[0]
	first := 0 // of the present bin
	var total bin
	for i, x := range sorted {
		if i > 0 && x > sorted[i-1] && (i-first > len(sorted)/fineness || x-sorted[first] > span/fineness) {
			bins = append(bins, total)
			first = i
		}
		x = (x - sorted[0]) / span
		total = bin{i + 1, total.n + 1, total.sum + x, total.squares + x*x}
	}
	return append(bins, total)
}

// partition returns the clusters with the shortest description, and its length in nats.
// typical and floor are variances.
func partition(bins []bin, typical, floor float64) (cost float64, ends []int) {
	const (
		lean = 2 // readings' worth of the typical variance
		// A surcharge on naming keeps chance from splitting a flat cluster.
		naming = 1.06
	)
	costs := make([]float64, len(bins))
	from := make([]int, len(bins))
	all := bins[len(bins)-1].n
	for j := 1; j < len(bins); j++ {
		costs[j] = math.Inf(1)
		for i := range j {
			n, sum := bins[j].n-bins[i].n, bins[j].sum-bins[i].sum
			scatter := max(0, bins[j].squares-bins[i].squares-sum*sum/n)
			variance := (scatter+lean*typical)/(n-1+lean) + floor + 1e-12
			readings := (n - 1) / 2 * math.Log(2*math.Pi*math.E*variance)
			width := lean / 2 * math.Log(variance/typical)
			names := -naming * n * math.Log(n/all)
			c := costs[i] + readings + width + names + math.Log(n) + 1
			if c < costs[j] {
				costs[j] = c
				from[j] = i
			}
		}
	}
	for j := len(bins) - 1; j > 0; j = from[j] {
		ends = append(ends, bins[j].end)
	}
	slices.Reverse(ends)
	return costs[len(bins)-1], ends
}

// valleys returns a cut at each end between two segments where the readings
// thin out. Elsewhere the segments are only pieces of one skewed lump.
func valleys(sorted []float64, ends []int) (cuts []float64) {
	count := func(centre, reach float64) float64 {
		low, _ := slices.BinarySearch(sorted, centre-reach)
		high, _ := slices.BinarySearch(sorted, centre+reach)
		return float64(high - low)
	}
	start := 0
	for i := 0; i+1 < len(ends); i++ {
		below, above := sorted[(start+ends[i])/2], sorted[(ends[i]+ends[i+1])/2]
		cut := between(sorted[ends[i]-1], sorted[ends[i]])
		reach := (above - below) / 8
		gap := sorted[ends[i]] - sorted[ends[i]-1]
		thin := gap > reach || count(cut, reach) <= 0.7*min(count(below, reach), count(above, reach))
		if thin && !flat(sorted[start:ends[i+1]], gap) {
			cuts = append(cuts, cut)
		}
		start = ends[i]
	}
	return cuts
}

// flat reports whether many readings, with a gap among them, could well be
// uniform: by Kolmogorov and Smirnov's test, and by the size of the gap.
func flat(sorted []float64, gap float64) bool {
	n := float64(len(sorted))
	width := sorted[len(sorted)-1] - sorted[0]
	worst := 0.0
	for i, x := range sorted {
		worst = max(worst, math.Abs((x-sorted[0])/width-float64(i)/(n-1)))
	}
	return n >= 50 && worst*math.Sqrt(n) < 1.8 && gap/width*n < math.Log(n)+6
}
