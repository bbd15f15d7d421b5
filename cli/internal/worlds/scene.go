package worlds

import (
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// This file turns a room's spec into a trace's floor plan, and back.

func toLine(line []room.Point) []trace.Point {
	return mapped(line, func(p room.Point) trace.Point { return trace.Point{p.X, p.Y} })
}

func fromLine(line []trace.Point) []room.Point {
	return mapped(line, func(p trace.Point) room.Point { return room.Point{X: p[0], Y: p[1]} })
}

func toMarks(stretches [][]room.Point, zones []room.Zone) trace.Marks {
	m := trace.Marks{Stretches: mapped(stretches, toLine)}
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
	return mapped(m.Stretches, fromLine), zones
}

func roomScene(spec room.Spec) trace.Scene {
	box := geom.BoxOf(spec.Walls...)
	return trace.Scene{Kind: trace.Room, Box: [2]trace.Point(toLine([]room.Point{box.Min, box.Max})), Radius: spec.Robot.Radius, Plan: trace.Plan{
		Floor:     toLine(spec.Walls),
		Obstacles: mapped(spec.Obstacles, toLine),
		Goals:     toMarks(spec.Goals, spec.GoalZones),
		Stairs:    toMarks(spec.Stairs, spec.StairZones),
	}}
}

// WithFloorPlan returns a room with another floor plan. A map keeps its own walls.
func WithFloorPlan(spec room.Spec, plan trace.Plan) (Simulation, error) {
	spec.Walls, spec.Obstacles, spec.Grid = nil, nil, room.Box{}
	if spec.Map == nil {
		spec.Walls, spec.Obstacles = fromLine(plan.Floor), mapped(plan.Obstacles, fromLine)
	}
	spec.Goals, spec.GoalZones = fromMarks(plan.Goals)
	spec.Stairs, spec.StairZones = fromMarks(plan.Stairs)
	return Room(room.New(spec))
}
