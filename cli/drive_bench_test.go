package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/room"
)

// BenchmarkDrive plays an episode an iteration with the default planner, over the
// line protocol. In the "moved" runs the robot is put down somewhere else after
// five steps, and episodes that end before then do not count.
func BenchmarkDrive(b *testing.B) {
	const small = "robot: {radius: 0.1, max_speed: 1, max_turn_rate: 1.5}\nnoise: {relative: 0.05}\nlidar: {beams: 16}\n"
	for _, floor := range []struct{ name, path, goal string }{
		{name: "room1"}, {name: "room2"}, {name: "room3"},
		{"turtlebot3_world", "turtlebot3_world/map.yaml", "{centre: [0.55, 0.55], radius: 0.3}"},
		{"nav2_depot", "nav2_depot/depot.yaml", "{centre: [4, 7.5], radius: 0.5}"},
	} {
		for _, how := range []string{"left", "moved"} {
			b.Run(floor.name+"/"+how, func(b *testing.B) {
				if floor.path == "" {
					drive(b, floor.name, testkit.Must(roomfile.Builtin(floor.name)), 100, how == "moved")
					return
				}
				name, text := filepath.Join(b.TempDir(), "room.yaml"), fmt.Sprintf("map: %q\ngoals: %s\n%s", testkit.Corpus(b, "maps/"+floor.path), floor.goal, small)
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					b.Fatal(err)
				}
				file := testkit.Must(os.Open(name))
				defer file.Close()
				drive(b, name, testkit.Must(roomfile.Read(name, file)), 300, how == "moved")
			})
		}
	}
}

// driver is the robot's end of the line protocol.
type driver struct {
	*testing.B
	room     *room.Room
	requests io.Writer
	replies  *bufio.Scanner
}

func (d driver) ask(request map[string]any) room.Action {
	var reply struct {
		Action room.Action
		Error  string
	}
	if json.NewEncoder(d.requests).Encode(request) != nil || !d.replies.Scan() || json.Unmarshal(d.replies.Bytes(), &reply) != nil || reply.Error != "" {
		d.Fatalf("the reply to %v is %q", request, d.replies.Text())
	}
	return reply.Action
}

func (d driver) sense(s room.State, r *reckon.Rand) any {
	if d.room.Spec().Sensor == room.LidarSensor {
		return room.Scanner{Room: d.room}.Sense(s, r)
	}
	return room.Bumper{Room: d.room}.Sense(s, r)
}

func drive(b *testing.B, world string, rm *room.Room, steps int, moved bool) {
	options, start := problem.Options{}, time.Now()
	if testing.Short() && rm.Spec().Sensor != room.LidarSensor {
		options.Settings = map[string]string{"preparation": "0.001"}
	}
	player := testkit.Must(testkit.Must(files.OpenSimulation(b.Context(), files.Disk, world)).Prepare(b.Context(), options))
	prepared := time.Since(start)
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	defer func() { testkit.Must(0, requests.Close()) }()
	go func() { out.CloseWithError(player.Drive(b.Context(), 1, in, out)) }()

	d, r := driver{b, rm, requests, bufio.NewScanner(replies)}, new(reckon.NewRand(2028))
	var tally eval.Tally
	var worst time.Duration
	taken := 0
	for b.Loop() {
		e, s := eval.Episode{}, rm.Initial(r)
		d.ask(map[string]any{"op": "reset"})
		observe := map[string]any{"op": "observe"}
		for done := false; !done && e.Steps < steps; e.Steps++ {
			observe["observation"], start = d.sense(s, r), time.Now()
			d.ask(observe)
			a := d.ask(map[string]any{"op": "act"})
			worst, observe["action"] = max(worst, time.Since(start)), map[string]float64{"v": a.V, "omega": a.Omega}
			if moved && e.Steps == 5 {
				s = rm.Initial(r)
			}
			var reward float64
			s, reward, done = rm.Move(s, a, r)
			e.Reward, e.Success = e.Reward+reward, rm.AtGoal(s)
		}
		if taken += e.Steps; !moved || e.Steps > 5 {
			tally.Add(e)
		}
	}
	summary := tally.Summary(true)
	b.ReportMetric(prepared.Seconds(), "s-to-prepare")
	b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(taken), "ms/step")
	b.ReportMetric(worst.Seconds()*1e3, "ms/worst-step")
	for name, x := range map[string]eval.Estimate{"success": summary.Success, "steps": summary.Steps, "reward": summary.Reward} {
		b.ReportMetric(x.Value, name)
		b.ReportMetric(x.Low, name+"-low")
		b.ReportMetric(x.High, name+"-high")
	}
}
