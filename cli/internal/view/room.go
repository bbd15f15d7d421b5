package view

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/world/room"
)

var errNoRoom = errors.New("only a room can be edited or driven by hand")

// edits are the parts of a room that the page can change.
type edits struct {
	Plan  trace.Plan    `json:"plan"`
	Robot robotSettings `json:"robot"`
}

type robotSettings struct {
	Radius      float64     `json:"radius"`
	MaxSpeed    float64     `json:"maxSpeed"`
	MaxTurnRate float64     `json:"maxTurnRate"`
	Sensor      room.Sensor `json:"sensor"`
	Beams       int         `json:"beams"`
}

func editsOf(spec room.Spec) *edits {
	plan := worlds.RoomScene(spec).Plan
	if spec.Map != nil {
		plan.Floor = nil
		plan.Obstacles = nil
	}
	r := spec.Robot
	return &edits{plan, robotSettings{r.Radius, r.MaxSpeed, r.MaxTurnRate, spec.Sensor, spec.Lidar.Count}}
}

// apply returns a world with the edits, if there are any.
func (e *edits) apply(world worlds.Simulation) (worlds.Simulation, error) {
	if e == nil {
		return world, nil
	}
	spec, ok := worlds.RoomSpec(world)
	if !ok {
		return nil, errNoRoom
	}
	spec.Robot.Radius = e.Robot.Radius
	spec.Robot.MaxSpeed = e.Robot.MaxSpeed
	spec.Robot.MaxTurnRate = e.Robot.MaxTurnRate
	spec.Sensor = e.Robot.Sensor
	spec.Lidar.Count = e.Robot.Beams
	return worlds.WithFloorPlan(spec, e.Plan)
}

// whereIs returns the parts of a floor plan that an error is about.
func whereIs(err error) (lines [][]trace.Point) {
	fault, ok := errors.AsType[*geom.Fault](err)
	if !ok {
		return nil
	}
	for _, points := range fault.Where {
		var line []trace.Point
		for _, p := range points {
			line = append(line, trace.Point{p.X, p.Y})
		}
		lines = append(lines, line)
	}
	return lines
}

// check sends the file of a room.
func (j *job) check(ctx context.Context, world worlds.Simulation) error {
	spec, ok := worlds.RoomSpec(world)
	if !ok {
		return errNoRoom
	}
	var file strings.Builder
	if err := roomfile.Write(&file, spec, j.mapPath); err != nil {
		return err
	}
	return j.answer(ctx, message{RoomFile: file.String()})
}

// control is one way to drive by hand.
type control struct {
	Sign  string `json:"sign"`
	Label string `json:"label"`
	// Keys are values of a KeyboardEvent's code.
	Keys   []string `json:"keys"`
	action json.RawMessage
}

func controls(r room.Robot) []control {
	drive := func(speed, turn float64) json.RawMessage {
		return fmt.Appendf(nil, `{"v":%g,"omega":%g}`, speed*r.MaxSpeed, turn*r.MaxTurnRate)
	}
	return []control{
		{"↖", "Full speed, turning left", []string{"KeyQ"}, drive(1, 1)},
		{"⇈", "Full speed ahead", []string{"KeyW", "ArrowUp"}, drive(1, 0)},
		{"↗", "Full speed, turning right", []string{"KeyE"}, drive(1, -1)},
		{"↺", "Turn left on the spot", []string{"KeyA", "ArrowLeft"}, drive(0, 1)},
		{"↑", "Slowly ahead", []string{"KeyS", "ArrowDown"}, drive(0.3, 0)},
		{"↻", "Turn right on the spot", []string{"KeyD", "ArrowRight"}, drive(0, -1)},
	}
}

// steer waits for the user's next action.
func (j *job) steer(ctx context.Context, controls []control) (json.RawMessage, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case i := <-j.steering:
		if i < 0 || i >= len(controls) {
			return nil, fmt.Errorf("there is no control %d", i)
		}
		return controls[i].action, nil
	}
}
