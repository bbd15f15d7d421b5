package room_test

import (
	"errors"
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// star returns a random simple polygon round a centre.
func star(r *reckon.Rand, centre room.Point, corners int, inner, outer float64) (points []room.Point) {
	for i := range corners {
		angle, radius := 2*math.Pi*(float64(i)+0.45*r.Float64())/float64(corners), inner+(outer-inner)*r.Float64()
		points = append(points, room.Point{X: centre.X + radius*math.Cos(angle), Y: centre.Y + radius*math.Sin(angle)})
	}
	return points
}

// skyline returns a polygon of right angles on whole numbers, in which a robot
// meets walls head on, slides along them, and touches two at once.
func skyline(r *reckon.Rand, columns int) []room.Point {
	points := []room.Point{{X: 0, Y: 0}}
	for i := range columns {
		height := float64(2 + r.IntN(6))
		points = append(points, room.Point{X: float64(2 * i), Y: height}, room.Point{X: float64(2*i + 2), Y: height})
	}
	return append(points, room.Point{X: float64(2 * columns), Y: 0})
}

// randomRoom returns a room and whether its walls are on whole numbers.
func randomRoom(t *testing.T, r *reckon.Rand) (rm *room.Room, square bool) {
	spec := room.DefaultSpec()
	if square = r.IntN(3) == 0; square {
		spec.Walls = skyline(r, 1+r.IntN(12))
	} else {
		size, centre := math.Pow(10, 2*r.Float64()), room.Point{X: 1e4 * r.Float64(), Y: -20 * r.Float64()}
		spec.Walls = star(r, centre, 5+r.IntN([]int{4, 30, 300}[r.IntN(3)]), size/2, size)
		for range r.IntN(5) { // they may overlap, and be as thin as needles
			at := room.Point{X: centre.X + size/4*(r.Float64()-0.5), Y: centre.Y + size/4*(r.Float64()-0.5)}
			spec.Obstacles = append(spec.Obstacles, star(r, at, 3+r.IntN(4), size/500, size/10))
		}
		spec.Robot = room.Robot{Radius: size * (0.002 + 0.05*r.Float64()), MaxSpeed: 4 * size * (0.01 + r.Float64()), MaxTurnRate: 20*r.Float64() + 0.1}
	}
	spec.Goals, spec.Stairs = [][]room.Point{spec.Walls[:3]}, [][]room.Point{spec.Walls[len(spec.Walls)-2:]}
	rm, err := room.New(spec)
	if fault, ok := errors.AsType[*geom.Fault](err); ok && fault.Key == "goals" {
		t.Skip("the goal is at the bottom of a narrow spike, or behind a narrow gap")
	}
	if err != nil {
		t.Fatal(err)
	}
	return rm, square
}

// The plain twin of the room's geometry: every wall, every time.

func segmentDistance(x, y float64, a, b room.Point) float64 {
	dx, dy := b.X-a.X, b.Y-a.Y
	k := 0.0
	if dx != 0 || dy != 0 {
		k = max(0, min(1, ((x-a.X)*dx+(y-a.Y)*dy)/(dx*dx+dy*dy)))
	}
	return math.Hypot(x-a.X-k*dx, y-a.Y-k*dy)
}

func lineDistance(x, y float64, closed bool, lines ...[]room.Point) float64 {
	least := math.Inf(1)
	for _, line := range lines {
		for i := range line {
			if closed || i > 0 {
				least = min(least, segmentDistance(x, y, line[(i+len(line)-1)%len(line)], line[i]))
			}
		}
	}
	return least
}

func within(x, y float64, polygon []room.Point) (in bool) {
	for i, a := range polygon {
		if b := polygon[(i+1)%len(polygon)]; a.Y > y != (b.Y > y) && x < a.X+(y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
			in = !in
		}
	}
	return in
}

// clearance returns a point's distance from the walls, or -1 off the floor.
func clearance(spec room.Spec, x, y float64) float64 {
	for _, obstacle := range spec.Obstacles {
		if within(x, y, obstacle) {
			return -1
		}
	}
	if !within(x, y, spec.Walls) {
		return -1
	}
	return min(lineDistance(x, y, true, spec.Walls), lineDistance(x, y, true, spec.Obstacles...))
}

// pathClearance returns how close the way from s to next comes to a wall's corner.
func pathClearance(spec room.Spec, s, next room.State) float64 {
	least := math.Inf(1)
	for _, polygon := range append([][]room.Point{spec.Walls}, spec.Obstacles...) {
		for _, p := range polygon {
			least = min(least, segmentDistance(p.X, p.Y, room.Point{X: s.X, Y: s.Y}, room.Point{X: next.X, Y: next.Y}))
		}
	}
	return least
}

func rayLength(spec room.Spec, s room.State) float64 {
	least := math.Inf(1)
	dy, dx := math.Sincos(s.Theta)
	for _, polygon := range append([][]room.Point{spec.Walls}, spec.Obstacles...) {
		for i, a := range polygon {
			b := polygon[(i+1)%len(polygon)]
			det := dx*(b.Y-a.Y) - dy*(b.X-a.X)
			ahead, along := ((a.X-s.X)*(b.Y-a.Y)-(a.Y-s.Y)*(b.X-a.X))/det, ((a.X-s.X)*dy-(a.Y-s.Y)*dx)/det
			if math.Abs(det) > 1e-9 && ahead > 0 && along > -1e-10 && along < 1+1e-10 {
				least = min(least, ahead)
			}
		}
	}
	return least
}

func checkMove(t *testing.T, rm *room.Room, s room.State, a room.Action) (next room.State, done bool) {
	const slack = 1e-7
	spec, radius := rm.Spec(), rm.Spec().Robot.Radius
	next, _, done = rm.Move(s, a, nil)
	fail := func(why string) { t.Fatalf("%s: %+v, %+v gives %+v", why, s, a, next) }

	gap := clearance(spec, next.X, next.Y) - radius
	if gap < -slack || pathClearance(spec, s, next) < radius-slack {
		fail("the disc overlaps a wall")
	}
	for k := 0.125; k < 1; k += 0.125 {
		if clearance(spec, s.X+k*(next.X-s.X), s.Y+k*(next.Y-s.Y)) < radius-slack {
			fail("the disc went through a wall")
		}
	}
	gapAhead := func(by float64) float64 {
		return clearance(spec, next.X+by*radius*math.Cos(next.Theta), next.Y+by*radius*math.Sin(next.Theta)) - radius
	}
	// To stop just where the disc skims a corner does not count as touching it.
	touching := a.V > 0 && gap < 1e-11 && min(gapAhead(1e-3), gapAhead(-1e-3)) < 1e-11
	if next.Contact != room.Clear && gap > slack || next.Contact == room.Clear && touching {
		fail("contact is not touching")
	}
	gone, want := math.Hypot(next.X-s.X, next.Y-s.Y), max(0, min(a.V, spec.Robot.MaxSpeed))*spec.DT
	if gone > want+slack || gone < want-slack && gapAhead(1e-6) > 1e-9 {
		fail("it did not go as far as it could")
	}
	if math.Hypot(s.X+gone*math.Cos(next.Theta)-next.X, s.Y+gone*math.Sin(next.Theta)-next.Y) > slack || !(next.Theta > -math.Pi && next.Theta <= math.Pi) {
		fail("it did not follow its heading")
	}
	atStairs, atGoal := lineDistance(next.X, next.Y, false, spec.Stairs...) < radius+slack, lineDistance(next.X, next.Y, false, spec.Goals...) < radius+slack
	if next.Contact == geom.Stairs && !atStairs || next.Contact == geom.Goal && !atGoal || done != (next.Contact > room.Wall) {
		fail("it ended without touching the goal or the stairs")
	}
	if !done && touching && min(lineDistance(next.X, next.Y, false, spec.Stairs...), lineDistance(next.X, next.Y, false, spec.Goals...)) < radius+1e-11 {
		fail("it touches the goal or the stairs, and goes on")
	}
	swept, contact := rm.Layout().Floor.Sweep(s.Position(), geom.Direction(next.Theta), want, radius)
	if want > 0 && (math.Abs(swept-gone) > 10*slack || contact != next.Contact) {
		fail("the shortcut differs from the sweep")
	}
	if math.Abs(rm.Range(next)-rayLength(spec, next)) > 10*slack {
		fail("the range is not the distance to the wall ahead")
	}
	return next, done
}

func TestDiscNeverLeavesARandomRoom(t *testing.T) {
	testkit.Property(t, 150, func(t *testing.T, r *reckon.Rand) {
		rm, square := randomRoom(t, r)
		robot := rm.Spec().Robot
		if square {
			spec := rm.Spec()
			spec.Robot.MaxTurnRate = 2 * math.Pi
			rm, _ = room.New(spec)
		}
		var s room.State
		for step, done := 0, true; step < 200; step++ {
			if done {
				s = rm.Scatter(r)
				if at, fits := rm.Place(math.Round(2*s.X)/2, math.Round(2*s.Y)/2, 0); square && fits && at.Contact <= room.Wall {
					s = at
				}
			}
			a := room.Action{V: robot.MaxSpeed * (1.4*r.Float64() - 0.2), Omega: robot.MaxTurnRate * (2.4*r.Float64() - 1.2)}
			if square {
				a = room.Action{V: float64(r.IntN(8)), Omega: float64(r.IntN(8)-3) * math.Pi / 2}
			} else if r.IntN(4) == 0 {
				s = rm.Jitter(s, r)
			}
			s, done = checkMove(t, rm, s, a)
		}
	})
}

func TestGridStatesFitInARandomRoom(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, r *reckon.Rand) {
		rm, _ := randomRoom(t, r)
		g, err := room.NewGrid(rm, room.GridSpec{X: 6 + r.IntN(10), Y: 6 + r.IntN(10), Theta: 2 + r.IntN(4), Nearest: r.IntN(2) == 0})
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			s := room.GridState(g, g.StateIndex(rm.Scatter(r)))
			if clearance(rm.Spec(), s.X, s.Y) < rm.Spec().Robot.Radius-1e-7 {
				t.Fatalf("the robot does not fit at %+v", s)
			}
		}
	})
}
