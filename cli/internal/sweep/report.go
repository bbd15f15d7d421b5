package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/internal/atomicfile"
)

const (
	episodesFile    = "episodes.csv"
	tableFile       = "table.md"
	resultsFile     = "results.csv"
	versusFile      = "versus.md"
	differencesFile = "differences.csv"
)

// reportFiles are those that are made from the records.
func (s Sweep) reportFiles() []string {
	names := []string{episodesFile, tableFile, resultsFile, versusFile, differencesFile}
	for i := range min(len(s.Worlds), maxPlots) {
		names = append(names, s.plotFile(i))
	}
	return names
}

// Write puts the tables and the plots in dir.
func (s Summary) Write(dir string) error {
	return Unwritable(cmp.Or(
		atomicfile.Write(filepath.Join(dir, tableFile), func(w io.Writer) error { return s.means(nil).Markdown(w, s.Warnings()...) }),
		atomicfile.Write(filepath.Join(dir, resultsFile), s.means(s.settings()).CSV),
		s.WriteDifferences(dir),
		s.draw(dir),
	))
}

// WriteDifferences puts only the tables of paired differences in dir, if there
// are two planners to compare.
func (s Summary) WriteDifferences(dir string) error {
	if len(s.Planners) == 1 {
		return nil
	}
	return cmp.Or(
		atomicfile.Write(filepath.Join(dir, versusFile), s.versus),
		atomicfile.Write(filepath.Join(dir, differencesFile), s.differences(references).CSV),
	)
}

func (s Summary) versus(w io.Writer) error {
	return s.differences(1).Markdown(w, "These are paired differences from the first planner, over the same starts.")
}

// Markdown writes each mean, and then its difference from the first planner's.
func (s Summary) Markdown(w io.Writer) error {
	if err := s.means(nil).Markdown(w); err != nil || len(s.Planners) == 1 {
		return err
	}
	_, err := fmt.Fprintln(w)
	return cmp.Or(err, s.versus(w))
}

// JSON writes one object.
func (s Summary) JSON(w io.Writer) error {
	return json.NewEncoder(w).Encode(map[string]any{
		"results":     s.means(s.settings()).Objects(),
		"differences": s.differences(references).Objects(),
		"missing":     s.Missing,
		"origins":     s.Origins,
		"warnings":    append([]string{}, s.Warnings()...),
	})
}

// Warnings says what failed, and why another run may give other episodes.
func (s Summary) Warnings() (list []string) {
	for _, r := range s.Results {
		if r.Failed > 0 {
			list = append(list, fmt.Sprintf("%s, %s: %d of the episodes failed: %s", r.World, r.Label, r.Failed, r.Cause))
		}
	}
	if len(s.Origins) > 1 {
		var origins []string
		for _, o := range s.Origins {
			origins = append(origins, o.String())
		}
		list = append(list, "binaries or classes of CPU were mixed, so another run may differ: "+strings.Join(origins, "; "))
	}
	if slices.Contains(s.settings(), "budget") {
		list = append(list, "a planner with a budget depends on the machine and its load, so another run may differ")
	}
	return list
}

// settings names those that some planner has.
func (s Sweep) settings() []string {
	names := map[string]string{}
	for _, p := range s.Planners {
		maps.Copy(names, p.Settings)
	}
	return slices.Sorted(maps.Keys(names))
}

// ifGoal returns v, or an empty cell in a world without a goal.
func (r CellResult) ifGoal(v any) any {
	if !r.HasGoal {
		return nil
	}
	return v
}

// means has a row for each cell that has episodes, which ends with some settings.
func (s Summary) means(settings []string) table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("world", "world", ""),
		table.Col("planner", "planner", ""),
		table.Col("episodes", "episodes", ""),
		table.Col("success_rate", "success", "%.0f%%"),
		table.Col("score", "score", "%.2f"),
		table.Col("mean_reward", "mean reward", "%.2f"),
		table.Col("mean_discounted_return", "mean discounted return", "%.2f"),
		table.Col("mean_steps", "mean steps", "%.1f"),
		table.Col("cut_episodes", "cut", ""),
	}}
	for _, name := range settings {
		t.Columns = append(t.Columns, table.Col(settingKey(name), name, ""))
	}
	for _, r := range s.Results {
		row := []any{r.World, r.Label, r.Episodes, r.ifGoal(r.Success), r.ifGoal(r.Score), r.Reward, r.Return, r.Steps, r.Cut}
		for _, name := range settings {
			var cell any
			if value, ok := r.Settings[name]; ok {
				cell = value
			}
			row = append(row, cell)
		}
		if r.Episodes > 0 {
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// differences compares each planner with those of the first so many that are before it.
func (s Summary) differences(first int) table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("world", "world", ""),
		table.Col("planner", "planner", ""),
		table.Col("minus", "minus", ""),
		table.Col("episodes", "episodes", ""),
		table.Col("success_rate", "success", "%+.0f%%"),
		table.Col("mean_reward", "mean reward", "%+.2f"),
		table.Col("mean_discounted_return", "mean discounted return", "%+.2f"),
		table.Col("mean_steps", "mean steps", "%+.1f"),
	}}
	for _, r := range s.Results {
		for i, d := range r.versus[:min(first, len(r.versus))] {
			if d.episodes > 0 {
				t.Rows = append(t.Rows, []any{
					r.World, r.Label, s.Planners[i].Label, d.episodes,
					r.ifGoal(d.success.Estimate()), d.reward.Estimate(), d.discounted.Estimate(), d.steps.Estimate(),
				})
			}
		}
	}
	return t
}
