package predict

// MaxK is the most neighbours that vote.
const MaxK = 100

// columnReadings is how many of a log's latest readings the learner of independent
// columns counts. Its table is so small that it has long since settled by then.
const columnReadings = 2_000_000

// The context tree.
const (
	// treeSteps is how many of a log's latest steps the interpolation weights are fitted on.
	treeSteps = 30_000
	// Fitting takes treeIterations, and gives the first guess treePrior steps' worth.
	treeIterations, treePrior = 20, 4
)

// The cloned HMMs. Their effort is fixed in arithmetic, not in time, so that the result repeats.
const (
	// hmmSteps is how many of a log's latest steps they train on.
	hmmSteps = 30_000
	// hmmEffort is the multiplications in one iteration of all runs together.
	hmmEffort = 1.5e8
	// quickEffort is the most that is trained again when a file is opened: under 0.1 s.
	quickEffort          = 2e7
	fewestRuns, mostRuns = 5, 27
	mostClones           = 64
	// What a step and a parameter cost besides, in multiplications.
	stepOverhead, parameterOverhead = 800, 30
	// A run ends after hmmIterations, or once ten gain less than hmmTolerance nats a step.
	hmmIterations, hmmTolerance = 200, 1e-3
	// forgetting is the power that old evidence is raised to each step, since a model is
	// right in one part of the world and wrong in another.
	forgetting = 0.995
)

// A symbol's clones, for each unit of the root of its count. The first runs have few,
// since in a noisy world more only learn the noise. The others take theirs in turn.
var (
	fewClones  = [...]float64{0.03, 0.1, 0.3}
	manyClones = [...]float64{2, 1, 3, 1.5}
)

// The mixture.
const (
	// The blend is fitted on the last 1/heldOutPart of a log, and on at most heldOutSteps.
	heldOutPart, heldOutSteps = 4, 2000
	blendIterations           = 100
	// hedge is the least weight with which a member starts an episode, so that over the
	// episode the mixture is less than 5 bits behind it.
	hedge = 0.0325
	// fixedShareRate lets an expert that has lost its weight come back when the world changes.
	fixedShareRate = 1e-5
	// A step is a surprise if the blend gave it a chance below surprising.
	surprising = 0.3
	// recalledSteps is how many of an episode's latest steps are searched for surprises. A
	// match of recallHalfway steps is trusted by half.
	recalledSteps, recallHalfway = 256, 1.5
)

// When the mixture guesses the last readings.
const (
	// A column persists if, in the latest persistenceSteps, it repeats persistenceDeviations
	// standard deviations more often than by chance.
	persistenceSteps, persistenceDeviations = 10_000, 3
	// beatingDeviations is the lead over the last readings that frees the mixture from them.
	beatingDeviations = 2
	// nearlyCertain is the chance at which it bets on a change all the same, as after a switch is thrown.
	nearlyCertain = 0.9
)
