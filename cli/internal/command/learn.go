package command

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/autosave"
	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/atomicfile"
	"github.com/reckon/reckon/internal/steps"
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
		Args: needs(1, math.MaxInt, "one or more logs, as in: reckon learn walk.csv -o maze.learned"),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.limitThreads()
			atomicfile.Protect(args...)
			if err := files.CheckOutputs(files.Output{Path: output, Kind: files.Learned}); err != nil {
				return err
			}
			if err := autosave.CheckUnlocked(output); err != nil {
				return err
			}
			// The reader takes the bins that are for an action, and the learner the rest.
			for _, column := range slices.Sorted(maps.Keys(config.Bins)) {
				layout.ActionBins = append(layout.ActionBins, steps.Bins{Column: column, Cuts: config.Bins[column]})
			}
			log, rows, err := readLogs(cmd, args, layout)
			if err != nil {
				return err
			}
			for _, bins := range log.Layout.ActionBins {
				delete(config.Bins, bins.Column)
			}
			ctx := interruptible(cmd)
			bar := newProgress("learning", -1)
			config.Seed = flags.seed
			config.Progress = bar.step
			model, err := learn.Fit(ctx, log, study.apply(config))
			bar.end()
			if err != nil {
				return err
			}
			if ctx.Err() != nil {
				cmd.PrintErrln("reckon: interrupted; this is the best model so far")
			}
			if err := atomicfile.Write(output, model.Write); err != nil {
				return err
			}
			usable := worlds.Fact{Name: "usable_steps", Value: log.Usable()}
			facts := slices.Concat(rows.facts(), []worlds.Fact{usable}, worlds.Learned{Model: model}.Facts())
			return printFacts(cmd, "wrote "+output, facts, asJSON)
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
			if err != nil || !(math.Abs(x) <= steps.MaxReading) {
				return errors.New("it must be like front=0.9,1.5")
			}
			config.Bins[column] = append(config.Bins[column], x)
		}
		return nil
	}), "bins", "where to cut a sensor's or an action's numbers into levels; once for each column")
	f.Var(perColumn("COLUMN=ERROR", func(column, size string) error {
		size, relative := strings.CutSuffix(size, "%")
		x, err := strconv.ParseFloat(size, 64)
		switch {
		case err != nil:
			return errors.New("it must be like distance=8 or distance=24%")
		case relative:
			config.Tolerance[column] = learn.Tolerance{Relative: x / 100}
		default:
			config.Tolerance[column] = learn.Tolerance{Absolute: x}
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
