package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/eval"
)

// measure is one figure of a summary.
type measure struct {
	key, label, format string
	eval.Estimate
}

func measures(s eval.Summary) []measure {
	var list []measure
	if s.HasGoal {
		list = append(list,
			measure{"success_rate", "success rate", "%.1f%%", s.Success},
			measure{"score", "score", "%.2f", s.Score})
	}
	return append(list,
		measure{"mean_reward", "mean reward", "%.2f", s.Reward},
		measure{"mean_discounted_return", "mean discounted return", "%.2f", s.Return},
		measure{"mean_steps", "mean steps", "%.1f", s.Steps})
}

// summaryFields has no timings, so that a seed gives the same bytes every time.
func summaryFields(s eval.Summary) map[string]any {
	fields := map[string]any{
		"episodes":     s.Episodes,
		"cut_episodes": s.Cut,
		"recoveries":   s.Stats.Recoveries,
		"iterations":   s.Stats.Iterations,
		"nodes":        s.Stats.Nodes,
		"model_steps":  s.Stats.Steps,
	}
	for _, m := range measures(s) {
		fields[m.key] = m.Value
		fields[m.key+"_ci95"] = table.Ends(m.Estimate)
	}
	return fields
}

// printSummary prints the results of episodes that were cut after so many steps.
func printSummary(w io.Writer, title string, s eval.Summary, steps int) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%-22s %8d   95%% interval\n", title, "episodes", s.Episodes)
	for _, m := range measures(s) {
		value, low, high := table.Figures(m.format, m.Estimate)
		interval := low + " to " + high
		if !m.Bounded() {
			interval = "none from one episode"
		}
		fmt.Fprintf(&text, "%-22s %8s   %s\n", m.label, value, interval)
	}
	fmt.Fprintf(&text, "%-22s %8d\n", "belief recoveries", s.Stats.Recoveries)
	if s.Cut > 0 {
		fmt.Fprintf(&text, "%-22s %8d   still under way after %d steps\n", "cut episodes", s.Cut, steps)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
