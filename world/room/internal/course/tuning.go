package course

// The lattice of poses along the walls. A finer one plays no better, whatever the
// length of the walls.
const latticePlaces, latticeAngles = 120, 25

// The length of legs, in steps.
const (
	// legsPerCrossing keeps a course short however slow the robot is.
	legsPerCrossing = 5
	maxLegSteps     = 64
	// A turn is split into at most about turnLegs, and takes at most maxTurnSteps.
	turnLegs, maxTurnSteps = 8, 256
	// longPush is enough for the paper's robot to turn right round twice.
	longPush = 24
)

// The scale of rewards: a tenth of the goal's, or of typicalSteps if they cost more.
const typicalSteps, scalesPerStake = 50, 10

// The time that a step takes, measured against one in the paper's rooms.
const (
	// It grows as the square root of the walls' number, from fewWalls on, up to maxWallsCost.
	fewWalls, maxWallsCost = 12, 4
	// Or it is that of the walls that a bump must be tested against.
	candidateCost = 0.5
	noiseCost     = 0.5
	// maxPushCost is the steps that a leg takes in a room that one step crosses many times.
	maxPushCost = 6
)

// The sizes of mutations. An angle's is a factor on a draw that spans all scales.
const (
	bendSize, curveSize, turnSize = 0.4, 0.2, 2
	// speedSize is a deviation, as a share of the speed.
	speedSize = 0.3
	// A speed under the highest over creepDivisor becomes 0. A real robot cannot
	// creep, and its bumper would not tell if it did.
	creepDivisor = 50
)
