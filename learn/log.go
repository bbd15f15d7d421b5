package learn

import "github.com/reckon/reckon/learn/steps"

type (
	// Log is what a robot did and sensed.
	Log = steps.Log
	// Layout says which columns of a file are what.
	Layout = steps.Layout
	// Column is one sensor.
	Column = steps.Column
	// Observation has readings by the names of their columns.
	Observation = steps.Observation
)

// The kinds of a column, the action of a step that has none, and the limits of a log.
const (
	Number     = steps.Number
	Boolean    = steps.Boolean
	Text       = steps.Text
	NoAction   = steps.NoAction
	MaxActions = steps.MaxActions
	MaxCells   = steps.MaxCells
	MaxReading = steps.MaxReading
)

// Find returns the index of a name in any letter case, or -1.
func Find(names []string, name string) int { return steps.Find(names, name) }
