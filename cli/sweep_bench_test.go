package cli_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// runSweep runs sweep.yaml on one thread of its own, or on workers of one thread
// each. It returns the CPU time of all the processes.
func runSweep(s site, workers int) (cpu time.Duration) {
	if err := os.RemoveAll(s.dir + "/out"); err != nil {
		s.Fatal(err)
	}
	how := "--serve 0"
	if workers == 0 {
		how = "--threads 1"
	}
	processes := []*process{s.start("sweep sweep.yaml -o out " + how)}
	for range workers {
		processes = append(processes, s.start("worker --threads 1 "+processes[0].url()))
	}
	for _, p := range processes {
		state := p.exits(0).cmd.ProcessState
		cpu += state.UserTime() + state.SystemTime()
	}
	return cpu
}

// Episodes of about 10 ms. Each figure includes starting up and writing the reports.
func BenchmarkSweep(b *testing.B) {
	const episodes = 1000
	s := newSite(b, "sweep.yaml", fmt.Sprintf("{worlds: tiger, planners: {name: pomcp, iterations: 75}, episodes: %d}", episodes))
	for workers, name := range []string{"local", "1-worker", "2-workers"} {
		b.Run(name, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cpu += runSweep(site{b, s.dir}, workers)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/episodes/float64(b.N), "ms/episode")
			b.ReportMetric(cpu.Seconds()*1e3/episodes/float64(b.N), "cpu-ms/episode")
		})
	}
}

// A cell of one episode is one job, so these are 10,000 jobs of one step. The
// time is that of a worker with many threads, from its start to its end.
func BenchmarkJobs(b *testing.B) {
	var values []string
	for i := range 100 {
		values = append(values, strconv.Itoa(i+1))
	}
	s := newSite(b, "sweep.yaml", fmt.Sprintf("{worlds: tiger, planners: {name: random, iterations: [%s], particles: [%[1]s]}, episodes: 1, steps: 1}", strings.Join(values, ",")))
	var jobs, seconds float64
	for i := 0; b.Loop(); i++ {
		server := s.start(fmt.Sprintf("sweep sweep.yaml -o %d --serve 0", i))
		url := server.url()
		start := time.Now()
		jobs += float64(s.start("worker --json --threads 32 " + url).work().Jobs)
		seconds += time.Since(start).Seconds()
		server.exits(0)
	}
	b.ReportMetric(jobs/seconds, "jobs/s")
}
