package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/mazelog"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
	"github.com/reckon/reckon/problem"
	"github.com/reckon/reckon/world/maze"
)

const aMaze = "a maze file, cubicle1 or cubicle2"

func walkCommand() *cobra.Command {
	var (
		flags           common
		length          = 1000
		sensors         problem.Options
		output, explore string
	)
	cmd := &cobra.Command{
		Use:   "walk MAZE -o LOG.csv",
		Short: "Record the log of a simulated robot's walk in a maze",
		Long: "Record the log of a simulated robot's walk in a maze.\n\nMAZE is " + aMaze + `. If it has goals, the robot is put down
anew after each, and the log has a reward and an episode column.`,
		Example: `  reckon walk cubicle2 --steps 200 -o walk.csv
  reckon walk office.txt --explore counter -o thorough.csv
  reckon walk office.txt --wall-errors 0.02 --seed 2 -o noisy.csv`,
		Args: oneArgument(aMaze),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := openMaze(cmd.Context(), args[0], sensors)
			if err := cmp.Or(err, files.CheckOutputs(files.Output{Path: output, Kind: files.Log})); err != nil {
				return err
			}
			log, err := mazelog.Explore(interruptible(cmd), m, explore, length, reckon.NewRand(flags.seed))
			if errors.Is(err, context.Canceled) && log.Len() > 0 {
				cmd.PrintErrf("reckon: interrupted; the log has %d steps\n", log.Len())
			} else if err != nil {
				return err
			}
			return atomicfile.Write(output, func(w io.Writer) error { return steplog.Write(w, log) })
		},
	}
	f := cmd.Flags()
	f.StringVarP(&output, "output", "o", "", "the `LOG` to write")
	f.Var(count(&length, steps.MaxCells/8), "steps", "steps to take")
	explore = "random"
	f.Var(oneOf(&explore, "WAY", "way to explore", learn.Explorations()), "explore",
		"how to choose among the ways that read open: random, counter or recency")
	settingFlags(cmd, &sensors, "odometry-error", "wall-errors")
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// openMaze returns a maze with the sensors of some settings.
func openMaze(ctx context.Context, name string, sensors problem.Options) (*maze.Maze, error) {
	document, err := files.Open(ctx, files.Disk, name)
	if err != nil {
		return nil, err
	}
	world, ok := document.(worlds.Simulation)
	if !ok || world.Scene().Kind != trace.Maze {
		return nil, fmt.Errorf("%s is not a maze; give %s", name, aMaze)
	}
	sensors.Planner = "random"
	player, err := world.Prepare(ctx, sensors)
	if err != nil {
		return nil, err
	}
	return player.Model().(*maze.Maze), nil
}
