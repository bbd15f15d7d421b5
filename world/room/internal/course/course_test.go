package course_test

import (
	"github.com/reckon/reckon/plan/macro"
	"github.com/reckon/reckon/world/room/internal/course"
	"github.com/reckon/reckon/world/room/internal/robot"
)

// A world may not import a planner, so its test holds it to the interfaces.
var (
	_ macro.World[robot.State, robot.Action, course.Leg] = (*course.World)(nil)
	_ macro.Cacheable                                    = (*course.World)(nil)
)
