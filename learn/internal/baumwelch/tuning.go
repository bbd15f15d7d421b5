package baumwelch

// Bounds on the work.
const (
	// MaxStates is the most in a Model.
	MaxStates = 1200
	// searchedSteps is how many of a log's latest steps the search for states sees.
	searchedSteps = 20_000
	// mostMessages bounds the steps times the states of the last training.
	mostMessages = 1_000_000
	// edgesPerEffort is how many edges one core follows in about a second.
	edgesPerEffort = 2.5e8
	// mostSplitMoves bounds a split into more than two copies.
	mostSplitMoves = 1500
)

// The search.
const (
	// patience is how many splits in a row may gain less than clearGain nats.
	patience, clearGain = 6, 3
	// singleMerges is how many pairs of states are tried one at a time.
	singleMerges = 4
	// stateCost is the nats that a state is charged. A search over many models finds
	// about this much by luck.
	stateCost = 6
)

// Training.
const (
	// convergence is the gain in nats below which training stops.
	convergence = 0.01
	// leastCount is the expected count below which an entry is dropped.
	leastCount = 1e-3
	// leak is the chance of jumping to any one state, so that no log is impossible.
	leak = 1e-9
)
