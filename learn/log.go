package learn

import "github.com/reckon/reckon/internal/steps"

// Log is what a robot did and sensed. Each step is an action and the readings that
// followed it. Package steplog reads one from a file, or a program fills these fields:
//
//	Columns     []Column
//	ActionNames []string
//	Actions     []int16   // an index into ActionNames for each step, or -1 if no move is known
//	Readings    []float64 // a value for each column, step after step; NaN is missing
//	Rewards     []float64 // nil, or one for each step
//	Episodes    []int     // the steps after the first that begin an episode, in order
//	Layout      Layout    // how its file was read
//
// Its method Len counts the steps, Reading returns one step's readings, and Slice some
// of the steps. Row and Observation convert between such readings and an [Observation].
type Log = steps.Log

// Column is one sensor, with a Name, a Kind and, for Text, its Labels.
type Column = steps.Column

// The kinds of a Column. A Boolean reading is 0 or 1, and a Text one is an index into the Labels.
const (
	Number  = steps.Number
	Boolean = steps.Boolean
	Text    = steps.Text
)

// Layout says which columns of a log's file are what, each by its name or by its number
// from 1. What is empty is found by its usual name.
//
//	Names                   []string // replaces the header, or stands in for one
//	Action, Reward, Episode string   // Action may list several, with commas between them
//	Columns                 []string // those that are observed
//	ActionAfter             bool     // whether a row's action was taken after its readings
type Layout = steps.Layout

// Observation is a map of readings by the names of their columns: each a bool, a float64
// or a string. One that is nil or left out is missing. The empty name stands for the only
// column of a log that has one.
type Observation = steps.Observation

// Find returns the index of a name in any letter case, or -1.
func Find(names []string, name string) int { return steps.Find(names, name) }
