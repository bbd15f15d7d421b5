package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/format/steplog"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/learn"
)

func learnCommand() *cobra.Command {
	var (
		flags  common
		layout learn.Layout
		study  studyFlags
		config = learn.Config{Bins: map[string][]float64{}, Tolerance: map[string]learn.Tolerance{}}
		output string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "learn LOG... -o LEARNED",
		Short: "Learn a robot's world from its logs, to predict and to act in it",
		Long: `Learn a robot's world from its logs, to predict and to act in it.

A log is a CSV file in which each row is an action and what was observed after it:

  action,left,front,right,distance
  forward,true,false,true,64.1

With a reward column, or a --goal, reckon drive can act on the result.`,
		Example: `  reckon learn walk.csv -o maze.learned
  reckon learn walk.csv --goal charger=true -o home.learned
  reckon learn walk.csv --learner nsmp --tolerance distance=24% -o paper.learned
  reckon learn sonar.csv --names front,left,move --action-after --bins front=0.9,1.5 -o sonar.learned`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.limitThreads()
			atomicfile.Protect(args...)
			if err := files.CheckOutputs(files.Output{Path: output, Kind: files.Learned}); err != nil {
				return err
			}
			log, err := readLogs(cmd, args, layout)
			if err != nil {
				return err
			}
			ctx, bar := interruptible(cmd), newProgress("learning", -1)
			config.Seed, config.Progress = flags.seed, bar.step
			model, err := learn.Fit(ctx, log, study.apply(config))
			if bar.end(); err != nil {
				return err
			}
			if ctx.Err() != nil {
				cmd.PrintErrln("reckon: interrupted; this is the best model so far")
			}
			if err := atomicfile.Write(output, model.Write); err != nil {
				return err
			}
			return printFacts(cmd, "wrote "+output, worlds.Learned{Model: model}.Facts(), asJSON)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&output, "output", "o", "", "the `FILE` to write")
	study.register(cmd)
	f.Var(count(&config.K, learn.MaxK), "k", "neighbours that vote (default 4 in nsmp; in nsm from 2 to 16, by the log's length)")
	f.Var(perColumn("COLUMN=CUT,...", func(column, cuts string) error {
		for cut := range strings.SplitSeq(cuts, ",") {
			x, err := strconv.ParseFloat(strings.TrimSpace(cut), 64)
			if config.Bins[column] = append(config.Bins[column], x); err != nil {
				return errors.New("it must be like front=0.9,1.5")
			}
		}
		return nil
	}), "bins", "where to cut a column's readings into levels; once for each column")
	f.Var(perColumn("COLUMN=ERROR", func(column, size string) error {
		size, relative := strings.CutSuffix(size, "%")
		x, err := strconv.ParseFloat(size, 64)
		if config.Tolerance[column] = (learn.Tolerance{Absolute: x}); relative {
			config.Tolerance[column] = learn.Tolerance{Relative: x / 100}
		}
		if err != nil {
			return errors.New("it must be like distance=8 or distance=24%")
		}
		return nil
	}), "tolerance", "the most that a column's readings are off by, in its units or with %")
	layoutFlags(cmd, &layout)
	f.BoolVar(&asJSON, "json", false, "print one JSON object")
	flags.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// perColumn is a flag of the form COLUMN=SETTING.
func perColumn(form string, set func(column, setting string) error) *value {
	return &value{kind: form, set: func(s string) error {
		i := strings.LastIndex(s, "=")
		if i < 1 {
			return fmt.Errorf("it must be like %s", form)
		}
		return set(s[:i], s[i+1:])
	}}
}

func layoutFlags(cmd *cobra.Command, l *learn.Layout) {
	f := cmd.Flags()
	f.StringSliceVar(&l.Names, "names", nil, "`NAMES` for all the columns, in place of a header")
	f.StringVar(&l.Action, "action", "", "the `COLUMN` of actions, by name or number")
	f.StringVar(&l.Reward, "reward", "", "the `COLUMN` of rewards")
	f.StringVar(&l.Episode, "episode", "", "the `COLUMN` that changes with each episode")
	f.StringSliceVar(&l.Columns, "columns", nil, "the `COLUMNS` that are observed (default all others)")
	f.BoolVar(&l.ActionAfter, "action-after", false, "each row's action was taken after its readings")
}

// readLogs reads logs as one, each beginning an episode.
func readLogs(cmd *cobra.Command, names []string, layout learn.Layout) (all *learn.Log, err error) {
	for _, name := range names {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		log, notes, err := steplog.Read(name, f, layout)
		if f.Close(); err != nil {
			return nil, cmp.Or(mistaken(name), err)
		}
		for _, note := range notes {
			cmd.PrintErrf("reckon: %s: %s\n", name, note)
		}
		if all == nil {
			all, layout = log, log.Layout
		} else if err := all.Append(log); err != nil {
			return nil, fmt.Errorf("%s does not go with %s: %w", name, names[0], err)
		}
	}
	return all, nil
}

// mistaken says so if a file that is no log is something else that these commands take.
func mistaken(name string) error {
	switch files.KindOf(name) {
	case files.Learned:
		return fmt.Errorf("%s is a learned model, not a log", name)
	case files.Maze:
		return fmt.Errorf("%s is a maze, not a log; record one in it with: reckon walk %[1]s -o walk.csv", name)
	}
	return nil
}
