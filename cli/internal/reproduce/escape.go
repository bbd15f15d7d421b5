package reproduce

import (
	_ "embed" // for the sweep file
	"slices"
	"strconv"
	"strings"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/cli/internal/registry"
	"github.com/reckon/reckon/cli/internal/sweep"
	"github.com/reckon/reckon/cli/internal/table"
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
// An effort that is not zero replaces that of every planner, and so does a
// preparation that of auto.
func Escape(flags sweep.Flags, episodes int, seed uint64, effort reckon.Effort, preparation float64) (*sweep.Plan, error) {
	plan, err := sweep.Read("escape.yaml", strings.NewReader(escapeFile), registry.Disk, flags)
	if err != nil {
		return nil, err
	}
	plan.Episodes, plan.Seed = episodes, seed
	for _, p := range plan.Planners {
		if p.Label == "auto" && preparation > 0 {
			p.Settings["preparation"] = strconv.FormatFloat(preparation, 'g', -1, 64)
		}
		if effort.Iterations > 0 {
			p.Settings["iterations"] = strconv.Itoa(effort.Iterations)
		} else if effort.Budget > 0 {
			delete(p.Settings, "iterations")
			p.Settings["budget"] = effort.Budget.String()
		}
	}
	return plan, nil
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
		table.Col("planner", "planner", ""), table.Col("room", "room", ""), table.Col("episodes", "episodes", ""),
		table.Col("success_rate", "success", "%.0f%%"), table.Col("paper_success_rate", "paper", "%.0f%%"),
		table.Col("score", "score", "%.2f"), table.Col("paper_score", "paper", "%g"), table.Col("mean_reward", "mean reward", "%.1f"),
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
