package cli

import (
	"cmp"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/reproduce"
	"github.com/reckon/reckon/internal/suggest"
)

func reproduceCommand() *cobra.Command {
	var (
		flags  common
		effort reckon.Effort
		config = eval.Config{Episodes: 100}
		dir    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "reproduce escape -o DIR",
		Short: "Run a paper's experiments and write our results beside its own",
		Long: `Run the experiments of "Optimally Escaping a Room Using POMDPs", and write
table.md, results.csv and its figures 4 to 7. It takes about ten minutes on two
cores; Ctrl-C writes what is done.`,
		Example: `  reckon reproduce escape -o results
  reckon reproduce escape -o quick --episodes 10`,
		Args: oneArgument("the paper: escape"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] != "escape" {
				return registry.Usage(suggest.Unknown("paper", args[0], []string{"escape"}))
			}
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			ctx := interruptible(cmd)
			config.Seed, config.Threads = flags.seed, flags.limitThreads()
			results, err := reproduce.Escape(func(world string, o registry.Options, label string) (eval.Summary, error) {
				o.Effort = cmp.Or(effort, o.Effort)
				return play(ctx, world, o, config, label)
			})
			if ctx.Err() != nil && len(results) > 0 {
				cmd.PrintErrln("reckon: interrupted; these are the results so far")
			} else if err != nil {
				return err
			}
			// Printing first saves the results even if the folder cannot take them.
			if err := printResults(cmd, results, asJSON); err != nil {
				return err
			}
			return reproduce.Write(dir, results)
		},
	}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the folder `DIR` to write to")
	cmd.Flags().Var(count(&config.Episodes, 1e9), "episodes", "episodes for each planner in each room")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	effortFlags(cmd, &effort)
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func printResults(cmd *cobra.Command, results []reproduce.Result, asJSON bool) error {
	if !asJSON {
		return reproduce.Table(cmd.OutOrStdout(), results)
	}
	var rows []map[string]any
	for _, r := range results {
		row := runFields(r.Summary)
		row["planner"], row["room"] = r.Planner, r.Room
		rows = append(rows, row)
	}
	return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"results": rows})
}
