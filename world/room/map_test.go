package room_test

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// onMap returns a point's position in cells.
func onMap(m *room.Map, x, y float64) (column, row float64) {
	sin, cos := math.Sincos(m.Yaw)
	x, y = x-m.Origin.X, y-m.Origin.Y
	return (x*cos + y*sin) / m.Resolution, (y*cos - x*sin) / m.Resolution
}

// cellClearance is the plain twin of tracing: the distance to every solid square.
func cellClearance(m *room.Map, x, y float64) float64 {
	column, row := onMap(m, x, y)
	least := min(column, row, float64(m.Columns)-column, float64(m.Rows)-row)
	for i, cell := range m.Cells {
		if cell != room.Free {
			dx, dy := math.Abs(column-float64(i%m.Columns)-0.5), math.Abs(row-float64(i/m.Columns)-0.5)
			least = min(least, math.Hypot(max(0, dx-0.5), max(0, dy-0.5)))
		}
	}
	return least * m.Resolution
}

func randomMapRoom(r *reckon.Rand) *room.Room {
	m := &room.Map{Columns: 10 + r.IntN(60), Rows: 10 + r.IntN(60), Resolution: 0.02 + r.Float64(), Origin: room.Point{X: -7, Y: 30}, Yaw: 7 * r.Float64()}
	solid := []float64{0.005, 0.05, 0.2}[r.IntN(3)]
	for i := range m.Columns * m.Rows {
		if m.Cells = append(m.Cells, room.Free); r.Float64() < solid && (i%m.Columns > 4 || i/m.Columns > 4) {
			m.Cells[i] = room.Occupancy(1 + r.IntN(4))
		}
	}
	spec := room.DefaultSpec()
	sin, cos := math.Sincos(m.Yaw + math.Pi/4)
	spec.Map, spec.Robot = m, room.Robot{Radius: m.Resolution * (0.2 + r.Float64()), MaxSpeed: 30 * m.Resolution * (0.1 + r.Float64()), MaxTurnRate: 4}
	spec.GoalZones = []room.Zone{{Centre: room.Point{X: -7 + 3*m.Resolution*cos, Y: 30 + 3*m.Resolution*sin}, Radius: m.Resolution / 2}}
	spec.Sensor, spec.Lidar = room.LidarSensor, room.Beams{Count: 6, Field: 2 * math.Pi, Noise: 0.001}
	return testkit.Must(room.New(spec))
}

func TestRobotOnARandomMap(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, r *reckon.Rand) {
		rm := randomMapRoom(r)
		spec, m := rm.Spec(), rm.Spec().Map
		for s, i := rm.Initial(r), 0; i < 100; i++ {
			testkit.Near(t, "the distance to the traced walls", clearance(spec, s.X, s.Y), cellClearance(m, s.X, s.Y), 1e-9)
			scan := room.Scanner{Room: rm}.Sense(s, r)
			for k, got := range scan[:6] {
				want := rayLength(spec, room.State{X: s.X, Y: s.Y, Theta: s.Theta + float64(k)*math.Pi/3})
				testkit.Near(t, "a beam", float64(got), want, 0.006*max(want, 0.01))
			}
			a := room.Action{V: spec.Robot.MaxSpeed * r.Float64(), Omega: 8*r.Float64() - 4}
			if _, _, done := rm.Move(s, a, nil); done {
				s = rm.Initial(r)
			} else {
				s, _ = checkMove(t, rm, s, a)
			}
		}
	})
}

func TestStartsOnAMapConnectToTheGoal(t *testing.T) {
	// Three rooms: the second through a door, the third through a slit.
	m := &room.Map{Columns: 32, Rows: 10, Resolution: 0.1, Cells: make([]room.Occupancy, 320)}
	for row := range m.Rows {
		if row < 3 || row > 6 {
			m.Cells[row*32+10] = room.Occupied
		}
		if row != 5 {
			m.Cells[row*32+21] = room.Unknown
		}
	}
	spec := room.DefaultSpec()
	spec.Map, spec.Robot.Radius, spec.GoalZones = m, 0.1, []room.Zone{{Centre: room.Point{X: 0.5, Y: 0.5}, Radius: 0.2}}
	rm, r, second := testkit.Must(room.New(spec)), new(reckon.NewRand(1)), 0.0
	for range 20_000 {
		s := rm.Initial(r)
		if s.X > 2.1 || math.Hypot(s.X-0.5, s.Y-0.5) < 0.2 {
			t.Fatalf("it starts at %+v", s)
		}
		if s.X > 1.05 {
			second += 1.0 / 20_000
		}
	}
	// Each room has 0.64 m² and half of the door's 0.077; the goal takes 0.126.
	testkit.Near(t, "the share of starts in the second room", second, 0.551, 0.015)
}

func TestZones(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 20, Y: 0}, {X: 20, Y: 10}, {X: 0, Y: 10}}
	spec.GoalZones = []room.Zone{{Centre: room.Point{X: 5, Y: 2}, Radius: 1}}
	spec.StairZones = []room.Zone{{Polygon: []room.Point{{X: 4, Y: 4}, {X: 5, Y: 4}, {X: 5, Y: 6}, {X: 4, Y: 6}}}, {Centre: room.Point{X: 5, Y: 8}, Radius: 0.5}}
	m := room.Bumper{Room: testkit.Must(room.New(spec))}
	for _, c := range []struct {
		y, v, reward float64
		contact      room.Contact
	}{
		{2, 6, 9.9, geom.InGoal},
		{2, 10, -0.1, room.Clear}, // through the goal
		{5, 3, -0.1, room.Clear},
		{5, 10, -10.1, geom.InStairs},
		{7, 10, -0.1, room.Clear},
		{8.4, 10, -10.1, geom.InStairs},
	} {
		s, o, reward, done := m.Step(room.State{X: 2, Y: c.y}, room.Action{V: c.v}, nil)
		if s.Contact != c.contact || o != room.Released || math.Abs(reward-c.reward) > 1e-9 || done != (c.contact != room.Clear) || m.AtGoal(s) != (c.contact == geom.InGoal) {
			t.Errorf("%+v: got %+v, %v, %v, %v", c, s, o, reward, done)
		}
	}
}

func TestBeamsAndSlip(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 20, Y: 0}, {X: 20, Y: 10}, {X: 0, Y: 10}}
	spec.Goals, spec.Slip = [][]room.Point{spec.Walls[:2]}, 0.05
	r, s := new(reckon.NewRand(1)), room.State{X: 2, Y: 3, Theta: math.Pi / 2}
	for beams, want := range map[room.Beams][]float64{
		{Count: 4, Field: 6.28, Noise: 0.001}:                  {7, 2, 3, 18},
		{Count: 3, Field: math.Pi, Noise: 0.001, MaxRange: 10}: {10, 7, 2},
	} {
		spec.Lidar = beams
		scan := room.Scanner{Room: testkit.Must(room.New(spec))}.Sense(s, r)
		for k := range want {
			testkit.Near(t, "a beam", float64(scan[k]), want[k], 0.004*want[k])
		}
	}
	rm, way, turn := testkit.Must(room.New(spec)), 0.0, 0.0
	const n = 20_000
	for range n {
		next, _, _ := rm.Move(room.State{X: 2, Y: 3}, room.Action{V: 99, Omega: 0.4}, r)
		further, wider := math.Hypot(next.X-2, next.Y-3)-5, next.Theta-0.2
		way, turn = way+further*further/n, turn+wider*wider/n
	}
	testkit.Near(t, "the deviation of the way", math.Sqrt(way), 0.25, 0.005)
	testkit.Near(t, "the deviation of the turn", math.Sqrt(turn), 0.01, 0.0002)
}
