// Package live is the control loop between a [robot.Robot] and a real base. It
// decides when the robot acts, and when its motors must stop; where it goes is the
// robot's to decide. docs/connecting.md is the manual.
package live

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// MaxAge is the age of a reading at which the motors stop.
const MaxAge = 500 * time.Millisecond

const (
	// Each scan starts a cycle. Odometry does if the last is odometryPeriod ago, which
	// a 10 Hz base always meets, or scanPeriod if there is a lidar: create_robot
	// stops 0.2 s after a command. With no readings there is one every idlePeriod.
	odometryPeriod = 75 * time.Millisecond
	scanPeriod     = 150 * time.Millisecond
	idlePeriod     = 200 * time.Millisecond
	// usualPeriod is what the robot assumes, in seconds, until it has timed its cycles.
	usualPeriod = 0.1
	// steadyReadings show that a switch is read all the time.
	steadyReadings = 5
	// landingTime lets whoever puts the robot down let go of it.
	landingTime = time.Second
	// A status is told once it has lasted statusDelay, and a fault once in noteInterval.
	statusDelay  = 500 * time.Millisecond
	noteInterval = 30 * time.Second
	// beliefSamples are drawn for each report.
	beliefSamples = 100
)

// Base is a robot's hardware, behind some protocol.
type Base interface {
	// Run passes readings to the link and commands from it, until ctx ends, which is
	// no error. However it returns, it first stops the motors if it has been driving them.
	Run(ctx context.Context, link *Link) error
}

// Config says what a robot is to do.
type Config struct {
	// Name is the room's, for errors. Spec is nil if the base will supply a map.
	Name  string
	Spec  *room.Spec
	Start *robot.Pose
	Seed  uint64
	// LocaliseOnly leaves the motors alone. UntilArrived ends the run at the first goal.
	LocaliseOnly, UntilArrived bool

	// Note tells the user of a change or a fault. It is called from several goroutines.
	Note    func(string)
	Arrived func(robot.Estimate)
	// Viewer may be nil.
	Viewer *Viewer
}

// Report is the outcome of a cycle.
type Report struct {
	// Time is that of the estimate, by the robot's clock.
	Time     time.Duration
	Estimate robot.Estimate
	// Belief is a sample of it. It is empty until there has been a reading.
	Belief []robot.Pose
	// Status is "driving", "arrived", or "waiting: " and a reason.
	Status string
}

const driving, arrived, waiting = "driving", "arrived", "waiting: "

type loop struct {
	Config
	link  *Link
	robot *robot.Robot
	rand  reckon.Rand
	// hasGoal says that the motors are the loop's. atGoal says that it has reached the last one.
	hasGoal, atGoal bool
	latest          *Sample

	status, told string
	statusSince  time.Time
	watch
}

// Run drives a base until ctx ends, which is no error. It returns once the motors are stopped.
func Run(ctx context.Context, base Base, c Config) (err error) {
	l := &loop{Config: c, link: newLink(c.Note), rand: reckon.NewRand(c.Seed)}
	defer l.link.watchdog.Stop()
	if c.Spec != nil {
		// A bad room is refused before the base is touched.
		if err := l.prepare(*c.Spec); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		ended <- base.Run(ctx, l.link)
	}()
	defer func() { // after a panic too
		cancel()
		err = cmp.Or(err, <-ended)
	}()
	if c.Spec == nil {
		select {
		case <-ctx.Done():
			return nil
		case m := <-l.link.maps:
			if err := l.prepare(robot.SpecFor(m)); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
		}
	}
	return l.run(ctx)
}

func (l *loop) prepare(spec room.Spec) (err error) {
	spec.DT = usualPeriod
	if l.robot, err = robot.New(spec); err != nil {
		return err
	}
	l.robot.Reset(l.rand.Fork(0))
	if l.Start != nil {
		l.link.StartAt(*l.Start)
	}
	l.hasGoal = len(spec.Goals)+len(spec.GoalZones) > 0
	if l.LocaliseOnly {
		l.dropGoal()
	}
	return l.watch.prepare(l.Viewer, spec)
}

func (l *loop) dropGoal() {
	_ = l.robot.SetGoals() // only a goal can be at fault
	l.hasGoal = false
}

func (l *loop) run(ctx context.Context) error {
	idle := time.NewTimer(idlePeriod)
	defer idle.Stop()
	for !l.UntilArrived || !l.atGoal {
		select {
		case <-ctx.Done():
			return nil
		case <-l.link.wake:
		case <-idle.C:
		}
		idle.Reset(idlePeriod)
		if err := l.cycle(l.link.take()); err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) cycle(n news) error {
	l.obey(n)
	if err := l.observe(n); err != nil {
		return err
	}
	// The robot takes it that its commands are carried out, so it is not asked while they would not be.
	command := robot.Command{Waiting: n.hindrance}
	if n.hindrance == "" {
		command = l.robot.Act()
	}
	if l.hasGoal {
		l.link.drive(command.Action, n.expiry)
	}
	if command.Arrived {
		// As with any navigator the errand is over, so a robot that is then moved does not drive back.
		l.dropGoal()
		l.atGoal = true
		l.Arrived(l.robot.Pose())
	}
	if err := l.robot.CheckMount(); err != nil {
		l.link.Notef("check the lidar's mount: %v", err)
	}
	report := l.report(command)
	replace(l.link.reports, report)
	l.show(l.robot, report, command.Action)
	return nil
}

// obey takes the user's start pose and goal. A bad one changes nothing.
func (l *loop) obey(n news) {
	if n.start != nil {
		if err := l.robot.ResetNear(*n.start, l.rand.Fork(0)); err != nil {
			l.Note(fmt.Sprintf("the start pose is refused: %v", err))
		}
	}
	if n.goal == nil || l.LocaliseOnly {
		return
	}
	if err := l.robot.SetGoals(*n.goal); err != nil {
		l.Note(fmt.Sprintf("the goal is refused: %v", err))
		return
	}
	l.Note(fmt.Sprintf("a new goal at %.2f, %.2f", n.goal.Centre.X, n.goal.Centre.Y))
	l.hasGoal = true
	l.atGoal = false
	l.markGoal(n.goal.Zone)
}

// observe gives the robot the scan, where it was taken, and then what has happened since.
func (l *loop) observe(n news) error {
	if s := n.scan; s != nil {
		if err := l.robot.Observe(robot.Reading{Time: s.Time.Seconds(), Odometry: &s.Pose, Scan: s.Scan}); err != nil {
			return err
		}
		l.latest = s
		l.scan = s
	}
	// A scan's odometry may be extrapolated, and so ahead of the last that came.
	if s := n.odometry; s != nil && (l.latest == nil || s.Time > l.latest.Time || s.Time < l.latest.Time-MaxAge) {
		l.latest = s
	} else if n.scan == nil && !isOn(n.bump) && !isOn(n.cliff) && !isOn(n.dock) {
		return nil
	}
	if l.latest == nil {
		return nil
	}
	l.odometry = l.latest.Pose
	reading := robot.Reading{Time: l.latest.Time.Seconds(), Odometry: &l.latest.Pose}
	reading.Bump = n.bump
	reading.Cliff = n.cliff
	reading.AtGoal = n.dock
	return l.robot.Observe(reading)
}

func isOn(state *bool) bool { return state != nil && *state }

func (l *loop) report(command robot.Command) *Report {
	r := &Report{Status: driving}
	if l.atGoal {
		r.Status = arrived
	} else if command.Waiting != "" {
		r.Status = waiting + command.Waiting
	}
	l.tell(r.Status)
	if l.latest == nil {
		return r
	}
	r.Time = l.latest.Time
	r.Estimate = l.robot.Pose()
	r.Belief = make([]robot.Pose, beliefSamples)
	for i := range r.Belief {
		r.Belief[i] = l.robot.Sample(&l.rand)
	}
	return r
}

// tell notes a status once it has lasted. Arrived has told of an arrival.
func (l *loop) tell(status string) {
	if status != l.status {
		l.status = status
		l.statusSince = time.Now()
	}
	if status == l.told || time.Since(l.statusSince) < statusDelay {
		return
	}
	l.told = status
	if status != arrived {
		l.Note(status)
	}
}
