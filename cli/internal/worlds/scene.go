package worlds

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/render"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// This file draws a room: it turns a spec into a trace's floor plan and back, and states into poses.

func toLine(line []room.Point) []trace.Point {
	return render.Mapped(line, func(p room.Point) trace.Point { return trace.Point{p.X, p.Y} })
}

func fromLine(line []trace.Point) []room.Point {
	return render.Mapped(line, func(p trace.Point) room.Point { return room.Point{X: p[0], Y: p[1]} })
}

func toMarks(stretches [][]room.Point, zones []room.Zone) trace.Marks {
	m := trace.Marks{Stretches: render.Mapped(stretches, toLine)}
	for _, z := range zones {
		if z.Polygon != nil {
			m.Polygons = append(m.Polygons, toLine(z.Polygon))
		} else {
			m.Discs = append(m.Discs, trace.Disc{Centre: trace.Point{z.Centre.X, z.Centre.Y}, Radius: z.Radius})
		}
	}
	return m
}

func fromMarks(m trace.Marks) (stretches [][]room.Point, zones []room.Zone) {
	for _, polygon := range m.Polygons {
		zones = append(zones, room.Zone{Polygon: fromLine(polygon)})
	}
	for _, d := range m.Discs {
		zones = append(zones, room.Zone{Centre: room.Point{X: d.Centre[0], Y: d.Centre[1]}, Radius: d.Radius})
	}
	return render.Mapped(m.Stretches, fromLine), zones
}

// RoomScene returns what a room looks like. The spec must be that of [room.Room.Spec].
func RoomScene(spec room.Spec) trace.Scene {
	box := geom.BoxOf(spec.Walls...)
	corners := [2]trace.Point(toLine([]room.Point{box.Min, box.Max}))
	return trace.Scene{Kind: trace.Room, Box: corners, Radius: spec.Robot.Radius, Plan: trace.Plan{
		Floor:     toLine(spec.Walls),
		Obstacles: render.Mapped(spec.Obstacles, toLine),
		Goals:     toMarks(spec.Goals, spec.GoalZones),
		Stairs:    toMarks(spec.Stairs, spec.StairZones),
	}}
}

// WithFloorPlan returns a room with another floor plan. A map keeps its own walls.
func WithFloorPlan(spec room.Spec, plan trace.Plan) (Simulation, error) {
	spec.Walls = nil
	spec.Obstacles = nil
	spec.Grid = room.Box{}
	if spec.Map == nil {
		spec.Walls = fromLine(plan.Floor)
		spec.Obstacles = render.Mapped(plan.Obstacles, fromLine)
	}
	spec.Goals, spec.GoalZones = fromMarks(plan.Goals)
	spec.Stairs, spec.StairZones = fromMarks(plan.Stairs)
	return Room(room.New(spec))
}

// roomRenderer shows a belief as a sample of poses.
type roomRenderer struct {
	scene  trace.Scene
	sample []room.State
	poses  []byte
}

func (r *roomRenderer) Render(f *trace.Frame, truth room.State, d reckon.Distribution[room.State]) error {
	r.sample = slices.Grow(r.sample[:0], render.ShownPoses)[:min(len(d.States), render.ShownPoses)]
	d.Draw(r.sample, new(reckon.Rand))
	r.poses = r.poses[:0]
	for i := range r.sample {
		s := &r.sample[i]
		r.poses = r.scene.AppendPose(r.poses, trace.Pose{s.X, s.Y, s.Theta})
	}
	f.Pose = &trace.Pose{truth.X, truth.Y, truth.Theta}
	f.Belief = trace.Belief{Size: len(d.States), Poses: r.poses}
	return nil
}

// beams returns those that were returned in a lidar's reading, or nil for another sensor's.
func beams(lidar room.Beams, s room.State, reading any) *trace.Beams {
	var ranges []room.Range
	switch reading := reading.(type) {
	case room.Range:
		ranges = []room.Range{reading}
	case room.Scan:
		ranges = reading[:]
	default:
		return nil
	}
	b := &trace.Beams{From: trace.Point{s.X, s.Y}, To: []trace.Point{}}
	for k, direction := range lidar.Directions() {
		if ranges[k].Returned() {
			sin, cos := math.Sincos(s.Theta + math.Atan2(direction.Y, direction.X))
			length := float64(ranges[k])
			b.To = append(b.To, trace.Point{millimetres(s.X + length*cos), millimetres(s.Y + length*sin)})
		}
	}
	return b
}

func millimetres(x float64) float64 { return math.Round(1000*x) / 1000 }
