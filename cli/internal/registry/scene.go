package registry

import (
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/world/maze"
	"github.com/reckon/reckon/world/room"
)

func mapped[T, U any](list []T, f func(T) U) (result []U) {
	for _, v := range list {
		result = append(result, f(v))
	}
	return result
}

func drawn(line []room.Point) []trace.Point {
	return mapped(line, func(p room.Point) trace.Point { return trace.Point{p.X, p.Y} })
}

func built(line []trace.Point) []room.Point {
	return mapped(line, func(p trace.Point) room.Point { return room.Point{X: p[0], Y: p[1]} })
}

func drawnMarks(stretches [][]room.Point, zones []room.Zone) trace.Marks {
	m := trace.Marks{Stretches: mapped(stretches, drawn)}
	for _, z := range zones {
		if z.Polygon != nil {
			m.Polygons = append(m.Polygons, drawn(z.Polygon))
		} else {
			m.Discs = append(m.Discs, trace.Disc{Centre: trace.Point{z.Centre.X, z.Centre.Y}, Radius: z.Radius})
		}
	}
	return m
}

func builtMarks(m trace.Marks) (stretches [][]room.Point, zones []room.Zone) {
	for _, polygon := range m.Polygons {
		zones = append(zones, room.Zone{Polygon: built(polygon)})
	}
	for _, d := range m.Discs {
		zones = append(zones, room.Zone{Centre: room.Point{X: d.Centre[0], Y: d.Centre[1]}, Radius: d.Radius})
	}
	return mapped(m.Stretches, built), zones
}

func roomScene(spec room.Spec) trace.Scene {
	box := spec.Bounds()
	return trace.Scene{Kind: trace.Room, Box: [2]trace.Point(drawn([]room.Point{box.Min, box.Max})), Radius: spec.Robot.Radius, Plan: trace.Plan{
		Floor:     drawn(spec.Walls),
		Obstacles: mapped(spec.Obstacles, drawn),
		Goals:     drawnMarks(spec.Goals, spec.GoalZones),
		Stairs:    drawnMarks(spec.Stairs, spec.StairZones),
	}}
}

// RoomSpec returns the spec of a world that is a room.
func RoomSpec(w World) (spec room.Spec, ok bool) {
	if m, ok := modelOf(w).(sensed); ok {
		return m.Spec(), true
	}
	return spec, false
}

// Replan returns a room with another floor plan. A map keeps its own walls.
func Replan(spec room.Spec, plan trace.Plan) (World, error) {
	spec.Walls, spec.Obstacles, spec.Grid = nil, nil, room.Box{}
	if spec.Map == nil {
		spec.Walls, spec.Obstacles = built(plan.Floor), mapped(plan.Obstacles, built)
	}
	spec.Goals, spec.GoalZones = builtMarks(plan.Goals)
	spec.Stairs, spec.StairZones = builtMarks(plan.Stairs)
	return roomWorld(room.New(spec))
}

func rectangle(left, bottom, right, top float64) []trace.Point {
	return []trace.Point{{left, bottom}, {right, bottom}, {right, top}, {left, top}}
}

// mazeBox returns a maze's scene with nothing in it yet.
func mazeBox(plan maze.Plan) trace.Scene {
	return trace.Scene{Kind: trace.Maze, Radius: 0.24, Box: [2]trace.Point{1: {float64(len(plan[0])), float64(len(plan))}}}
}

func mazeScene(plan maze.Plan) trace.Scene {
	s := mazeBox(plan)
	s.Floor = rectangle(0, 0, s.Box[1][0], s.Box[1][1])
	for row, cells := range plan {
		for column, c := range cells {
			x, y := float64(column), float64(len(plan)-row-1)
			if !c.Open[maze.West] && column > 0 {
				s.Partitions = append(s.Partitions, [2]trace.Point{{x, y}, {x, y + 1}})
			}
			if !c.Open[maze.South] && y > 0 {
				s.Partitions = append(s.Partitions, [2]trace.Point{{x, y}, {x + 1, y}})
			}
			if c.Goal {
				s.Goals.Polygons = append(s.Goals.Polygons, rectangle(x, y, x+1, y+1))
			}
		}
	}
	return s
}
