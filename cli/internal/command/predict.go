package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/worlds"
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
		Long: `Predict each step of a log from the steps before it, and report how well that went.
The log is read as the model's own was, unless flags say otherwise.`,
		Example: `  reckon walk cubicle2 --steps 100 --seed 2 -o test.csv
  reckon predict maze.learned test.csv`,
		Args: cobra.ExactArgs(2),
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
			log, err := readLogs(cmd, args[1:], layout)
			if err != nil {
				return err
			}
			for _, action := range log.ActionNames {
				if learn.Find(model.Log().ActionNames, action) < 0 {
					cmd.PrintErrf("reckon: %s: the model never saw the action %q, so it cannot predict it\n", args[1], action)
				}
			}
			score, err := model.Score(log)
			if err != nil {
				return fmt.Errorf("%s does not go with %s: %w", args[1], args[0], err)
			}
			return printFacts(cmd, fmt.Sprintf("%s, learner %s", args[1], model.Learner()), scoreFacts(score), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	layoutFlags(cmd, &given)
	flags.register(cmd)
	return cmd
}

func scoreFacts(s learn.Score) []worlds.Fact {
	facts := []worlds.Fact{{Name: "steps", Value: s.Steps}, {Name: "accuracy", Value: s.Accuracy}, {Name: "bits_per_step", Value: s.Bits}}
	if p := s.Paper; p != nil {
		facts = append(facts, worlds.Fact{Name: "guesses", Value: p.Guesses},
			worlds.Fact{Name: "paper_rate", Value: p.Rate}, worlds.Fact{Name: "paper_cross_entropy", Value: p.CrossEntropy})
	}
	return facts
}
