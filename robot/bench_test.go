package robot_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

// BenchmarkWillow plays an episode an iteration on the Willow Garage map, from no start
// pose to a goal that is set as it begins, and times each call.
func BenchmarkWillow(b *testing.B) {
	path := testkit.Corpus(b, "maps/willow/willow-2010-02-18-0.10.yaml")
	file := fmt.Sprintf("map: %q\ngoals: [{centre: [21, 22], radius: 0.5}]\n", path) + small + "lidar: {max_range: 12}\n" + faults
	rm := testkit.Must(roomfile.Read("willow.yaml", strings.NewReader(file)))
	model := testkit.Must(simulate.New(rm))
	r := testkit.Must(robot.New(rm.Spec()))
	var worst, total time.Duration
	timed := func(call func()) {
		began := time.Now()
		call()
		worst = max(worst, time.Since(began))
		total += time.Since(began)
	}
	var cycles, arrived, touched float64
	rand := reckon.NewRand(1)
	for b.Loop() {
		s := model.Initial(&rand)
		reading := model.Sense(s, &rand)
		timed(func() { r.Reset(rand) })
		timed(func() { _ = r.SetGoals(robot.Goal{Zone: rm.Spec().GoalZones[0]}) }) // the room has checked it
		touching := false
		for !s.Arrived && s.Time < 600 {
			var a room.Action
			timed(func() { _ = r.Observe(reading) }) // a simulated reading is valid
			timed(func() { a = r.Act().Action })
			s, reading, _, _ = model.Step(s, a, &rand)
			touching = touching || s.Touching
			cycles++
		}
		if s.Arrived {
			arrived++
		}
		if touching {
			touched++
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(total.Seconds()*1e3/cycles, "ms/cycle")
	b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
	b.ReportMetric(arrived/float64(b.N), "arrived")
	b.ReportMetric(touched/float64(b.N), "touched")
}
