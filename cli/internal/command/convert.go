package command

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/problem"
)

func convertCommand() *cobra.Command {
	var (
		options problem.Options
		study   studyFlags
	)
	cmd := &cobra.Command{
		Use:        "convert IN OUT",
		SuggestFor: []string{"pomdpconvert"},
		Short:      "Write a model or a policy in another format",
		Long: `Write a model or a policy in the format that the suffix of OUT names.

Models are .pomdp, .mdp and .pomdpx; IN may also be a room, a maze, a learned
model or a built-in world.
Policies are .policy, .alpha and .pg.`,
		Example: `  reckon convert Hallway.pomdp Hallway.pomdpx
  reckon convert maze.learned maze.pomdp
  reckon convert room1 room1.pomdp --grid 30x20x9`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 && strings.HasSuffix(args[0], ".pomdp") {
				return fmt.Errorf("convert needs the name of its output too, as in: reckon convert %s %[1]sx", args[0])
			}
			if len(args) != 2 {
				return fmt.Errorf("convert takes two arguments, IN and OUT, but was given %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			document, err := study.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			options, done := reporting(cmd, options)
			defer done()
			return files.Convert(cmd.Context(), document, args[0], args[1], options)
		},
	}
	settingFlags(cmd, &options, "grid")
	study.register(cmd)
	return cmd
}
