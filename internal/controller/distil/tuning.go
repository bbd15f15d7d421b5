package distil

import "time"

// Tables. Gains and losses are shares of the value, or of its lead over the best blind
// policy if that is more.
const (
	// tableWork is in multiplications, of about a nanosecond each.
	tableWork = 12e9
	// roundWork is what one round may spend on looking for changes.
	roundWork = tableWork / 16
	// leastGain is what a change must promise, and leastRoundGain what a round must bring.
	leastGain, leastRoundGain = 1e-7, 1e-5
	// harmlessLoss may be given up in the end for fewer nodes.
	harmlessLoss = 2e-4
	// The first graph may have this many times the nodes allowed, and so many at least.
	unrollFactor, leastUnrolled = 2, 256
	// One node in growthShare may be added in a round, and one in mergeShare merged at once.
	growthShare, mergeShare = 8, 6
	// The tolerance of values while the graph changes, and in the end.
	roughTolerance, fineTolerance = 1e-6, 1e-11
	// Occupancies only rank changes, so they are followed until this share is left, or
	// for so many sweeps.
	occupancyTolerance, occupancySweeps = 1e-4, 200
)

// Simulators.
const (
	// simulatorSteps is the work of all rounds, in steps of a model that takes typicalStep.
	simulatorSteps, typicalStep = 400e6, 100 * time.Nanosecond
	// Of the rounds, the last few only rewire. Each other adds up to one node in roundShare.
	rounds, rewiringRounds, roundShare = 14, 2, 5
	// beliefParticles are given to the teacher, and kept for each edge.
	beliefParticles = 2048
	// Each round plays so many episodes, to find the states that take each edge.
	fewestSurveyed, mostSurveyed = 256, 32768
	// An edge with fewer particles than this is left alone.
	fewestParticles = 12
	// features is the length of a belief's embedding, which is taken from so many states.
	features, embeddedParticles = 64, 128
	// distanceFloor lets a likely belief have a node although it is close to another's.
	distanceFloor = 0.05
	// Each time that an edge has had a node of its own, its claim to another falls by this factor.
	retryPenalty = 8
	// The rivals for an edge are the nodes nearest to its belief, and the busiest.
	nearRivals, busyRivals = 18, 5
	// A race halves its rivals and doubles its sample, which begins within these sizes.
	leastRaceSample, mostRaceSample = 2, 128
	// raceGroup edges are raced side by side, whatever the threads.
	raceGroup = 8
	// A rollout ends where the discount has fallen to this.
	rolloutWeight = 0.02
	// legalPasses are made over a graph, since the nodes that one adds have edges too.
	legalPasses = 4
	// mostBlind is how many of the model's actions are tried as blind policies.
	mostBlind = 32
	// The result is measured in about so many steps, and within these numbers of episodes.
	measureSteps, fewestMeasured, mostMeasured = 10e6, 500, 10_000
)

// Readings.
const (
	// walkSteps of random actions, and teacherSteps of the teacher's, give a sample of them.
	walkSteps, teacherSteps = 16384, 1024
	// mostNamed is how many can each have an edge to itself.
	mostNamed = 256
	// More are gathered into so many classes: fewer for particles, which are shared among them.
	tableClasses, particleClasses = 64, 16
	// clusterPasses of Lloyd's algorithm place the centres.
	clusterPasses = 12
)
