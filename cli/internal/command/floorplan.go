package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// robotSpec returns what a real robot needs from the result of opening a file, if that
// is a room, a room file with no goal, or a ROS map.
func robotSpec(document files.Document, err error) (spec room.Spec, ok bool) {
	if goalless, ok := errors.AsType[*roomfile.NoGoalError](err); ok {
		return goalless.Spec, true
	}
	if err != nil {
		return spec, false
	}
	switch document := document.(type) {
	case files.MapFile:
		return robot.SpecFor(document.Map), true
	case worlds.Simulation:
		return worlds.RoomSpec(document)
	}
	return spec, false
}

// openLiveRoom opens a room or a map for a robot that will really drive at its speed.
func openLiveRoom(ctx context.Context, name string, note func(string)) (room.Spec, error) {
	document, err := files.Open(ctx, files.Disk, name)
	spec, ok := robotSpec(document, err)
	if !ok && err != nil {
		return spec, err
	}
	if !ok {
		return spec, fmt.Errorf("%s is no floor plan; name a room file or a ROS map", name)
	}
	if simulated := room.DefaultSpec().Robot.MaxSpeed; spec.Robot.MaxSpeed == simulated {
		spec.Robot.MaxSpeed = robot.SpecFor(nil).Robot.MaxSpeed
		note(fmt.Sprintf("%s leaves robot.max_speed at the simulator's %g m/s, so the robot keeps to %g m/s",
			name, simulated, spec.Robot.MaxSpeed))
	}
	return spec, nil
}

// sceneOf returns what a room looks like. That of a map is its largest patch of floor.
func sceneOf(spec room.Spec) (trace.Scene, error) {
	if spec.Map != nil {
		var err error
		if spec.Walls, spec.Obstacles, err = geom.Outline(spec.Map); err != nil {
			return trace.Scene{}, err
		}
	}
	return worlds.RoomScene(spec), nil
}
