package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/trace"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/problem"
)

// runJob is the flags of run.
type runJob struct {
	common
	options   problem.Options
	config    eval.Config
	recording recording
	asJSON    bool
}

func runCommand() *cobra.Command {
	job := runJob{config: eval.Config{Episodes: 20}}
	cmd := &cobra.Command{
		Use:        "run WORLD",
		SuggestFor: []string{"pomdpeval", "pomdpsim", "eval", "evaluate", "simulate", "sim", "play"},
		Short:      "Play episodes in simulation and report how well a planner does",
		Long:       "Play episodes in simulation and report how well a planner does.\n\nWORLD is " + aWorld() + ".",
		Example: `  reckon run room1
  reckon run room2 --planner pomcp --paper --episodes 1000
  reckon run kitchen.yaml --budget 20ms --json
  reckon run room1 --trace room1.trace --gif room1.gif`,
		Args: oneArgument(aWorld()),
		RunE: func(cmd *cobra.Command, args []string) error { return job.run(interruptible(cmd), cmd, args[0]) },
	}
	f := cmd.Flags()
	f.Var(count(&job.config.Episodes, 1e9), "episodes", "episodes to play")
	f.Var(count(&job.config.Steps, 1e9), "steps", stepsHelp)
	f.BoolVar(&job.asJSON, "json", false, "print one JSON object")
	f.StringVar(&job.recording.trace, "trace", "", "save the episodes in `FILE`, for reckon view")
	f.StringVar(&job.recording.gif, "gif", "", "draw the first episode in `FILE`")
	job.register(cmd)
	plannerFlags(cmd, &job.options)
	return cmd
}

const stepsHelp = "steps after which an episode is cut (default what the discount or the floor's size calls for)"

func (j *runJob) run(ctx context.Context, cmd *cobra.Command, name string) error {
	j.config.Seed = j.seed
	j.config.Threads = j.limitThreads()
	world, err := files.OpenSimulation(ctx, files.Disk, name)
	if err != nil {
		return err
	}
	if err := j.recording.check(j.config, j.options); err != nil {
		return err
	}
	player, err := j.prepare(ctx, cmd, world)
	if err != nil {
		return err
	}
	j.config.Steps = cmp.Or(j.config.Steps, player.EpisodeSteps())

	bar := newProgress("episodes", j.config.Episodes)
	j.config.Each = func(eval.Episode) { bar.step() }
	header := trace.Header{World: name, Planner: plannerTitle(j.options), Seed: j.seed, Scene: world.Scene()}
	summary, err := j.recording.play(ctx, cmd, player, header, j.config)
	bar.end()
	if ctx.Err() != nil && summary.Episodes > 0 {
		cmd.PrintErrf("reckon: interrupted; these are the first %d episodes of %d\n", summary.Episodes, j.config.Episodes)
	} else if err != nil {
		return err
	}
	// A policy's horizon is where its problem ends, so a cut there biases nothing.
	atHorizon := j.config.Steps == player.EpisodeSteps() && j.config.Steps != world.EpisodeSteps()
	if warning := cutWarning(summary, j.config.Steps, player); warning != "" && !atHorizon {
		cmd.PrintErrln("reckon:", warning)
	}
	if j.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(summaryFields(summary))
	}
	title := fmt.Sprintf("%s, planner %s, seed %d", name, header.Planner, j.seed)
	return printSummary(cmd.OutOrStdout(), title, summary, j.config.Steps)
}

func (j *runJob) prepare(ctx context.Context, cmd *cobra.Command, world worlds.Simulation) (worlds.Player, error) {
	options, done := reporting(cmd, j.options)
	defer done()
	// Episodes share nothing, so they get the threads first.
	options.Threads = j.config.Threads / min(j.config.Threads, j.config.Episodes)
	return world.Prepare(ctx, options)
}

func plannerTitle(o problem.Options) string {
	title := o.Planner
	if policy := o.Settings["policy"]; policy != "" && title == "auto" {
		title = policy
	}
	if paper, _ := param.Switch(o.Settings["paper"]); paper {
		title += " with the paper's settings"
	}
	return title
}

// cutWarning says how cut episodes bias a summary. It is empty if they hardly can: where
// there is no goal to miss, and the discount has left nothing to earn.
func cutWarning(s eval.Summary, steps int, player worlds.Player) string {
	discount := player.Model().(interface{ Discount() float64 }).Discount()
	remaining := math.Pow(discount, float64(steps))
	cut := fmt.Sprintf("%d of %d episodes were cut at %d steps", s.Cut, s.Episodes, steps)
	switch {
	case s.Cut == 0:
		return ""
	case s.HasGoal:
		return cut + ", and count as failures; --steps allows more"
	case remaining > 0.01:
		return fmt.Sprintf("%s, where rewards still count for %.0f%%; --steps allows more", cut, 100*remaining)
	}
	return ""
}
