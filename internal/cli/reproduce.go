package cli

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/reproduce"
	"github.com/reckon/reckon/internal/suggest"
)

func reproduceCommand() *cobra.Command {
	var (
		flags    common
		effort   reckon.Effort
		episodes = 100
		dir      string
		asJSON   bool
	)
	papers := map[string]func(context.Context) (reproduce.Report, error){
		"escape": func(ctx context.Context) (reproduce.Report, error) {
			config := eval.Config{Episodes: episodes, Seed: flags.seed, Threads: flags.limitThreads()}
			return reproduce.Escape(func(world string, o registry.Options, label string) (eval.Summary, error) {
				o.Effort = cmp.Or(effort, o.Effort)
				return play(ctx, world, o, config, label)
			})
		},
		"ratbert": func(ctx context.Context) (reproduce.Report, error) {
			flags.limitThreads()
			bar := newProgress("walks", reproduce.RatbertPoints*episodes)
			defer bar.end()
			return reproduce.Ratbert(ctx, episodes, flags.seed, bar.step)
		},
	}
	cmd := &cobra.Command{
		Use:   "reproduce escape|ratbert -o DIR",
		Short: "Run a paper's experiments and write our results beside its own",
		Long: `Run a paper's experiments, and write table.md, results.csv and its figures.

  escape    "Optimally Escaping a Room Using POMDPs": ten minutes on two cores
  ratbert   "Ratbert: Nearest Sequence Memory Based Prediction Model": one minute

Ctrl-C writes what is done.`,
		Example: `  reckon reproduce ratbert -o results
  reckon reproduce escape -o quick --episodes 10`,
		Args: oneArgument("the paper: escape or ratbert"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if papers[args[0]] == nil {
				return registry.Usage(suggest.Unknown("paper", args[0], slices.Sorted(maps.Keys(papers))))
			}
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			ctx := interruptible(cmd)
			report, err := papers[args[0]](ctx)
			if ctx.Err() != nil && !reproduce.Empty(report) {
				cmd.PrintErrln("reckon: interrupted; these are the results so far")
			} else if err != nil {
				return err
			}
			// Printing first saves the results even if the folder cannot take them.
			if err := reproduce.Print(cmd.OutOrStdout(), report, asJSON); err != nil {
				return err
			}
			return reproduce.Write(dir, report)
		},
	}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the folder `DIR` to write to")
	cmd.Flags().Var(count(&episodes, 1e6), "episodes", "episodes, or walks, for each figure in the table")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	effortFlags(cmd, &effort)
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
