package worlds

import (
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

// robotWorld presents a room whose robot has a real one's faults and sensors.
func robotWorld(m *simulate.Model) Simulation {
	spec := m.Spec()
	var unmapped trace.Marks
	var more []Fact
	if spec.Real != nil {
		unmapped = toMarks(nil, spec.Real.Unmapped)
		more = []Fact{{"real_sensors", fmt.Sprint(spec.Real.Sensors)}, {"unmapped", len(spec.Real.Unmapped)}}
	}
	return newSimulation(m, presentation[simulate.State, room.Action, robot.Reading]{
		facts: func() []Fact { return append(roomFacts(m.Room(), m.EpisodeSteps()), more...) },
		codec: jsonCodec[room.Action, robot.Reading]{},
		scene: func() trace.Scene { return RoomScene(spec) },
		newRenderer: func(any) render.Renderer[simulate.State] {
			return &robotRenderer{room: roomRenderer{scene: RoomScene(spec)}, unmapped: unmapped}
		},
		annotate: func(f *trace.Frame, s simulate.State, o robot.Reading) { f.Beams = scanBeams(o.Scan, s.Pose) },
		explain: func(f *trace.Frame, planner any) {
			if agent, ok := planner.(*simulate.Agent); ok {
				f.Way = toMillimetres(agent.Way())
			}
		},
		reading: func(o robot.Reading) any {
			return struct {
				Bump   *bool `json:"bump,omitempty"`
				Cliff  *bool `json:"cliff,omitempty"`
				AtGoal *bool `json:"at_goal,omitempty"`
			}{o.Bump, o.Cliff, o.AtGoal}
		},
		place: func(from simulate.State, p trace.Pose) (simulate.State, error) {
			s, fits := m.Place(robot.Pose{X: p[0], Y: p[1], Theta: p[2]})
			if !fits {
				return s, errNoPlace
			}
			from.Pose = s.Pose // its clock and its odometry know nothing of that
			return from, nil
		},
	})
}

type robotRenderer struct {
	room     roomRenderer
	unmapped trace.Marks
	states   []room.State
}

func (r *robotRenderer) Render(f *trace.Frame, truth simulate.State, d reckon.Distribution[simulate.State]) error {
	plain := func(s simulate.State) room.State { return room.State{X: s.X, Y: s.Y, Theta: s.Theta} }
	r.states = r.states[:0]
	for _, s := range d.States {
		r.states = append(r.states, plain(s))
	}
	f.Unmapped = r.unmapped
	return r.room.Render(f, plain(truth), reckon.Distribution[room.State]{States: r.states})
}

// scanBeams returns some of the beams that were returned in a scan from a pose, or nil for no scan.
func scanBeams(scan *robot.Scan, from robot.Pose) *trace.Beams {
	const most = 90
	if scan == nil {
		return nil
	}
	var ends []room.Point
	for k := 0; k < len(scan.Ranges); k += 1 + (len(scan.Ranges)-1)/most {
		if scan.Returned(k) {
			end := from.Compose(scan.Beam(k)).Compose(robot.Pose{X: scan.Ranges[k]})
			ends = append(ends, room.Point{X: end.X, Y: end.Y})
		}
	}
	lidar := from.Compose(scan.Mount.Pose)
	return &trace.Beams{From: trace.Point{lidar.X, lidar.Y}, To: append([]trace.Point{}, toMillimetres(ends)...)}
}

func toMillimetres(points []room.Point) []trace.Point {
	return render.Mapped(points, func(p room.Point) trace.Point { return trace.Point{millimetres(p.X), millimetres(p.Y)} })
}
