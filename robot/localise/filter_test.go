package localise_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

var west, east = pose{X: 2, Y: 1}, pose{X: 7, Y: 3, Theta: 1.5}

func TestFindsItselfWithAnyNumberOfBeams(t *testing.T) {
	for _, c := range []struct {
		beams            int
		noise, tolerance float64
	}{{4, 0.1, 0.25}, {8, 0.02, 0.1}, {64, 0.1, 0.1}, {360, 0, 0.02}, {3000, 0, 0.02}} {
		t.Run(fmt.Sprint(c.beams), func(t *testing.T) {
			r := newRobot(t, flat, west, c.beams, localise.Config{RangeNoise: c.noise})
			r.circle(80)
			r.mustBeFound(c.tolerance)
		})
	}
}

func TestLearnsThatTheLidarIsNoisy(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.noise = 0.08
	r.circle(60)
	r.mustBeFound(0.1)
}

func TestAnyMountAndBackwards(t *testing.T) {
	testkit.Property(t, 4, func(t *testing.T, rand *reckon.Rand) {
		r := newRobot(t, flat, west, 180, localise.Config{})
		r.mount.Pose = pose{X: 0.3 * rand.NormFloat64() / 2, Y: 0.1, Theta: 6 * rand.Float64()}
		r.mount.UpsideDown = rand.IntN(2) == 0
		r.scan.Mount = r.mount
		r.drive(60, -0.08, -0.1)
		r.mustBeFound(0.03)
		if err := r.CheckMount(); err != nil {
			t.Error(err)
		}
	})
}

func TestTellsOfAWrongMount(t *testing.T) {
	for name, spec := range map[string]room.Spec{"flat": flat, "box": box} {
		for _, mount := range []localise.Mount{
			{UpsideDown: true},
			{Pose: pose{Theta: math.Pi}},
			{Pose: pose{Theta: -math.Pi / 2}, UpsideDown: true},
		} {
			r := newRobot(t, spec, west, 360, localise.Config{})
			r.mount = mount
			r.circle(30)
			r.drive(10, 0.08, 0)
			wrong, ok := errors.AsType[*localise.MountError](r.CheckMount())
			if !ok || wrong.Likely.UpsideDown != mount.UpsideDown || math.Abs(wrong.Likely.To(mount.Pose).Theta) > 0.01 {
				t.Errorf("in the %s, with the mount %v: %v", name, mount, wrong)
			}
			if p := r.Estimate().P; p > 0.5 {
				t.Errorf("in the %s, with the mount %v, p is %g", name, mount, p)
			}
		}
	}
}

func TestKeepsEveryPlaceOfASymmetricRoom(t *testing.T) {
	for _, beams := range []int{16, 360} {
		r := newRobot(t, box, west, beams, localise.Config{})
		r.circle(1000)
		twin := r.truth
		for range 4 {
			testkit.Near(t, fmt.Sprintf("with %d beams, the share at %.1f", beams, twin), r.shareAt(twin), 0.25, 0.1)
			twin = pose{X: 5 - twin.Y, Y: twin.X, Theta: twin.Theta + math.Pi/2}
		}
		rand, near := reckon.NewRand(1), 0.0
		for range 2000 {
			if r.Sample(&rand).Distance(r.truth) < 0.3 {
				near += 1.0 / 2000
			}
		}
		testkit.Near(t, "the share of samples at the truth", near, r.shareAt(r.truth), 0.04)

		r.Weigh(func(p pose) float64 { return math.Exp(-10 * p.Distance(r.truth)) })
		r.mustBeFound(0.05)
	}
}

func TestResetWithinChoosesAmongTwins(t *testing.T) {
	r := newRobot(t, box, west, 8, localise.Config{})
	r.ResetWithin(func(p pose) bool { return p.X < 2.5 && p.Y < 2.5 })
	r.circle(100)
	r.mustBeFound(0.1)
}

func TestACorridorFixesAllButTheDistanceAlongIt(t *testing.T) {
	r := newRobot(t, corridor, pose{X: 2, Y: 1}, 360, localise.Config{})
	testkit.Must(0, r.ResetNear(r.truth))
	r.drive(600, 0.1, 0)
	e := r.Estimate()
	along, across := math.Sqrt(e.Covariance[0]), math.Sqrt(e.Covariance[4])
	if math.Abs(e.X-r.truth.X) > 2*along || along > 3 || across > 0.05 || math.Abs(e.Y-1) > 0.02 || e.P > 0.9 {
		t.Errorf("at %.2f the estimate is %.2f ± %.2f, %.2f, with p = %.2f", r.truth, e.Pose, along, across, e.P)
	}
	r.drive(150, 0.1, 0) // to where it sees the end
	r.mustBeFound(0.05)

	r = newRobot(t, corridor, pose{X: 30, Y: 1}, 360, localise.Config{})
	for range 100 {
		r.drive(1, 0.1, 0)
		if p := r.Estimate().P; p > 0.2 {
			t.Fatalf("with no start and no end in sight, p is %.2f", p)
		}
	}
}

func TestAStartPoseMayBeRoughOrWrong(t *testing.T) {
	for _, start := range []pose{{X: 2.4, Y: 0.7, Theta: 0.25}, east, {X: 500}} {
		r := newRobot(t, flat, west, 360, localise.Config{})
		testkit.Must(0, r.ResetNear(start))
		r.circle(15)
		r.mustBeFound(0.03)
	}
}

func TestNoticesAKidnapping(t *testing.T) {
	for _, speed := range []float64{0, 0.08} {
		r := newRobot(t, flat, west, 360, localise.Config{})
		r.circle(60)
		r.truth = east
		r.drive(10, speed, speed)
		r.mustBeFound(0.03)
	}
}

func TestTrustsOdometryInACrowd(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.circle(150)
	r.spoil = func(ranges []float64) {
		for i := range ranges {
			ranges[i] = min(ranges[i], 0.5+0.1*float64(i/30%4))
		}
	}
	r.circle(40)
	if e := r.Estimate(); e.Distance(r.truth) > 0.15 || e.P < 0.6 {
		t.Errorf("after 3 m with no wall in sight the estimate is %.2f, but the robot is at %.2f", e, r.truth)
	}
}

func TestFollowsWheelsThatSpin(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.circle(40)
	for range 30 {
		r.odometry = r.odometry.Compose(pose{X: 0.06})
		r.drive(1, 0, 0)
	}
	r.mustBeFound(0.1)
}

func TestSpecialRanges(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	special := []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 0.05, 9, -1, math.MaxFloat64}
	r.spoil = func(ranges []float64) {
		for i := 0; i < len(ranges); i += 2 {
			ranges[i] = special[i/2%len(special)]
		}
	}
	r.circle(30)
	r.mustBeFound(0.03)
	for _, value := range special {
		r.spoil = func(ranges []float64) { copy(ranges, slices.Repeat([]float64{value}, len(ranges))) }
		r.circle(2)
	}
	r.mustBeFound(0.1)
}

func TestRefusesBadInputAndChangesNothing(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.circle(5)
	before, nan, two := r.Estimate(), math.NaN(), []float64{1, 2}
	for i, err := range []error{
		r.Odometry(pose{X: nan}), r.Move(pose{Theta: math.Inf(1)}), r.ResetNear(pose{Y: 1e300}),
		r.Observe(&localise.Scan{AngleMin: nan}),
		r.Observe(&localise.Scan{Ranges: two}),
		r.Observe(&localise.Scan{AngleIncrement: 45, Ranges: two}),
		r.Observe(&localise.Scan{AngleIncrement: 1, RangeMin: 3, RangeMax: 2, Ranges: two}),
	} {
		if err == nil {
			t.Errorf("call %d gave no error", i)
		}
	}
	if r.Estimate() != before {
		t.Error("the belief changed")
	}
	for _, spec := range []room.Spec{
		{}, {Map: &room.Map{}}, {Walls: polygon(0, 0, 1, 1, 2, 2)}, {Walls: polygon(0, 0, 1, nan, 2, 2)},
		{Map: &room.Map{Columns: 1, Rows: 1, Resolution: 1, Cells: []room.Occupancy{room.Occupied}}},
	} {
		if _, err := localise.NewMap(spec); err == nil {
			t.Errorf("%+v gave no error", spec)
		}
	}
}

func TestNonsenseNeverGivesNaN(t *testing.T) {
	m := testkit.Must(localise.NewMap(flat))
	testkit.Property(t, 3, func(t *testing.T, r *reckon.Rand) {
		f := localise.New(m, localise.Config{})
		wild := func() float64 { return r.NormFloat64() * math.Pow(10, float64(r.IntN(9)-5)) }
		for step := range 40 {
			scan := localise.Scan{AngleMin: wild(), AngleIncrement: 0.03, Ranges: make([]float64, r.IntN(3)*r.IntN(100))}
			for i := range scan.Ranges {
				scan.Ranges[i] = wild()
			}
			for range 1 + 2000*(step%20/19) {
				testkit.Must(0, f.Move(pose{X: wild(), Y: wild(), Theta: wild()}))
			}
			testkit.Must(0, f.Observe(&scan))
			e := f.Estimate()
			sum := e.X + e.Y + e.Theta + e.Covariance[1] + f.Sample(r).X
			if math.IsNaN(sum) || math.IsInf(sum, 0) || !(e.P >= 0 && e.P <= 1 && e.Covariance[0] > 0) {
				t.Fatalf("step %d: %+v", step, e)
			}
		}
	})
}

// rasterise draws the flat in cells of a side, on a map whose frame is turned.
func rasterise(r *robot, side float64) *room.Map {
	frame := pose{X: 2, Y: -5, Theta: 0.5}
	m := &room.Map{Columns: int(13 / side), Rows: int(12 / side), Resolution: side, Origin: room.Point{X: frame.X, Y: frame.Y}, Yaw: frame.Theta}
	for i := range m.Columns * m.Rows {
		p := frame.Compose(pose{X: (float64(i%m.Columns) + 0.5) * side, Y: (float64(i/m.Columns) + 0.5) * side})
		cell := room.Occupied
		for _, ring := range r.rings {
			for k, a := range ring {
				if b := ring[(k+1)%len(ring)]; (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)*(b.X-a.X)/(b.Y-a.Y) {
					cell = room.Occupied - cell
				}
			}
		}
		m.Cells = append(m.Cells, cell)
	}
	return m
}

func TestOccupancyMapsOfAnyResolutionAndYaw(t *testing.T) {
	for _, side := range []float64{0.02, 0.05, 0.15} {
		r := newRobot(t, flat, west, 360, localise.Config{})
		r.Filter = localise.New(testkit.Must(localise.NewMap(room.Spec{Map: rasterise(r, side)})), localise.Config{})
		r.circle(60)
		r.mustBeFound(max(0.03, side/2))
	}
}

func TestUnexplainedBeamsAreThoseOnAChair(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.circle(20)
	r.spoil = func(ranges []float64) {
		ranges[7], ranges[8], ranges[9], ranges[100], ranges[101] = 0.4, 0.4, math.Inf(-1), 0, math.Inf(1)
	}
	r.circle(1)
	if got := r.Unexplained(nil, &r.scan, r.Estimate().Pose); !slices.Equal(got, []int{7, 8, 9}) {
		t.Errorf("the unexplained beams are %v", got)
	}
}

func TestTrackingAllocatesNothing(t *testing.T) {
	r := newRobot(t, flat, west, 360, localise.Config{})
	r.circle(200)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 1000 {
		r.circle(1)
		r.Estimate()
	}
	runtime.ReadMemStats(&after)
	if n := after.Mallocs - before.Mallocs; n > 10 { // the runtime makes a few of its own
		t.Errorf("1000 scans made %d allocations", n)
	}
}

func TestDoubtsTheMapAfterBeingSureAndWrongTimeAfterTime(t *testing.T) {
	r := newRobot(t, flat, west, 90, localise.Config{})
	for range 3 {
		for _, r.truth = range []pose{west, east} {
			r.circle(12)
		}
	}
	if e := r.Estimate(); e.Distance(r.truth) > 0.05 || e.P > 0.5 {
		t.Errorf("the estimate is %.2f, and the robot is at %.2f", e, r.truth)
	}
	r.circle(200)
	r.mustBeFound(0.05)
}
