package command

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/worlds"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Validate any file that reckon reads, and summarise it",
		Example: `  reckon check kitchen.yaml
  reckon check Hallway.pomdp --json`,
		Args: oneArgument(aWorld()),
		RunE: func(cmd *cobra.Command, args []string) error {
			document, err := files.Open(cmd.Context(), files.Disk, args[0])
			if _, isSweep := errors.AsType[*files.SweepError](err); isSweep {
				return checkSweep(cmd, args[0], asJSON)
			}
			if err != nil {
				return err
			}
			if world, ok := document.(worlds.Simulation); ok {
				if err := world.Verify(); err != nil {
					return fmt.Errorf("%s: %w", args[0], err)
				}
			}
			warnIfCut(cmd, document)
			return printFacts(cmd, args[0]+" is valid", document.Facts(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// WarnOfFaults makes each command that is given one of some worlds first run that world's
// check. A fault is only a warning, since a rule may be broken on purpose.
func WarnOfFaults(root *cobra.Command, checks map[string]func() error) {
	for _, cmd := range root.Commands() {
		if cmd.Name() == "check" {
			continue // which reports them itself
		}
		cmd.PreRun = func(cmd *cobra.Command, args []string) {
			if len(args) == 0 || checks[args[0]] == nil {
				return
			}
			if err := checks[args[0]](); err != nil {
				cmd.PrintErrf("reckon: results for %s may be wrong: %v\n", args[0], err)
			}
		}
	}
}

func warnIfCut(cmd *cobra.Command, document files.Document) {
	if t, ok := document.(files.TraceFile); ok && t.Cut {
		cmd.PrintErrln("reckon:", t.Warning())
	}
}

// checkSweep is reckon check for a sweep file.
func checkSweep(cmd *cobra.Command, path string, asJSON bool) error {
	plan, err := sweep.ReadFile(cmd.Context(), path)
	if err != nil {
		return err
	}
	var labels []string
	for _, p := range plan.Planners {
		labels = append(labels, p.Label)
	}
	return printFacts(cmd, path+" is valid", []worlds.Fact{
		{Name: "kind", Value: "sweep"},
		{Name: "worlds", Value: plan.Worlds},
		{Name: "planners", Value: labels},
		{Name: "files", Value: len(plan.Files)},
		{Name: "episodes", Value: plan.Episodes},
		{Name: "episodes_in_all", Value: plan.Episodes * plan.Cells()},
		{Name: "steps", Value: sweep.DescribeSteps(plan.Steps)},
		{Name: "seed", Value: plan.Seed},
	}, asJSON)
}
