package instance

// Bounds that keep the work and the memory finite on any log.
const (
	// mostVotes bounds NSM's steps times actions times neighbours.
	mostVotes = 10_000_000
	// treeSteps is how many of a log's latest steps a tree is grown from.
	treeSteps = 100_000
	// mostVoterLists bounds a tree's nodes times actions.
	mostVoterLists = 1 << 22
	// longestLag is the most steps that a tree looks back, and mostRounds the most rounds of splits.
	longestLag, mostRounds = 16, 3 * 16
	// fringeDepth is the most distinctions beyond a leaf that USM tests together.
	fringeDepth = 4
)

// Value iteration ends after mostSweeps, or when no Q-value changes by a share of convergence.
const mostSweeps, convergence = 500, 1e-4

// The test that splits an agent's leaves.
const (
	// splitEvidence is the nats that a split needs, beyond the log of the ways tried.
	splitEvidence = 8
	// chanceEvidence is the nats that a group shows by accident.
	chanceEvidence = 3
	// equalValues is the relative difference below which Q-values count as ties.
	equalValues = 2e-3
)
