// Package roomfile reads rooms from YAML, and holds the paper's three.
// docs/rooms.md describes the format.
package roomfile

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

//go:embed rooms/*.yaml
var builtin embed.FS

// Names lists the built-in rooms.
var Names = []string{"room1", "room2", "room3"}

// Builtin returns one of the rooms in Names.
func Builtin(name string) (*room.Room, error) {
	data, err := builtin.ReadFile("rooms/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no built-in room %q", name)
	}
	return Read(name, bytes.NewReader(data))
}

// Read reads a room file. Its errors begin with name and the line at fault. A
// map that it names is read from the disk, by a path from name's folder.
func Read(name string, r io.Reader) (*room.Room, error) {
	return ReadFrom(name, r, func(path string) (io.ReadCloser, error) { return os.Open(path) })
}

// ReadFrom is Read with the files of a map taken from open.
func ReadFrom(name string, r io.Reader, open rosmap.Opener) (*room.Room, error) {
	f, err := yamlfile.Parse(name, r, "room", "walls: [[0, 0], [8, 0], [8, 5]]")
	if err != nil {
		return nil, err
	}
	d := decoder{File: f, keys: map[string]string{}}
	spec, mapPath, err := d.spec()
	if err == nil && mapPath != "" {
		spec.Map, err = d.readMap(mapPath, open)
	}
	if err != nil {
		return nil, err
	}
	rm, err := room.New(spec)
	if fault, ok := errors.AsType[*geom.Fault](err); ok {
		fault.Key = cmp.Or(d.keys[fault.Key], fault.Key)
		err = fmt.Errorf("%s: %w", f.Where(fault.Key), fault)
		if fault.Key == "goals" && len(spec.Goals)+len(spec.GoalZones) == 0 {
			err = &NoGoalError{err, spec}
		}
	}
	return rm, err
}

// NoGoalError is the error for a file with no goal. That is no room to play episodes
// in, but a real robot can be given its goals later.
type NoGoalError struct {
	error
	Spec room.Spec
}

func (d *decoder) readMap(path string, open rosmap.Opener) (*room.Map, error) {
	if d.Has("walls") || d.Has("obstacles") {
		return nil, d.Errorf("map", "it takes the place of walls and obstacles; give one or the other")
	}
	file, path, err := d.Open("map", path, open)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := rosmap.Read(path, file, open)
	if err != nil {
		return nil, d.Errorf("map", "%w", err)
	}
	return m, nil
}

func (d *decoder) spec() (s room.Spec, mapPath string, err error) {
	const ofRobot, ofLidar = "it belongs under robot", "it belongs under lidar"
	d.Hints = map[string]string{
		"radius": ofRobot, "max_speed": ofRobot, "max_turn_rate": ofRobot, "beams": ofLidar, "max_range": ofLidar,
		"mount": ofLidar,
		"image": "to use a ROS map, write a room file with the lines \"map: its.yaml\" and \"goals: ...\"",
	}
	s = room.DefaultSpec()
	key := yamlfile.Key
	var x, y [2]float64
	var realRobot room.Real
	err = d.Mapping(
		key("walls", d.points(&s.Walls)),
		key("obstacles", d.shapes(d.line(&s.Obstacles))),
		key("map", d.Path(&mapPath)),
		d.endings("goals", "goal_zones", &s.Goals, &s.GoalZones),
		d.endings("stairs", "stair_zones", &s.Stairs, &s.StairZones),
		key("robot", d.Mapping(
			key("radius", d.Number(&s.Robot.Radius)),
			key("max_speed", d.Number(&s.Robot.MaxSpeed)),
			key("max_turn_rate", d.Number(&s.Robot.MaxTurnRate)))),
		key("sensor", d.Word((*string)(&s.Sensor))),
		key("lidar", d.Mapping(
			key("beams", d.Whole(&s.Lidar.Count)),
			key("field_of_view", d.Number(&s.Lidar.Field)),
			key("noise", d.Number(&s.Lidar.Noise)),
			key("max_range", d.Number(&s.Lidar.MaxRange)),
			key("mount", d.Numbers("[x, y, yaw]", &s.Lidar.Mount[0], &s.Lidar.Mount[1], &s.Lidar.Mount[2])))),
		key("dt", d.Number(&s.DT)),
		key("rewards", d.Mapping(
			key("step", d.Number(&s.Rewards.Step)),
			key("bump", d.Number(&s.Rewards.Bump)),
			key("goal", d.Number(&s.Rewards.Goal)),
			key("stairs", d.Number(&s.Rewards.Stairs)))),
		key("discount", d.Number(&s.Discount)),
		key("noise", d.Mapping(
			key("speed", d.Number(&s.Noise.V)),
			key("turn_rate", d.Number(&s.Noise.Omega)),
			key("relative", d.Number(&s.Slip)))),
		key("start", d.Mapping(
			key("region", d.points(&s.Start.Region)),
			key("heading", d.interval(&s.Start.Heading)))),
		key("grid", d.Mapping(
			key("x", d.interval(&x)),
			key("y", d.interval(&y)))),
		key("real", d.real(&realRobot)),
	)("", d.Top)
	if d.Has("lidar") && !d.Has("sensor") {
		s.Sensor = room.LidarSensor
	}
	if d.Has("real") {
		d.makeReal(&s, realRobot)
	}
	s.Grid = room.Box{Min: room.Point{X: x[0], Y: y[0]}, Max: room.Point{X: x[1], Y: y[1]}}
	return s, mapPath, err
}
