// Package steps holds a robot's log: what it did and sensed, step by step.
// Package steplog reads one from a file, and package learn learns from it.
package steps

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kind is the type of a Column's readings.
type Kind uint8

// A Boolean reading is 0 or 1, and a Text one is an index into its column's Labels.
// A Number may be infinite, as a range is when nothing is in reach (ROS's REP 117).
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

// Limits on a Log.
const (
	MaxActions = 1000 // different ones
	MaxColumns = 1000
	MaxLabels  = 10_000     // in a column
	MaxCells   = 20_000_000 // actions and readings
	MaxReading = 1e100      // the size of a finite reading
)

// ErrFull is the error for a log past MaxCells.
var ErrFull = fmt.Errorf("a log can have at most %d cells", MaxCells)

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
	Names []string
	// Action may list several columns, with commas between them.
	Action, Reward, Episode string
	// Columns are those that are observed.
	Columns []string
	// ActionAfter is whether a row's action was taken after its readings.
	ActionAfter bool
	// ActionBins groups the values of continuous actions. In a Log it is nil, or
	// has an entry for each of the action's columns.
	ActionBins []Bins

	// Reading a file sets the rest.

	// Header is the names in the file. Another file that has no header is taken
	// to have this one, if it is as wide.
	Header []string
	// Labelled names the columns that hold labels, even if another file's look like numbers.
	Labelled []string
}

// Len returns the number of steps.
func (l *Log) Len() int { return len(l.Actions) }

// Holds reports whether a log with l's columns may have so many steps.
func (l *Log) Holds(steps int) bool { return steps*(len(l.Columns)+1) <= MaxCells }

// Reading returns the readings of one step.
func (l *Log) Reading(step int) []float64 {
	n := len(l.Columns)
	return l.Readings[step*n:][:n:n]
}

// Values returns a column's finite readings, in order.
func (l *Log) Values(column int) []float64 {
	values := make([]float64, 0, l.Len())
	for step := range l.Len() {
		if x := l.Reading(step)[column]; !math.IsNaN(x) && !math.IsInf(x, 0) {
			values = append(values, x)
		}
	}
	return values
}

// Sensed reports whether a step has any reading.
func (l *Log) Sensed(step int) bool {
	return slices.ContainsFunc(l.Reading(step), func(x float64) bool { return !math.IsNaN(x) })
}

// Usable counts the steps that have both an action and a reading.
func (l *Log) Usable() (n int) {
	for step, action := range l.Actions {
		if action != NoAction && l.Sensed(step) {
			n++
		}
	}
	return n
}

// Begins reports whether step is the first of an episode.
func (l *Log) Begins(step int) bool {
	_, found := slices.BinarySearch(l.Episodes, step)
	return step == 0 || found
}

// Slice returns the steps from one up to another. It shares l's memory.
func (l *Log) Slice(from, to int) *Log {
	n := len(l.Columns)
	part := &Log{
		Layout:      l.Layout,
		Columns:     l.Columns,
		ActionNames: l.ActionNames,
		Actions:     l.Actions[from:to:to],
		Readings:    l.Readings[from*n : to*n : to*n],
	}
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

// Validate returns an error if the log's parts do not fit each other.
func (l *Log) Validate() error {
	outside := func(step int) bool { return step < 1 || step >= l.Len() }
	switch {
	case len(l.Columns) == 0 || len(l.ActionNames) == 0 || len(l.ActionNames) > MaxActions:
		return fmt.Errorf("a log needs at least one column, and from 1 to %d different actions", MaxActions)
	case len(l.Readings) != l.Len()*len(l.Columns) || l.Rewards != nil && len(l.Rewards) != l.Len():
		return errors.New("a log needs as many rows of readings, and rewards, as actions")
	case !slices.IsSorted(l.Episodes) || slices.ContainsFunc(l.Episodes, outside):
		return errors.New("a log's episodes must begin at its steps, in order")
	case slices.ContainsFunc(l.Layout.ActionBins, func(b Bins) bool { return !b.valid() }):
		return errors.New("the bins of an action need ascending cuts, and a value for each bin")
	}
	for step, a := range l.Actions {
		if a < NoAction || int(a) >= len(l.ActionNames) {
			return fmt.Errorf("step %d has the action %d, which has no name", step, a)
		}
		for i, x := range l.Reading(step) {
			if c := &l.Columns[i]; !c.admits(x) {
				return fmt.Errorf("step %d has %v in the column %s", step, x, c.Name)
			}
		}
	}
	return nil
}

// admits reports whether the column can hold a reading.
func (c *Column) admits(x float64) bool {
	switch {
	case math.IsNaN(x):
		return c.Kind <= Text
	case c.Kind == Text:
		return x >= 0 && x < float64(len(c.Labels))
	case math.IsInf(x, 0):
		return c.Kind == Number
	}
	return c.Kind < Text && math.Abs(x) <= MaxReading
}
