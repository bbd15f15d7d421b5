// Package cli is the reckon command, for a program that adds worlds and planners of its own:
//
//	func main() { cli.Main(cli.World("beacon", Beacon{})) }
//
// That program has all of reckon's commands, and each of them knows the world "beacon".
package cli

import (
	"os"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/command"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/reckontest"
)

// Extension is a world or a planner to add to the command.
type Extension struct {
	register func()
	// world is the name of a world, and check tries its model.
	world string
	check func() error
}

// World adds a model under a name, in place of any built-in world of that name.
//
// The model needs its actions, and a likelihood if its observations are continuous.
// Actions and observations cross the line protocol as the JSON of their Go types.
// A command that is given the name first warns of what [reckontest.CheckBriefly] finds.
func World[S, A, O any](name string, m reckon.Model[S, A, O]) Extension {
	return Extension{
		register: func() {
			worlds.Register(name, func() (worlds.Simulation, error) { return worlds.Of(m), nil })
		},
		world: name,
		check: func() error { return reckontest.CheckBriefly(m) },
	}
}

// Planner adds a planner to every world that has its types of states, actions and
// observations. Its parameters become flags, and keys of sweep files.
func Planner[S, A, O any](p problem.Planner[S, A, O]) Extension {
	return Extension{register: func() { worlds.RegisterPlanner(p) }}
}

// Main runs the command that os.Args names, and exits with its status.
func Main(extensions ...Extension) {
	// The first world ends up first in every list, and is the one that the viewer opens.
	checks := map[string]func() error{}
	for _, e := range slices.Backward(extensions) {
		e.register()
		if e.check != nil {
			checks[e.world] = e.check
		}
	}
	root := command.New()
	command.WarnOfFaults(root, checks)
	os.Exit(command.Run(root))
}
