package reproduce

import (
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/eval"
	"github.com/reckon/reckon/internal/registry"
	"github.com/reckon/reckon/internal/table"
)

var rooms = [...]string{"room1", "room2", "room3"}

// reported is what the paper gives for a planner in a room.
type reported struct{ success, score float64 }

// entry is one planner in the comparison.
type entry struct {
	name    string
	options registry.Options
	plotted bool
	paper   []reported // by room
}

func paper(planner string) registry.Options { return registry.Options{Planner: planner, Paper: true} }

var entries = []entry{
	{name: "random, paper's actions and override", options: paper("random")},
	{name: "Baseline", options: paper("baseline"), plotted: true},
	{name: "QMDP", options: paper("qmdp"), plotted: true, paper: []reported{{0.93, 1.31}, {0.84, 0.674}, {0.76, 0.316}}},
	{name: "POMCP", options: paper("pomcp"), plotted: true, paper: []reported{{0.84, 2.598}, {0.20, 0.265}, {0.66, 1.669}}},
	{name: "POMCP, discrete room", options: registry.Options{Planner: "pomcp", Paper: true, Discrete: true}},
	{name: "ARDESPOT", options: paper("despot"), plotted: true, paper: []reported{{0.21, 0.374}, {0.14, 0.156}, {0.11, 0.091}}},
	{name: "ARDESPOT, no override, 30 trials", options: registry.Options{Planner: "despot", Paper: true, Override: new(false), Effort: reckon.Effort{Iterations: 30}}},
	{name: "our qmdp", options: registry.Options{Planner: "qmdp"}},
	{name: "our pomcp", options: registry.Options{Planner: "pomcp"}},
	{name: "our despot, bounds -9 and 1", options: registry.Options{Planner: "despot", Lower: "-9", Upper: "1"}},
	{name: "our despot, rollout bounds", options: registry.Options{Planner: "despot", Lower: "rollout", Upper: "model"}},
	{name: "our despot, MDP bounds (auto)", options: registry.Options{Planner: "despot"}},
}

// Escaped is the [Report] on the room paper.
type Escaped []result

// result is one planner's episodes in one room.
type result struct {
	Planner, Room string
	eval.Summary
	plotted bool
	paper   *reported
}

// Play runs one planner in one world. label says which, and how far along it is.
type Play func(world string, o registry.Options, label string) (eval.Summary, error)

// Escape runs the experiments of "Optimally Escaping a Room Using POMDPs". With
// an error it returns the results so far.
func Escape(play Play) (results Escaped, err error) {
	for _, e := range entries {
		for i, room := range rooms {
			label := fmt.Sprintf("%d/%d %s, %s", len(results)+1, len(entries)*len(rooms), e.name, room)
			r := result{Planner: e.name, Room: room, plotted: e.plotted}
			if e.paper != nil {
				r.paper = &e.paper[i]
			}
			if r.Summary, err = play(room, e.options, label); r.Episodes > 0 {
				results = append(results, r)
			}
			if err != nil {
				return results, err
			}
		}
	}
	return results, nil
}

func (results Escaped) table() table.Table {
	t := table.Table{Columns: []table.Column{
		table.Col("planner", "planner", ""), table.Col("room", "room", ""), table.Col("episodes", "episodes", ""),
		table.Col("success_rate", "success", "%.0f%%"), table.Col("paper_success_rate", "paper", "%.0f%%"),
		table.Col("score", "score", "%.2f"), table.Col("paper_score", "paper", "%g"), table.Col("mean_reward", "mean reward", "%.1f"),
	}}
	for _, r := range results {
		var success, score any
		if r.paper != nil {
			success, score = r.paper.success, r.paper.score
		}
		t.Rows = append(t.Rows, []any{r.Planner, r.Room, r.Episodes, r.Success, success, r.Score, score, r.Reward})
	}
	return t
}
