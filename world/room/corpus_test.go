package room_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// The corpus has steps of the simulator that the paper used.
func TestAgreesWithTheOriginalSimulator(t *testing.T) {
	for _, name := range []string{"room1", "room2", "room3"} {
		f := testkit.Must(os.Open(testkit.Corpus(t, "room-steps/"+name+".csv")))
		defer f.Close()
		rows, m, checked := testkit.Must(csv.NewReader(f).ReadAll()), builtin(name), 0
		for i, row := range rows[1:] {
			v := map[string]float64{}
			for k, column := range rows[0] {
				v[column] = testkit.Must(strconv.ParseFloat(row[k], 64))
			}
			if v["corner_quirk"] == 1 {
				continue
			}
			s, fits := m.Place(v["x"], v["y"], v["theta"])
			if !fits {
				t.Errorf("%s line %d: the robot does not fit at the start", name, i+2)
			}
			next, bump, reward, done := m.Step(s, room.Action{V: v["v"], Omega: v["omega"]}, nil)
			for column, got := range map[string]float64{
				"next_x": next.X, "next_y": next.Y, "next_theta": next.Theta, "reward": reward, "bump": float64(bump),
				"status": map[room.Contact]float64{geom.Goal: 1, geom.Stairs: -1}[next.Contact], "lidar_range": m.Range(next),
			} {
				testkit.Near(t, fmt.Sprintf("%s line %d: %s", name, i+2, column), got, v[column], 1e-7)
			}
			if done != (math.Abs(v["status"]) == 1) {
				t.Errorf("%s line %d: done is %v", name, i+2, done)
			}
			checked++
		}
		if checked < 2500 {
			t.Errorf("%s: only %d rows were checked", name, checked)
		}
	}
}
