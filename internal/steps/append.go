package steps

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/cell"
	"github.com/reckon/reckon/internal/suggest"
)

// Align returns the steps of other in l's terms: with l's columns in l's order,
// and with l's actions and labels first, so that their indices agree.
func (l *Log) Align(other *Log) (*Log, error) {
	aligned := &Log{
		Layout:   l.Layout,
		Columns:  slices.Clone(l.Columns),
		Readings: make([]float64, other.Len()*len(l.Columns)),
		Rewards:  other.Rewards,
		Episodes: other.Episodes,
	}
	names := other.ColumnNames()
	for i := range aligned.Columns {
		c := &aligned.Columns[i]
		source := Find(names, c.Name)
		if source < 0 {
			return nil, fmt.Errorf("it lacks a column: %w", suggest.Unknown("column", c.Name, names))
		}
		theirs := other.Columns[source]
		if (c.Kind == Text) != (theirs.Kind == Text) {
			return nil, fmt.Errorf("the column %s has text in one log and numbers in the other", c.Name)
		}
		if theirs.Kind == Number {
			c.Kind = Number
		}
		var labels []int
		c.Labels, labels = union(c.Labels, theirs.Labels)
		for step := range other.Len() {
			x := other.Reading(step)[source]
			if c.Kind == Text && !math.IsNaN(x) {
				x = float64(labels[int(x)])
			}
			aligned.Reading(step)[i] = x
		}
	}

	var actions []int
	aligned.ActionNames, actions = union(l.ActionNames, other.ActionNames)
	if len(aligned.ActionNames) > MaxActions {
		return nil, fmt.Errorf("there are more than %d different actions", MaxActions)
	}
	for _, a := range other.Actions {
		if a != NoAction {
			a = int16(actions[a])
		}
		aligned.Actions = append(aligned.Actions, a)
	}
	return aligned, nil
}

// Append adds the steps of other, as new episodes. It must have l's columns, in
// any order, and rewards only if l has. It may bring new actions and labels.
func (l *Log) Append(other *Log) error {
	aligned, err := l.Align(other)
	if err != nil {
		return err
	}
	names := l.ColumnNames()
	for _, c := range other.Columns {
		if Find(names, c.Name) < 0 {
			return fmt.Errorf("only one of the logs has the column %s", c.Name)
		}
	}
	start := l.Len()
	switch {
	case start > 0 && (l.Rewards == nil) != (other.Rewards == nil):
		return errors.New("only one of the logs has a reward column")
	case !l.Holds(start + other.Len()):
		return ErrFull
	}
	for step := range aligned.Len() {
		if start+step > 0 && aligned.Begins(step) {
			l.Episodes = append(l.Episodes, start+step)
		}
	}
	l.Columns = aligned.Columns
	l.ActionNames = aligned.ActionNames
	l.Actions = append(l.Actions, aligned.Actions...)
	l.Readings = append(l.Readings, aligned.Readings...)
	l.Rewards = append(l.Rewards, aligned.Rewards...)
	return nil
}

// union returns the names of a and then the new ones of b, and the index in that of each of b.
func union(a, b []string) (all []string, index []int) {
	all = slices.Clone(a)
	at := map[string]int{}
	for i, name := range slices.Backward(a) {
		at[cell.Key(name)] = i
	}
	for _, name := range b {
		i, ok := at[cell.Key(name)]
		if !ok {
			i = len(all)
			all = append(all, name)
		}
		index = append(index, i)
	}
	return all, index
}
