package solve

// When to stop.
const (
	// The default precision is the larger of these shares of the smallest reward
	// and of the value. The first alone would never be reached in a model with one
	// tiny reward, nor the second where the value is 0.
	rewardShare = 1e-3
	valueShare  = 1e-5
	// An initial bound comes within this share of the precision of its fixed point,
	// or of coarsestInitial default precisions if that is less: later work rests on it.
	initialShare    = 1.0 / 16
	coarsestInitial = 10
	// rounding is about the relative error of one sum in double precision.
	rounding = 1e-15
	// QMDP's default Work is so many sweeps or, if it is sure to converge, qmdpWork if that is more.
	qmdpSweeps = 10_000
	qmdpWork   = 400_000_000
	// An initial bound of a search that has taken quickWork need only come within
	// roughShare of the values, and its fast informed bound gets fibWork at most.
	quickWork  = 10_000_000
	roughShare = 1e-2
	fibWork    = 400_000_000
	// After so many trials, or steps of Exact, that change nothing, rounding stands in the way.
	mostStalledTrials = 10_000
	mostStalledSteps  = 100
)

// sweepRun is how many states value iteration backs up together. A long run
// reads each action's table as a stream; a short one passes news on sooner.
const sweepRun = 512

// The fast informed bound.
const (
	// A run of pairs has about so many pairs of transition and observation, and a thread at least so many runs.
	fibRunEntries, fibRunsPerThread = 1 << 13, 8
	// The runs' successors are kept between sweeps in so many bytes, and so many more for each entry of the model.
	fibBytes, fibBytesPerEntry = 4 << 20, 24
)

// SARSOP's trials.
const (
	// The share of the start's gap that each kind of trial aims for. The upper bound
	// falls fastest by short trials, and the lower one rises by long ones.
	optimisticAim, greedyAim, detourAim = 0.6, 0.25, 0.125
	// These shares of the work may go to trials that do less well than optimistic ones.
	greedyShare, detourShare = 0.2, 0.1
	// Optimistic trials get at least this share, since only they are sure to close the gap.
	optimisticShare = 0.2
	// virtualLoss makes a trial shun a child that another is exploring, whose result it would only repeat.
	virtualLoss = 10
	// recency is the weight of one trial's progress against the next one's.
	recency = 0.9
	// initialDepth is the first limit on a trial, which grows each time that it is met.
	initialDepth = 40
	// A path that met the limit is backed up again while the lower bound rises at
	// this share of the rate at which trials close the gap.
	replayRate = 0.1
)

// SARSOP's detours.
const (
	// lateShare of them first follow the best policy so far, going on at each step
	// with the discount's chance, or mostLate if that is less.
	lateShare, mostLate = 0.3, 0.95
	// rivalChance is that of drawing one more rival.
	rivalChance = 0.8
	// mostWaypoints is how many states the search for a route may expand.
	mostWaypoints = 4096
)

// The bounds of SARSOP and PBVI.
const (
	// A gain is stored only if it is this share of the precision, for each step to
	// come. Lesser gains add up over those steps, so a larger share stalls the lower bound.
	slackShare = 1.0 / 64
	// The bounds are pruned when they have grown by this factor, and these counts more.
	pruningGrowth                 = 1.5
	pruningVectors, pruningPoints = 64, 256
	// A pruning visits every node, so it waits for one more vector for each so many nodes.
	nodesPerVector = 32
	// A point is offered to other beliefs only if it lies below the corners by this share of its gap.
	pointShare = 0.003
	// The sawtooth is rebuilt when a corner may have fallen by this share of the start's gap.
	rebuildShare = 0.1
	// singleError is more than the relative error of a dot product in single precision.
	singleError = 1e-5
	// lockSpins is how often to try a lock before sleeping on it: the locks are held
	// for less time than a thread takes to sleep and wake.
	lockSpins = 1 << 16
)

// PBVI.
const (
	defaultPoints = 1000
	// While the set of beliefs still grows, so many passes over it will do.
	roughPasses = 20
	// One pass in so many tries every action.
	fullPassInterval = 5
	// Beliefs that are closer than this are the same.
	sameBelief = 1e-9
)

// Exact.
const (
	// maxExactStates is the most hidden states that it takes.
	maxExactStates = 4096
	// Pruning may lose this share of the gap that is left, over all steps to come.
	pruningShare = 1e-3
	// With a horizon no later step makes up for a loss, so the gap is taken to be at
	// most this share of the default precision.
	horizonShare = 1e-3
	// valuesPerThread is the fewest values of vectors that are worth another thread.
	valuesPerThread = 128
)

// What a piece of arithmetic counts for, in the units of Options.Work.
const (
	workPerBranch      = 50
	workPerBranchState = 8
	workPerTile        = 10
	workPerSupport     = 2
	workPerVectorValue = 20
	workPerPair        = 4 // of state and action, in a sweep
	workPerWaypoint    = 50
	workPerFIBEntry    = 2 // for each wide actions
)
