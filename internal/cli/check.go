package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/internal/registry"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Validate a room file and summarise it",
		Example: `  reckon check kitchen.yaml
  reckon check room1 --json`,
		Args: oneArgument(aWorld),
		RunE: func(cmd *cobra.Command, args []string) error {
			world, err := registry.Open(args[0])
			if err != nil {
				return err
			}
			fields, text := map[string]any{}, new(strings.Builder)
			fmt.Fprintf(text, "%s is valid\n\n", args[0])
			for _, f := range world.Facts() {
				fields[f.Name] = f.Value
				format := "%-14s %v\n"
				if _, ok := f.Value.(float64); ok {
					format = "%-14s %.6g\n"
				}
				fmt.Fprintf(text, format, strings.ReplaceAll(f.Name, "_", " "), f.Value)
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(fields)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text.String())
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
