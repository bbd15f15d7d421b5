// Package motion learns how a base follows its commands, from its odometry.
//
// Speed and turn rate are each taken to follow the command after a dead time,
// with a first-order lag and a gain. A bank of such models runs beside the robot,
// and the one that has predicted best is used. Under it, the pose at which the
// robot would come to rest answers a command at once, so a controller that steers
// that pose has no delay to fight (Smith, "Closer Control of Loops with Dead
// Time", 1957).
package motion

import (
	"math"
	"slices"

	"github.com/reckon/reckon/internal/geom"
)

// The bank, in seconds.
var (
	delays = []float64{0, 0.05, 0.1, 0.15, 0.2, 0.27, 0.35, 0.5, 0.7, 1, 1.5}
	lags   = []float64{0.01, 0.1, 0.2, 0.3, 0.45, 0.7, 1.1}
)

const (
	// Among models that fit alike, the one nearest to these is used.
	usualDelay, usualLag = 0.2, 0.2
	// memory is the seconds of changing motion over which errors are forgotten.
	memory = 20
	// A model is plausible if its squared error is within this factor of the best, plus
	// that of missing the full rate for errorFloor seconds.
	plausibleFactor, errorFloor = 1.1, 0.0001
	// A gain of 1 counts as so many seconds at the full rate. It counts for little
	// if the readings have no time, since the gain then stands for the step's length too.
	timedGainPrior, untimedGainPrior = 2, 0.002
	leastGain, mostGain              = 0.05, 4
	// mostTimedGain keeps a spell with the motors off from upsetting the control.
	mostTimedGain = 1.4
)

// Axis is the response of the speed, or of the turn rate.
type Axis struct {
	limit    float64
	commands []command // the last that may yet take effect, oldest first
	models   []model
	best     *model
	now      float64
	// squares is the weighted sum of the squared rates that were measured.
	squares float64
	latency float64
}

type command struct{ time, rate float64 }

type model struct {
	delay, lag float64
	rate       float64 // before the gain
	// The weighted sums of the predicted rate times itself, and times the measured rate.
	squares, products float64
	gain, misfit      float64
}

// NewAxis returns an axis at rest at time 0, whose commands are within ±limit.
func NewAxis(limit float64) *Axis {
	a := &Axis{limit: limit, commands: []command{{time: math.Inf(-1)}}}
	for _, delay := range delays {
		for _, lag := range lags {
			a.models = append(a.models, model{delay: delay, lag: lag})
		}
	}
	a.choose(true)
	return a
}

// Command notes the rate that is asked for from now on.
func (a *Axis) Command(rate float64) {
	if last := &a.commands[len(a.commands)-1]; last.time == a.now {
		last.rate = rate
	} else if last.rate != rate {
		a.commands = append(a.commands, command{a.now, rate})
	}
	for len(a.commands) > 1 && a.commands[1].time < a.now-slices.Max(delays) {
		a.commands = slices.Delete(a.commands, 0, 1)
	}
}

// Interval is what happened since the last.
type Interval struct {
	// End is its time, and Timed says whether that is from a clock.
	End   float64
	Timed bool
	// Moved is by odometry, in metres or radians.
	Moved float64
	// Hindered says that the move tells nothing of the base, as when it met a wall.
	Hindered bool
}

// Advance runs the models through an interval, and scores them.
func (a *Axis) Advance(in Interval) {
	length := in.End - a.now
	if length <= 0 {
		return
	}
	measured := in.Moved / length / a.limit
	// A robot that stands, is carried or had no commands for long shows nothing.
	learn := !in.Hindered && math.Abs(measured) < mostGain && length < 2*slices.Max(delays) &&
		(len(a.commands) > 1 || a.commands[0].rate != 0)
	keep := 1.0
	if len(a.commands) > 1 {
		keep = math.Exp(-length / memory)
	}
	for i := range a.models {
		m := &a.models[i]
		var moved float64
		moved, m.rate = a.respond(m, a.now, in.End)
		if predicted := moved / length / a.limit; learn {
			m.squares = keep*m.squares + length*predicted*predicted
			m.products = keep*m.products + length*predicted*measured
		}
	}
	a.now = in.End
	if !learn {
		return
	}
	a.squares = keep*a.squares + length*measured*measured
	a.choose(in.Timed)
}

// respond returns how far a model moves from one time to another, and its rate then.
func (a *Axis) respond(m *model, from, to float64) (moved, rate float64) {
	rate = m.rate
	for k, c := range a.commands {
		end := to
		if k+1 < len(a.commands) {
			end = min(to, a.commands[k+1].time+m.delay)
		}
		if length := end - max(from, c.time+m.delay); length > 0 {
			change := (c.rate - rate) * (1 - math.Exp(-length/m.lag))
			moved += c.rate*length - change*m.lag
			rate += change
		}
	}
	return moved, rate
}

func (a *Axis) choose(timed bool) {
	gainPrior, least, most := untimedGainPrior, leastGain, float64(mostGain)
	if timed {
		gainPrior = timedGainPrior
		least = 1 / mostTimedGain
		most = mostTimedGain
	}
	for i := range a.models {
		m := &a.models[i]
		m.gain = geom.Clamp((m.products+gainPrior)/(m.squares+gainPrior), least, most)
		m.misfit = a.squares - 2*m.gain*m.products + m.gain*m.gain*m.squares + gainPrior*(m.gain-1)*(m.gain-1)
		m.misfit += errorFloor / 10 * (math.Abs(m.delay-usualDelay) + math.Abs(m.lag-usualLag))
		if i == 0 || m.misfit < a.best.misfit {
			a.best = m
		}
	}
	a.latency = 0
	for _, m := range a.models {
		if m.misfit <= plausibleFactor*a.best.misfit+errorFloor*a.best.gain*a.best.gain {
			a.latency = max(a.latency, m.delay+m.lag)
		}
	}
}

// Coast returns how far the base would still move if it were told to stop now.
func (a *Axis) Coast() float64 {
	moved, rate := a.respond(a.best, a.now, a.now+a.best.delay)
	return a.best.gain * (moved + rate*a.best.lag)
}

// Latency returns the longest that the delay and the lag together may plausibly be.
func (a *Axis) Latency() float64 { return a.latency }

// Gain returns the ratio of the base's steady rate to its command.
func (a *Axis) Gain() float64 { return a.best.gain }
