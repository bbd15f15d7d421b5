//go:build linux

package main

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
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
			// The peer's gap comes too soon to time threads by, so aim for our own.
			one := reckon("solve", model, "--timeout", *seconds/5, "--threads", 1, "-o", "")
			many := reckon("solve", model, "-p", one.Upper-one.Lower, "--timeout", *seconds/2, "--threads", *threads, "-o", "")
			added = fmt.Sprintf("%.1f×", one.Solve/many.Solve)
		}
		fmt.Printf("| %s | %.5g, %.5g | %.1f | %.0f | %.2f | %.5g, %.5g | %.3f | %.0f | %.2f | %s | %s |\n", filepath.Base(model),
			lower, last[2], took, peer.megabytes, peer.numbers(`loading time : #`)[0], ours.Lower, ours.Upper, ours.Solve, ours.megabytes, ours.Load, sooner, added)
	}
	fmt.Printf("\ngeometric mean: %.1f× sooner\n", math.Pow(product, 1/float64(len(args)-1)))
}
