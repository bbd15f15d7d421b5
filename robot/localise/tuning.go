package localise

// These are all the tuned numbers. Lengths are in metres, and angles in radians. A
// "novel scan" is one after novelPath of driving, and a "score" is in nats a beam.

// The map.
const (
	usualCell         = 0.05 // metres: a finer map is coarsened, as lidars are no better
	fewestCellsAcross = 100  // so a model-sized room gets finer cells
	mostCells         = 4e6  // at 6 bytes each
	mostCellsAcross   = 3e4
	margin            = 16  // cells around the floor, for the beams that overshoot a wall
	smoothing         = 2   // cells each way over which a wall's direction is taken
	thinWall          = 0.4 // a beam that overshoots a wall up to so thick is still matched to its near side
	// grazing is the cosine by which a surface may face away from a beam that meets it, as normals are rough.
	grazing = 0.25
	// frontierStrength is how much the edge of unmapped space counts as a wall, for a beam that ends on it or crosses it.
	frontierStrength = 0.8
)

// Which scans and beams are used.
const (
	metresPerRadian = 0.7   // a turn shows as much that is new as a move of this length
	leastPath       = 0.05  // metres between scans that are used
	novelPath       = 0.4   // metres after which a scan's errors are taken to be fresh ones
	leastNovelty    = 0.002 // of an unchanged scan at rest
	comparedBeams   = 32    // to tell whether the view of a robot at rest has changed
	leastChange     = 0.3   // the share of them that must have
	carriedChange   = 0.7   // and the share that suggests that it was carried off
	mostSkipped     = 10    // scans in a row

	longestRange       = 1e4 // metres; some drivers mark no return by a huge number
	mostBeamsRead      = 400
	mostBeams          = 60  // that are matched
	fewBeams           = 16  // so few never meet the same spots twice
	beamSpacing        = 0.5 // in steps of the lattice
	correlatedSpacings = 5   // ends this many spacings apart have independent errors
	mostWorth          = 12  // the most independent readings in a scan
	mostOpenBeams      = 6
	longestOpenBeam    = 6.0  // metres: farther walls often give no return
	denseIncrement     = 0.04 // radians between beams that mostly meet the same wall
)

// The likelihood of a beam, and matching.
const (
	hitNats       = 2.4         // of a perfect hit, against a beam that something blocks
	throughNats   = 3.0         // against one that passes through a wall
	lossWidth     = 4 * hitNats // makes the loss that of a normal error near 0
	looseFit      = 0.3         // a beam that fits worse may have passed through a wall
	openBeamTrust = 0.2         // black and shiny walls give no return too
	offFloorShare = 0.15        // a pose that is not on free floor counts as so many beams through walls
	bearingNoise  = 0.004       // radians
	noisyReading  = 0.12        // metres of deviation, past which a beam's wall is found by casting it

	poseWorth           = 3.0      // a scan counts this much more for the pose than for choosing among places
	crowdFit            = 0.6      // what a near beam earns if it ends on nothing in the map, against 1 on a wall
	crowdNear, crowdFar = 1.5, 3.0 // metres over which that fades, as people stand close
	blindShare          = 0.6      // of hits, below which they are ever likelier to be accidents
	mostSteps           = 10
	narrowing           = 0.2 // of the loss's extra variance, with each step
	settledStep         = 0.3 // squared deviations
	settledSlack        = 0.3

	mapError      = 0.75 // of the walls' noise is in the pose too
	mapErrorLever = 3.0  // metres over which that turns the heading
)

// Noise, before and while it is estimated.
const (
	firstRangeNoise = 0.01
	firstWallNoise  = 1.0 // in cells, as are the next two
	leastWallNoise  = 0.6
	mostWallNoise   = 2.5
	noiseRate       = 0.05 // for each novel scan
	learnableHits   = 0.4
	// The robust loss trims residuals, and errors last longer than a scan, so both seem smaller than they are.
	residualInflation   = 1.5
	correctionInflation = 2.0

	// Deviations after a metre or a radian: metres of slip, and radians of spin.
	slipPerMetre, slipPerRadian           = 0.05, 0.03
	spinPerMetre, spinPerRadian           = 0.05, 0.07
	leastOdometryScale, mostOdometryScale = 0.5, 30
	steadyError                           = 0.02  // a metre's, in metres and radians, that calibration leaves
	calibrationPrior, calibrationMemory   = 5, 50 // metres or radians
	mostCalibration                       = 0.25
	// A scan and its odometry are never of quite the same moment.
	jitterPosition, jitterHeading = 0.004, 0.003

	// A slip is tried when the hits drop, with deviations that the reckoned move adds to.
	slipDrop                  = 0.08
	slipPosition, slipHeading = 0.1, 0.1
	slipAgainNats             = 1 // against a slip that goes on
	slipNats                  = 3 // against a slip that begins
	mostSlips                 = 16
	hitsRate                  = 0.3
)

// The mixture.
const (
	mostComponents = 600
	hopelessNats   = 25 // a component so far behind the best is dropped
	splitNats      = 8  // and one so far behind is not worth dividing
	// A scan matcher finds its way from about these deviations.
	widestPosition, widestHeading = 0.3, 0.12
	sameSeparation                = 1.5  // squared deviations within which components merge
	overlapSeparation             = 6    // and within which they are one place
	tiedScore                     = 0.08 // a difference that tells no places apart
	trustedShare                  = 0.9  // above which noise is learned from the likeliest component
	leastLikelihood               = 1e-6 // of other evidence, which may be wrong too

	startPosition, startHeading = 0.5, 0.26 // as RViz gives with a pose
)

// Being lost. Odds are in nats.
const (
	kidnapNats     = -14 // of being carried to one given place, for each novel scan
	wrongStartNats = -7
	doubtNats      = -5 // a search begins
	mostDoubt      = 8

	firstUsualScore    = 0.7 * hitNats
	leastUsualScore    = 0.6 * hitNats
	leastExpectedScore = 0.15 * hitNats
	scoreMargin        = 0.25 * hitNats
	usualRate          = 0.02
	usualThrough       = 0.12 // open doors and moved furniture account for this share of beams

	// The odds of the wrong map rise with each trusted place that proves wrong, and fall with each novel scan.
	// One kidnapping hardly shows in them.
	wrongMapNats, recantNats, forgivenNats, mostDiscredit = -9, 4, 0.1, 11

	suddenDrop     = 0.15 // in the share of hits
	advantageScans = 4    // how many past scans a new place is taken to have fitted better too
	recheckAfter   = 4    // novel scans until a place that was found is checked by another search

	// How many novel scans pass between searches.
	leastPatience, mostPatience, lostPatience = 0.5, 16, 1
)

// The search.
const (
	usualStep                        = 0.2 // metres
	mostLatticePoints                = 150_000
	longestSearchBeam                = 150 // steps
	searchBeams                      = 48
	fewestHeadings, mostHeadings     = 72, 240
	fewestCandidates, mostCandidates = 400, 2000
	tailNats                         = 2  // the candidates that are cut off, against the last quarter of those kept
	missedNats                       = -4 // the chance that the true pose is passed over
	mostGainNats                     = 4  // that places can get by fitting better than was assumed

	// Work is counted in beams added to a tile, which take about 2 ns each.
	sliceWork = 5_000_000
	tileWork  = 12
	matchWork = 100
	// Each scan that is used sets aside about a quarter of its own work, for searches that are only a precaution.
	spareWork, mostSpareWork = 1200, 12_000_000
)

// The check of the mount.
const (
	mountYaws        = 24
	mountField       = 2.6 // radians: in a narrower view, wheels that drift can pass for a turned lidar
	mountBeams       = 30
	mountBaseline    = 0.3 // metres between the scans that are compared
	mountTolerance   = 0.08
	mountComparisons = 25
	mountMemory      = 0.97
	// Another mount must lead by this many scans' worth of beams, and this share of all.
	mountLead, mountLeadShare = 1.5, 0.12
)
