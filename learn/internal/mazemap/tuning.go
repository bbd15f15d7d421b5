package mazemap

// Telling a maze's log by its behaviour.
const (
	// It takes fewestDetectionSteps, and looks at no more than detectionSteps.
	fewestDetectionSteps, detectionSteps = 20, 2000
	// The work grows with the cube of the true-or-false columns.
	mostDetectionColumns = 10
	// convincingFit is the share of moves that must be legal, which leaves room for wrong walls.
	convincingFit = 0.85
	// A robot is taken to turn back anywhere if it seems to more than once in stepsPerBack.
	stepsPerBack = 12
)

// offMapChance is the share of a prediction that allows for the map's being wrong.
const offMapChance = 1e-3

// Navigating.
const (
	// settledSteps is the length of log that settles the size of a cell.
	settledSteps = 300
	// relocaliseSteps is how many of the latest steps find the robot on a new map.
	relocaliseSteps = 40
	// Mapping takes time in proportion to the steps, and to the square of the stops. To
	// bound the cost for each step, it waits one step for each so many of those.
	stepsPerWait, squaredStopsPerWait = 500, 10_000
	// longestEpisode is the most steps kept of an episode that will be forgotten.
	longestEpisode = 100_000
	// surePose is the chance that a pose needs before a corridor is added from it.
	surePose = 0.9
	// leastOnCourse is the chance of being where a way to a gain is known, below which it explores.
	leastOnCourse = 0.15
	// A pose needs leastLikeliest to be pursued, and is dropped once another is pursuitOdds as likely.
	leastLikeliest, pursuitOdds = 0.05, 10
	// leastGain is the share of the range of rewards by which a pose must beat the usual to lead anywhere.
	leastGain = 1e-4
	// qmdpResidual is small enough to tell apart ways that differ by one step in thousands.
	qmdpResidual = 1e-9
)

// Exploring.
const (
	// bonusDecay is what each step of the way there leaves of a bonus.
	bonusDecay = 0.8
	// farthestPoses is how many poses the search for a bonus visits.
	farthestPoses = 5000
)

// newCorridorBonus weighs a corridor that was never taken, by how many sides of the
// first cell along it are not known.
var newCorridorBonus = [...]float64{0.1, 0.6, 0.85, 1}
