package command

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/mazelog"
	"github.com/reckon/reckon/learn"
)

func walkCommand() *cobra.Command {
	var (
		flags           common
		steps           = 1000
		sensors         registry.Options
		output, explore string
	)
	const aMaze = "a maze file, cubicle1 or cubicle2"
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
			world, err := registry.Open(args[0])
			if err != nil {
				return err
			}
			m, ok := world.(registry.Maze)
			if !ok {
				return fmt.Errorf("%s is not a maze; give %s", args[0], aMaze)
			}
			noisy, err := m.With(sensors)
			if err != nil {
				return err
			}
			if err := atomicfile.Check(output); err != nil {
				return err
			}
			log, err := mazelog.Explore(interruptible(cmd), noisy.Maze, explore, steps, reckon.NewRand(flags.seed))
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
	f.Var(count(&steps, learn.MaxCells/8), "steps", "steps to take")
	explore = "random"
	f.Var(oneOf(&explore, "WAY", "way to explore", learn.Explorations()), "explore", "how to choose among the open actions: random, counter or recency")
	mazeFlags(cmd, &sensors)
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
