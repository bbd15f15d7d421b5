package main

import (
	"math"
	"math/rand/v2"
)

const maxSpeed = 0.3

// build is a kind of robot, with its faults.
type build struct {
	radius, maxTurnRate float64
	// A cycle takes period seconds, give or take a quarter, and a command takes effect late cycles late.
	period float64
	late   int
	// Its speeds follow with a lag in seconds or, if that is 0, at an acceleration.
	lag, acceleration float64
	// Its wheels are larger than it thinks by these shares, and slip at random by slip.
	left, right, slip float64
	// spins says that its wheels turn on when it is held. Some bases cannot reverse.
	spins, reverses bool

	beams                             int
	field, reach, noise, mount, drops float64
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func newBuild(r *rand.Rand, lidar bool) *build {
	b := &build{
		radius:       pick(r, 0.12, 0.17, 0.17, 0.22),
		maxTurnRate:  pick(r, 1, 1.5, 2),
		period:       pick(r, 0.05, 0.1, 0.1, 0.2, 0.25, 0.5),
		late:         1,
		lag:          pick(r, 0, 0.15, 0.3, 0.4),
		acceleration: pick(r, 0.5, 1),
		slip:         pick(r, 0.005, 0.01, 0.02),
		spins:        pick(r, true, false),
		reverses:     pick(r, true, true, false),
	}
	if b.period <= 0.1 {
		b.late = 1 + r.IntN(3)
	}
	// Both wheels are 4% off, and they differ by up to 1%; or, on one robot in five, only one is.
	b.left = pick(r, 0.04, -0.04)
	b.right = pick(r, b.left+0.01, b.left-0.005, b.left+0.002, b.left, 0)
	if lidar {
		b.beams = pick(r, 90, 180, 360, 360)
		b.field = pick(r, 1, 4.0/3, 2, 2) * math.Pi
		b.reach = pick(r, 3.5, 6, 12)
		b.noise = pick(r, 0.01, 0.02, 0.03)
		b.mount = pick(r, 0, 0.5, -0.3) * b.radius
		b.drops = pick(r, 0.02, 0.1)
	}
	return b
}

type pose struct {
	vec
	theta float64
}

// drive moves along an arc.
func (p pose) drive(distance, turn float64) pose {
	return pose{p.ahead(p.theta+turn/2, distance), p.theta + turn}
}

// body is a robot in a home.
type body struct {
	*build
	home           *home
	rand           *rand.Rand
	time           float64
	pose, odometry pose
	v, omega       float64
	queue          [][2]float64 // commands on their way
	touched, fell  bool
}

// cycle sends a command, and lets a cycle pass.
func (b *body) cycle(v, omega float64) {
	const tick = 0.025
	v = max(-maxSpeed, min(v, maxSpeed))
	if !b.reverses {
		v = max(v, 0)
	}
	b.queue = append(b.queue, [2]float64{v, max(-b.maxTurnRate, min(omega, b.maxTurnRate))})
	var command [2]float64
	if len(b.queue) > b.late {
		command = b.queue[0]
		b.queue = b.queue[1:]
	}
	seconds := b.period * between(b.rand, 0.75, 1.25)
	ticks := math.Ceil(seconds / tick)
	for range int(ticks) {
		b.v = b.follow(b.v, command[0], b.acceleration, seconds/ticks)
		b.omega = b.follow(b.omega, command[1], 5*b.acceleration, seconds/ticks)
		b.roll(seconds / ticks)
	}
	b.time += seconds
}

func (b *body) follow(rate, wanted, acceleration, seconds float64) float64 {
	if b.lag > 0 {
		return wanted + (rate-wanted)*math.Exp(-seconds/b.lag)
	}
	return rate + max(-acceleration*seconds, min(wanted-rate, acceleration*seconds))
}

func (b *body) roll(seconds float64) {
	track := 1.5 * b.radius
	onFloor := func(side, bias float64) float64 {
		turned := (b.v + side*b.omega*track/2) * seconds
		return turned*(1+bias) + b.slip*math.Sqrt(math.Abs(turned)*track)*b.rand.NormFloat64()
	}
	left, right := onFloor(-1, b.left), onFloor(1, b.right)
	next := b.pose.drive((left+right)/2, (right-left)/track)
	reckoned := b.v * seconds
	if clearance := b.home.clearance(next.vec); clearance < b.radius && clearance < b.home.clearance(b.pose.vec) {
		b.touched = true
		if !b.spins {
			reckoned = 0
			b.v = 0
		}
		// It stops just at what it meets.
		gap := max(0, b.home.clearance(b.pose.vec)-b.radius)
		next = b.pose.drive((left+right)/2*gap/(gap+b.radius-clearance), (right-left)/track)
	}
	b.pose = next
	b.odometry = b.odometry.drive(reckoned, b.omega*seconds)
	b.fell = b.fell || b.home.stairs.distance(b.pose.vec) == 0
}

// bump reports whether the front half touches anything.
func (b *body) bump() bool {
	here := b.home.clearance(b.pose.vec)
	return here < b.radius+0.002 && b.home.clearance(b.pose.ahead(b.pose.theta, 1e-4)) <= here
}

func (b *body) cliff() bool  { return b.home.stairs.distance(b.pose.ahead(b.pose.theta, b.radius)) == 0 }
func (b *body) docked() bool { return b.pose.to(b.home.dock.centre) <= b.home.dock.radius }

const nearest = 0.12 // that the lidar reads

// scan returns the first beam's angle, that between beams, and the readings.
func (b *body) scan() (first, increment float64, ranges []float64) {
	first, increment = -b.field/2, b.field/float64(b.beams)
	from := b.pose.ahead(b.pose.theta, b.mount)
	for k := range b.beams {
		metres := b.home.cast(from, b.pose.theta+first+float64(k)*increment) + b.noise*b.rand.NormFloat64()
		switch {
		case b.rand.Float64() < b.drops:
			metres = pick(b.rand, 0, math.NaN(), math.Inf(1))
		case metres > b.reach:
			metres = math.Inf(1)
		case metres < nearest:
			metres = 0
		}
		ranges = append(ranges, math.Round(metres*1000)/1000)
	}
	return first, increment, ranges
}
