//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/format/scanlog"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// fewBeams is the most that a room file's simulated lidar has.
const fewBeams = 64

// drive is a map, and what a robot sensed there.
type drive struct {
	plan  *room.Map
	steps []step
}

type step struct {
	odometry localise.Pose
	scan     localise.Scan
	truth    *localise.Pose // nil if the scan has no reference pose
}

func readMap(path string) *room.Map {
	open := func(path string) (io.ReadCloser, error) { return os.Open(path) }
	file := must(open(path))
	defer file.Close()
	return must(rosmap.Read(path, file, open))
}

// recorded reads a CARMEN log, with its map and its reference poses.
func recorded(stem string) *drive {
	d := &drive{plan: readMap(stem + ".yaml")}
	for reading, err := range scanlog.Read(context.Background(), stem+".clf.bz2", scanlog.Options{}) {
		scan := must(reading, err).Scan
		scan.Ranges = slices.Clone(scan.Ranges)
		d.steps = append(d.steps, step{odometry: reading.Odometry, scan: scan})
	}
	table := strings.TrimSpace(string(must(os.ReadFile(stem + "-reference.tsv"))))
	for _, line := range strings.Split(table, "\n")[1:] {
		var i int
		var truth localise.Pose
		must(fmt.Sscan(line, &i, &truth.X, &truth.Y, &truth.Theta))
		d.steps[i].truth = &truth
	}
	d.steps = d.steps[slices.IndexFunc(d.steps, func(s step) bool { return s.truth != nil }):]
	return d
}

// cast walks a ray through a map in quarters of a cell. All that is not free stops it.
func cast(m *room.Map, from localise.Pose, limit float64) float64 {
	from = localise.Pose{X: m.Origin.X, Y: m.Origin.Y, Theta: m.Yaw}.To(from)
	sin, cos := math.Sincos(from.Theta)
	x, y := from.X/m.Resolution, from.Y/m.Resolution
	for gone := 0.125; gone < limit/m.Resolution; gone += 0.25 {
		column, row := int(x+gone*cos), int(y+gone*sin)
		if uint(column) >= uint(m.Columns) || uint(row) >= uint(m.Rows) || m.Cells[row*m.Columns+column] != room.Free {
			return max(0, gone-0.125) * m.Resolution
		}
	}
	return math.Inf(1)
}

// simulated wanders through a map for 200 m, with biased, noisy wheels and a 12 m lidar off the robot's centre.
func simulated(path string) *drive {
	d := &drive{plan: readMap(path)}
	if *beams <= fewBeams {
		// As for the robot of a room file, whose map is the whole truth.
		for i, cell := range d.plan.Cells {
			d.plan.Cells[i] = min(cell, room.Occupied)
		}
	}
	r := reckon.NewRand(*seed)
	clearFor := func(p localise.Pose, ahead float64) bool {
		for _, side := range []float64{-0.2, -0.1, 0, 0.1, 0.2} {
			if cast(d.plan, p.Compose(localise.Pose{Y: side}), ahead) < ahead {
				return false
			}
		}
		return true
	}
	var truth, odometry localise.Pose
	for ok := false; !ok; ok = clearFor(truth, 3) {
		truth.X = d.plan.Origin.X + r.Float64()*float64(d.plan.Columns)*d.plan.Resolution
		truth.Y = d.plan.Origin.Y + r.Float64()*float64(d.plan.Rows)*d.plan.Resolution
	}
	turn := 0.0 // what is left of it
	for driven := 0.0; driven < 200; {
		if math.Abs(turn) < 1e-9 && (!clearFor(truth, 0.5) || r.IntN(60) == 0) {
			for ahead := 5.0; ; ahead *= 0.95 {
				turn = (2*r.Float64() - 1) * math.Pi
				if clearFor(truth.Compose(localise.Pose{Theta: turn}), ahead) {
					break
				}
			}
		}
		move := localise.Pose{X: 0.08}
		if math.Abs(turn) >= 1e-9 {
			move = localise.Pose{Theta: max(-0.2, min(turn, 0.2))}
		}
		turn -= move.Theta
		driven += move.X
		truth = truth.Compose(move)
		odometry = odometry.Compose(localise.Pose{
			X:     move.X * (1.04 + 0.05*r.NormFloat64()),
			Theta: move.Theta*(0.96+0.05*r.NormFloat64()) + move.X*(0.05+0.05*r.NormFloat64()),
		})
		d.steps = append(d.steps, step{odometry, sense(d.plan, truth, &r), new(truth)})
	}
	return d
}

func sense(m *room.Map, truth localise.Pose, r *reckon.Rand) localise.Scan {
	scan := localise.Scan{AngleMin: -math.Pi, AngleIncrement: 2 * math.Pi / float64(*beams), RangeMin: 0.1, RangeMax: 12}
	scan.Mount.Pose = localise.Pose{X: 0.1, Theta: 1}
	for i := range *beams {
		distance := cast(m, truth.Compose(scan.Beam(i)), scan.RangeMax) * (1 + *noise*r.NormFloat64())
		if r.IntN(50) == 0 {
			distance = 0 // a dropout
		}
		scan.Ranges = append(scan.Ranges, distance)
	}
	return scan
}

var conditions = []struct {
	name  string
	spoil func(*drive) *drive
}{
	{"clean", func(d *drive) *drive { return d }},
	{"crowded", func(d *drive) *drive { return crowded(d, 3) }},
	{"stale", stale},
	{"blinded", blinded},
}

// crowded cuts a random part of the scan to one distance from 0.5 to 1.5 m, for ten scans at a time.
func crowded(d *drive, parts int) *drive {
	r := reckon.NewRand(*seed)
	d = &drive{d.plan, slices.Clone(d.steps)}
	for steps := range slices.Chunk(d.steps, 10) {
		n := len(steps[0].scan.Ranges)
		first, distance := r.IntN(n-n/parts+1), 0.5+r.Float64()
		for i := range steps {
			ranges := slices.Clone(steps[i].scan.Ranges)
			for k := first; k < first+n/parts; k++ {
				ranges[k] = min(ranges[k], distance)
			}
			steps[i].scan.Ranges = ranges
		}
	}
	return d
}

// blinded cuts the whole scan so, for 30 scans in every 150.
func blinded(d *drive) *drive {
	blind := crowded(d, 1)
	for i := range blind.steps {
		if i%150 < 120 {
			blind.steps[i] = d.steps[i]
		}
	}
	return blind
}

// stale moves what is occupied in a fifth of the map's square metres, walls too, by 0.3 to 0.8 m.
func stale(d *drive) *drive {
	r := reckon.NewRand(*seed)
	m := *d.plan
	m.Cells = slices.Clone(m.Cells)
	side := int(1 / m.Resolution)
	var moved []int
	for bottom := side; bottom+2*side < m.Rows; bottom += side {
		for left := side; left+2*side < m.Columns; left += side {
			if r.IntN(5) > 0 {
				continue
			}
			sin, cos := math.Sincos(2 * math.Pi * r.Float64())
			distance := (0.3 + 0.5*r.Float64()) / m.Resolution
			for k := range side * side {
				if i := (bottom+k/side)*m.Columns + left + k%side; m.Cells[i] == room.Occupied {
					m.Cells[i] = room.Free
					moved = append(moved, i+int(distance*sin)*m.Columns+int(distance*cos))
				}
			}
		}
	}
	for _, i := range moved {
		m.Cells[i] = room.Occupied
	}
	return &drive{&m, d.steps}
}
