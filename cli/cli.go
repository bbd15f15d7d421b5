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
)

// Extension is a world or a planner to add to the command.
type Extension struct{ register func() }

// World adds a model under a name, in place of any built-in world of that name.
//
// The model needs its actions, and a likelihood if its observations are continuous.
// Actions and observations cross the line protocol as the JSON of their Go types.
func World[S, A, O any](name string, m reckon.Model[S, A, O]) Extension {
	return Extension{func() {
		worlds.Register(name, func() (worlds.Simulation, error) { return worlds.Of(m), nil })
	}}
}

// Planner adds a planner to every world that has its types of states, actions and
// observations. Its parameters become flags, and keys of sweep files.
func Planner[S, A, O any](p problem.Planner[S, A, O]) Extension {
	return Extension{func() { worlds.RegisterPlanner(p) }}
}

// Main runs the command that os.Args names, and exits with its status.
func Main(extensions ...Extension) {
	// The first world ends up first in every list, and is the one that the viewer opens.
	for _, e := range slices.Backward(extensions) {
		e.register()
	}
	os.Exit(command.Run(command.New()))
}
