package localise_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

type pose = localise.Pose

func polygon(xy ...float64) (points []room.Point) {
	for i := 0; i < len(xy); i += 2 {
		points = append(points, room.Point{X: xy[i], Y: xy[i+1]})
	}
	return points
}

var (
	flat = room.Spec{
		Walls: polygon(0, 0, 9, 0, 9, 3, 7, 6, 4.1, 6, 4.1, 3.5, 4, 3.5, 4, 6, 0, 6),
		Obstacles: [][]room.Point{
			polygon(0, 4.5, 1.5, 4.5, 1.5, 6, 0, 6),
			polygon(5.5, 0, 6.5, 0, 6.5, 0.6, 5.5, 0.6),
		},
	}
	box      = room.Spec{Walls: polygon(0, 0, 5, 0, 5, 5, 0, 5)}
	corridor = room.Spec{Walls: polygon(0, 0, 80, 0, 80, 2, 0, 2)}
)

// robot is simulated with exact rays among polygons, and shares no code with the filter's map.
type robot struct {
	*localise.Filter
	t               testing.TB
	rings           [][]room.Point
	rand            reckon.Rand
	truth, odometry pose
	// mount is the lidar's true one, and scan.Mount what the filter is told.
	mount localise.Mount
	scan  localise.Scan
	noise float64 // as a share of the range
	spoil func(ranges []float64)
}

func newRobot(t testing.TB, spec room.Spec, start pose, beams int, config localise.Config) *robot {
	r := &robot{
		Filter: localise.New(testkit.Must(localise.NewMap(spec)), config),
		t:      t, rings: append([][]room.Point{spec.Walls}, spec.Obstacles...),
		truth: start, odometry: pose{X: -40, Y: 7, Theta: 2},
		noise: max(config.RangeNoise, 0.005),
	}
	r.scan = localise.Scan{
		AngleMin: -math.Pi, AngleIncrement: 2 * math.Pi / float64(beams),
		RangeMin: 0.1, RangeMax: 8, Ranges: make([]float64, beams),
	}
	return r
}

func (r *robot) cast(from pose) float64 {
	nearest := math.Inf(1)
	sin, cos := math.Sincos(from.Theta)
	for _, ring := range r.rings {
		for i, p := range ring {
			q := ring[(i+1)%len(ring)]
			x, y, dx, dy := p.X-from.X, p.Y-from.Y, q.X-p.X, q.Y-p.Y
			cross := cos*dy - sin*dx
			if along, gone := (x*sin-y*cos)/cross, (x*dy-y*dx)/cross; along >= 0 && along <= 1 && gone > 0 {
				nearest = min(nearest, gone)
			}
		}
	}
	return nearest
}

func (r *robot) sense() {
	lidar := r.truth.Compose(r.mount.Pose)
	for i := range r.scan.Ranges {
		angle := r.scan.AngleMin + float64(i)*r.scan.AngleIncrement
		if r.mount.UpsideDown {
			angle = -angle
		}
		r.scan.Ranges[i] = r.cast(lidar.Compose(pose{Theta: angle})) * (1 + r.noise*r.rand.NormFloat64())
	}
	if r.spoil != nil {
		r.spoil(r.scan.Ranges)
	}
}

// drive repeats a move, which the wheels reckon with bias and noise, and scans after each.
func (r *robot) drive(steps int, ahead, turn float64) {
	for range steps {
		r.truth = r.truth.Compose(pose{X: ahead, Theta: turn})
		r.odometry = r.odometry.Compose(pose{
			X:     ahead * (1.03 + 0.03*r.rand.NormFloat64()),
			Theta: turn*(0.97+0.03*r.rand.NormFloat64()) + ahead*0.02,
		})
		r.sense()
		testkit.Must(0, r.Odometry(r.odometry))
		testkit.Must(0, r.Observe(&r.scan))
	}
}

// circle drives round a circle of radius 0.8 m.
func (r *robot) circle(steps int) { r.drive(steps, 0.08, 0.1) }

func (r *robot) mustBeFound(tolerance float64) {
	r.t.Helper()
	e := r.Estimate()
	if !(e.Distance(r.truth) < tolerance && math.Abs(e.To(r.truth).Theta) < tolerance && e.P > 0.95) {
		r.t.Errorf("the estimate is %.3f with p = %.3f, but the robot is at %.3f", e.Pose, e.P, r.truth)
	}
}

// shareAt returns the belief's share near a pose.
func (r *robot) shareAt(p pose) (share float64) {
	for _, h := range r.Hypotheses(nil) {
		if h.Distance(p) < localise.PlaceRadius && math.Abs(h.To(p).Theta) < localise.PlaceAngle {
			share += h.P
		}
	}
	return share
}
