// Package contact localises a robot that has only odometry and what it can feel: a
// bumper on its front half, a cliff sensor and a dock's contact.
//
// It is a particle filter. Each particle also guesses the odometry's steady errors,
// and remembers where it ran into things that the map lacks. Beside the particles
// stand the odds that all of them are wrong, which grow while they predict worse than
// a robot that knows nothing would, until new ones are scattered.
package contact

import (
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/robot/internal/floor"
	"github.com/reckon/reckon/robot/localise"
)

type pose = localise.Pose

type particle struct {
	at     geom.Point
	theta  float64
	weight float64
	// The odometry's steady errors.
	stretch, overturn, drift float32
	// unmapped has the last two places at which it bumped into nothing, from the floor's origin.
	unmapped [2][2]float32
	// dockless says that it takes the goal to have no contact.
	dockless bool
}

// Filter is the belief of one robot.
type Filter struct {
	floor *floor.Floor
	rand  reckon.Rand
	// draw is the prior, until the particles are first needed.
	draw             func(*reckon.Rand) pose
	count            int
	particles, spare []particle // their weights sum to 1
	lostOdds         float64
	// unequalShare is that of new particles which guess that the wheels differ in size.
	unequalShare float64
	// pending is the move that the particles have yet to make, and path its length.
	pending pose
	path    float64
	// sinceBump is the length of all moves since the last.
	sinceBump float64
	// bumps counts those since particles were scattered, or a goal was set.
	bumps int
	// summary has draws from the particles, or none if they have changed.
	summary []pose
	// likeliest is the place among them, unless its P is 0.
	likeliest localise.Hypothesis
	bins      map[bin]int
	last      Reading
}

// New returns a filter for a robot that may be anywhere.
func New(f *floor.Floor, r reckon.Rand) *Filter {
	filter := &Filter{floor: f, rand: r, lostOdds: leastLostOdds, unequalShare: firstUnequalShare, bins: map[bin]int{}}
	filter.draw, filter.count = filter.anywhere, filter.fullCount()
	return filter
}

func (f *Filter) fullCount() int {
	return int(geom.Clamp(particlesPerArea*f.floor.Area, 10*fewestParticles, mostAtFirst))
}

func (f *Filter) anywhere(r *reckon.Rand) pose {
	p := f.floor.Draw(r)
	return pose{X: p.X, Y: p.Y, Theta: (2*r.Float64() - 1) * math.Pi}
}

// StartAmong puts the robot of a new filter at or near any of some poses.
func (f *Filter) StartAmong(poses []pose) {
	f.draw = func(r *reckon.Rand) pose {
		a, b, c := noise(r)
		return poses[r.IntN(len(poses))].Compose(pose{X: a * tolerance, Y: b * tolerance, Theta: c * tolerance})
	}
}

// StartNear puts the robot of a new filter within about 0.5 m and 15° of a pose.
func (f *Filter) StartNear(p pose) {
	f.count = 5 * fewestParticles
	f.draw = func(r *reckon.Rand) pose {
		return p.Compose(pose{
			X:     startPosition * r.NormFloat64(),
			Y:     startPosition * r.NormFloat64(),
			Theta: startHeading * r.NormFloat64(),
		})
	}
}

// ready draws the first particles.
func (f *Filter) ready() {
	if f.draw == nil {
		return
	}
	f.scatter(f.count, f.draw)
	f.draw = nil
	scale(f.particles, 1/total(f.particles))
}

// scatter adds particles, whose weights sum to about 1, and returns them.
func (f *Filter) scatter(count int, draw func(*reckon.Rand) pose) []particle {
	const misplaced = 1e-6 // the weight of one that is in a wall
	r := &f.rand
	f.particles = slices.Grow(f.particles, count)
	for range count {
		at := draw(r)
		drift := driftDeviation
		if r.Float64() < f.unequalShare {
			drift = unequalWheels / f.floor.Radius
		}
		a, b, c := noise(r)
		p := particle{
			at:       geom.Point{X: at.X, Y: at.Y},
			theta:    at.Theta,
			weight:   1 / float64(count),
			stretch:  float32(stretchDeviation * a),
			overturn: float32(overturnDeviation * b),
			drift:    float32(drift * c),
			unmapped: [2][2]float32{{-math.MaxFloat32}, {-math.MaxFloat32}},
			dockless: r.Float64() < docklessShare,
		}
		if f.floor.Walls.Of(f.floor.Index(p.at)) < f.floor.Radius-f.floor.Side {
			p.weight *= misplaced
		}
		f.particles = append(f.particles, p)
	}
	return f.particles[len(f.particles)-count:]
}

// noise returns three numbers of mean 0 and variance 1, for the cost of one draw.
// Each is the difference of two uniform numbers of ten bits.
func noise(r *reckon.Rand) (a, b, c float64) {
	const mask, deviation = 1<<10 - 1, 418.05
	bits := r.Uint64()
	triangular := func(shift int) float64 {
		return float64(int(bits>>shift&mask)-int(bits>>(shift+10)&mask)) * (1 / deviation)
	}
	return triangular(0), triangular(20), triangular(40)
}

// NewGoal forgets what was learned of whether the goal has a contact.
func (f *Filter) NewGoal() {
	f.bumps = 0
	for i := range f.particles {
		f.particles[i].dockless = f.rand.Float64() < docklessShare
	}
}

// move makes the pending move. With some doubt, its forward part may not have happened.
func (f *Filter) move(doubt float64) {
	m := f.pending
	distance, turn := math.Hypot(m.X, m.Y), math.Abs(m.Theta)
	slip := math.Sqrt(slipPerMetre*slipPerMetre*distance + slipPerRadian*slipPerRadian*turn)
	spin := math.Sqrt(spinPerMetre*spinPerMetre*distance + spinPerRadian*spinPerRadian*turn)
	loose := driftSlack / math.Sqrt(max(distance, tolerance))
	doubted := doubt * max(m.X, 0)
	for i := range f.particles {
		p := &f.particles[i]
		a, b, c := noise(&f.rand)
		extra := float64(p.overturn)*m.Theta + float64(p.drift)*m.X*(1+loose*b) + spin*c
		way := geom.Point{X: m.X + slip*a, Y: m.Y + slip*b/2}.Scale(1 + float64(p.stretch))
		if doubted > 0 {
			way.X -= doubted * f.rand.Float64()
		}
		p.at = p.at.Add(way.Rotate(geom.Direction(p.theta + extra/2)))
		p.theta += m.Theta + extra
	}
	f.pending = pose{}
	f.path = 0
	f.summary = f.summary[:0]
}

// weigh takes some evidence, by a function that returns its likelihood and may move the
// particle to agree with it. blind is its likelihood for a robot that may be anywhere.
// If the robot seems lost, new particles come from draw.
func (f *Filter) weigh(likelihood func(*particle) float64, blind float64, draw func(*reckon.Rand) pose) {
	const least = 1e-12 // so that the weights never all vanish
	apply := func(particles []particle) (sum float64) {
		for i := range particles {
			p := &particles[i]
			p.weight *= max(likelihood(p), least)
			sum += p.weight
		}
		return sum
	}
	evidence := apply(f.particles)
	scale(f.particles, 1/evidence)
	f.lostOdds = max(f.lostOdds*blind/evidence, leastLostOdds)
	f.summary = f.summary[:0]
	if f.lostOdds < scatterOdds && f.bumps <= patientBumps {
		return
	}
	lost := max(f.Lost(), scatterOdds/(1+scatterOdds))
	f.bumps = 0
	f.resample(min(len(f.particles), f.fullCount()/4))
	scale(f.particles, 1-lost)
	f.unequalShare += (mostUnequalShare - f.unequalShare) / 2
	fresh := f.scatter(f.fullCount(), draw)
	scale(fresh, lost/apply(fresh))
	f.lostOdds = leastLostOdds
}

func total(particles []particle) (sum float64) {
	for i := range particles {
		sum += particles[i].weight
	}
	return sum
}

func scale(particles []particle, factor float64) {
	for i := range particles {
		particles[i].weight *= factor
	}
}

// resampleIfUneven resamples once under half of the particles count.
func (f *Filter) resampleIfUneven() {
	roots := 0.0
	for i := range f.particles {
		roots += math.Sqrt(f.particles[i].weight)
	}
	if roots*roots < float64(len(f.particles))/2 {
		f.resample(min(max(particlesPerBin*f.occupiedBins(), fewestParticles), f.fullCount()))
	}
}

// resample draws particles by the square roots of their weights, and leaves them the
// rest as weight. So a place that met one chair keeps enough particles to recover.
func (f *Filter) resample(count int) {
	roots := 0.0
	for i := range f.particles {
		f.particles[i].weight = math.Sqrt(f.particles[i].weight)
		roots += f.particles[i].weight
	}
	drawn := slices.Grow(f.spare[:0], count+1)
	due := f.rand.Float64()
	for i := range f.particles {
		due += f.particles[i].weight / roots * float64(count)
		for copies := 0; due >= 1; copies++ {
			drawn = append(drawn, f.particles[i])
			if copies > 0 {
				f.jitter(&drawn[len(drawn)-1])
			}
			due--
		}
	}
	f.particles, f.spare = drawn, f.particles
	scale(f.particles, 1/total(f.particles))
}

func (f *Filter) jitter(p *particle) {
	a, b, c := noise(&f.rand)
	p.at = p.at.Add(geom.Point{X: a, Y: b}.Scale(positionJitter))
	p.theta += headingJitter * c
	a, b, c = noise(&f.rand)
	// Shrinking the guesses as much keeps them from wandering past their prior.
	const shrink = 1 - guessJitter*guessJitter/2
	p.stretch = shrink*p.stretch + float32(guessJitter*stretchDeviation*a)
	p.overturn = shrink*p.overturn + float32(guessJitter*overturnDeviation*b)
	p.drift += float32(guessJitter * (driftDeviation + math.Abs(float64(p.drift))/3) * c)
}
