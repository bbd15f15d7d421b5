package sparse

// The limits of a model's size.
const (
	MaxLen     = 1 << 24 // states or observations
	MaxActions = 1 << 20
	MaxRows    = 1 << 26 // states × actions
	MaxEntries = 1 << 28 // probabilities that are not 0
)

// MaxReward is the largest size of a reward. It keeps all values far from overflow.
const MaxReward = 1e18

// Tolerance is how far from 1 a row may sum, as one written to four decimal
// places can.
const Tolerance = 1e-3

// Table names one of a model's tables.
type Table int

// The tables.
const (
	StartTable Table = iota
	TransitionTable
	ObservationTable
	RewardTable
)

// RowError is the error for a row of a model's tables, and says which, so that
// a reader can name its line.
type RowError struct {
	Table         Table
	State, Action int
	Err           error
}

func (e *RowError) Error() string { return e.Err.Error() }
