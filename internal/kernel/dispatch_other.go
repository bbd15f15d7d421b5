//go:build !amd64 || purego

package kernel

var chosen = portable

// The kernels, which dispatch_amd64.go describes.
var (
	Dots  = dotsGo
	Peaks = peaksGo
	Mix   = mixGo

	Combine    = combineGo
	Accumulate = accumulateGo
)
