package problem

import (
	"slices"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/maze"
	"github.com/reckon/reckon/world/room"
)

// family is what one sort of model adds to the common planners.
type family[S, A, O any] struct {
	// params are the settings of the model and its belief, whatever the planner.
	params []Param
	// planners has the default, and any that only this family can use.
	planners []Planner[S, A, O]
	// alone says that the common planners do not suit it.
	alone bool
	// configure fills in a setup. Its errors are in the settings.
	configure func(*Setup[S, A, O]) error
}

// familyOf goes by the model's own type, so one that embeds a table or a room, and may
// behave otherwise, is a simulator.
func familyOf[S, A, O any](m reckon.Model[S, A, O]) family[S, A, O] {
	var known any
	switch m := any(m).(type) {
	case *tabular.Model:
		known = tables(m)
	case *maze.Maze:
		known = mazes(m)
	case *simulate.Model:
		known = realRobots(m)
	case room.Bumper:
		known = bumperRooms(m.Room)
	case room.Lidar:
		known = lidarRooms(m.Room, func(rm *room.Room) roomModel[room.Range] { return room.Lidar{Room: rm} })
	case room.Scanner:
		known = lidarRooms(m.Room, func(rm *room.Room) roomModel[room.Scan] { return room.Scanner{Room: rm} })
	}
	if f, ok := known.(family[S, A, O]); ok {
		return f
	}
	return simulators[S, A, O]()
}

// declarations is what a family declares, whatever its types.
type declarations struct {
	planners []string
	params   []Param
}

// builtin returns the declarations of every family. A family looks at its model only to
// configure a setup, so none is needed here.
var builtin = sync.OnceValue(func() declarations {
	var all declarations
	declare(&all, simulators[int, int, int]())
	declare(&all, tables(nil))
	declare(&all, mazes(nil))
	declare(&all, bumperRooms(nil))
	declare(&all, realRobots(nil))
	declare(&all, lidarRooms[room.Scan](nil, nil))
	declare(&all, family[int, int, int]{planners: commonPlanners[int, int, int]()})
	return all
})

func declare[S, A, O any](all *declarations, f family[S, A, O]) {
	all.params = append(all.params, f.params...)
	for _, p := range f.planners {
		all.planners = append(all.planners, p.name)
		all.params = append(all.params, p.Params()...)
	}
}

// Planners returns the names of the built-in planners of all families of models, in order.
func Planners() []string { return slices.Compact(slices.Sorted(slices.Values(builtin().planners))) }
