package contact

// The number of particles.
const (
	// A robot that may be anywhere needs some within a bump's tolerance of every pose.
	particlesPerArea             = 1500 // a square metre
	fewestParticles, mostAtFirst = 3000, 200_000
	// Later it follows the number of bins of this size that hold any (Fox, "KLD-Sampling", 2001).
	binSide, binAngle = 0.25, 0.2
	particlesPerBin   = 30
	// summarySize is how many draws stand for the belief when it is asked about.
	summarySize = 1500
)

// Odometry. Deviations are in metres and radians.
const (
	// The particles move once the robot has gone this many radii, or has met something.
	stride = 0.8
	// Random errors, after a metre or a radian.
	slipPerMetre, slipPerRadian = 0.02, 0.008
	spinPerMetre, spinPerRadian = 0.02, 0.025
	// Steady errors, which each particle has its own guess at: of distance, of turns, and
	// of heading by the metre. Wheels of unequal size drift far more, so some guess that.
	stretchDeviation, overturnDeviation = 0.03, 0.035
	driftDeviation                      = 0.02
	unequalWheels                       = 0.02 // radians for each radius driven: they differ by about 3%
	// Few guess so at first, and more each time that the robot is lost.
	firstUnequalShare, mostUnequalShare = 0.3, 0.9
	// A guess at a large drift is loose by this share after a metre, as few particles have to cover all of them.
	driftSlack = 0.3
	// A copy's guesses change by this share of the deviations, and its pose by these.
	guessJitter                   = 0.12
	positionJitter, headingJitter = 0.012, 0.01

	startPosition, startHeading = 0.3, 0.16 // so 0.5 m and 15° are well within reach
)

// Contacts.
const (
	// tolerance is the metres by which a pose must miss a contact to lose a nat.
	tolerance = 0.04
	// unmappedRate is the bumps a metre into what the map lacks. It is generous, so
	// that the true pose outlives a few.
	unmappedRate = 0.1
	// Within this many metres of such a bump, another is as likely as metAgain times a wall's.
	// It is metAtOnce times, if the robot has hardly moved.
	unmappedSize, metAgain, metAtOnce = 0.7, 0.1, 0.35
	// unmappedDrop is the likelihood of a cliff where the map has no stairs.
	unmappedDrop = 0.002
	// stairsShare is about how much of a floor's edge is stairs.
	stairsShare = 0.03
	// missedDock is the likelihood of feeling nothing in a dock.
	missedDock = 0.1
	// docklessShare is the chance that a goal which is not known to be a dock has no contact.
	docklessShare = 0.3
)

// Being lost: the odds that no particle is near the truth.
const (
	leastLostOdds = 5e-4
	// At these odds, new particles are scattered.
	scatterOdds = 0.5
	// They are after so many bumps too, since in one corner a wrong place can explain bump after bump.
	patientBumps = 14
)
