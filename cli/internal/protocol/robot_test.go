package protocol_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/room"
)

const hall = `walls: [[0, 0], [4, 0], [4, 2], [3, 3], [0, 3]]
goals: [{centre: [3, 1], radius: 0.3}]
robot: {radius: 0.2, max_speed: 0.5, max_turn_rate: 1}
start: {region: [[0.9, 0.9], [1.1, 0.9], [1.1, 1.1], [0.9, 1.1]], heading: 0}
`

// robotIn returns a function that answers requests in a room, with a new session each time.
func robotIn(tb testing.TB, file string, planner bool) func(requests ...string) []string {
	rm := testkit.Must(roomfile.Read("hall.yaml", strings.NewReader(file)))
	ctx := tb.Context()
	return func(requests ...string) []string {
		s := protocol.RobotSession{Spec: rm.Spec(), Warn: func(string) {}}
		s.Model = worlds.RoomModel(ctx, testkit.Must(worlds.Room(rm, nil)), func() (problem.Options, func()) {
			if !planner {
				tb.Error("the room's planner was prepared")
			}
			return problem.Options{Planner: "baseline", Settings: map[string]string{"particles": "500"}}, func() {}
		})
		var out strings.Builder
		err := errors.Join(s.Prepare(), s.Serve(ctx, strings.NewReader(strings.Join(requests, "\n")), &out))
		if err != nil {
			tb.Fatal(err)
		}
		return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	}
}

// scanAt returns an observe with what a lidar in the hall reads, as Python would write it.
func scanAt(x, y, theta float64) string {
	rm := testkit.Must(roomfile.Read("hall.yaml", strings.NewReader(hall+"lidar: {beams: 60, noise: 0.002}")))
	scan := room.Scanner{Room: rm}.Sense(room.State{X: x, Y: y, Theta: theta}, new(reckon.Rand))
	ranges := []string{"NaN", "Infinity", "null", "0", `"inf"`}
	for _, metres := range scan[len(ranges):60] {
		ranges = append(ranges, fmt.Sprint(metres))
	}
	return fmt.Sprintf(`{"op": "observe", "odometry": {"x": 9, "y": 9, "theta": 1}, "observation": {"scan": {"angle_min": 0, `+
		`"angle_increment": %g, "range_min": 0.05, "range_max": Infinity, "ranges": [%s]}}}`, math.Pi/30, strings.Join(ranges, ", "))
}

const (
	askPose = `{"op":"pose"}`
	arrived = `^{"action":{"v":0,"omega":0},"arrived":true}$`
)

func TestARealRobot(t *testing.T) {
	// The lidar is 0.1 m ahead of the centre, and looks left.
	expectOf(t, robotIn(t, hall+"lidar: {mount: [0.1, 0, 1.5708]}", false), [][2]string{
		{`{"op":"reset","pose":{"x":2.8,"y":1.2,"theta":0.1}}`, ok},
		{scanAt(3.1, 1, 1.5708), ok},
		{askPose, `^{"x":(2.99|3.00)\d*,"y":(0.99|1.00)\d*,"theta":-?0.00\d*,"covariance":\[([^,]+,){8}[^,]+\],"p":(0.9\d*|1)}$`},
		{act, arrived},
		{act, arrived},
		{`{"op":"goal","goals":[{"centre":[3,1],"radius":0.3,"heading":-1}]}`, ok},
		{act, `^{"action":{"v":0,"omega":-[\d.]+}}$`},
		{`{"op":"act","actions":[{"v":0,"omega":1},{"v":0,"omega":-0.7}]}`, `"omega":-0.7`},
		{`{"op":"predict","action":{"v":0,"omega":0}}`, `^{"observation":{"range":1},"p":0.9`},
		{`{"op":"goal","goals":[]}`, ok},
		{`{"op":"reset"}`, ok},
		{act, `^{"action":{"v":0,"omega":0},"waiting":"it has no goal"}$`},
	})
}

func TestOdometryMovesTheBeliefBackwards(t *testing.T) {
	expectOf(t, robotIn(t, hall, false), [][2]string{
		{`{"op":"reset","pose":{"x":2,"y":1.55,"theta":0}}`, ok},
		{`{"op":"observe","odometry":{"x":0,"y":0,"theta":1.5708},"observation":{}}`, ok},
		{`{"op":"observe","odometry":{"x":0,"y":-0.55,"theta":1.5708},"action":{"v":0.5,"omega":0},"observation":null}`, ok},
		{askPose, `^{"x":1.4\d*,"y":1.5`},
		{`{"op":"observe","action":{"v":0.4,"omega":0},"observation":{"bump":false}}`, ok},
		{askPose, `^{"x":1.6\d*,"y":1.5`},
	})
}

func TestARealRobotTakesOverTheRoomsBelief(t *testing.T) {
	expectOf(t, robotIn(t, hall, true), [][2]string{
		{`{"op":"observe","action":{"v":0.5,"omega":0},"observation":{"bump":false}}`, ok},
		{askPose, `^{"x":1.2\d*,"y":(0.9|1.0).*"p":0.99`},
		{act, `^{"action":{"v":0.25,`}, // the baseline's
		{`{"op":"goal","goals":[{"center":[1.25,1],"radius":0.5}]}`, ok},
		{`{"op":"observe","observation":{"bump":false}}`, ok},
		{askPose, `^{"x":1.2\d*,"y":(0.9|1.0).*"p":0.99`},
	})
}

func TestARealRobotsMistakes(t *testing.T) {
	scan := func(rest string) string {
		return `{"op":"observe","odometry":{"x":5,"y":0,"theta":0},"observation":{"scan":{"angle_min":0,` + rest + `}}}`
	}
	expectOf(t, robotIn(t, hall, false), [][2]string{
		{`{"op":"reset","pose":{"x":2,"y":1.55,"theta":0}}`, ok},
		{`{"op":"observe","odometry":{"x":0,"y":0,"theta":0}}`, ok},
		{`{"op":"reset","pose":{"x":1,"y":1}}`, `pose: "theta" is missing`},
		{`{"op":"observe","odometry":{"x":NaN,"y":0,"theta":0},"observation":null}`, `odometry: "x" must be a number`},
		{`{"op":"observe","odometry":{"x":1e300,"y":0,"theta":0},"observation":null}`, `must be within`},
		{`{"op":"observe","time":"noon","observation":null}`, `"time" must be a number`},
		{`{"op":"observe","observation":{"clif":true}}`, `clif.*cliff`},
		{`{"op":"observe","observation":{"cliff":1}}`, `"cliff" must be true or false`},
		{`{"op":"observe","observation":[1]}`, `expected an object`},
		{scan(`"angle_increment":0.1,"ranges":[1,"2"]`), `scan: ranges\[1\] must be a number`},
		{scan(`"angle_increment":0.1,"ranges":[1,,2]`), `ranges\[1\] must be a number`},
		{scan(`"angle_increment":0.1,"ranges":[[1],2]`), `error`},
		{scan(`"angle_increment":10,"ranges":[1,2,3]`), `radians`},
		{scan(`"ranges":[1,2,3]`), `"angle_increment" is missing`},
		{`{"op":"goal","goals":[{"centre":[1],"radius":1}]}`, `goals\[1\]: "centre" must be a point`},
		{`{"op":"goal","goals":[{"centre":[1,1],"radius":-1}]}`, `goals\[1\]: its radius`},
		{`{"op":"goal","goals":[[[1,1],[1,1]]]}`, `2 different`},
		{`{"op":"goal"}`, `"goals" is missing`},
		{askPose, `^{"x":(1.9|2.0)\d*,"y":1.5`},
	})
}

func FuzzRobotSession(f *testing.F) {
	f.Add(scanAt(1, 1, 0))
	f.Add(`{"op":"reset","pose":{"x":1e8,"y":-3,"theta":7}}` + "\n" + `{"op":"observe","observation":{"bump":true,"cliff":true,"at_goal":true}}`)
	f.Add(`{"op":"goal","goals":[{"region":[[0,0],[1e5,0],[1,1]]},[[4,0],[4,1]]]}` + "\n" + scanAt(1, 1, 0))
	converse := robotIn(f, hall, true)
	f.Fuzz(func(t *testing.T, text string) {
		replies := converse(text, askPose, act)
		if len(replies) != strings.Count(text, "\n")+3 || !strings.HasPrefix(replies[len(replies)-1], `{"action":`) ||
			slices.ContainsFunc(replies, func(reply string) bool { return !json.Valid([]byte(reply)) }) {
			t.Errorf("%q", replies)
		}
	})
}
