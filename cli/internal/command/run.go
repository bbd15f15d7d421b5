package command

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/eval"
)

func runCommand() *cobra.Command {
	var (
		flags   common
		options registry.Options
		config  = eval.Config{Episodes: 20, Steps: 100}
		asJSON  bool
		files   recording
	)
	cmd := &cobra.Command{
		Use:        "run WORLD",
		SuggestFor: []string{"pomdpeval", "pomdpsim"},
		Short:      "Play episodes in simulation and report how well a planner does",
		Long:       "Play episodes in simulation and report how well a planner does.\n\nWORLD is " + aWorld + ".",
		Example: `  reckon run room1
  reckon run room2 --planner pomcp --paper --episodes 1000
  reckon run kitchen.yaml --budget 20ms --json
  reckon run room1 --trace room1.trace --gif room1.gif`,
		Args: oneArgument(aWorld),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := interruptible(cmd)
			config.Seed, config.Threads = flags.seed, flags.limitThreads()
			summary, err := files.play(ctx, cmd, args[0], options, config)
			if ctx.Err() != nil && summary.Episodes > 0 {
				cmd.PrintErrf("reckon: interrupted; these are the first %d episodes of %d\n", summary.Episodes, config.Episodes)
			} else if err != nil {
				return err
			}
			if summary.HasGoal && summary.Success.Value == 0 && summary.Steps.Value == float64(config.Steps) {
				cmd.PrintErrf("reckon: every episode was cut at %d steps; a slow robot needs more --steps\n", config.Steps)
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(runFields(summary))
			}
			return printSummary(cmd.OutOrStdout(), args[0], options, flags.seed, summary)
		},
	}
	cmd.Flags().Var(count(&config.Episodes, 1e9), "episodes", "episodes to play")
	cmd.Flags().Var(count(&config.Steps, 1e9), "steps", "steps after which an episode is cut")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().StringVar(&files.trace, "trace", "", "save the episodes in `FILE`, for reckon view")
	cmd.Flags().StringVar(&files.gif, "gif", "", "draw the first episode in `FILE`")
	flags.register(cmd)
	cmd.SetFlagErrorFunc(translateFlag)
	plannerFlags(cmd, &options)
	return cmd
}

// prepareIn readies a planner for a world, under a spinner.
func prepareIn(ctx context.Context, world registry.World, options registry.Options) (registry.Player, error) {
	bar := newProgress("preparing", -1)
	defer bar.end()
	options.Progress = bar.step
	return world.Prepare(ctx, options)
}

// play runs episodes under a progress bar, with a watcher or nil.
func play(ctx context.Context, world registry.World, options registry.Options, config eval.Config, w *registry.Watcher) (eval.Summary, error) {
	// Episodes share nothing, so they get the threads first.
	options.Threads = config.Threads / min(config.Threads, config.Episodes)
	player, err := prepareIn(ctx, world, options)
	if err != nil {
		return eval.Summary{}, err
	}
	bar, each := newProgress("episodes", config.Episodes), config.Each
	defer bar.end()
	config.Each = func(e eval.Episode) {
		if bar.step(); each != nil {
			each(e)
		}
	}
	if w != nil {
		return registry.Watch(ctx, player, config, *w)
	}
	return player.Run(ctx, config)
}

// measure is one figure of a summary.
type measure struct {
	key, label, format string
	scale              float64
	eval.Estimate
}

func measures(s eval.Summary) (list []measure) {
	if s.HasGoal {
		list = append(list,
			measure{"success_rate", "success rate", "%.1f%%", 100, s.Success},
			measure{"score", "score", "%.2f", 1, s.Score})
	}
	return append(list,
		measure{"mean_reward", "mean reward", "%.2f", 1, s.Reward},
		measure{"mean_discounted_return", "mean discounted return", "%.2f", 1, s.Return},
		measure{"mean_steps", "mean steps", "%.1f", 1, s.Steps})
}

// runFields has no timings, so that a seed gives the same bytes every time.
func runFields(s eval.Summary) map[string]any {
	fields := map[string]any{
		"episodes":    s.Episodes,
		"recoveries":  s.Stats.Recoveries,
		"iterations":  s.Stats.Iterations,
		"nodes":       s.Stats.Nodes,
		"model_steps": s.Stats.Steps,
	}
	for _, m := range measures(s) {
		fields[m.key], fields[m.key+"_ci95"] = m.Value, table.Ends(m.Estimate)
	}
	return fields
}

func plannerTitle(o registry.Options) string {
	if o.Policy != "" && o.Planner == "auto" {
		o.Planner = o.Policy
	}
	if o.Paper {
		o.Planner += " with the paper's settings"
	}
	return o.Planner
}

func printSummary(w io.Writer, world string, o registry.Options, seed uint64, s eval.Summary) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, planner %s, seed %d\n\n%-22s %8d   95%% interval\n", world, plannerTitle(o), seed, "episodes", s.Episodes)
	for _, m := range measures(s) {
		figure := func(x float64) string { return fmt.Sprintf(m.format, x*m.scale) }
		interval := figure(m.Low) + " to " + figure(m.High)
		if !m.Bounded() {
			interval = "none from one episode"
		}
		fmt.Fprintf(&text, "%-22s %8s   %s\n", m.label, figure(m.Value), interval)
	}
	fmt.Fprintf(&text, "%-22s %8d\n", "belief recoveries", s.Stats.Recoveries)
	_, err := io.WriteString(w, text.String())
	return err
}
