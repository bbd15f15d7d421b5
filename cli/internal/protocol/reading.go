package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/reckon/reckon/internal/jsonobject"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// This file reads what a real robot sends.

var rangesKey = regexp.MustCompile(`"ranges"\s*:\s*\[`)

// cutRanges takes a scan's ranges out of a line. They are nearly all of it, and package
// json would go over them at each level, for more time than localising takes.
func cutRanges(line []byte) (rest, ranges []byte) {
	_, scan, found := bytes.Cut(line, []byte(`"scan"`))
	if !found {
		return line, nil
	}
	key := rangesKey.FindIndex(scan)
	if key == nil || bytes.Count(scan[:key[0]], []byte("{")) != bytes.Count(scan[:key[0]], []byte("}"))+1 {
		return line, nil
	}
	start := len(line) - len(scan) + key[1]
	length := bytes.IndexByte(line[start:], ']')
	if length < 0 {
		return line, nil
	}
	return append(bytes.Clone(line[:start]), line[start+length:]...), line[start : start+length]
}

// readMetres reads a number, null, or NaN or an infinity, bare or as a string.
func readMetres(text []byte) (float64, error) {
	text = bytes.TrimSpace(text)
	if string(text) == "null" {
		return math.NaN(), nil
	}
	bare := bytes.Trim(text, `"`)
	x, err := strconv.ParseFloat(string(bare), 64)
	if errors.Is(err, strconv.ErrSyntax) || len(bare) < len(text) && math.Abs(x) <= math.MaxFloat64 {
		return 0, fmt.Errorf("must be a number, null, NaN or Infinity, not %.40s", text)
	}
	return x, nil
}

// readRanges appends the readings that stand between a list's brackets.
func readRanges(to []float64, list []byte) ([]float64, error) {
	if len(bytes.TrimSpace(list)) == 0 {
		return to, nil
	}
	for text := range bytes.SplitSeq(list, []byte(",")) {
		x, err := readMetres(text)
		if err != nil {
			return nil, fmt.Errorf("ranges[%d] %w", len(to), err)
		}
		to = append(to, x)
	}
	return to, nil
}

func (s *RobotSession) reading(request, observation jsonobject.Object, ranges []byte) (r robot.Reading, err error) {
	if r.Odometry, err = readPose(request, "odometry"); err != nil {
		return r, err
	}
	var reward float64
	if err := cmp.Or(request.Get("time", "a number of seconds", &r.Time), request.Get("reward", "a number", &reward)); err != nil {
		return r, err
	}
	if request.Has("action") {
		r.Action = new(room.Action)
		if *r.Action, err = readAction(request["action"]); err != nil {
			return r, fmt.Errorf("action: %w", err)
		}
	}
	if request["observation"] == nil && r.Odometry == nil {
		return r, errors.New(`"observation" is missing; send null if there was no reading`)
	}
	if request.Has("observation") && observation == nil {
		return r, fmt.Errorf(`observation: expected an object such as {"bump":true}, not %.40s`, request["observation"])
	}
	if err := s.readObservation(&r, observation, ranges); err != nil {
		return r, fmt.Errorf("observation: %w", err)
	}
	return r, nil
}

func (s *RobotSession) readObservation(r *robot.Reading, o jsonobject.Object, ranges []byte) error {
	const truth = "true or false"
	known := []string{"scan", "bump", "cliff", "at_goal"}
	if s.Spec.Sensor == room.LidarSensor {
		known = append(known, "range", "ranges")
	}
	err := cmp.Or(o.Only(known...),
		o.Get("bump", truth, &r.Bump), o.Get("cliff", truth, &r.Cliff), o.Get("at_goal", truth, &r.AtGoal))
	switch {
	case err != nil:
	case o.Has("scan"):
		if r.Scan, err = s.readScan(o["scan"], ranges); err != nil {
			err = fmt.Errorf("scan: %w", err)
		}
	case o.Has("ranges"):
		r.Scan, err = s.readBeams(bytes.Trim(o["ranges"], "[]"))
	case o.Has("range"):
		r.Scan, err = s.readBeams(o["range"])
	}
	return err
}

// readScan reads a scan, whose ranges may have been cut out.
func (s *RobotSession) readScan(raw json.RawMessage, ranges []byte) (*robot.Scan, error) {
	o, err := jsonobject.Parse(raw, `{"angle_min":-1.57,"angle_increment":0.0175,"ranges":[3.2,null]}`)
	if err != nil {
		return nil, err
	}
	scan := new(robot.Scan)
	var uncut []json.RawMessage
	err = cmp.Or(
		o.Only("angle_min", "angle_increment", "range_min", "range_max", "ranges",
			"header", "angle_max", "time_increment", "scan_time", "intensities"), // the rest of a LaserScan
		o.Require("angle_min", "a number", &scan.AngleMin),
		o.Require("angle_increment", "a number", &scan.AngleIncrement),
		o.Get("range_min", "a number", &scan.RangeMin),
		o.Require("ranges", "a list of numbers", &uncut))
	if err != nil {
		return nil, err
	}
	if o.Has("range_max") {
		if scan.RangeMax, err = readMetres(o["range_max"]); err != nil {
			return nil, fmt.Errorf(`"range_max" %w`, err)
		}
	}
	if len(uncut) > 0 {
		ranges = bytes.Trim(o["ranges"], "[]")
	}
	s.ranges, err = readRanges(s.ranges[:0], ranges)
	scan.Ranges = s.ranges
	return scan, err
}

// readBeams reads the readings of the room file's own lidar.
func (s *RobotSession) readBeams(list []byte) (scan *robot.Scan, err error) {
	lidar := s.Spec.Lidar
	scan = &robot.Scan{RangeMax: lidar.MaxRange}
	scan.AngleMin, scan.AngleIncrement = lidar.Angles()
	scan.Ranges, err = readRanges(nil, list)
	if err == nil && len(scan.Ranges) != lidar.Count {
		err = fmt.Errorf(`it has %d readings, but the room's lidar has %d beams; send any other as a "scan"`,
			len(scan.Ranges), lidar.Count)
	}
	return scan, err
}

// readPose returns the pose under a key, or nil if there is none.
func readPose(request jsonobject.Object, key string) (*robot.Pose, error) {
	const most = 1e8
	if !request.Has(key) {
		return nil, nil
	}
	p := new(robot.Pose)
	o, err := jsonobject.Parse(request[key], `{"x":1,"y":2,"theta":0}`)
	if err == nil {
		err = cmp.Or(o.Only("x", "y", "theta", "covariance", "p"), // so that a reply to "pose" can be sent back
			o.Require("x", "a number", &p.X), o.Require("y", "a number", &p.Y), o.Require("theta", "a number", &p.Theta))
	}
	if err == nil && max(math.Abs(p.X), math.Abs(p.Y), math.Abs(p.Theta)) > most {
		err = fmt.Errorf("its numbers must be within %g of 0", most)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return p, nil
}

func readGoals(request jsonobject.Object) ([]robot.Goal, error) {
	var listed []json.RawMessage
	if err := request.Require("goals", "a list", &listed); err != nil {
		return nil, err
	}
	goals := make([]robot.Goal, len(listed))
	for i, raw := range listed {
		if err := readGoal(&goals[i], raw); err != nil {
			return nil, fmt.Errorf("goals[%d]: %w", i+1, err)
		}
	}
	return goals, nil
}

// readGoal reads a goal as a room file has it: a disc, a region, or the points of a stretch of wall.
func readGoal(g *robot.Goal, raw json.RawMessage) error {
	var points []point
	if json.Unmarshal(raw, &points) == nil && points != nil {
		g.Wall = pointsOf(points)
		return nil
	}
	o, err := jsonobject.Parse(raw, `{"centre":[4,7],"radius":0.3}`)
	if err != nil {
		return err
	}
	if err := o.Get("heading", "a number", &g.Heading); err != nil {
		return err
	}
	if o.Has("region") {
		err := cmp.Or(o.Only("region", "heading"), o.Get("region", "a list of points [x, y]", &points))
		g.Polygon = pointsOf(points)
		return err
	}
	centre := "centre"
	if o.Has("center") {
		centre = "center"
	}
	return cmp.Or(o.Only(centre, "radius", "heading", "region"),
		o.Require(centre, "a point [x, y]", (*point)(&g.Centre)), o.Require("radius", "a number", &g.Radius))
}

// point is [x, y].
type point room.Point

func (p *point) UnmarshalJSON(data []byte) error {
	var numbers []*float64
	if json.Unmarshal(data, &numbers) != nil || len(numbers) != 2 || numbers[0] == nil || numbers[1] == nil {
		return errors.New("expected a point [x, y]")
	}
	*p = point{X: *numbers[0], Y: *numbers[1]}
	return nil
}

func pointsOf(points []point) []room.Point {
	list := make([]room.Point, len(points))
	for i, p := range points {
		list[i] = room.Point(p)
	}
	return list
}
