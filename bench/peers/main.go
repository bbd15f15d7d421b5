//go:build linux

// Peers runs reckon side by side with another program, and prints a table.
//
//	go run ./bench/peers sarsop      PATH/pomdpsol    MODEL...
//	go run ./bench/peers pomdp-solve PATH/pomdp-solve MODEL...
//	go run ./bench/peers despot      PATH/rock_sample PATH/tag
//
// docs/benchmarks.md gives the method.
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

// scratch is a folder for the reckon binary and for what the programs write.
var scratch string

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

// outcome is what a process printed and used. Linux counts in its megabytes the memory that
// it shared with this program before exec, so this program must stay smaller than what it measures.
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
