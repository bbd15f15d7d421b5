package hidden

// The table.
const (
	// mostExactRewards is how many different rewards are told apart before they are clustered.
	mostExactRewards = 24
	// occupancyEpisodes is the weight, in episodes, of where the robot spends its time
	// as a guess at where episodes start.
	occupancyEpisodes = 20
	// An action with scatteredMoves different results may be pooled with others like it, if
	// the G-test finds less than poolingEvidence nats for each result against that.
	scatteredMoves, poolingEvidence = 4, 1.5
	// takenCount is the expected count from which an action counts as taken in a state.
	takenCount = 0.9
)

// The policy.
const (
	// sarsopWork is about a second's, and sarsopPrecision is a share of the range of rewards.
	sarsopWork, sarsopPrecision = 2e8, 1e-3
	// An agent that keeps learning will soon replace its policy, so it spends leastEffort, and
	// more by one for each effortSteps in its log, up to mostEffort.
	leastEffort, effortSteps, mostEffort = 0.05, 20_000, 0.5
	// epsilon is the chance, each step, that the model is wrong about where the robot is.
	epsilon = 1e-5
	// negligible is the chance below which a state is left out of planning.
	negligible = 1e-4
	// firstReadings is how many episodes it takes to know what a state shows before any move.
	firstReadings = 50
)
