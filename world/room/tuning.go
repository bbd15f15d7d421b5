package room

import "math"

// The length of an episode, and the discount. The paper's rooms take 4.4 steps to
// cross and 17 for their longest trip, so they keep its 100 steps and its 0.95.
const (
	// episodeCrossings is how often a robot with a bumper or one beam may cross
	// the floor to find itself. More beams divide it by their square root.
	episodeCrossings = 20
	// episodeTrips is how often it may turn round and drive the longest way to a goal.
	episodeTrips = 5
	// Lengths are rounded up to a multiple of episodeUnit, so that a room turned
	// or mirrored has the same.
	episodeUnit     = 100
	maxEpisodeSteps = 100_000
	// discountHorizons is how many times 1/(1-γ) fits into a bumper's episode.
	discountHorizons = 5
	maxDiscount      = 0.9999
)

// The rewards for planners that leave out the discount.
const (
	// A step costs at least the goal's reward over patience, so the robot hurries.
	patience = 500
	// The stairs cost at least this many crossings of the room with a bump each,
	// so they are never the quick way out.
	stairsCrossings = 6
)

// The room's own actions, and its particles.
const (
	// maxStepTurn is the most that an action turns. Much more would leave headings out of reach.
	maxStepTurn = math.Pi / 4
	// A jitter, in radians and as a share of the room's width, is a fraction of the
	// gaps between ten thousand particles. Halving or trebling it changes little.
	jitterTurn, jitterShift = 0.02, 0.01
)

// The weight of a lidar's readings.
const (
	// maxDeviations is how far off a beam can be, beyond which all errors count alike.
	maxDeviations = 6
	// A particle is never quite at the truth, however good the lidar. So a scan is
	// weighed with at least this noise, and with a slack of this share of the radius.
	minScanNoise, scanSlack = 0.05, 0.25
	// A scan's log misfit is capped at capBase plus capPerBeam for each beam. Most
	// poses reach the cap after half the beams, and need no more rays.
	capBase, capPerBeam = 4, 0.6
	// A beam costs the true pose 0.5 nats on average, and the belief's spread costs
	// a few in all. A scan is nearly always likelier than these allow.
	usualNats, usualNatsPerBeam = 3, 0.7
)

// The default grid.
const (
	// It resolves a quarter of a step and a twentieth of the room, and half a step's turn.
	pointsPerStep, pointsPerWidth = 4, 20
	minHeadings, maxHeadings      = 16, 36
	// These keep value iteration to a second or so: the most positions on the
	// floor, in the box and along one side.
	maxFloorPositions, maxBoxPositions, maxSidePositions = 2500, 25_000, 5000
	// negligibleShare of a move is not worth an entry in the table.
	negligibleShare = 0.02
	startSamples    = 1 << 16
)
