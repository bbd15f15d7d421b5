//go:build linux

package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

var (
	move     = flag.Float64("move", 0.02, "despot: the peer's seconds a move; reckon gets half")
	episodes = flag.Int("episodes", 60, "despot: episodes for DESPOT; POMCP, whose episodes are long, gets a quarter")
)

func despot(args []string) {
	fmt.Println("| problem | planner | its M steps/s | reckon's | ratio | its return | reckon's, in half the time |")
	fmt.Println(strings.Repeat("| --- ", 7) + "|")
	for i, problem := range []struct {
		world      string
		its, lower []any
	}{
		{"rocksample-7-8", []any{"--size", 7, "--number", 8}, []any{"--lower", "blind"}},
		{"tag", nil, []any{"--lower", "mode", "--lambda", 0.01}},
	} {
		for _, planner := range []struct {
			name      string
			episodes  int
			its, ours []any
		}{
			{"despot", *episodes, []any{"-u", "MDP"}, append(problem.lower, "--scenarios", 500)},
			{"pomcp", max(2, *episodes/4), []any{"--solver", "POMCP", "--prior", "UNIFORM"}, []any{"--random-rollouts"}},
		} {
			peer := run(args[i], slices.Concat(problem.its, planner.its, []any{"-t", *move, "--runs", planner.episodes, "-r", 1, "--silence"})...)
			ours := reckon(slices.Concat([]any{"run", problem.world, "--planner", planner.name,
				"--budget", *move / 2, "--episodes", planner.episodes, "--steps", 90, "--depth", 90, "--threads", 1}, planner.ours)...)
			its, rate := peer.numbers(`model steps = #`)[0]/peer.seconds/1e6, ours.Steps/ours.seconds/1e6
			mean := peer.numbers(`total discounted reward \(stderr\) = # \(#\)`)
			fmt.Printf("| %s | %s | %.1f | %.1f | %.1f× | %.1f ± %.1f | %.1f ± %.1f |\n",
				problem.world, planner.name, its, rate, rate/its, mean[0], 1.96*mean[1], ours.Return, ours.Interval[1]-ours.Return)
		}
	}
}
