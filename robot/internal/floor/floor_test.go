package floor

import (
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// The fields must agree with a room's exact geometry, wherever a robot may touch.
func TestDistancesAreTheRooms(t *testing.T) {
	r := reckon.NewRand(1)
	polygons := room.DefaultSpec()
	polygons.Robot.Radius = 0.2
	onMap := polygons
	polygons.Walls = []room.Point{{X: 5e6, Y: 0}, {X: 5e6 + 6, Y: 1}, {X: 5e6 + 5, Y: 4}, {X: 5e6 - 1, Y: 5}}
	polygons.Obstacles = [][]room.Point{{{X: 5e6 + 2, Y: 2}, {X: 5e6 + 3, Y: 2.01}, {X: 5e6 + 3, Y: 2}}}
	polygons.GoalZones = []room.Zone{{Centre: room.Point{X: 5e6 + 1, Y: 1}, Radius: 0.3}}
	onMap.Map = &room.Map{Columns: 50, Rows: 40, Resolution: 0.1, Yaw: 0.7, Cells: make([]room.Occupancy, 2000)}
	for range 10 {
		onMap.Map.Cells[r.IntN(2000)] = room.Unknown
	}
	onMap.GoalZones = []room.Zone{{Centre: room.Point{Y: 2}, Radius: 1}}
	for _, spec := range []room.Spec{polygons, onMap} {
		exact := testkit.Must(room.New(spec)).Layout().Floor
		f := testkit.Must(New(spec))
		errors, n := 0.0, 0.0
		for range 5000 {
			p := exact.Box.Min.Add(geom.Point{X: r.Float64() * exact.Box.Size().X, Y: r.Float64() * exact.Box.Size().Y})
			want, got := geom.Clamp(exact.Depth(p), 0.1, 0.4), geom.Clamp(f.Walls.At(p), 0.1, 0.4)
			if math.Abs(got-want) > 0.6*f.Side {
				t.Fatalf("%v is %.3f from a wall, not %.3f", p, want, got)
			}
			if want > 0.1 && want < 0.4 {
				errors += math.Abs(got - want)
				n++
			}
		}
		if !(errors/n < 0.003) {
			t.Errorf("the mean error is %.4f m", errors/n)
		}
	}
}
