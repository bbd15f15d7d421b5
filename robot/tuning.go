package robot

import (
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/obstacle"
)

// Lengths are in metres, times in seconds and angles in radians, unless a name says otherwise.

// Readings.
const (
	// longestGap is the most that the clock moves between two readings.
	longestGap    = 5.0
	longestPeriod = 2.0
	periodRate    = 0.1 // at which the usual gaps between commands and between scans are followed
	// The robot stops when it has had no scan for scanPatience, and for scanGaps usual gaps.
	scanPatience, scanGaps = 1.0, 3
	// A switch that is not read again is off after such a move.
	staleDistance, staleTurn = 0.05, 0.5
	// A dock's contact is felt within dockSlack of it, and elsewhere with the likelihood unknownDock.
	dockSlack, unknownDock = 0.25, 0.01
	mostDocks              = 8 // that are remembered, beside the spec's
)

// Shares of the belief.
const (
	shareDraws = 400
	// The robot claims a goal with sureShare there, or sureByTouch with no lidar, and stays with keptShare.
	sureShare, sureByTouch, keptShare = 0.97, 0.99, 0.85
	// A lidar robot looks around before it acts on a place with less than trustedShare.
	trustedShare = 0.9
	// It keeps off the stairs of every place that is plausible, and drives only if the places add up to knownShare.
	plausible, knownShare = 0.002, 0.8
	// It keeps to a place until that has less than loyalty times the share of the likeliest.
	loyalty = 0.4
	// uncertainties is how many deviations of its position it allows for.
	uncertainties = 2
)

// Obstacles.
var (
	// A new scan takes the place of the marks that it covers, so that their noise does not pile up.
	nearbyLayer = obstacle.Config{Spacing: 0.025, Through: -0.1, LeastLife: 20, MostLife: 20}
	// A mark can outlast the longest detour, or the robot would turn back half way.
	unmappedLayer = obstacle.Config{Spacing: 0.06, Through: 0.12, LeastLife: 4, Persistence: 30, MostLife: 300}
	// feltShape is where something that pressed the bumper is taken to be, in radii.
	feltShape = []geom.Point{{X: 1.15}, {X: 1, Y: 0.6}, {X: 1, Y: -0.6}}
)

const (
	staleSecondsPerMetre = 15
	// With no way, marks fade this many times as fast, since the robot may not see them go.
	stuckAgeing           = 10
	feltLife, blockedLife = 120, 10
	// markedReaches is how far off marks are made. Farther ones are blurred by the error of the heading.
	markedReaches = 5
	// Readings within this share of the radius are of the robot's own posts.
	ownBody = 0.9
	// A reading is averaged with up to mostSmoothed on either side, if they end this near to it.
	smoothedWidth, smoothedDepth, mostSmoothed = 0.025, 0.1, 8
)

// Steering.
const (
	// An axis closes what is left of a move in a horizon: some periods, or at least
	// leastHorizon, plus a share of its latency for what its model gets wrong.
	horizonPeriods, leastHorizon, horizonLatencies = 1.3, 0.2, 0.4
	// The robot steers for a point of its way so many radii ahead, or horizons at full speed.
	reachRadii, reachHorizons = 4, 1.5
	replanSeconds             = 0.5
	// It never drives within hardGap of what it sees, and crawls within softGap.
	hardGap, softGap = 0.03, 0.08
	crawlRadii       = 0.5 // a second
	// Passing something, it goes no faster than it could brake within the gap, at this many m/s².
	passingBraking = 0.5
	// It tries so many angles to either side of its way. One with only hardGap counts for tightShare.
	swerves, widestSwerve    = 12, 1.4
	tightShare, turnAversion = 0.4, 0.1
	// offCourse is the angle from its way at which it turns on the spot.
	offCourse = 0.6
	// Where stairs may be within stairsRadii, it goes so slowly that it could stop at them if a cycle took cliffPeriods.
	stairsRadii, cliffPeriods = 2, 1.3
	// At rest, it would coast less than this.
	restDistance, restTurn = 0.01, 0.03
)

// Goals.
const (
	// The robot aims for deepEnough inside a zone, or its middle, and may stop at the share wellInside of that.
	deepEnough, wellInside = 0.6, 0.7
	// A metre short of that depth costs a way shallowCost, and edgeCost more within goalEdge of the edge.
	shallowCost, edgeCost, goalEdge = 4, 30, 0.15
	wayEnd                          = 0.02
	// The way to a wall goal ends with a gap of standOff. A gap of touching counts as none.
	standOff, touching = 0.15, 0.03
	// It turns until it is within onHeading, and again if it is past lostHeading.
	onHeading, lostHeading = 0.03, 0.12
	// It claims a place once its view has swept wholeSurvey there, for which a metre counts as surveyPerMetre.
	wholeSurvey, surveyPerMetre = 6, 2
	// knownHeading is how well it must know its heading, to claim one.
	knownHeading = 0.3
)

// Getting free.
const (
	// It backs off so many radii, for at most so many horizons, since some bases cannot reverse.
	backRadii, backHorizons = 0.35, 4
	// It is pinned if it makes less than pinnedShare of a move of pinnedRadii.
	pinnedRadii, pinnedShare = 1.5, 0.25
	// It is blocked while it is held to blockedShare of a crawl, and backs off after blockedSeconds.
	blockedShare, blockedSeconds = 0.2, 3.0
)

// Telling places apart with a lidar.
const (
	// It looks around for lookTurn, by at most lookStep a cycle. If it may not drive, it gives up after lostTurn.
	lookTurn, lookStep, lostTurn = 1.5, 0.4, 20
	// It roams while no place has roamingShare, in legs of up to longestRoam.
	roamingShare, longestRoam = 0.12, 2.0
	vantages, vantageBeams    = 60, 24
	vantageRange              = 6.0
	// vantageDistance is that at which a vantage point is worth half.
	vantageDistance = 3.0
)

// Probing with a bumper.
const (
	probeDraws, probeAngles = 200, 24
	longestProbe            = 12.0
	// Distances are told apart in bins of probeBin, plus the share probeWidening of the distance.
	probeBin, probeWidening = 0.12, 0.08
	// A probe counts as taking so many horizons beside its turn and its drive. That is more than
	// it does, since short probes teach the same corner again and again.
	probeHorizons = 20
	// Ending at the stairs is as bad as losing riskNats, and blindRiskFactor times that with no cliff sensor.
	riskNats, blindRiskFactor = 3, 10
	// With no cliff sensor, it stops when this share of the belief is about to fall.
	blindRisk = 0.02
	// It makes for the goal from a place with the share trustedByTouch, which each probe
	// lowers by the factor impatience, and keeps on while it has keptByTouch.
	trustedByTouch, impatience, keptByTouch = 0.8, 0.92, 0.3
	probesAfterMiss                         = 2
	// It probes after more than mostSetbacks bumps within setbackRadii.
	mostSetbacks, setbackRadii = 3, 4
)
