package registry

import (
	"context"
	"fmt"

	"github.com/reckon/reckon/world/room"
)

func roomFacts(rm *room.Room) []Fact {
	spec := rm.Spec()
	facts := []Fact{{"kind", "room"}}
	if spec.Map != nil {
		facts = append(facts, mapFacts(spec.Map)...)
	}
	facts = append(facts, []Fact{
		{"corners", len(spec.Walls)},
		{"obstacles", len(spec.Obstacles)},
		{"goals", len(spec.Goals) + len(spec.GoalZones)},
		{"stairs", len(spec.Stairs) + len(spec.StairZones)},
		{"free_area", rm.Area()},
		{"sensor", spec.Sensor},
	}...)
	if spec.Sensor == room.LidarSensor {
		facts = append(facts, Fact{"beams", spec.Lidar.Count})
	}
	return append(facts, []Fact{
		{"radius", spec.Robot.Radius},
		{"max_speed", spec.Robot.MaxSpeed},
		{"max_turn_rate", spec.Robot.MaxTurnRate},
		{"dt", spec.DT},
		{"discount", spec.Discount},
	}...)
}

func mapFacts(m *room.Map) []Fact {
	var n [room.Unmapped + 1]int
	for _, cell := range m.Cells {
		n[cell]++
	}
	facts := []Fact{
		{"columns", m.Columns}, {"rows", m.Rows}, {"resolution", m.Resolution},
		{"free_cells", n[room.Free]}, {"occupied_cells", n[room.Occupied]}, {"unknown_cells", n[room.Unknown] + n[room.Unmapped]},
	}
	if n[room.Partial] > 0 {
		facts = append(facts, Fact{"partly_occupied_cells", n[room.Partial]})
	}
	if n[room.Unmapped] > 0 {
		facts = append(facts, Fact{"note", fmt.Sprintf("%d cells have ROS's grey for unmapped space, 205, and count as unknown; that overrides the file's thresholds", n[room.Unmapped])})
	}
	return facts
}

// mapFile is a ROS map that was opened in place of a room.
type mapFile struct {
	name string
	*room.Map
}

func (f mapFile) Facts() []Fact { return append([]Fact{{"kind", "map"}}, mapFacts(f.Map)...) }

func (f mapFile) Prepare(context.Context, Options) (Player, error) {
	return nil, fmt.Errorf("%s is a ROS map, which has no goal or robot: write a room file with the lines \"map: %[1]s\" and \"goals: [{centre: [x, y], radius: 0.5}]\"", f.name)
}
