package reckoning

// Bounds that keep the work and the memory finite on any log.
const (
	longestRun      = 1000 // cells in a corridor
	mostStops       = 200_000
	mostGridCells   = 1 << 21
	mostWalkedCells = 1 << 16
	mostHypotheses  = 4000
	// mostComparisons ends the search for matches across the whole map.
	mostComparisons = 100e6
	// mostInCell is how many nodes one cell may list. More would be no map, and slow to search.
	mostInCell = 4
)

// Wall readings.
const (
	// decisiveVotes is the margin of readings that settles whether a way is open.
	decisiveVotes = 3
	// leastErrorRate keeps a log without wrong readings from ruling them out.
	leastErrorRate = 0.002
	// openShare is the prior chance that a side of a stop is open.
	openShare = 0.6
	// The greatest log odds of a way: at a stop, on the map's grid, and on a walk's own
	// grid. A slip may put a wall in the wrong cell of a grid, so those are lower.
	surest, gridSureness, walkSureness = 12, 4, 4.5
)

// Evidence that two nodes are one, in nats.
const (
	// outlier is the least score of one comparison, since a map may have faults.
	outlier = -8
	// goalRarity is the score of two nodes that are both goals.
	goalRarity = 3
	// A comparison spreads over at most mostPairs of neighbours, and gives up below hopeless.
	mostPairs, hopeless = 48, -12
	// matchMargin is what a match anywhere on the map needs beyond the log of the candidates.
	matchMargin = 8
	// twinEvidence merges two nodes that a layout puts in one cell.
	twinEvidence = 0.5
)

// Matching by position.
const (
	// matchReach is the most cells that dead reckoning is taken to have slipped, along each axis.
	matchReach = 3
	// matchOdds is how much likelier the best match must be than all else together.
	matchOdds = 4
	// leastMass is the nodes that must lie beyond one before it is sought across the map.
	leastMass = 4
	// Besides the largest few parts of a map, only those with so many stops are kept.
	largestParts, leastPart = 4, 12
)

// Tracking.
const (
	// A hypothesis below negligible is dropped, and lostChance is that all are wrong.
	negligible, lostChance = 1e-7, 1e-3
	// rediscoveryRate is the chance, each step, that a lost robot comes back onto the map.
	// It is frontierOdds times as likely to do so by a corridor that was never taken.
	rediscoveryRate, frontierOdds = 0.01, 20
	// passesStop is the chance of running through a known stop that looks like a corridor.
	// Only a goal looks so.
	passesStop = 0.02
	// extensionDoubt is the chance that a corridor that was run once has another length.
	extensionDoubt = 0.02
)
