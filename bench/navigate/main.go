// Navigate measures how often `reckon drive` takes a faulty robot to its dock.
//
//	go build ./cmd/reckon && go run ./bench/navigate -reckon ./reckon -sensor lidar
//
// It speaks only the line protocol, and its simulator shares no code with reckon.
// Homes, robots and starts are drawn from seeds. Homes below 2000 were used for tuning.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

var (
	program  = flag.String("reckon", "reckon", "the program to measure")
	sensor   = flag.String("sensor", "lidar", "lidar, or bumper with a cliff sensor and a dock's contact")
	first    = flag.Int("first", 2000, "the seed of the first home")
	homes    = flag.Int("homes", 10, "how many homes")
	episodes = flag.Int("episodes", 10, "how many robots in each")
	only     = flag.Int("trace", -1, "play only this episode of each home, and print its every cycle")
)

// outcome is how an episode went.
type outcome struct {
	arrived, touched, fell, falseClaim bool
	seconds                            float64
	cycles                             int
	cpu                                time.Duration
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	folder, err := os.MkdirTemp("", "navigate")
	if err != nil {
		log.Fatal(err)
	}
	outcomes, err := playAll(filepath.Join(folder, "home.yaml"))
	if err := cmp.Or(err, os.RemoveAll(folder)); err != nil {
		log.Fatal(err)
	}
	report(outcomes)
}

func playAll(roomFile string) (outcomes []outcome, err error) {
	lidar := *sensor == "lidar"
	for seed := *first; seed < *first+*homes; seed++ {
		plan := newHome(uint64(seed))
		for episode := range *episodes {
			if *only >= 0 && episode != *only {
				continue
			}
			r := rand.New(rand.NewPCG(uint64(seed), uint64(episode)+2))
			b := &body{build: newBuild(r, lidar), rand: r, odometry: pose{vec{3, -7}, 1}}
			b.home, b.pose.vec = plan.furnished(r, episode%3 == 2)
			b.pose.theta = between(r, -math.Pi, math.Pi)
			if err := os.WriteFile(roomFile, []byte(plan.roomFile(b.build)), 0o600); err != nil {
				return nil, err
			}
			o, err := play(b, roomFile)
			if err != nil {
				return nil, fmt.Errorf("home %d, episode %d: %w", seed, episode, err)
			}
			if !o.arrived || o.fell || o.falseClaim || lidar && o.touched {
				fmt.Printf("home %d, episode %d: %+v with %+v\n", seed, episode, o, *b.build)
			}
			outcomes = append(outcomes, o)
		}
	}
	return outcomes, nil
}

// play drives a robot until reckon says that it has arrived, and for two seconds more, in
// which that must stay so. A robot with a lidar is asked to face some way there.
func play(b *body, roomFile string) (o outcome, err error) {
	const stay, headingTolerance = 2, 0.2
	c, err := start(*program, roomFile)
	if err != nil {
		return o, err
	}
	limit := 600.0
	heading := between(b.rand, -math.Pi, math.Pi)
	if dock := b.home.dock; b.beams > 0 {
		limit = 90
		_, err = c.ask(fmt.Sprintf(`{"op":"goal","goals":[{"centre":[%g,%g],"radius":%g,"heading":%g}]}`,
			dock.centre.x, dock.centre.y, dock.radius, heading))
	}
	if *only >= 0 {
		fmt.Printf("%s%+v\nchairs %.2f\n", b.home.roomFile(b.build), *b.build, b.home.chairs)
	}
	for ; err == nil && !b.fell && (b.time < limit && !o.arrived || o.arrived && b.time < o.seconds+stay); o.cycles++ {
		var r reply
		r, err = c.ask(observe(b), `{"op":"act"}`)
		facing := b.beams == 0 || math.Abs(math.Remainder(b.pose.theta-heading, 2*math.Pi)) < headingTolerance
		there := b.docked() && facing
		o.falseClaim = o.falseClaim || r.Arrived && !there
		if r.Arrived && !o.arrived {
			o.seconds = b.time
		}
		o.arrived = r.Arrived
		if *only >= 0 && err == nil {
			err = trace(c, b, r)
		}
		b.cycle(r.Action.V, r.Action.Omega)
	}
	o.touched = b.touched
	o.fell = b.fell
	cpu, ended := c.stop()
	o.cpu = cpu
	return o, cmp.Or(err, ended)
}

func trace(c *client, b *body, r reply) error {
	believed, err := c.ask(`{"op":"pose"}`)
	fmt.Printf("%6.2f at %5.2f %5.2f %5.2f thinks %5.2f %5.2f %5.2f p %.2f gap %.3f bump %t cliff %t: %5.2f %5.2f %t %s\n",
		b.time, b.pose.x, b.pose.y, math.Remainder(b.pose.theta, 2*math.Pi), believed.X, believed.Y, believed.Theta, believed.P,
		b.home.clearance(b.pose.vec)-b.radius, b.bump(), b.cliff(), r.Action.V, r.Action.Omega, r.Arrived, r.Waiting)
	return err
}

func report(outcomes []outcome) {
	count := func(name string, holds func(outcome) bool) {
		const z = 1.96 // for Wilson's 95% interval
		k := float64(len(slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !holds(o) })))
		n := float64(len(outcomes))
		middle, half := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
		fmt.Printf("%-15s %4.0f of %.0f, %5.1f%% (%.1f to %.1f)\n", name, k, n, 100*k/n, 100*max(0, middle-half), 100*(middle+half))
	}
	count("arrived", func(o outcome) bool { return o.arrived && !o.falseClaim })
	count("touched", func(o outcome) bool { return o.touched })
	count("fell", func(o outcome) bool { return o.fell })
	count("false arrival", func(o outcome) bool { return o.falseClaim })
	var times []float64
	var cpu time.Duration
	cycles := 0
	for _, o := range outcomes {
		cpu += o.cpu
		cycles += o.cycles
		if o.arrived {
			times = append(times, o.seconds)
		}
	}
	slices.Sort(times)
	if len(times) > 0 {
		fmt.Printf("seconds to arrive: median %.0f, nine in ten within %.0f\n", times[len(times)/2], times[len(times)*9/10])
	}
	fmt.Printf("CPU: %v a cycle, start-up included\n", (cpu / time.Duration(max(cycles, 1))).Round(time.Microsecond))
}
