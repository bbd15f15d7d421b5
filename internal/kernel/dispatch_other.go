//go:build !amd64 || purego

package kernel

var chosen = portable

// The kernels, which the files for amd64 describe.
var (
	Dots   = dotsGo
	Peaks  = peaksGo
	Mix    = mixGo
	Maxima = maximaGo

	Combine    = combineGo
	Accumulate = accumulateGo

	Multiply = multiplyGo
	Scatter  = scatterGo

	Best     = bestGo
	Sweep    = sweepGo
	Perturb  = perturbGo
	Classify = classifyGo
)
