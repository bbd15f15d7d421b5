package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/mazelog"
	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/suggest"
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
  reckon walk office.txt --wall-errors 0.02 --seed 2 -o noisy.csv`,
		Args: oneArgument(aMaze),
		RunE: func(_ *cobra.Command, args []string) error {
			if explore != "random" {
				return registry.Usage(suggest.Unknown("way to explore", explore, []string{"random"}))
			}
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
			if err := atomicfile.Check(output, args...); err != nil {
				return err
			}
			log := mazelog.New(noisy.Walk(steps, reckon.NewRand(flags.seed)))
			return atomicfile.Write(output, func(w io.Writer) error { return steplog.Write(w, log) })
		},
	}
	f := cmd.Flags()
	f.StringVarP(&output, "output", "o", "", "the `LOG` to write")
	f.Var(count(&steps, steplog.MaxCells/8), "steps", "steps to take")
	f.StringVar(&explore, "explore", "random", "the `WAY` to choose among the open actions")
	mazeFlags(cmd, &sensors)
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
