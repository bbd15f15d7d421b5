//go:build unix

// Localise measures the localiser on real logs, and on drives simulated in other maps.
//
//	go run ./bench/localise [flags] CORPUS
//
// docs/benchmarks.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"
)

var (
	only    = flag.String("only", "", "run only the rows that match this `regexp`, such as intel/crowded")
	trials  = flag.Int("trials", 25, "starts for finding the robot, and for kidnapping it")
	seed    = flag.Uint64("seed", 1, "for the crowds, the stale maps, the simulated drives and the starts")
	amcl    = flag.String("amcl", "", "also track the clean logs with this `program`; see amcl.go")
	beams   = flag.Int("beams", 360, "of the simulated lidar")
	noise   = flag.Float64("noise", 0.01, "of the simulated lidar, as a share of the range")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this `file`")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: localise [flags] CORPUS")
	}
	if *profile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	fmt.Println("| drive | error, m | lost | found | after, m | kidnapped " +
		"| sure | and right | in 95% ellipse | CPU to track, s | longest call, ms |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, source := range []struct {
		name, path string
		load       func(string) *drive
	}{
		{"intel", "robots/intel", recorded},
		{"fr079", "robots/fr079", recorded},
		{"willow", "maps/willow/willow-2010-02-18-0.10.yaml", simulated},
		{"warehouse", "maps/aws_small_warehouse/map.yaml", simulated},
		{"depot", "maps/nav2_depot/depot.yaml", simulated},
		{"turtlebot", "maps/turtlebot3_world/map.yaml", simulated},
	} {
		var clean *drive
		for _, condition := range conditions {
			name := source.name + "/" + condition.name
			if !regexp.MustCompile(*only).MatchString(name) {
				continue
			}
			if clean == nil {
				clean = source.load(filepath.Join(flag.Arg(0), source.path))
			}
			measure(name, condition.spoil(clean))
			if *amcl != "" && condition.name == "clean" {
				measureAMCL(name, clean)
			}
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// cpuTime returns what this process has used, which other programs hardly change.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}
