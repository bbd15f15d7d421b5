package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/problem"
)

// plannerFlags gives a command --planner, and a flag for each parameter of any planner or
// world. It goes after the command's own flags.
func plannerFlags(cmd *cobra.Command, o *problem.Options) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&o.Planner, "planner", "auto",
		"the planner `P`, of those that suit the world: "+strings.Join(worlds.PlannerNames(), ", "))
	for _, p := range worlds.Params() {
		settingFlag(cmd, o, p)
	}
}

// settingFlags gives a command the flags of some parameters.
func settingFlags(cmd *cobra.Command, o *problem.Options, names ...string) {
	for _, p := range worlds.Params() {
		if slices.Contains(names, p.Name) {
			settingFlag(cmd, o, p)
		}
	}
}

// settingFlag adds a flag that stores its text in o.
func settingFlag(cmd *cobra.Command, o *problem.Options, p problem.Param) {
	if cmd.Flags().Lookup(p.Name) != nil {
		panic(fmt.Sprintf("a parameter of %s is named %q, as a flag of reckon %s is; rename it", p.Planners, p.Name, cmd.Name()))
	}
	help := p.Help
	planners := slices.DeleteFunc(slices.Clone(p.Planners), func(name string) bool { return name == "auto" })
	if len(planners) > 0 {
		help = strings.Join(planners, ", ") + ": " + help
	}
	store := func(text string) error {
		if o.Settings == nil {
			o.Settings = map[string]string{}
		}
		o.Settings[p.Name] = text
		return p.Check(text)
	}
	if p.Placeholder == "" {
		cmd.Flags().BoolFunc(p.Name, help, store)
	} else {
		cmd.Flags().Var(&value{kind: p.Placeholder, set: store}, p.Name, help)
	}
}

// reporting returns options whose preparation shows a spinner and prints its notes, and a
// function that ends the spinner.
func reporting(cmd *cobra.Command, o problem.Options) (_ problem.Options, done func()) {
	bar := newProgress("preparing", -1)
	o.Open = files.Disk
	o.Progress = bar.step
	o.Note = func(note string) {
		bar.clear()
		cmd.PrintErrln("reckon:", note)
	}
	return o, bar.end
}
