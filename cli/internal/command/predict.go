package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/learn"
)

func predictCommand() *cobra.Command {
	var (
		flags  common
		given  learn.Layout
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "predict LEARNED LOG",
		Short: "Report how well a learned model predicts a log",
		Long: `Predict each step of a log from the steps before it, and report how well that went,
beside how well repeating the last reading does.
The log is read as the model's own was, unless flags say otherwise.`,
		Example: `  reckon walk cubicle2 --steps 100 --seed 2 -o test.csv
  reckon predict maze.learned test.csv`,
		Args: needs(2, 2, "a learned model and a log, as in: reckon predict maze.learned test.csv"),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.limitThreads()
			model, err := files.OpenLearned(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			layout := model.Log().Layout
			for flag, use := range map[string]func(){
				"names":        func() { layout.Names = given.Names },
				"action":       func() { layout.Action = given.Action },
				"reward":       func() { layout.Reward = given.Reward },
				"episode":      func() { layout.Episode = given.Episode },
				"columns":      func() { layout.Columns = given.Columns },
				"action-after": func() { layout.ActionAfter = given.ActionAfter },
			} {
				if cmd.Flags().Changed(flag) {
					use()
				}
			}
			log, rows, err := readLogs(cmd, args[1:], layout)
			if err != nil {
				return err
			}
			score, err := model.Score(log)
			if err != nil {
				return fmt.Errorf("%s does not go with %s: %w", args[1], args[0], err)
			}
			noteMismatches(cmd, args[1], model.Model, log, score)
			facts := scoreFacts(score, model.Log().ColumnNames())
			if rows.leftOut > 0 {
				facts = append(facts, rows.facts()...)
			}
			return printFacts(cmd, fmt.Sprintf("%s, learner %s", args[1], model.Summary().Learner), facts, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	layoutFlags(cmd, &given)
	flags.register(cmd)
	return cmd
}

// noteMismatches says where a log is unlike the one that a model learned from.
func noteMismatches(cmd *cobra.Command, name string, model *learn.Model, log *learn.Log, score learn.Score) {
	const (
		mostNotes = 8
		// A sensor that had so many levels, and keeps to one for so many steps, may be in other units.
		manyLevels, manySteps = 3, 100
	)
	var notes []string
	learned := model.Log()
	if log.Len() >= manySteps && contains(learned, log) {
		notes = append(notes, "the model learned from these very steps, which flatters it; score it on another log")
	}
	for _, action := range log.ActionNames {
		if learned.FindAction(action) < 0 {
			notes = append(notes, fmt.Sprintf("the model never saw the action %q, so it cannot predict it", action))
		}
	}
	for i, c := range score.Columns {
		column := learned.Columns[i]
		switch {
		case c.Unseen > 0 && column.Kind == steps.Text:
			notes = append(notes, fmt.Sprintf("%d readings of %s are labels that the model never saw, and count as wrong",
				c.Unseen, column.Name))
		case c.Unseen > 0:
			notes = append(notes, fmt.Sprintf("%d readings of %s are far outside the range that the model learned from%s, "+
				"and count as wrong; are the units the same?", c.Unseen, column.Name, span(learned.Values(i))))
		case c.Levels == 0:
			notes = append(notes, fmt.Sprintf("the column %s has no readings, so it is not scored", column.Name))
		case c.Levels == 1 && column.Kind == steps.Number && score.Steps >= manySteps &&
			len(model.Summary().Levels[i]) >= manyLevels:
			notes = append(notes, fmt.Sprintf("all readings of %s fall in one of the model's levels, which flatters its accuracy; "+
				"are the units the same?", column.Name))
		}
	}
	if len(notes) > mostNotes {
		notes = append(notes[:mostNotes], fmt.Sprintf("and %d more such notes", len(notes)-mostNotes))
	}
	for _, note := range notes {
		cmd.PrintErrf("reckon: %s: %s\n", name, note)
	}
}

// contains reports whether the steps of part are in whole, from the start of one of its episodes.
func contains(whole, part *learn.Log) bool {
	part, err := whole.Align(part)
	if err != nil {
		return false
	}
	same := func(x, y float64) bool { return cmp.Compare(x, y) == 0 } // NaN equals NaN
	return slices.ContainsFunc(append([]int{0}, whole.Episodes...), func(start int) bool {
		end := start + part.Len()
		return end <= whole.Len() && slices.Equal(whole.Actions[start:end], part.Actions) &&
			slices.EqualFunc(whole.Slice(start, end).Readings, part.Readings, same)
	})
}

// span describes the range of some readings, if there are any.
func span(values []float64) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%.4g to %.4g)", slices.Min(values), slices.Max(values))
}

func scoreFacts(s learn.Score, columns []string) (facts []worlds.Fact) {
	add := func(name string, value any) { facts = append(facts, worlds.Fact{Name: name, Value: value}) }
	add("steps", s.Steps)
	add("accuracy", s.Accuracy)
	add("repeat_last_accuracy", s.RepeatAccuracy)
	add("bits_per_step", s.Bits)
	add("unseen_steps", s.Unseen)
	for i, c := range s.Columns {
		if !math.IsNaN(c.Error) {
			add("mean_error_of_"+columns[i], c.Error)
		}
		if !math.IsNaN(c.RepeatError) {
			add("repeat_last_error_of_"+columns[i], c.RepeatError)
		}
	}
	if p := s.Paper; p != nil {
		add("guesses", p.Guesses)
		add("paper_rate", p.Rate)
		add("paper_cross_entropy", p.CrossEntropy)
	}
	return facts
}
