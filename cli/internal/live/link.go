package live

import (
	"fmt"
	"sync"
	"time"

	"github.com/reckon/reckon/robot"
	"github.com/reckon/reckon/world/room"
)

// Sensor is a source of readings.
type Sensor int

// The last three are switches.
const (
	Odometry Sensor = iota
	Lidar
	Bumper
	Cliff
	Dock
	sensorCount
)

var readingNames = [sensorCount]string{"odometry", "scan", "bumper reading", "cliff reading", "dock reading"}

// Link joins a [Base] to the control loop. Nothing is queued in either direction: a
// newer reading, command or report takes the place of an older. No method blocks.
type Link struct {
	note     func(string)
	wake     chan struct{}
	commands chan room.Action
	reports  chan *Report
	maps     chan *room.Map

	mu      sync.Mutex
	news    news
	takenAt time.Time
	sensors [sensorCount]sensor
	// lifted says that a wheel is dropped, and liftedAt is when one last was.
	lifted   bool
	liftedAt time.Time
	hold     string
	moving   bool
	watchdog *time.Timer
	noted    map[string]time.Time
}

type sensor struct {
	// vital says that the motors stop without it.
	vital  bool
	readAt time.Time
	// Of a switch: whether it is on, whether it has been since the last cycle, and
	// how many readings in a row have come promptly while it was off.
	on, wasOn bool
	steady    int
}

// news is what has come since the last cycle.
type news struct {
	// scan and odometry are readings, at times by the robot's clock.
	scan, odometry    *Sample
	bump, cliff, dock *bool
	start             *robot.Pose
	goal              *robot.Goal
	// hindrance says why the robot may not move. If there is none, it may until expiry.
	hindrance string
	expiry    time.Time
}

// Sample is the base's pose as its wheels reckon it, at a time by the robot's own clock.
type Sample struct {
	Time time.Duration
	Pose robot.Pose
	// Scan is the lidar's at that time, if any. The link keeps it.
	Scan *robot.Scan
}

func newLink(note func(string)) *Link {
	l := &Link{
		note:     note,
		wake:     make(chan struct{}, 1),
		commands: make(chan room.Action, 1),
		reports:  make(chan *Report, 1),
		maps:     make(chan *room.Map, 1),
		noted:    map[string]time.Time{},
	}
	l.sensors[Odometry].vital = true
	l.watchdog = time.AfterFunc(MaxAge, func() { l.change(l.halt) })
	return l
}

// replace puts a value in a channel of one slot, in the place of any that is there. It takes one sender at a time.
func replace[T any](slot chan T, value T) {
	select {
	case <-slot:
	default:
	}
	slot <- value
}

// change makes a change under the lock.
func (l *Link) change(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
}

func (l *Link) wakeLoop() { replace(l.wake, struct{}{}) }

// Commands gives what the motors are to do. It is silent while the robot has no goal.
func (l *Link) Commands() <-chan room.Action { return l.commands }

// Reports gives the outcome of each cycle.
func (l *Link) Reports() <-chan *Report { return l.reports }

// Sense takes odometry, or a scan with the odometry of its time. at is when it was read, by this machine's clock.
func (l *Link) Sense(s Sample, at time.Time) {
	l.change(func() {
		if s.Scan != nil {
			l.sensors[Lidar] = sensor{vital: true, readAt: at}
			l.news.scan = &s
			l.wakeLoop()
			return
		}
		l.sensors[Odometry].readAt = at
		l.news.odometry = &s
		period := odometryPeriod
		if l.sensors[Lidar].vital {
			period = scanPeriod
		}
		if time.Since(l.takenAt) >= period {
			l.wakeLoop()
		}
	})
}

// Expect says that the robot has a sensor, though its readings are of no use as yet.
func (l *Link) Expect(which Sensor) { l.change(func() { l.sensors[which].vital = true }) }

// Feel takes the state of a switch. One that comes on is acted on at once, and is not missed if it goes off again.
func (l *Link) Feel(which Sensor, on bool, at time.Time) {
	l.change(func() {
		s := &l.sensors[which]
		if on && !s.on {
			l.wakeLoop()
		}
		// A driver may report a switch only when it changes, and then silence is no fault.
		s.steady++
		if on || s.on || at.Sub(s.readAt) > MaxAge/2 {
			s.steady = 0
		}
		s.vital = s.vital || which != Dock && s.steady >= steadyReadings
		s.wasOn = s.wasOn || on
		s.on = on
		s.readAt = at
	})
}

// Lift says whether a wheel is dropped. The motors stay off until all have been down for a while.
func (l *Link) Lift(lifted bool) {
	l.change(func() {
		if lifted || l.lifted {
			l.liftedAt = time.Now()
			l.halt()
		}
		l.lifted = lifted
	})
}

// Hold stops the motors for a reason, until it is called with none.
func (l *Link) Hold(reason string) {
	l.change(func() {
		l.hold = reason
		if reason != "" {
			l.halt()
		}
	})
}

// StartAt says roughly where the robot is.
func (l *Link) StartAt(pose robot.Pose) { l.change(func() { l.news.start = &pose }) }

// GoTo gives the robot a goal, in the place of any that it has.
func (l *Link) GoTo(goal robot.Goal) { l.change(func() { l.news.goal = &goal }) }

// UseMap gives the map to a loop that was started with none.
func (l *Link) UseMap(m *room.Map) { l.change(func() { replace(l.maps, m) }) }

// Notef tells the user of a fault that may come with every reading, so it is silent if it has lately told of the same.
func (l *Link) Notef(format string, args ...any) {
	due := false
	l.change(func() {
		due = time.Since(l.noted[format]) >= noteInterval
		if due {
			l.noted[format] = time.Now()
		}
	})
	if due {
		l.note(fmt.Sprintf(format, args...))
	}
}

// halt stops the motors without waiting for the loop, which may be busy.
func (l *Link) halt() {
	if l.moving {
		l.moving = false
		replace(l.commands, room.Action{})
		l.wakeLoop()
	}
}

// hindrance returns why the robot may not move, or else when its readings will be too old.
func (l *Link) hindrance() (reason string, expiry time.Time) {
	now := time.Now()
	switch {
	case l.hold != "":
		return l.hold, now
	case l.lifted || now.Sub(l.liftedAt) < landingTime:
		return "a wheel is dropped", now
	}
	expiry = now.Add(MaxAge)
	for which, s := range l.sensors {
		if end := s.readAt.Add(MaxAge); s.vital && !end.After(now) {
			return "it has no fresh " + readingNames[which], now
		} else if s.vital && end.Before(expiry) {
			expiry = end
		}
	}
	return "", expiry
}

// take returns the news, and clears it.
func (l *Link) take() (n news) {
	l.change(func() {
		n = l.news
		n.bump = l.sensors[Bumper].take()
		n.cliff = l.sensors[Cliff].take()
		n.dock = l.sensors[Dock].take()
		n.hindrance, n.expiry = l.hindrance()
		l.news = news{}
		l.takenAt = time.Now()
	})
	return n
}

// take returns a switch's reading for a cycle. One that was on, and has not been read again, says nothing.
func (s *sensor) take() *bool {
	on := s.wasOn
	s.wasOn = false
	if s.readAt.IsZero() || s.on && !on {
		return nil
	}
	return &on
}

// drive gives the motors a command that lapses at expiry, or a stop if it is no longer safe.
func (l *Link) drive(a room.Action, expiry time.Time) {
	l.change(func() {
		left := time.Until(expiry)
		if reason, _ := l.hindrance(); reason != "" || left <= 0 {
			a = room.Action{}
		}
		l.moving = a != room.Action{}
		l.watchdog.Reset(left)
		replace(l.commands, a)
	})
}
