package roomfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

// A real robot's lidar, where the file does not say: that of a common vacuum cleaner.
const realBeams, realNoise = 360, 0.01

// real reads the key of that name.
func (d *decoder) real(to *room.Real) yamlfile.Reader {
	key := yamlfile.Key
	sensor := func(key string, n *yamlfile.Node) error {
		to.Sensors = append(to.Sensors, "")
		return d.Word((*string)(&to.Sensors[len(to.Sensors)-1]))(key, n)
	}
	obstacle := func(key string, n *yamlfile.Node) (err error) {
		var z room.Zone
		if yamlfile.IsMapping(n) {
			z, err = d.zone(key, n)
		} else {
			err = d.points(&z.Polygon)(key, n)
		}
		to.Unmapped = append(to.Unmapped, z)
		return err
	}
	return d.Mapping(
		key("sensors", d.shapes(sensor)),
		key("delay", d.Number(&to.Delay)),
		key("inertia", d.Number(&to.Inertia)),
		key("wheel_bias", d.pair("[left, right]", &to.WheelBias)),
		key("jitter", d.Number(&to.Jitter)),
		key("dropouts", d.Number(&to.Dropouts)),
		key("unmapped", d.shapes(obstacle)))
}

// makeReal gives a spec its real robot, with the defaults that follow from the rest of the file.
func (d *decoder) makeReal(s *room.Spec, given room.Real) {
	switch {
	case given.Sensors != nil:
	case s.Sensor == room.LidarSensor:
		given.Sensors = []room.Sensor{room.LidarSensor}
	default:
		given.Sensors = []room.Sensor{room.BumperSensor, room.CliffSensor, room.DockSensor}
	}
	s.Real = &given
	if !slices.Contains(given.Sensors, room.LidarSensor) {
		return
	}
	s.Sensor = room.LidarSensor
	if !d.Has("lidar.beams") {
		s.Lidar.Count = realBeams
	}
	if !d.Has("lidar.noise") {
		s.Lidar.Noise = realNoise
	}
}

// realLines returns what [Write] has under the key, but for the obstacles.
func realLines(r *room.Real) string {
	var sensors []string
	for _, sensor := range r.Sensors {
		sensors = append(sensors, string(sensor))
	}
	return fmt.Sprintf("  sensors: [%s]\n  delay: %g\n  inertia: %g\n  wheel_bias: [%g, %g]\n  jitter: %g\n  dropouts: %g",
		strings.Join(sensors, ", "), r.Delay, r.Inertia, r.WheelBias[0], r.WheelBias[1], r.Jitter, r.Dropouts)
}
