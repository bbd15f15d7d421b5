package room_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/reckontest"
	"github.com/reckon/reckon/solve"
	"github.com/reckon/reckon/world/room"
)

func builtin(name string) room.Bumper { return room.Bumper{Room: testkit.Must(roomfile.Builtin(name))} }

func place(rm *room.Room, x, y, theta float64) room.State {
	s, fits := rm.Place(x, y, theta)
	if !fits {
		panic("the robot does not fit")
	}
	return s
}

func TestWorkedMoves(t *testing.T) {
	m := builtin("room1")
	for _, c := range []struct {
		name                     string
		x, y, theta, v, omega    float64
		wantX, wantY, wantReward float64
		contact                  room.Contact
	}{
		{"free", 0, 0, 0, 4, 0, 2, 0, -0.1, room.Clear},
		{"clamped", 0, 0, -0.5, 99, 99, 5, 0, -0.1, room.Clear},
		{"no reverse", 0, 0, 0, -3, 0, 0, 0, -0.1, room.Clear},
		{"bump", 0, 3, math.Pi / 2, 10, 0, 0, 4.5, -1.1, room.Wall},
		{"arrive exactly", 0, 2, math.Pi / 2, 5, 0, 0, 4.5, -1.1, room.Wall},
		{"push on", 0, 4.5, 1, 10, 0, 0, 4.5, -0.1, room.Wall},
		{"turn at a wall", 0, 4.5, -1, 0, 1, 0, 4.5, -0.1, room.Wall},
		{"run along a wall", 0, 4.5, math.Pi, 4, 0, -2, 4.5, -0.1, room.Wall},
		{"run off its end", -14, -4.5, math.Pi, 4, 0, -16, -4.5, -0.1, room.Clear},
		{"leave", 0, 4.5, -math.Pi / 2, 2, 0, 0, 3.5, -0.1, room.Clear},
		{"inner corner", -17, -3, -math.Pi / 4, 10, 0, -15 - math.Sqrt2/4, -5 + math.Sqrt2/4, -1.1, room.Wall},
		{"goal", 12, 0, 0, 10, 0, 14.5, 0, 8.9, geom.Goal},
		{"along a wall to the goal", 12, 4.5, 0, 10, 0, 14.5, 4.5, 9.9, geom.Goal},
		{"stairs", 12, -3, -math.Pi / 2, 10, 0, 12, -4.5, -11.1, geom.Stairs},
		{"beside the stairs", 9.9, -3, -math.Pi / 2, 10, 0, 9.9, -4.5, -1.1, room.Wall},
		{"goal and stairs at once", 13.5, -3.5, -math.Pi / 4, 10, 0, 14.5, -4.5, -11.1, geom.Stairs},
	} {
		next, bump, reward, done := m.Step(place(m.Room, c.x, c.y, c.theta), room.Action{V: c.v, Omega: c.omega}, nil)
		if math.Hypot(next.X-c.wantX, next.Y-c.wantY) > 1e-9 || math.Abs(reward-c.wantReward) > 1e-9 || next.Contact != c.contact ||
			done != (c.contact > room.Wall) || (bump == room.Pressed) != (c.contact != room.Clear) {
			t.Errorf("%s: %+v, bump %v, reward %v, done %v", c.name, next, bump, reward, done)
		}
		if after, reward, stays := m.Move(next, room.Action{V: 5, Omega: 1}, nil); done && (after != next || reward != 0 || !stays) {
			t.Errorf("%s: the terminal state leads to %+v and pays %v", c.name, after, reward)
		}
	}
}

func TestModelsKeepTheRules(t *testing.T) {
	rm := builtin("room1").Room
	spec := rm.Spec()
	spec.Rewards = room.Rewards{Step: 0.1, Bump: 1, Goal: -3, Stairs: 20}
	for name, err := range map[string]error{
		"bumper":      reckontest.CheckModel(room.Bumper{Room: rm}),
		"noisy lidar": reckontest.CheckModel(room.Lidar{Room: rm.WithNoise(room.Action{V: 1, Omega: 0.25})}),
		"odd rewards": reckontest.CheckModel(room.Bumper{Room: testkit.Must(room.New(spec))}),
		"grid":        reckontest.CheckModel(testkit.Must(room.NewGrid(rm, room.GridSpec{X: 20, Y: 20, Theta: 9})).Model()),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The robot's centre has a 39×9 corridor, a 9×15 leg, and the bit of the
// square by the inner corner that is outside a quarter circle.
func TestStartsAreUniform(t *testing.T) {
	const n, area = 100_000, 39*9 + 9*15 + 0.25 - math.Pi/16
	rm, r := builtin("room1"), new(reckon.NewRand(1))
	var leg, rim, left float64
	for range n {
		s := rm.Initial(r)
		if at, fits := rm.Place(s.X, s.Y, s.Theta); !fits || at != s {
			t.Fatalf("it starts at %+v", s)
		}
		leg, rim = leg+map[bool]float64{true: 1}[s.Y < -5], rim+map[bool]float64{true: 1}[s.Y > 4.4]
		left += map[bool]float64{true: 1}[s.Theta > math.Pi/2]
	}
	testkit.Near(t, "the share in the leg", leg/n, 9*14.5/area, 0.005)
	testkit.Near(t, "the share by the top wall", rim/n, 39*0.1/area, 0.001)
	testkit.Near(t, "the share heading up and left", left/n, 0.25, 0.005)
	testkit.Near(t, "the area", rm.Layout().Anywhere.Area, area, 0.01*area)
}

func TestStartRegion(t *testing.T) {
	spec := builtin("room1").Spec()
	spec.Start = room.Start{Region: []room.Point{{X: 0, Y: 4}, {X: 2, Y: 4}, {X: 2, Y: 9}, {X: 0, Y: 9}}, Heading: [2]float64{3, 3.5}}
	rm, r := testkit.Must(room.New(spec)), new(reckon.NewRand(1))
	for range 1000 {
		if s := rm.Initial(r); s.X < 0 || s.X > 2 || s.Y < 4 || s.Y > 4.5 || s.Theta < 3 && s.Theta > 3.5-2*math.Pi {
			t.Fatalf("it starts at %+v", s)
		}
	}
}

func TestLidarNoise(t *testing.T) {
	const n = 50_000
	m, r := room.Lidar{Room: builtin("room1").Room}, new(reckon.NewRand(1))
	s := place(m.Room, 5, 0, 0)
	var sum, squares, integral float64
	for i := range n {
		o := m.Sense(s, r)
		sum, squares = sum+float64(o-10), squares+float64((o-10)*(o-10))
		integral += m.SenseLikelihood(s, room.Range(20*(float64(i)+0.5)/n)) * 20 / n
		if ratio := m.Coarsen(o) / o; ratio < 0.84 || ratio > 1.19 {
			t.Fatalf("%v is in the class of %v", o, m.Coarsen(o))
		}
	}
	testkit.Near(t, "the mean error", sum/n, 0, 0.02)
	testkit.Near(t, "the variance", squares/n, 1, 0.03)
	testkit.Near(t, "the integral of the likelihood", integral, 1, 1e-6)
}

// From 12 m short of the goal, facing it, the best is three steps at full speed.
func TestValueOfAStraightRun(t *testing.T) {
	const want = -0.1 - 0.95*0.1 + 0.95*0.95*8.9
	rm := builtin("room1").Room
	s := place(rm, 2.5, 0, 0)
	testkit.Near(t, "UpperBound, which leaves out the bump", rm.UpperBound(s), want+0.95*0.95, 1e-9)
	for _, spec := range []room.GridSpec{{}, {X: 30, Y: 30, Theta: 13}} {
		g := testkit.Must(room.NewGrid(rm, spec))
		testkit.Near(t, "the grid's value", testkit.Must(solve.QMDP(t.Context(), g.Model(), solve.Config{})).Values[g.StateIndex(s)], want, 0.15)
	}
}

func TestThePapersGridLosesBumpsAndSmallTurns(t *testing.T) {
	rm := builtin("room1").Room
	g := testkit.Must(room.NewGrid(rm, room.GridSpec{X: 100, Y: 100, Theta: 20, Nearest: true, Actions: []room.Action{{V: 3, Omega: 0.25}}}))
	s := g.StateIndex(place(rm, 0, 4, math.Pi/2))
	next, o, reward, _ := g.Model().Step(s, 0, nil)
	if room.GridState(g, next).Theta != room.GridState(g, s).Theta || room.Bump(o) != room.Released || math.Abs(reward+0.1) > 1e-9 {
		t.Errorf("%+v leads to %+v, with reading %d and reward %v", room.GridState(g, s), room.GridState(g, next), o, reward)
	}
}

func TestGridDoesNotLeakThroughAThinWall(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 20, Y: 0}, {X: 20, Y: 10}, {X: 0, Y: 10}}
	spec.Obstacles = [][]room.Point{{{X: 9, Y: 0}, {X: 9.1, Y: 0}, {X: 9.1, Y: 10}, {X: 9, Y: 10}}}
	spec.Goals, spec.Robot.Radius = [][]room.Point{spec.Walls[1:3]}, 0.1
	rm := testkit.Must(room.New(spec))
	g := testkit.Must(room.NewGrid(rm, room.GridSpec{X: 11, Y: 6, Theta: 13}))
	values := testkit.Must(solve.QMDP(t.Context(), g.Model(), solve.Config{})).Values
	if shut, open := values[g.StateIndex(place(rm, 6, 5, 0))], values[g.StateIndex(place(rm, 12, 5, 0))]; shut > -1.9 || open < 8 {
		t.Errorf("the value is %v behind the wall and %v before it", shut, open)
	}
}

func TestStepAllocatesNothing(t *testing.T) {
	m, r := room.Lidar{Room: builtin("room1").WithNoise(room.Action{V: 1})}, new(reckon.NewRand(1))
	if n := testing.AllocsPerRun(1000, func() { m.Step(m.Initial(r), room.Action{V: 10}, r) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
