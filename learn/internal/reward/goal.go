package reward

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/steps"
	"github.com/reckon/reckon/internal/suggest"
	"github.com/reckon/reckon/learn/internal/symbols"
)

// FromGoal returns the model in which to get some readings at once, each given as
// COLUMN=VALUE, pays 1 and ends the episode.
func FromGoal(d *symbols.Data, goal []string) (*Model, error) {
	m := None(d.Len())
	m.goal = &symbols.Percept{Levels: slices.Repeat([]int16{symbols.Missing}, len(d.Quantizers))}
	for _, condition := range goal {
		name, text, ok := strings.Cut(condition, "=")
		if !ok {
			return nil, fmt.Errorf("goal: %q must be like COLUMN=VALUE", condition)
		}
		column := steps.Find(d.Log.ColumnNames(), name)
		if column < 0 {
			return nil, fmt.Errorf("goal: %w", suggest.Unknown("column", name, d.Log.ColumnNames()))
		}
		var err error
		if m.goal.Levels[column], err = levelOf(d, column, strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("goal: %w", err)
		}
	}
	var o symbols.Percept
	for step, action := range d.Log.Actions {
		d.Encode(&o, d.Log.Reading(step))
		if action != steps.NoAction && m.goal.Agrees(&o) {
			m.Rewards[step] = 1
			m.Ends[step] = true
		}
	}
	m.summarise(d.Log)
	return m, nil
}

// HasGoal reports whether a goal replaces the log's rewards.
func (m *Model) HasGoal() bool { return m.goal != nil }

// levelOf returns the level of a reading that a user wrote. If the log has none
// like it, that is a level which no reading has.
func levelOf(d *symbols.Data, column int, text string) (int16, error) {
	const unseen = symbols.MaxLevels + 1
	x, err := d.Log.Columns[column].Reading(text)
	if err != nil {
		asNumbers := steps.Column{Kind: steps.Number}
		if _, err := asNumbers.Reading(text); err == nil { // the column has had only 0 and 1
			return unseen, nil
		}
		return 0, err
	}
	q := &d.Quantizers[column]
	if math.IsInf(x, 0) && !d.Unseen(column, x) {
		return q.Level(x), nil
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range d.Log.Values(column) {
		if q.Level(y) == q.Level(x) {
			low, high = min(low, y), max(high, y)
		}
	}
	if spread := high - low; x < low-spread || x > high+spread {
		return unseen, nil
	}
	return q.Level(x), nil
}
