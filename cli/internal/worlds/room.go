package worlds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/protocol"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/world/room"
)

// Room returns the world of a room with its own sensor, unless making it gave an error.
func Room(rm *room.Room, err error) (Simulation, error) {
	if err != nil {
		return nil, err
	}
	switch spec := rm.Spec(); {
	case spec.Real != nil:
		m, err := simulate.New(rm)
		if err != nil {
			return nil, err
		}
		return Of(m), nil
	case spec.Sensor != room.LidarSensor:
		return Of(room.Bumper{Room: rm}), nil
	case spec.Lidar.Count == 1:
		return Of(room.Lidar{Room: rm}), nil
	default:
		return Of(room.Scanner{Room: rm}), nil
	}
}

// RoomSpec returns the spec of a world that is a room.
func RoomSpec(w Simulation) (spec room.Spec, ok bool) {
	if m, ok := w.Model().(interface{ Spec() room.Spec }); ok && w.Scene().Kind == trace.Room {
		return m.Spec(), true
	}
	return spec, false
}

var errNoPlace = errors.New("the robot cannot be put there: it needs open floor, clear of walls, goals and stairs")

func roomWorld[O any](m reckon.Model[room.State, room.Action, O], rm *room.Room, codec protocol.Codec[room.Action, O]) Simulation {
	return newSimulation(m, presentation[room.State, room.Action, O]{
		facts:       func() []Fact { return roomFacts(rm, rm.EpisodeSteps()) },
		codec:       codec,
		scene:       func() trace.Scene { return RoomScene(rm.Spec()) },
		newRenderer: func(any) render.Renderer[room.State] { return &roomRenderer{scene: RoomScene(rm.Spec())} },
		annotate:    func(f *trace.Frame, s room.State, o O) { f.Beams = beams(rm.Spec().Lidar, s, o) },
		place: func(_ room.State, p trace.Pose) (room.State, error) {
			s, fits := rm.Place(p[0], p[1], p[2])
			if !fits || s.Contact > room.Wall {
				return s, errNoPlace
			}
			return s, nil
		},
	})
}

// RoomModel returns a room's own planner for the line protocol. It is prepared only if
// it is needed, with the options that begin then gives. It is nil if the robot is a real one.
func RoomModel(ctx context.Context, w Simulation, begin func() (o problem.Options, done func())) protocol.RoomModel {
	switch w := w.(type) {
	case *simulation[room.State, room.Action, room.Bump]:
		return roomModel(ctx, w, begin)
	case *simulation[room.State, room.Action, room.Range]:
		return roomModel(ctx, w, begin)
	case *simulation[room.State, room.Action, room.Scan]:
		return roomModel(ctx, w, begin)
	}
	return nil
}

func roomModel[O comparable](
	ctx context.Context, w *simulation[room.State, room.Action, O], begin func() (o problem.Options, done func()),
) protocol.RoomModel {
	return protocol.NewRoomModel(w.model, w.codec, func() (*reckon.BeliefAgent[room.State, room.Action, O], error) {
		o, done := begin()
		defer done()
		prepared, err := w.Problem.Prepare(ctx, o)
		if err != nil {
			return nil, err
		}
		return prepared.NewAgent()
	})
}

// scanCodec takes only the scans of a room's own lidar.
type scanCodec struct {
	jsonCodec[room.Action, room.Scan]
	beams int
}

func (c scanCodec) DecodeObservation(raw json.RawMessage) (room.Scan, error) {
	scan, err := c.jsonCodec.DecodeObservation(raw)
	if err != nil {
		return scan, err
	}
	return scan, scan.CheckBeams(c.beams)
}

func roomFacts(rm *room.Room, episodeSteps int) []Fact {
	spec := rm.Spec()
	facts := []Fact{{"kind", "room"}}
	if spec.Map != nil {
		facts = append(facts, MapFacts(spec.Map)...)
	}
	facts = append(facts, []Fact{
		{"corners", len(spec.Walls)},
		{"obstacles", len(spec.Obstacles)},
		{"goals", len(spec.Goals) + len(spec.GoalZones)},
		{"stairs", len(spec.Stairs) + len(spec.StairZones)},
		{"free_area", rm.Layout().Anywhere.Area},
	}...)
	if cutOff := rm.Layout().CutOff; cutOff > 0 {
		facts = append(facts, Fact{"area_walled_off_from_goals", cutOff})
	}
	facts = append(facts, Fact{"sensor", spec.Sensor})
	if spec.Sensor == room.LidarSensor {
		facts = append(facts, Fact{"beams", spec.Lidar.Count})
	}
	return append(facts, []Fact{
		{"radius", spec.Robot.Radius},
		{"max_speed", spec.Robot.MaxSpeed},
		{"max_turn_rate", spec.Robot.MaxTurnRate},
		{"dt", spec.DT},
		{"discount", rm.Discount()},
		{"episode_steps", episodeSteps},
	}...)
}

// MapFacts summarises an occupancy map.
func MapFacts(m *room.Map) []Fact {
	var n [geom.Unmapped + 1]int
	for _, cell := range m.Cells {
		n[cell]++
	}
	facts := []Fact{
		{"columns", m.Columns}, {"rows", m.Rows}, {"resolution", m.Resolution},
		{"free_cells", n[room.Free]}, {"occupied_cells", n[room.Occupied]}, {"unknown_cells", n[room.Unknown] + n[geom.Unmapped]},
	}
	if n[geom.Partial] > 0 {
		facts = append(facts, Fact{"partly_occupied_cells", n[geom.Partial]})
	}
	if n[geom.Unmapped] > 0 {
		facts = append(facts, Fact{"note", fmt.Sprintf("%d cells have ROS's grey for unmapped space, 205, and count as unknown; that overrides the file's thresholds", n[geom.Unmapped])})
	}
	return facts
}
