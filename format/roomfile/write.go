package roomfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

// Write writes a room file that reads back as s. Of the settings, it has only
// those that differ from the defaults. A spec with a Map needs the path by
// which the file is to name it.
func Write(w io.Writer, s room.Spec, mapPath string) error {
	var text strings.Builder
	line := func(wanted bool, format string, args ...any) {
		if wanted {
			fmt.Fprintf(&text, format+"\n", args...)
		}
	}
	shapes := func(key string, lines [][]room.Point, zones []room.Zone) {
		line(len(lines)+len(zones) > 0, "%s:", key)
		for _, points := range lines {
			line(true, "  - %s", list(points))
		}
		for _, z := range zones {
			line(z.Polygon != nil, "  - {region: %s}", list(z.Polygon))
			line(z.Polygon == nil, "  - {centre: %v, radius: %g}", z.Centre, z.Radius)
		}
	}
	switch {
	case s.Map == nil:
		line(true, "walls: %s", list(s.Walls))
		shapes("obstacles", s.Obstacles, nil)
	case mapPath == "" || len(s.Goals)+len(s.Stairs) > 0:
		return errors.New("a room file for a map needs the map's path, and zones as its goals and stairs")
	default:
		line(true, "map: %q", mapPath)
	}
	shapes("goals", s.Goals, s.GoalZones)
	shapes("stairs", s.Stairs, s.StairZones)

	d := room.DefaultSpec()
	line(s.Robot != d.Robot, "robot: {radius: %g, max_speed: %g, max_turn_rate: %g}",
		s.Robot.Radius, s.Robot.MaxSpeed, s.Robot.MaxTurnRate)
	line(s.Sensor != d.Sensor || s.Lidar != d.Lidar, "sensor: %s", s.Sensor)
	mount := ""
	if m := s.Lidar.Mount; m != d.Lidar.Mount {
		mount = fmt.Sprintf(", mount: [%g, %g, %g]", m[0], m[1], m[2])
	}
	line(s.Lidar != d.Lidar || s.Real != nil && s.Sensor == room.LidarSensor,
		"lidar: {beams: %d, field_of_view: %g, noise: %g, max_range: %g%s}",
		s.Lidar.Count, s.Lidar.Field, s.Lidar.Noise, s.Lidar.MaxRange, mount)
	line(s.DT != d.DT, "dt: %g", s.DT)
	line(s.Rewards != d.Rewards, "rewards: {step: %g, bump: %g, goal: %g, stairs: %g}",
		s.Rewards.Step, s.Rewards.Bump, s.Rewards.Goal, s.Rewards.Stairs)
	line(s.Discount != d.Discount, "discount: %g", s.Discount)
	line(s.Noise != d.Noise || s.Slip != d.Slip, "noise: {speed: %g, turn_rate: %g, relative: %g}",
		s.Noise.V, s.Noise.Omega, s.Slip)
	line(s.Start.Region != nil || s.Start.Heading != d.Start.Heading, "start:")
	line(s.Start.Region != nil, "  region: %s", list(s.Start.Region))
	line(s.Start.Heading != d.Start.Heading, "  heading: [%g, %g]", s.Start.Heading[0], s.Start.Heading[1])
	// room.New fills in the box of the walls, which would pin them if it were written.
	line(s.Grid != d.Grid && s.Grid != geom.BoxOf(s.Walls...), "grid: {x: [%g, %g], y: [%g, %g]}",
		s.Grid.Min.X, s.Grid.Max.X, s.Grid.Min.Y, s.Grid.Max.Y)
	if s.Real != nil {
		line(true, "real:\n%s", realLines(s.Real))
		shapes("  unmapped", nil, s.Real.Unmapped)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func list(points []room.Point) string { return strings.ReplaceAll(fmt.Sprint(points), "] [", "], [") }
