package command

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/reproduce"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/internal/usage"
	"github.com/reckon/reckon/problem"
)

func reproduceCommand() *cobra.Command {
	var (
		flags    common
		out      output
		effort   problem.Options
		episodes = 100
	)
	report := func(cmd *cobra.Command, r reproduce.Report) error {
		// Printing first saves the results even if the folder cannot take them.
		return cmp.Or(reproduce.Print(cmd.OutOrStdout(), r, out.asJSON), reproduce.Write(out.dir, r))
	}
	papers := map[string]func(context.Context, *cobra.Command) error{
		"escape": func(ctx context.Context, cmd *cobra.Command) error {
			plan, err := reproduce.Escape(ctx, episodes, flags.seed, effort.Settings)
			if err != nil {
				return err
			}
			folder, err := sweep.Open(out.dir, plan.Sweep, sweep.Whole)
			if err != nil {
				return err
			}
			return finish(ctx, cmd, plan, folder, local(flags.limitThreads()), func(s sweep.Summary) error {
				return cmp.Or(s.WriteDifferences(out.dir), report(cmd, reproduce.Escaped(s)))
			})
		},
		"ratbert": func(ctx context.Context, cmd *cobra.Command) error {
			flags.limitThreads()
			bar := newProgress("walks", reproduce.RatbertWalks(episodes))
			results, err := reproduce.Ratbert(ctx, episodes, flags.seed, bar.step)
			bar.end()
			if ctx.Err() != nil && !reproduce.Empty(results) {
				cmd.PrintErrln("reckon: interrupted; these are the results so far")
			} else if err != nil {
				return err
			}
			return report(cmd, results)
		},
	}
	cmd := &cobra.Command{
		Use:   "reproduce escape|ratbert -o DIR",
		Short: "Run a paper's experiments and write our results beside its own",
		Long: `Run a paper's experiments, and write table.md, results.csv and its figures.

  escape    "Optimally Escaping a Room Using POMDPs": a quarter of an hour on two cores
  ratbert   "Ratbert: Nearest Sequence Memory Based Prediction Model": three minutes

Ctrl-C writes what is done. escape is a sweep, so the same command resumes it.`,
		Example: `  reckon reproduce ratbert -o results
  reckon reproduce escape -o quick --episodes 10`,
		Args: oneArgument("the paper: escape or ratbert"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if papers[args[0]] == nil {
				return usage.Mark(suggest.Unknown("paper", args[0], slices.Sorted(maps.Keys(papers))))
			}
			if err := os.MkdirAll(out.dir, 0o777); err != nil {
				return err
			}
			return papers[args[0]](interruptible(cmd), cmd)
		},
	}
	out.register(cmd)
	cmd.Flags().Var(count(&episodes, 1e6), "episodes", "episodes, or walks, for each figure in the table")
	settingFlags(cmd, &effort, "iterations", "budget", "preparation")
	flags.register(cmd)
	return cmd
}
