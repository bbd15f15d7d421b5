// Package steps holds a robot's log: what it did and sensed, step by step.
package steps

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
)

// Kind is the type of a Column's readings.
type Kind uint8

// A Boolean reading is 0 or 1, and a Text one is an index into its column's Labels.
const (
	Number Kind = iota
	Boolean
	Text
)

// Column is one sensor.
type Column struct {
	Name   string
	Kind   Kind
	Labels []string
}

// NoAction is the action of a reading that was taken before the first move, or
// after a move that was not recorded.
const NoAction = -1

// Limits on a Log. Its cells are its actions and its readings.
const (
	MaxActions = 1000 // different ones
	MaxColumns = 1000
	MaxLabels  = 10_000 // in a column
	MaxCells   = 20_000_000
)

// ErrFull is the error for a log past MaxCells.
var ErrFull = fmt.Errorf("a log can have at most %d cells", MaxCells)

// Holds reports whether a log with l's columns may have so many steps.
func (l *Log) Holds(steps int) bool { return steps*(len(l.Columns)+1) <= MaxCells }

// Log is what a robot did and sensed. Each step is an action and the readings
// that followed it.
type Log struct {
	Columns     []Column
	ActionNames []string
	// Actions has an index into ActionNames for each step, or NoAction.
	Actions []int16
	// Readings has a value for each column, step after step. NaN is missing.
	Readings []float64
	// Rewards is nil, or has one for each step. NaN counts as 0.
	Rewards []float64
	// Episodes lists, in order, the steps after the first that begin an episode.
	Episodes []int
	// Layout is how its file was read. A model keeps it, to read other logs alike.
	Layout Layout
}

// Layout says which columns of a log's file are what. A column is given by its
// name, or by its number from 1. What is empty is found by its usual name.
type Layout struct {
	// Names replaces the header, or stands in for one.
	Names                   []string
	Action, Reward, Episode string
	// Columns are those that are observed.
	Columns []string
	// ActionAfter is whether a row's action was taken after its readings.
	ActionAfter bool
	// Header is the names in the file that was read. Another file that has no
	// header is taken to have this one, if it is as wide.
	Header []string
}

// Len returns the number of steps.
func (l *Log) Len() int { return len(l.Actions) }

// Reading returns the readings of one step.
func (l *Log) Reading(step int) []float64 {
	return l.Readings[step*len(l.Columns):][:len(l.Columns):len(l.Columns)]
}

// Begins reports whether step is the first of an episode.
func (l *Log) Begins(step int) bool {
	_, found := slices.BinarySearch(l.Episodes, step)
	return step == 0 || found
}

// Slice returns the steps from one up to another. It shares l's memory.
func (l *Log) Slice(from, to int) *Log {
	n := len(l.Columns)
	part := &Log{Layout: l.Layout, Columns: l.Columns, ActionNames: l.ActionNames, Actions: l.Actions[from:to:to], Readings: l.Readings[from*n : to*n : to*n]}
	if l.Rewards != nil {
		part.Rewards = l.Rewards[from:to:to]
	}
	for _, step := range l.Episodes {
		if from < step && step < to {
			part.Episodes = append(part.Episodes, step-from)
		}
	}
	return part
}

// Find returns the index of a name in any letter case, or -1.
func Find(names []string, name string) int {
	name = strings.TrimSpace(name)
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// ColumnNames returns the name of each column.
func (l *Log) ColumnNames() (names []string) {
	for _, c := range l.Columns {
		names = append(names, c.Name)
	}
	return names
}

// Append adds the steps of other, as new episodes. It must have each of l's
// columns, in any order, and may bring new actions and labels.
func (l *Log) Append(other *Log) error {
	sources, labels, columns := make([]int, len(l.Columns)), make([][]int, len(l.Columns)), slices.Clone(l.Columns)
	for i := range columns {
		c := &columns[i]
		if sources[i] = Find(other.ColumnNames(), c.Name); sources[i] < 0 {
			return fmt.Errorf("it lacks a column: %w", suggest.Unknown("column", c.Name, other.ColumnNames()))
		}
		source := other.Columns[sources[i]]
		if (c.Kind == Text) != (source.Kind == Text) {
			return fmt.Errorf("the column %s has text in one log and numbers in the other", c.Name)
		}
		c.Kind = min(c.Kind, source.Kind)
		c.Labels, labels[i] = union(c.Labels, source.Labels)
	}
	names, actions := union(l.ActionNames, other.ActionNames)
	if len(names) > MaxActions {
		return fmt.Errorf("there are more than %d different actions", MaxActions)
	}
	start := l.Len()
	if !l.Holds(start + other.Len()) {
		return ErrFull
	}
	if l.Columns, l.ActionNames = columns, names; l.Rewards != nil || other.Rewards != nil {
		rewards := make([]float64, start+other.Len())
		copy(rewards, l.Rewards)
		copy(rewards[start:], other.Rewards)
		l.Rewards = rewards
	}
	for step, a := range other.Actions {
		if start+step > 0 && other.Begins(step) {
			l.Episodes = append(l.Episodes, start+step)
		}
		if a != NoAction {
			a = int16(actions[a])
		}
		l.Actions = append(l.Actions, a)
		for i, source := range sources {
			v := other.Reading(step)[source]
			if columns[i].Kind == Text && !math.IsNaN(v) {
				v = float64(labels[i][int(v)])
			}
			l.Readings = append(l.Readings, v)
		}
	}
	return nil
}

// union returns a and then what is new in b, and where each of b is in that.
func union(a, b []string) (all []string, index []int) {
	all, at := slices.Clone(a), map[string]int{}
	for i, name := range a {
		at[strings.ToLower(name)] = i
	}
	for _, name := range b {
		i, ok := at[strings.ToLower(name)]
		if !ok {
			i, all = len(all), append(all, name)
		}
		index = append(index, i)
	}
	return all, index
}

// MaxReading bounds the size of a reading.
const MaxReading = 1e100

// Validate reports what makes the log unfit to learn from.
func (l *Log) Validate() error {
	switch {
	case len(l.Columns) == 0 || len(l.ActionNames) == 0 || len(l.ActionNames) > MaxActions:
		return fmt.Errorf("a log needs at least one column, and from 1 to %d different actions", MaxActions)
	case len(l.Readings) != l.Len()*len(l.Columns) || l.Rewards != nil && len(l.Rewards) != l.Len():
		return errors.New("a log needs as many rows of readings, and rewards, as actions")
	case !slices.IsSorted(l.Episodes) || len(l.Episodes) > 0 && (l.Episodes[0] < 1 || l.Episodes[len(l.Episodes)-1] >= l.Len()):
		return errors.New("a log's episodes must begin at its steps, in order")
	}
	for step, a := range l.Actions {
		if a < NoAction || int(a) >= len(l.ActionNames) {
			return fmt.Errorf("step %d has the action %d, which has no name", step, a)
		}
		for i, v := range l.Reading(step) {
			if c := &l.Columns[i]; math.Abs(v) > MaxReading || c.Kind == Text && (v < 0 || v >= float64(len(c.Labels))) || c.Kind > Text {
				return fmt.Errorf("step %d has %v in the column %s", step, v, c.Name)
			}
		}
	}
	return nil
}

// Values returns a column's readings that are not missing.
func (l *Log) Values(column int) (values []float64) {
	for step := range l.Len() {
		if x := l.Reading(step)[column]; !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return values
}
