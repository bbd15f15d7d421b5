//go:build unix

package main

import (
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

const (
	wrongBy     = 0.5 // metres
	trialLength = 15
	leadIn      = 5 // metres of tracking before a kidnapping
)

// tally sums up all the poses that a row's runs gave.
type tally struct {
	poses, sure, sureAndRight int
	longest                   time.Duration
}

// judge reports whether an estimate is right.
func (t *tally) judge(estimate localise.Hypothesis, truth localise.Pose) bool {
	right := estimate.Distance(truth) <= wrongBy
	t.poses++
	if estimate.P > 0.95 {
		t.sure++
		if right {
			t.sureAndRight++
		}
	}
	return right
}

// inEllipse reports whether the truth is within an estimate's 95% region for the position.
func inEllipse(e localise.Hypothesis, truth localise.Pose) bool {
	x, y := truth.X-e.X, truth.Y-e.Y
	xx, xy, yy := e.Covariance[0], e.Covariance[1], e.Covariance[4]
	return (yy*x*x-2*xy*x*y+xx*y*y)/(xx*yy-xy*xy) < -2*math.Log(0.05)
}

func newFilter(m *localise.Map) *localise.Filter {
	if *beams > fewBeams {
		return localise.New(m, localise.Config{})
	}
	return localise.New(m, localise.Config{RangeNoise: *noise})
}

func measure(name string, d *drive) {
	m := must(localise.NewMap(room.Spec{Map: d.plan}))
	var t tally

	f := newFilter(m)
	estimates := make([]localise.Hypothesis, len(d.steps))
	runtime.GC()
	began := cpuTime()
	must(0, f.ResetNear(*d.steps[0].truth))
	for i := range d.steps {
		must(0, f.Odometry(d.steps[i].odometry))
		must(0, f.Observe(&d.steps[i].scan))
		estimates[i] = f.Estimate()
	}
	spent := cpuTime() - began
	var errors []float64
	lost, covered := 0, 0
	for i, s := range d.steps {
		if s.truth == nil {
			continue
		}
		errors = append(errors, estimates[i].Distance(*s.truth))
		if !t.judge(estimates[i], *s.truth) {
			lost++
		}
		if inEllipse(estimates[i], *s.truth) {
			covered++
		}
	}

	r := reckon.NewRand(*seed)
	var distances []float64
	recovered := 0
	for trial := range *trials {
		start := int((float64(trial) + r.Float64()) / float64(*trials) * 0.9 * float64(len(d.steps)))
		if after, ok := t.run(newFilter(m), d.steps[start:], trialLength); ok {
			distances = append(distances, after)
		}
		before := d.steps[(start+len(d.steps)/3)%(len(d.steps)*9/10):]
		for before[0].truth == nil {
			before = before[1:]
		}
		f := newFilter(m)
		must(0, f.ResetNear(*before[0].truth))
		t.run(f, before, leadIn)
		if _, ok := t.run(f, d.steps[start:], trialLength); ok {
			recovered++
		}
	}
	fmt.Printf("| %s | %.3f | %s | %s | %.1f | %s | %s | %s | %s | %.3f | %d |\n", name,
		median(errors), percent(lost, len(errors)),
		percent(len(distances), *trials), median(distances), percent(recovered, *trials),
		percent(t.sure, t.poses), percent(t.sureAndRight, t.sure), percent(covered, len(errors)),
		spent.Seconds(), t.longest.Milliseconds())
}

// run drives a length, with odometry that shows no jump at its start. It
// reports whether the last pose was right, and from what distance on all were.
func (t *tally) run(f *localise.Filter, steps []step, length float64) (after float64, right bool) {
	driven := 0.0
	for i := range steps {
		s := &steps[i]
		move := steps[max(i-1, 0)].odometry.To(s.odometry)
		driven += math.Hypot(move.X, move.Y)
		began := cpuTime()
		must(0, f.Move(move))
		must(0, f.Observe(&s.scan))
		estimate := f.Estimate()
		t.longest = max(t.longest, cpuTime()-began)
		if s.truth == nil {
			continue
		}
		wasRight := right
		right = t.judge(estimate, *s.truth)
		if right && !wasRight {
			after = driven
		}
		if driven >= length {
			break
		}
	}
	return after, right
}
