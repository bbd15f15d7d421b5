package command

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/sweep"
)

func mergeCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "merge SHARD... -o DIR",
		Short:   "Join the folders of a sweep's shards",
		Example: "  reckon merge shards/* -o results",
		Args:    needs(1, math.MaxInt, "the folders of shards, as in: reckon merge shards/* -o results"),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := sweep.Merge(out.dir, args)
			if err != nil {
				return err
			}
			summary, err := summarise(cmd, folder, out.report(cmd))
			err = cmp.Or(err, folder.Close())
			if err == nil && summary.Missing > 0 {
				err = fmt.Errorf("%d episodes are in none of these folders; finish the shards and merge again, "+
					"or play them here with: reckon sweep FILE -o %s", summary.Missing, out.dir)
			}
			return err
		},
	}
	out.register(cmd)
	return cmd
}
