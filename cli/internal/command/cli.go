// Package command is the command line: it turns flags into calls, and results into text.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/usage"
)

// New returns the command reckon, with all the others under it.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "reckon",
		Short: "Track a belief and plan a way to the goal, for robots that cannot see where they are",
		Example: `  reckon run room1
  reckon check kitchen.yaml
  reckon drive kitchen.yaml`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(adviseOnFlag)
	root.AddCommand(
		runCommand(), viewCommand(), driveCommand(), checkCommand(), solveCommand(), convertCommand(),
		locateCommand(), walkCommand(), learnCommand(), predictCommand(), reproduceCommand(),
		sweepCommand(), workerCommand(), mergeCommand(), versionCommand(),
	)
	for _, cmd := range root.Commands() {
		if slices.Contains([]string{"run", "view", "drive", "check", "solve", "convert", "sweep", "worker"}, cmd.Name()) {
			pythonFlags(cmd)
		}
	}
	return root
}

// Run runs the command of root that os.Args names, and returns its exit status:
// 0, 1 for a failure or bad input, 2 for bad usage.
func Run(root *cobra.Command) int {
	watchSignals()
	memory.TellCollector()
	parsed := false // all that cobra itself refuses is bad usage
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted before there was a result")
	}
	fmt.Fprintln(os.Stderr, "reckon:", strings.TrimSpace(err.Error()))
	if usage.Is(err) || !parsed {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

// oneArgument accepts exactly one argument, which what describes.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && cmd.Flags().Lookup("policy") != nil && files.KindOf(args[1]) == files.Policy {
			return fmt.Errorf("a policy needs its flag, as in: reckon %s %s --policy %s", cmd.Name(), args[0], args[1])
		}
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument, %s, but was given %d", cmd.Name(), what, len(args))
		}
		return nil
	}
}

// needs accepts from least to most arguments, which what describes.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

func aWorld() string { return "a file or one of " + strings.Join(worlds.Names(), ", ") }
