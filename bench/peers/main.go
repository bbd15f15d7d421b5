//go:build linux

// Peers runs reckon side by side with another program, and prints a table.
//
//	go run ./bench/peers sarsop      PATH/pomdpsol    MODEL...
//	go run ./bench/peers pomdp-solve PATH/pomdp-solve MODEL...
//	go run ./bench/peers despot      PATH/rock_sample PATH/tag
//
// docs/solvers.md gives the method.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var (
	seconds  = flag.Float64("seconds", 20, "sarsop: the peer's time for each model")
	threads  = flag.Int("threads", 1, "sarsop: also time reckon on this many threads")
	move     = flag.Float64("move", 0.02, "despot: the peer's seconds a move; reckon gets half")
	episodes = flag.Int("episodes", 100, "despot: episodes for DESPOT; POMCP, whose episodes are long, gets an eighth")
	scratch  string
)

func main() {
	flag.Parse()
	compare := map[string]func([]string){"sarsop": sarsop, "pomdp-solve": pomdpSolve, "despot": despot}[flag.Arg(0)]
	if compare == nil || flag.NArg() < 3 {
		log.Fatal("usage: peers [flags] sarsop|pomdp-solve PEER MODEL..., or peers [flags] despot ROCK_SAMPLE TAG")
	}
	scratch = must(os.MkdirTemp("", "peers"))
	run("go", "build", "-o", scratch, "github.com/reckon/reckon/cmd/reckon")
	compare(flag.Args()[1:])
	must(0, os.RemoveAll(scratch))
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// outcome is what a process printed and used.
type outcome struct {
	text               string
	seconds, megabytes float64
}

func run(program string, args ...any) outcome {
	cmd := exec.Command(program)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	began := time.Now()
	text, err := cmd.CombinedOutput()
	if err != nil {
		log.Fatalf("%v: %v\n%s", cmd, err, text)
	}
	return outcome{string(text), time.Since(began).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// numbers returns the numbers of a pattern's last match, in which # stands for one.
func (o outcome) numbers(pattern string) (numbers []float64) {
	matches := regexp.MustCompile(strings.ReplaceAll(pattern, "#", `(-?[\d.]+(?:e[-+]?\d+)?)`)).FindAllStringSubmatch(o.text, -1)
	if matches == nil {
		return slices.Repeat([]float64{math.NaN()}, strings.Count(pattern, "#"))
	}
	for _, word := range matches[len(matches)-1][1:] {
		numbers = append(numbers, must(strconv.ParseFloat(word, 64)))
	}
	return numbers
}

type report struct {
	outcome
	Lower, Upper float64
	Stopped      string
	Load         float64    `json:"load_seconds"`
	Solve        float64    `json:"solve_seconds"`
	Steps        float64    `json:"model_steps"`
	Return       float64    `json:"mean_discounted_return"`
	Interval     [2]float64 `json:"mean_discounted_return_ci95"`
}

func reckon(args ...any) report {
	r := report{outcome: run(filepath.Join(scratch, "reckon"), append(args, "--json")...)}
	return must(r, json.Unmarshal([]byte(r.text), &r))
}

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

func pomdpSolve(args []string) {
	fmt.Println("| model | pomdp-solve s | reckon s | ratio |\n| --- | --- | --- | --- |")
	for _, model := range args[1:] {
		peer := run(args[0], "-pomdp", model, "-o", filepath.Join(scratch, "peer"))
		// The peer's residual of 1e-9 is a gap of at least 2e-8 at a discount of 0.95.
		ours := reckon("solve", model, "--solver", "exact", "-p", 1e-8, "--threads", 1, "-o", filepath.Join(scratch, "out.pg"))
		fmt.Printf("| %s | %.3f | %.3f, %s | %.1f× |\n", filepath.Base(model), peer.seconds, ours.seconds, ours.Stopped, peer.seconds/ours.seconds)
	}
}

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
			{"pomcp", max(2, *episodes/8), []any{"--solver", "POMCP", "--prior", "UNIFORM"}, []any{"--random-rollouts"}},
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
