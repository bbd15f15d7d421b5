package python

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reckon/reckon/tabular"
)

// table is what reckon_table.py lists.
type table struct {
	States []string
	// Actions and Observations have the JSON of each.
	Actions, Observations []string
	Start                 []outcome
	// Transitions is by state and action, and empty for a terminal state.
	Transitions [][][]outcome
	Readings    []struct {
		Action, Next int
		Row          []outcome
	}
}

// outcome is a state or an observation, its probability and, for a next state, the reward.
type outcome [3]float64

func (o outcome) index() int      { return int(o[0]) }
func (o outcome) p() float64      { return o[1] }
func (o outcome) reward() float64 { return o[2] }

// Table is a model that gives its probabilities.
type Table struct {
	*tabular.Model
	// ActionJSON and ObservationJSON have what stands for each on the line protocol.
	ActionJSON, ObservationJSON []string
}

// Table returns the file's model, or nil if that is only a simulator.
func (f *File) Table() (*Table, error) {
	t := f.facts.Table
	if t == nil {
		return nil, nil
	}
	readings := map[[2]int][]outcome{}
	for _, r := range t.Readings {
		readings[[2]int{r.Action, r.Next}] = r.Row
	}
	m, err := tabular.New(tabular.Spec{
		States:       tabular.Named(distinctNames(t.States)...),
		Actions:      tabular.Named(distinctNames(unquoted(t.Actions))...),
		Observations: tabular.Named(distinctNames(unquoted(t.Observations))...),
		Discount:     f.facts.Discount,
		Start:        func(start *tabular.Outcomes) { add(start, t.Start) },
		Terminal:     func(s int) bool { return t.Transitions[s] == nil },
		Transition: func(s, a int, next *tabular.Outcomes) (reward float64) {
			add(next, t.Transitions[s][a])
			for _, o := range t.Transitions[s][a] {
				reward += o.p() * o.reward()
			}
			return reward
		},
		TransitionReward: func(s, a, next int) float64 {
			row := t.Transitions[s][a]
			return row[max(0, slices.IndexFunc(row, func(o outcome) bool { return o.index() == next }))].reward()
		},
		Observation: func(a, next int, seen *tabular.Outcomes) {
			row, reached := readings[[2]int{a, next}]
			if !reached { // no step leads there by that action, or the episode ends
				row = []outcome{{0, 1}}
			}
			add(seen, row)
		},
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return &Table{m, t.Actions, t.Observations}, nil
}

func add(to *tabular.Outcomes, row []outcome) {
	for _, o := range row {
		to.Add(o.index(), o.p())
	}
}

// unquoted returns each string itself, and any other JSON as it is.
func unquoted(texts []string) []string {
	names := slices.Clone(texts)
	for i, text := range texts {
		_ = json.Unmarshal([]byte(text), &names[i]) // which leaves all but a string alone
	}
	return names
}

// distinctNames tells apart values that are named alike, such as 1 and "1".
func distinctNames(names []string) []string {
	taken := map[string]bool{"": true}
	for i := range names {
		for taken[names[i]] {
			names[i] += "'"
		}
		taken[names[i]] = true
	}
	return names
}
