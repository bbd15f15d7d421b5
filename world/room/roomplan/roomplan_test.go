package roomplan_test

import (
	"context"
	"math"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/particle"
	"github.com/reckon/reckon/world/room"
	"github.com/reckon/reckon/world/room/roomplan"
)

type fixed room.Action

func (f fixed) Plan(context.Context, reckon.Decision[room.State, room.Action]) reckon.Choice[room.Action] {
	return reckon.Choice[room.Action]{Action: room.Action(f)}
}

func TestHandMadePolicies(t *testing.T) {
	rm := testkit.Must(roomfile.Builtin("room1"))
	baseline := roomplan.Baseline(rm, 5)
	override := roomplan.Override(rm, fixed{V: 1}, room.Action{V: 5, Omega: -3})
	for i, c := range []struct {
		planner reckon.Planner[room.State, room.Action]
		states  []room.State
		step    int
		open    []room.Action
		want    room.Action
	}{
		{baseline, []room.State{{Y: 1, Theta: 0.5}, {Y: -1, Theta: 0.1}}, 15, nil, room.Action{V: 5, Omega: -0.3}},
		{baseline, []room.State{{Theta: 3}, {Theta: -3.1}}, 0, nil, room.Action{V: 5, Omega: -1}},
		{baseline, []room.State{{}}, 36, nil, room.Action{V: 5, Omega: 1}},
		{baseline, []room.State{{}}, 40, []room.Action{{V: 5, Omega: 1}, {V: 4}}, room.Action{V: 4}},
		{override, []room.State{{}}, 0, nil, room.Action{V: 1}},
		{override, []room.State{{Contact: room.Wall}}, 0, nil, room.Action{V: 5, Omega: -3}},
	} {
		d := reckon.Decision[room.State, room.Action]{Belief: reckon.Distribution[room.State]{States: c.states}, Step: c.step, Open: c.open}
		if got := c.planner.Plan(t.Context(), d).Action; got.V != c.want.V || math.Abs(got.Omega-c.want.Omega) > 1e-9 {
			t.Errorf("case %d: got %+v, want %+v", i, got, c.want)
		}
	}
}

func TestPilotFindsItsWayThroughADoor(t *testing.T) {
	spec := room.DefaultSpec()
	spec.Walls = []room.Point{{X: 0, Y: 0}, {X: 8, Y: 0}, {X: 7, Y: 4}, {X: 0, Y: 5}}
	spec.Obstacles = [][]room.Point{{{X: 3, Y: 0}, {X: 3.2, Y: 0}, {X: 3.2, Y: 3.9}, {X: 3, Y: 3.9}}}
	spec.GoalZones = []room.Zone{{Centre: room.Point{X: 1, Y: 1}, Radius: 0.3}}
	spec.Robot, spec.Slip = room.Robot{Radius: 0.1, MaxSpeed: 1, MaxTurnRate: 1.5}, 0.05
	spec.Sensor, spec.Lidar.Count = room.LidarSensor, 16
	m := room.Scanner{Room: testkit.Must(room.New(spec))}
	summary := testkit.Must(eval.Run(t.Context(), m, func() (reckon.Agent[room.Action, room.Scan], error) {
		return reckon.NewAgent(particle.New(m, particle.Config{Particles: 1000}), roomplan.Pilot(m.Room)), nil
	}, eval.Config{Episodes: 8, Steps: 40})) // the longest way takes 22 steps at full speed
	if summary.Success.Value < 1 {
		t.Errorf("%+v", summary)
	}
}
