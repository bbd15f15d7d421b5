// Package wire is the layout of a learned file: one line of text, with [Magic]
// and the format's version, and then a gzip stream of one gob value, a [File].
// A [Journal] may follow.
//
// gob matches fields by name, and passes over those that it does not know. So
// the names and types here are frozen, and no other package's types appear in
// them. A field may be added if its zero value means what older files meant.
package wire

// File has a log, and the parameters that are slow to find. All else is rebuilt
// from the log, in linear time.
type File struct {
	Log        *Log
	Config     Config
	Parameters Parameters
	// Draft is whether this is a checkpoint, whose parameters are still to be found.
	Draft bool
}

// Log is the steps that were learned from.
type Log struct {
	Columns     []Column
	ActionNames []string
	Actions     []int16
	Readings    []float64 // may be infinite since format 3
	// Decimals stands in for Readings within a file, since format 3: see [Log.pack].
	Decimals []Decimals
	Rewards  []float64
	Episodes []int
	Layout   Layout
}

// Decimals is a column of readings. If they all have few decimal places, each is a whole
// number of 1/Scale, and Units has those numbers. Otherwise Others has the readings.
type Decimals struct {
	Scale  float64
	Units  []int64
	Others []float64
}

// Column is one sensor. Its Kind is 0 for numbers, 1 for truth values and 2 for labels.
type Column struct {
	Name   string
	Kind   uint8
	Labels []string
}

// Layout is how the log's file was read.
type Layout struct {
	Names                   []string
	Action, Reward, Episode string
	Columns                 []string
	ActionAfter             bool
	Header                  []string
	ActionBins              []Bins // since format 3
}

// Bins groups the values of a continuous action.
type Bins struct {
	Column       string
	Cuts, Values []float64
}

// Config is the settings that the model was learned with.
type Config struct {
	Learner    string
	K          int
	NoGeometry bool
	Bins       map[string][]float64
	Tolerance  map[string]Tolerance
	Goal       []string
	Discount   float64
	Seed       uint64
}

// Tolerance is the error of a column's readings.
type Tolerance struct{ Absolute, Relative float64 }

// Parameters is what training found. Each learner fills its own fields.
type Parameters struct {
	Learner string
	K       int
	Scales  []Scale
	Maze    *Maze
	HMMs    []HMM // since format 3, none if they are quick to train
	Map     *Map
	Members []Member
	Repeats bool // whether the mixture guesses the last readings; since format 3
	States  *States
}

// Scale is the levels of a column.
type Scale struct {
	Cuts, Values []float64
	Tolerance    Tolerance
}

// Maze says which columns and actions are a maze's.
type Maze struct {
	Ways           [3]int
	Open           float64
	Distance       int
	Turns          []int
	Unit, Variance float64
}

// HMM is a cloned hidden Markov model.
type HMM struct {
	Clones []int32
	// Links is empty, since format 3, if they are those of the HMM before.
	Links []Link
	// Counts has a block for each link, with a row for each clone that it leads from.
	Counts []float32
	// Codes stands in for Counts within a file, since format 3: see [HMM.pack].
	Codes []byte
}

// Link is a symbol, an action and the next symbol.
type Link struct{ From, Action, To int32 }

// Map is a maze's stops and corridors.
type Map struct {
	Stops                             []Stop
	Variance, Errors, Blocked, Backed float64
}

// Stop is a place on a Map.
type Stop struct {
	Frame, X, Y int32
	Sides       [4]Side
}

// Side is one side of a Stop.
type Side struct {
	Open      float32
	To, Cells int32
	Doubt     float32
}

// Member is a learner's part in a mixture.
type Member struct {
	Name         string
	Weight, Bits float64
}

// States is a POMDP that Baum-Welch found, as expected counts.
type States struct {
	States    int32
	Moves     []Move
	Emissions []Emission
	Outcomes  []Outcome
}

// Move is a transition between hidden states.
type Move struct {
	From, Action, Outcome, To int32
	Count                     float64
}

// Emission is a symbol that was seen in a hidden state.
type Emission struct {
	State, Action, Symbol int32
	Count                 float64
}

// Outcome is a reward, and whether it ends the episode.
type Outcome struct {
	Reward float64
	Ends   bool
}
