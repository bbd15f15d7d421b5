package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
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

// printFacts prints a title and an aligned list, or one JSON object.
func printFacts(cmd *cobra.Command, title string, facts []worlds.Fact, asJSON bool) error {
	fields := map[string]any{}
	text := title + "\n\n"
	for _, f := range facts {
		fields[f.Name] = f.Value
		switch v := f.Value.(type) {
		case float64:
			f.Value = fmt.Sprintf("%.6g", v)
		case []string:
			f.Value = strings.Join(v, ", ")
		}
		text += fmt.Sprintf("%s\t%v\n", strings.ReplaceAll(f.Name, "_", " "), f.Value)
	}
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(fields)
	}
	aligned := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprint(aligned, text); err != nil {
		return err
	}
	return aligned.Flush()
}
