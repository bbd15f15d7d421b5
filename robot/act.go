package robot

import (
	"math"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/motion"
	"github.com/reckon/reckon/robot/internal/obstacle"
	"github.com/reckon/reckon/world/room"
)

// Command is what the base is to do until the next.
type Command struct {
	// Action is within the robot's limits. Its V is negative only to back off a few centimetres.
	Action room.Action `json:"action"`
	// Arrived says that the robot is at rest at a goal, facing as it was asked to.
	Arrived bool `json:"arrived,omitempty"`
	// Waiting, if set, says why the robot stands still short of a goal.
	Waiting string `json:"waiting,omitempty"`
}

// The reasons to wait.
const (
	noGoal    = "it has no goal"
	noSensor  = "it has had no scan and no bumper reading"
	noScan    = "its scans have stopped"
	badMount  = "its scans fit only when mirrored or turned"
	searching = "it is looking for a way"
	noWay     = "there is no way to the goal"
	lost      = "it is too lost to drive safely"
	unsure    = "it cannot tell that it is within so small a goal"
)

// driver is the state of the robot's driving.
type driver struct {
	command Command
	// decided says that nothing has happened since the command was.
	decided bool
	// last has the senses at the last command, and period is the usual time between commands.
	last struct {
		time, forward, turned float64
		travelled             Pose
	}
	period      float64
	cycles      int
	speed, turn *motion.Axis
	// rest is where the robot would stop if it were told to now, in its own frame.
	rest Pose

	// place is the one that it takes itself to be in.
	place Estimate
	// surveyed is how far its view has swept since it took that place, in radians.
	surveyed float64
	// nearby has what scans met, in the frame of travelled, so it holds however lost the robot is.
	// unmapped has what the map lacks, on the map.
	nearby, unmapped *obstacle.Layer
	// around has all that it must not touch, as seen from rest.
	around  []geom.Point
	scratch []geom.Point
	beams   []int

	recovery
	errand
}

// errand is the progress towards one set of goals.
type errand struct {
	// planning says that a search is under way. The last was begun at plannedAt.
	planning, hasWay, stuck bool
	plannedAt               float64
	// changed says that obstacles have come or gone since.
	changed bool
	exploration
	arrival
}

func (e *errand) dropWay() {
	e.hasWay = false
	e.planning = false
	e.stuck = false
}

func newDriver(limits room.Robot, dt float64) driver {
	return driver{
		period:   dt,
		speed:    motion.NewAxis(limits.MaxSpeed),
		turn:     motion.NewAxis(limits.MaxTurnRate),
		nearby:   obstacle.New(nearbyLayer),
		unmapped: obstacle.New(unmappedLayer),
	}
}

// Act returns the command for the next control cycle, and takes it that the base is
// sent it. Until the next reading or goal it returns the same.
func (r *Robot) Act() Command {
	if r.decided {
		return r.command
	}
	seconds := r.followBase()
	r.followPlace()
	r.perceive(seconds)
	r.command = r.decide(seconds)
	a := &r.command.Action
	a.V = geom.Clamp(a.V/r.speed.Gain(), -r.limits.MaxSpeed, r.limits.MaxSpeed)
	a.Omega = geom.Clamp(a.Omega/r.turn.Gain(), -r.limits.MaxTurnRate, r.limits.MaxTurnRate)
	r.speed.Command(a.V)
	r.turn.Command(a.Omega)
	r.decided = true
	r.hit = false
	r.last.time = r.now
	r.last.travelled = r.travelled
	r.last.forward = r.forward
	r.last.turned = r.turned
	return r.command
}

// followBase learns from how the base took the last commands, and returns the time since the last.
func (r *Robot) followBase() (seconds float64) {
	if !r.timed && r.cycles > 0 {
		r.now += r.dt
	}
	seconds = r.now - r.last.time
	if r.cycles > 0 && seconds > 0 {
		r.period += (min(seconds, longestPeriod) - r.period) * max(periodRate, 1/float64(r.cycles))
	}
	if r.cycles == 0 || seconds > 0 {
		r.cycles++
	}
	// Some bases cannot reverse, and some stop by themselves at a contact.
	hindered := r.hit || r.bump.on || r.cliff.on || r.now < r.hinderedUntil || r.docking
	r.speed.Advance(motion.Interval{End: r.now, Timed: r.timed, Moved: r.forward - r.last.forward, Hindered: hindered})
	r.turn.Advance(motion.Interval{End: r.now, Timed: r.timed, Moved: r.turned - r.last.turned, Hindered: r.hit})
	coast, turn := r.speed.Coast(), r.turn.Coast()
	if r.bump.on {
		coast = min(coast, 0)
	}
	way := geom.Direction(turn / 2).Scale(coast)
	r.rest = Pose{X: way.X, Y: way.Y, Theta: turn}
	return seconds
}

// followPlace keeps to the place that the robot has been acting on until another is
// much likelier, so that it does not dither between twins.
func (r *Robot) followPlace() {
	if len(r.goals) == 0 || !r.scanned && !r.bump.present {
		r.place = Estimate{}
		return
	}
	expected := r.place.Compose(r.last.travelled.To(r.travelled))
	had := r.place.P > 0
	best := r.belief().Estimate()
	r.place = best
	r.surveyed += math.Abs(r.turned-r.last.turned) + surveyPerMetre*math.Abs(r.forward-r.last.forward)
	if had && samePlace(best.Pose, expected) {
		return
	}
	if near := r.belief().Near(expected); had && near.P > loyalty*best.P {
		r.place = near
		return
	}
	r.surveyed = 0
	if r.hint != nil && samePlace(best.Pose, r.hint.Compose(r.travelled)) {
		r.surveyed = 2 * math.Pi
	}
	r.unmapped.Clear()
	r.dropWay()
	r.exploring = false
}

// decide returns the rates that the base should have. Act turns them into its commands.
func (r *Robot) decide(seconds float64) Command {
	switch {
	case len(r.goals) == 0:
		return Command{Waiting: noGoal}
	case !r.scanned && !r.bump.present && !r.dock.on:
		return Command{Waiting: noSensor}
	case r.scanned && r.now-r.scanTime > max(scanPatience, scanGaps*r.scanGap, scanGaps*r.period):
		return Command{Waiting: noScan}
	case r.scanned && r.CheckMount() != nil:
		return Command{Waiting: badMount}
	}
	if command, ok := r.arrive(seconds); ok {
		return command
	}
	if command, ok := r.recover(seconds); ok {
		return command
	}
	if r.scanned {
		return r.driveBySight()
	}
	return r.driveByTouch()
}

// maxSpeed and maxTurnRate are what the base does at the limits of its commands.
func (r *Robot) maxSpeed() float64    { return r.limits.MaxSpeed * r.speed.Gain() }
func (r *Robot) maxTurnRate() float64 { return r.limits.MaxTurnRate * r.turn.Gain() }

// horizon returns the seconds in which an axis should cover what is left of a move.
// It is the longer, the less often it is commanded and the later it answers.
func (r *Robot) horizon(axis *motion.Axis) float64 {
	return max(horizonPeriods*r.period, leastHorizon) + horizonLatencies*axis.Latency()
}

// turnTo returns the rate that brings the robot to rest facing at an angle from its heading.
func (r *Robot) turnTo(angle float64) float64 {
	return geom.Clamp(geom.Wrap(angle-r.rest.Theta)/r.horizon(r.turn), -r.maxTurnRate(), r.maxTurnRate())
}

// crawl is the speed at which the robot goes where it may touch something.
func (r *Robot) crawl() float64 { return min(r.maxSpeed(), crawlRadii*r.limits.Radius) }

func (r *Robot) atRest() bool {
	return math.Abs(r.rest.X) < restDistance && math.Abs(r.rest.Theta) < restTurn
}
