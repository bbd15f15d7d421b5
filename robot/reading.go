package robot

import (
	"errors"
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/contact"
	"github.com/reckon/reckon/robot/localise"
	"github.com/reckon/reckon/world/room"
)

// Reading is what a robot's sensors say at one time. Any part may be left out, and is
// then no evidence, so each sensor may come at its own rate.
type Reading struct {
	// Time is in seconds, by any clock. If it stays 0, each [Robot.Act] after a reading is a step.
	Time float64
	// Odometry is the base's pose as its wheels reckon it, in any fixed frame.
	Odometry *Pose
	// Action is what the robot did since the last reading. It stands in for Odometry, and is ignored beside it.
	Action *room.Action
	// Scan is taken to be from the spec's mount, if its own is zero.
	Scan *Scan
	// Bump is the front half's. Cliff is true while the front edge is over stairs. AtGoal is a dock's contact.
	Bump, Cliff, AtGoal *bool
}

// senses is what the readings have said.
type senses struct {
	// now is in seconds since the reset, and stamp is the latest Time.
	now, stamp     float64
	started, timed bool

	odometry    Pose // the last that was given
	hasOdometry bool
	// travelled is the sum of all moves since the reset; forward and turned are those along its two axes.
	travelled       Pose
	forward, turned float64

	// scan is the last that had a reading, and scanPose is travelled as it then was.
	scan               Scan
	scanPose           Pose
	scanTime, scanGap  float64
	scanned, freshScan bool

	bump, cliff, dock sensor
	// hit says that the bumper or the cliff sensor has come on since the last command.
	hit bool
	// dockedBefore says that the dock's contact has been on since before the goals were set.
	dockedBefore bool
}

// sensor is a switch.
type sensor struct {
	// present says that it has ever been read.
	present, on bool
	readAt      Pose
}

// read takes a reading, or the lack of one, and reports whether the switch has come on.
func (s *sensor) read(value *bool, at Pose) (came bool) {
	if value == nil {
		// Some robots report a switch only while it is on.
		since := s.readAt.To(at)
		s.on = s.on && position(since).Norm() < staleDistance && math.Abs(since.Theta) < staleTurn
		return false
	}
	came = *value && !s.on
	*s = sensor{present: true, on: *value, readAt: at}
	return came
}

func (s *sensor) evidence(value *bool) contact.Switch {
	if s.on {
		return contact.On
	}
	if value == nil {
		return contact.Unknown
	}
	return contact.Off
}

// Observe takes a reading. It keeps no reference to it, and after an error nothing has changed.
func (r *Robot) Observe(reading Reading) error {
	if reading.Scan != nil && reading.Scan.Mount == (localise.Mount{}) {
		mounted := *reading.Scan
		mounted.Mount = r.mount
		reading.Scan = &mounted
	}
	if err := reading.check(); err != nil {
		return err
	}
	move := r.move(reading, r.tick(reading.Time))
	r.travelled = r.travelled.Compose(move)
	r.forward += position(move).Dot(geom.Direction(move.Theta / 2))
	r.turned += move.Theta
	if move != (Pose{}) {
		if err := r.lidar.Move(move); err != nil {
			return err
		}
	}
	bumped := r.bump.read(reading.Bump, r.travelled)
	overhangs := r.cliff.read(reading.Cliff, r.travelled)
	r.hit = r.hit || bumped || overhangs
	r.dock.read(reading.AtGoal, r.travelled)
	r.dockedBefore = r.dock.on && (r.dockedBefore || !r.started)
	r.started = true
	r.decided = false

	if reading.Scan != nil {
		if err := r.observeScan(reading.Scan); err != nil {
			return err
		}
	}
	r.observeContacts(reading, move)
	return nil
}

func (reading *Reading) check() error {
	switch a := reading.Action; {
	case !(math.Abs(reading.Time) <= math.MaxFloat64):
		return errors.New("the time must be finite")
	case reading.Odometry != nil && !usable(*reading.Odometry):
		return errors.New("odometry must be finite, and within 1e9 of 0")
	case a != nil && math.IsNaN(a.V+a.Omega):
		return errors.New("an action must be finite")
	case reading.Scan != nil:
		return reading.Scan.Validate()
	}
	return nil
}

// tick moves the clock to a reading's time, and returns how long the reading's action lasted.
func (r *Robot) tick(stamp float64) (seconds float64) {
	if stamp == 0 && !r.timed {
		return r.dt
	}
	r.timed = true
	// Sensors' stamps may be a little out of order. A clock that goes further back has started afresh.
	seconds = stamp - r.stamp
	if stamp == 0 || seconds < 0 && seconds > -longestGap {
		return 0
	}
	r.stamp = stamp
	if !r.started {
		return r.dt
	}
	seconds = geom.Clamp(seconds, 0, longestGap)
	r.now += seconds
	return seconds
}

// move returns how the robot has moved since the last reading.
func (r *Robot) move(reading Reading, seconds float64) (move Pose) {
	if reading.Odometry != nil {
		if r.hasOdometry && r.odometry != *reading.Odometry {
			move = r.odometry.To(*reading.Odometry)
		}
		r.odometry = *reading.Odometry
		r.hasOdometry = true
	} else if a := reading.Action; a != nil {
		turn := geom.Clamp(a.Omega, -r.limits.MaxTurnRate, r.limits.MaxTurnRate) * seconds
		way := geom.Clamp(a.V, -r.limits.MaxSpeed, r.limits.MaxSpeed) * seconds
		move = Pose{Theta: turn}.Compose(Pose{X: way})
		r.odometry = r.odometry.Compose(move) // so that the next odometry does not count it again
	}
	if !usable(move) {
		return Pose{}
	}
	return move
}

func (r *Robot) observeScan(scan *Scan) error {
	if !slices.ContainsFunc(scan.Ranges, func(metres float64) bool { return metres > 0 }) {
		return nil
	}
	if r.scanned {
		r.scanGap += (min(r.now-r.scanTime, longestGap) - r.scanGap) * periodRate
	}
	ranges := append(r.scan.Ranges[:0], scan.Ranges...)
	r.scan = *scan
	r.scan.Ranges = ranges
	r.scanPose = r.travelled
	r.scanTime = r.now
	r.scanned = true
	r.freshScan = true
	r.touch = nil
	return r.lidar.Observe(scan)
}

func (r *Robot) observeContacts(reading Reading, move Pose) {
	// A contact that was on before the goals were set says nothing of them.
	goals := r.goals
	if r.dockedBefore {
		goals = nil
	}
	if r.touch != nil {
		felt := contact.Reading{Move: move, Bump: r.bump.evidence(reading.Bump), Cliff: r.cliff.evidence(reading.Cliff)}
		felt.Dock = r.dock.evidence(reading.AtGoal)
		r.touch.Observe(felt, r.docks, goals)
		return
	}
	if !r.dock.on {
		r.weighedDock = false
	} else if !r.weighedDock && r.lidar.Estimate().P > 0 {
		r.weighedDock = true
		r.lidar.Weigh(func(p Pose) float64 {
			if max(r.docks.Depth(position(p)), goals.Depth(position(p))) > -dockSlack {
				return 1
			}
			return unknownDock
		})
	}
}
