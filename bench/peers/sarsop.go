//go:build linux

package main

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

var (
	seconds = flag.Float64("seconds", 20, "sarsop: the peer's time for each model")
	threads = flag.Int("threads", 1, "sarsop: also time reckon on this many threads")
)

func sarsop(args []string) {
	fmt.Println("| model | APPL's bounds | s | MB | load s | reckon's bounds | s | MB | load s | sooner | threads add |")
	fmt.Println(strings.Repeat("| --- ", 11) + "|")
	policy, product := filepath.Join(scratch, "out.policy"), 1.0
	for _, model := range args[1:] {
		peer := run(args[0], model, "--timeout", *seconds, "-o", policy)
		last := peer.numbers(`(?m)^ +# +\d+ +\d+ +# +# +# +\d+ +\d+ *$`)
		took, lower, gap := last[0], last[1], last[3]
		// Ask for ever smaller gaps, until the lower bound is as good too.
		var ours report
		for ask := gap; ours.Stopped == "" || ours.Stopped == "converged" && ours.Lower < lower-1e-5*math.Abs(lower); ask *= 0.99 {
			ours = reckon("solve", model, "-p", ask, "--timeout", *seconds, "--threads", 1, "-o", policy)
		}
		sooner, added := "not reached", "not run"
		product *= took / ours.Solve
		if ours.Stopped == "converged" {
			sooner = fmt.Sprintf("%.1f×", took/ours.Solve)
		}
		if *threads > 1 {
			added = speedUp(model)
		}
		fmt.Printf("| %s | %.5g, %.5g | %.1f | %.0f | %.2f | %.5g, %.5g | %.3f | %.0f | %.2f | %s | %s |\n", filepath.Base(model),
			lower, last[2], took, peer.megabytes, peer.numbers(`loading time : #`)[0], ours.Lower, ours.Upper, ours.Solve, ours.megabytes, ours.Load, sooner, added)
	}
	fmt.Printf("\ngeometric mean: %.1f× sooner\n", math.Pow(product, 1/float64(len(args)-1)))
}

// speedUp returns how much sooner many threads reach a gap than one does, as the median and range
// of three runs. The peer's gap comes too soon to time them by, so the gap is that which one thread
// has after a tenth of the peer's time. Both are asked for it, since the precision changes the search.
func speedUp(model string) string {
	first := reckon("solve", model, "--timeout", *seconds/10, "--threads", 1, "-o", "")
	solve := func(threads int) report {
		return reckon("solve", model, "-p", first.Upper-first.Lower, "--timeout", *seconds, "--threads", threads, "-o", "")
	}
	one := solve(1)
	var ratios [3]float64
	for i := range ratios {
		many := solve(*threads)
		if one.Stopped != "converged" || many.Stopped != "converged" {
			return "not reached"
		}
		ratios[i] = one.Solve / many.Solve
	}
	slices.Sort(ratios[:])
	return fmt.Sprintf("%.1f× (%.1f–%.1f)", ratios[1], ratios[0], ratios[2])
}
