//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"github.com/reckon/reckon/robot/localise"
)

// measureAMCL tracks a drive with a program built round AMCL's filter.
//
// The program reads numbers from its standard input: the map's columns, rows,
// resolution and origin x and y; its cells (0 is free, 1 occupied, more is
// unknown); the start pose; and for each scan its odometry, its mount, its first
// angle, increment, greatest range and count, and its ranges. It prints a pose
// for each scan, and then the CPU seconds of the filter alone.
func measureAMCL(name string, d *drive) {
	var in bytes.Buffer
	m, start := d.plan, d.steps[0].truth
	fmt.Fprintln(&in, m.Columns, m.Rows, m.Resolution, m.Origin.X, m.Origin.Y)
	for _, cell := range m.Cells {
		fmt.Fprintln(&in, int(cell))
	}
	fmt.Fprintln(&in, start.X, start.Y, start.Theta)
	for _, s := range d.steps {
		scan := &s.scan
		fmt.Fprintln(&in, s.odometry.X, s.odometry.Y, s.odometry.Theta, scan.Mount.X, scan.Mount.Y, scan.Mount.Theta)
		fmt.Fprintln(&in, scan.AngleMin, scan.AngleIncrement, scan.RangeMax, len(scan.Ranges))
		for _, r := range scan.Ranges {
			fmt.Fprintln(&in, min(r, scan.RangeMax))
		}
	}
	peer := exec.Command(*amcl)
	peer.Stdin = &in
	peer.Stderr = os.Stderr
	out := bytes.NewReader(must(peer.Output()))
	var errors []float64
	lost := 0
	for _, s := range d.steps {
		var pose localise.Pose
		must(fmt.Fscan(out, &pose.X, &pose.Y, &pose.Theta))
		if s.truth == nil {
			continue
		}
		errors = append(errors, pose.Distance(*s.truth))
		if pose.Distance(*s.truth) > wrongBy {
			lost++
		}
	}
	var seconds float64
	must(fmt.Fscan(out, &seconds))
	fmt.Printf("| %s, AMCL | %.3f | %s | | | | | | | %.3f | |\n", name, median(errors), percent(lost, len(errors)), seconds)
}
