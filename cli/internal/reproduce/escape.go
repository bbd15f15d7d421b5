package reproduce

import (
	"context"
	_ "embed" // for the sweep file
	"maps"
	"slices"
	"strings"

	"github.com/reckon/reckon/cli/internal/files"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/cli/internal/worlds"
	"github.com/reckon/reckon/problem"
)

//go:embed escape.yaml
var escapeFile string

// reported is what the paper gives for a planner in a room.
type reported struct{ success, score float64 }

var paperResults = map[string]map[string]*reported{
	"QMDP":     {"room1": {0.93, 1.31}, "room2": {0.84, 0.674}, "room3": {0.76, 0.316}},
	"POMCP":    {"room1": {0.84, 2.598}, "room2": {0.20, 0.265}, "room3": {0.66, 1.669}},
	"ARDESPOT": {"room1": {0.21, 0.374}, "room2": {0.14, 0.156}, "room3": {0.11, 0.091}},
}

// Escape returns the experiments of "Optimally Escaping a Room Using POMDPs".
// The settings iterations and budget replace the effort of every planner, and
// preparation that of auto.
func Escape(ctx context.Context, episodes int, seed uint64, settings map[string]string) (*sweep.Plan, error) {
	plan, err := sweep.Read(ctx, "escape.yaml", strings.NewReader(escapeFile), files.Disk)
	if err != nil {
		return nil, err
	}
	plan.Episodes = episodes
	plan.Seed = seed
	room, err := worlds.Named(plan.Worlds[0])
	if err == nil {
		err = room.Check(problem.Options{Settings: settings})
	}
	for _, p := range plan.Planners {
		if settings["budget"] != "" {
			delete(p.Settings, "iterations")
		}
		suited := worlds.Suiting(room, problem.Options{Planner: p.Settings["planner"], Settings: settings})
		maps.Copy(p.Settings, suited.Settings)
	}
	return plan, err
}

// Escaped is the [Report] on the room paper.
type Escaped sweep.Summary

// result returns a planner's episodes in a room, if there are any.
func (e Escaped) result(room, planner string) (sweep.CellResult, bool) {
	i := slices.IndexFunc(e.Results, func(r sweep.CellResult) bool { return r.World == room && r.Label == planner && r.Episodes > 0 })
	if i < 0 {
		return sweep.CellResult{}, false
	}
	return e.Results[i], true
}

func (e Escaped) table() table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("planner", "planner", ""),
		table.Col("room", "room", ""),
		table.Col("episodes", "episodes", ""),
		table.Col("success_rate", "success", "%.0f%%"),
		table.Col("paper_success_rate", "paper", "%.0f%%"),
		table.Col("score", "score", "%.2f"),
		table.Col("paper_score", "paper", "%g"),
		table.Col("mean_reward", "mean reward", "%.1f"),
	}}
	for _, p := range e.Planners {
		for _, room := range e.Worlds {
			var success, score any
			if paper := paperResults[p.Label][room]; paper != nil {
				success, score = paper.success, paper.score
			}
			if r, ok := e.result(room, p.Label); ok {
				t.Rows = append(t.Rows, []any{p.Label, room, r.Episodes, r.Success, success, r.Score, score, r.Reward})
			}
		}
	}
	return t
}
