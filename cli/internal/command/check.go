package command

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/cli/internal/sweep"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Validate any file that reckon reads, and summarise it",
		Example: `  reckon check kitchen.yaml
  reckon check Hallway.pomdp --json`,
		Args: oneArgument(aWorld),
		RunE: func(cmd *cobra.Command, args []string) error {
			if sweep.IsFile(args[0]) {
				return checkSweep(cmd, args[0], asJSON)
			}
			world, err := registry.Open(args[0])
			if err != nil {
				return err
			}
			warnIfCut(cmd, world)
			return printFacts(cmd, args[0]+" is valid", world.Facts(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func warnIfCut(cmd *cobra.Command, world registry.World) {
	if t, ok := world.(registry.Trace); ok && t.Cut {
		cmd.PrintErrln("reckon:", t.Warning())
	}
}

// printFacts prints a title and an aligned list, or one JSON object.
func printFacts(cmd *cobra.Command, title string, facts []registry.Fact, asJSON bool) error {
	fields, text := map[string]any{}, title+"\n\n"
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
