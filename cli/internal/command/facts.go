package command

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/worlds"
)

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
