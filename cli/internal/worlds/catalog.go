package worlds

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/mazefile"
	"github.com/reckon/reckon/format/roomfile"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/robot/simulate"
	"github.com/reckon/reckon/tabular"
	"github.com/reckon/reckon/world/classic"
	"github.com/reckon/reckon/world/maze"
	"github.com/reckon/reckon/world/room"
)

// entry is a world that is opened by its name.
type entry struct {
	name string
	open func() (Simulation, error)
}

// catalog has the built-in worlds, after any that the program has registered. A process
// is one command, which registers all that it needs before it runs.
var catalog = slices.Concat(
	family(roomfile.Names, func(name string) (Simulation, error) { return Room(roomfile.Builtin(name)) }),
	family(mazefile.Names, func(name string) (Simulation, error) { return Maze(mazefile.Builtin(name)) }),
	[]entry{
		{"tag", func() (Simulation, error) { return Of(classic.Tag()), nil }},
		{"tiger", func() (Simulation, error) { return Of(classic.Tiger()), nil }},
		{"lightdark", func() (Simulation, error) { return Of(classic.LightDark()), nil }},
		{"lightdark-10", func() (Simulation, error) { return Of(classic.LightDark10()), nil }},
		{"vdptag", func() (Simulation, error) { return Of(classic.VDPTag()), nil }},
	},
	family([]string{"lasertag", "rocksample-7-8", "rocksample-11-11", "rocksample-15-15"}, numbered),
)

func family(names []string, open func(name string) (Simulation, error)) []entry {
	var entries []entry
	for _, name := range names {
		entries = append(entries, entry{name, func() (Simulation, error) { return open(name) }})
	}
	return entries
}

// numbered opens lasertag[-LAYOUT] or rocksample-CELLS-ROCKS[-LAYOUT]. It returns nil
// for another name.
func numbered(name string) (Simulation, error) {
	words := strings.Split(name, "-")
	var numbers []int
	for _, word := range words[1:] {
		n, err := strconv.Atoi(word)
		if err != nil || word != strconv.Itoa(n) {
			return nil, nil //nolint:nilerr // it is another name
		}
		numbers = append(numbers, n)
	}
	switch given := len(numbers); {
	case words[0] == "lasertag" && given <= 1:
		return Of(classic.LaserTag(uint64(append(numbers, 0)[0]))), nil
	case words[0] != "rocksample" || given < 2 || given > 3:
		return nil, nil
	case given == 2 && classic.RockSampleFits(numbers[0], numbers[1]):
		return Table(classic.RockSample(numbers[0], numbers[1]))
	}
	simulator, err := classic.RockSimulator(numbers[0], numbers[1], uint64(append(numbers, 0)[2]))
	if err != nil {
		return nil, err
	}
	return Of(simulator), nil
}

// Register adds a world to those that are opened by name, ahead of them all, and in
// place of any of that name.
func Register(name string, open func() (Simulation, error)) {
	catalog = slices.DeleteFunc(catalog, func(e entry) bool { return e.name == name })
	catalog = slices.Insert(catalog, 0, entry{name, open})
}

// Names lists the worlds that are opened by name.
func Names() []string {
	var names []string
	for _, e := range catalog {
		names = append(names, e.name)
	}
	return names
}

// Named opens the world of that name. It returns nil if there is none.
func Named(name string) (Simulation, error) {
	if i := slices.IndexFunc(catalog, func(e entry) bool { return e.name == name }); i >= 0 {
		return catalog[i].open()
	}
	return numbered(name)
}

// Of returns the world of any model.
func Of[S, A, O any](m reckon.Model[S, A, O]) Simulation {
	switch m := any(m).(type) {
	case *tabular.Model:
		return tableWorld(m)
	case *maze.Maze:
		return mazeWorld(m)
	case *simulate.Model:
		return robotWorld(m)
	case room.Bumper:
		return roomWorld(m, m.Room, jsonCodec[room.Action, room.Bump]{})
	case room.Lidar:
		return roomWorld(m, m.Room, jsonCodec[room.Action, room.Range]{})
	case room.Scanner:
		return roomWorld(m, m.Room, scanCodec{beams: m.Spec().Lidar.Count})
	}
	return simulatorWorld(m)
}

// anyPlanner is a [problem.Planner] of any types.
type anyPlanner interface {
	Name() string
	Params() []problem.Param
}

var planners []anyPlanner

// RegisterPlanner offers a planner in every world of its types.
func RegisterPlanner[S, A, O any](p problem.Planner[S, A, O]) { planners = append(planners, p) }

func registeredPlanners[S, A, O any]() []problem.Planner[S, A, O] {
	var suited []problem.Planner[S, A, O]
	for _, p := range planners {
		if p, ok := p.(problem.Planner[S, A, O]); ok {
			suited = append(suited, p)
		}
	}
	return suited
}

// Params returns the settings of all planners and worlds, from which the command's flags
// and a sweep file's keys follow.
func Params() []problem.Param {
	var registered []problem.Param
	for _, p := range planners {
		registered = append(registered, p.Params()...)
	}
	return problem.Params(registered...)
}

// PlannerNames lists the planners of all worlds.
func PlannerNames() []string {
	names := problem.Planners()
	for _, p := range planners {
		names = append(names, p.Name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
