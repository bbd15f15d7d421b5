package macro

import "github.com/reckon/reckon/internal/kernel"

// These were tuned on the paper's rooms. Gains and margins are in units of
// [World.RewardScale], and amounts of work are for a [World.Cost] of 1.

// Courses.
const (
	// discount is for each macro-action. It only keeps the return of endless wandering finite.
	discount = 0.995
	// horizon is the most macro-actions that are followed without an event, after
	// which a state is worth the least that any grid point is.
	horizon = 48
)

// The hill climb.
const (
	// A race has this many rounds, each on a sample that is larger by a factor of growth.
	rounds, growth = 3, 6
	// minGain is what a mutation must gain. It keeps idle macro-actions from piling up.
	minGain = 0.003
	// firstRoundMargin is asked on top of that, since a small sample overestimates its winner.
	firstRoundMargin = 0.03
	// spliceShare of the mutations take over the end of another course.
	spliceShare = 0.35
	// A course is changed no further along than this, nor where under one state in
	// rareShare is still under way.
	maxChangedDepth, rareShare = horizon * 2 / 3, 64
	// The courses of a belief's best vectors: how many are spliced from, and how
	// many are tried as the start.
	spliceCourses, startCourses = 16, 4
)

// Solve.
const (
	// defaultWork is how many macro-actions are simulated. More gains little.
	defaultWork = 240e6
	// trials is how many run side by side in a pass, whatever the threads.
	trials = 8
	// A trial's beliefs have this many particles, and it passes this many events at most.
	trialParticles, maxTrialDepth = 2048, 16
	// startStates are drawn once. The first course is tuned on openingParticles of
	// them, and in larger races, since every episode takes it.
	startStates, openingParticles, openingSample = 32 * trialParticles, 8 * trialParticles, 4 * backupSample
	// A backup tries this many mutations, on a first sample of this size.
	backupIterations, backupSample = 400, 16
	// detourShare of a trial's courses are mutated, to reach beliefs off the best path.
	detourShare = 0.1
	// The worst challengers drop out one by one, and the last when this share of the work is done.
	challengersUntil = 0.7
	// A vector is kept if it gains this much, and a challenger's if it loses less than that.
	minVectorGain, maxChallengerLoss = 0.005, 0.2
	// maxVectors are kept, so that a belief's dot products take a few microseconds.
	maxVectors = kernel.LongLanes
	// useDecay is what is left of a vector's use after a pass.
	useDecay = 0.9
	// uniformMass of a backup's belief is spread over the whole grid. Events that the
	// belief never gives must get a vector too, or the new one would serve no other.
	uniformMass = 0.02
	// blindSweeps of policy evaluation bring the discount down to 8% or less.
	blindSweeps = 500
)

// The Planner.
const (
	// A step tries this many mutations, on a first sample of this size. A costly
	// world divides both by the square root of its cost.
	stepIterations, stepSample = 200, 96
	// The first choice of a course cannot be cut short, so under a budget the sample
	// is at most this many states, and that many for each second.
	minBudgetSample, budgetSamplePerSecond = 4, 1e4
	// That choice takes up to about this many steps for each state of the sample.
	stepsPerSampled = 2000
	// With several threads, each climbs for this share of a budget, and then values its course.
	climbShare = 0.9
	// reportedValues is how many actions a Choice lists.
	reportedValues = 8
)
