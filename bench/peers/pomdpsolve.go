//go:build linux

package main

import (
	"fmt"
	"path/filepath"
)

func pomdpSolve(args []string) {
	fmt.Println("| model | pomdp-solve s | reckon s | ratio |\n| --- | --- | --- | --- |")
	for _, model := range args[1:] {
		peer := run(args[0], "-pomdp", model, "-o", filepath.Join(scratch, "peer"))
		// The peer's residual of 1e-9 is a gap of at least 2e-8 at a discount of 0.95.
		ours := reckon("solve", model, "--solver", "exact", "-p", 1e-8, "--threads", 1, "-o", filepath.Join(scratch, "out.pg"))
		fmt.Printf("| %s | %.3f | %.3f, %s | %.1f× |\n", filepath.Base(model), peer.seconds, ours.seconds, ours.Stopped, peer.seconds/ours.seconds)
	}
}
