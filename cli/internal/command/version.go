package command

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/internal/build"
)

func versionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, which a sweep and its workers must share",
		Example: `  reckon version
  reckon version --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			origin, err := build.Here()
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(origin)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), origin)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
