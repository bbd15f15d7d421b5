// Package particle tracks a belief in any model with a bootstrap particle filter
// that never gives up, and offers the parts that other filters and planners are
// made of: a weighted [Set], and an [Updater].
//
// An update moves each particle, drops those whose episode ended, weighs the
// rest by the observation and resamples systematically (Gordon, Salmond and Smith,
// "Novel approach to nonlinear/non-Gaussian Bayesian state estimation", 1993). When
// no particle is left, the filter rebuilds a belief that explains the observation
// and as much of the history as it can. When the particles explain the observations
// suspiciously badly, as after a kidnapping, it builds a rival belief and mixes the two.
package particle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

// The filter's tuned constants.
const (
	defaultParticles = 10_000

	// Survivors are scarce when at most one particle in this many is one.
	scarce = 50
	// maxDraws is how many draws are spent looking for survivors. It finds an
	// outcome of probability 1e-4 in all but one case in 10⁸.
	maxDraws = 200_000
	// maxHistory is the most events that a rebuilt belief is made to explain.
	maxHistory = 64
	// scatterWalk is the mean length of the random walk that stands in for Scatter.
	scatterWalk = 20

	// cusumThreshold is the surprise, in nats, at which a kidnapping is suspected.
	cusumThreshold = 6
	// replayWindow is the most events that a rival belief is made to explain.
	replayWindow = 6
	// kidnapLogOdds is the prior log odds that a suspected belief is wrong.
	kidnapLogOdds = -3
	// maxRivalShare keeps part of the old belief: the next observations will tell.
	maxRivalShare = 0.9
)

// Config holds a Filter's settings. A zero field takes its default.
type Config struct {
	// Particles is their number; 10,000 by default.
	Particles int
	// NoJitter ignores the model's [reckon.Jitterer], and never builds a rival
	// belief: it makes this the textbook's filter, until no particle is left.
	NoJitter bool
}

// Filter is a [reckon.Belief] of equally likely particles.
type Filter[S, A, O any] struct {
	updater *Updater[S, A, O]
	sim     *sim.Sim[S, A, O]
	// These are nil if the model lacks them.
	sensor     reckon.Sensor[S, O]
	scatterer  reckon.Scatterer[S]
	jitterer   reckon.Jitterer[S]
	calibrated reckon.Calibrated[O]

	detectsKidnapping bool

	rand       reckon.Rand
	particles  []S
	history    []event[A, O] // the latest events
	whole      bool          // whether history reaches back to Reset
	surprise   surprise
	recoveries int

	survivors Set[S] // the states that explain the event at hand
	tried     int    // the states weighed for it, also those that were not kept
	spare     []S    // particles on trial
	indices   []int32
	drawn     []int32
}

// event is a move and its observation, or a reading before the first move.
type event[A, O any] struct {
	action      A
	observation O
	moved       bool
	// evidence is the log of the likelihood that the belief gave it.
	evidence float64
}

// New returns a filter for m. Reset it before use.
//
// The filter uses whichever of these the model is: [reckon.Observer] or
// [reckon.LogObserver], which continuous observations need; [reckon.Mover];
// [reckon.Batcher]; [reckon.Sensor]; [reckon.Jitterer]; [reckon.Scatterer]; and
// [reckon.Calibrated].
func New[S, A, O any](m reckon.Model[S, A, O], c Config) *Filter[S, A, O] {
	if c.Particles <= 0 {
		c.Particles = defaultParticles
	}
	f := &Filter[S, A, O]{
		updater:   NewUpdater(m),
		particles: make([]S, c.Particles),
		spare:     make([]S, c.Particles),
		drawn:     make([]int32, c.Particles),
	}
	f.sim = &f.updater.sim
	f.sensor, _ = reckon.Optional[reckon.Sensor[S, O]](m)
	f.scatterer, _ = reckon.Optional[reckon.Scatterer[S]](m)
	f.calibrated, _ = reckon.Optional[reckon.Calibrated[O]](m)
	if !c.NoJitter {
		f.jitterer, _ = reckon.Optional[reckon.Jitterer[S]](m)
		f.detectsKidnapping = f.jitterer != nil || f.calibrated != nil
	}
	return f
}

// Reset implements [reckon.Belief].
func (f *Filter[S, A, O]) Reset(r reckon.Rand) {
	f.rand = r
	f.history = f.history[:0]
	f.whole = true
	f.surprise = surprise{}
	f.recoveries = 0
	f.initial(f.particles)
}

// Sense implements [reckon.Belief]. The model must be a [reckon.Sensor].
func (f *Filter[S, A, O]) Sense(o O) (recovered bool, err error) {
	if f.sensor == nil {
		return false, sim.Missing(f.sim.Model, "Sense, to give a reading before the first move")
	}
	return f.absorb(event[A, O]{observation: o})
}

// Update implements [reckon.Belief]. It returns [reckon.ErrImpossible] only if
// it can find no state at all that gives o.
func (f *Filter[S, A, O]) Update(a A, o O) (recovered bool, err error) {
	return f.absorb(event[A, O]{action: a, observation: o, moved: true})
}

// Distribution implements [reckon.Belief].
func (f *Filter[S, A, O]) Distribution() reckon.Distribution[S] {
	return reckon.Distribution[S]{States: f.particles}
}

// Recoveries counts the times since Reset that the belief was rebuilt.
func (f *Filter[S, A, O]) Recoveries() int { return f.recoveries }

// Err implements [reckon.Fallible].
func (f *Filter[S, A, O]) Err() error { return f.sim.Err() }

// Predict implements [reckon.Belief] by simulating each particle once. If the
// model is a [reckon.Coarsener], it predicts a class of observations.
func (f *Filter[S, A, O]) Predict(a A) (likeliest O, p float64) {
	r, b := f.rand.Fork(0), &f.updater.batch
	b.Load(f.particles, a, true)
	f.sim.StepBatchFrom(b, &r)
	counts, most := map[uint64]int{}, 0
	for _, o := range b.Observations {
		o = f.sim.Coarsen(o)
		key := f.sim.Key(o)
		counts[key]++
		if counts[key] > most {
			likeliest, most = o, counts[key]
		}
	}
	return likeliest, float64(most) / float64(len(f.particles))
}

func (f *Filter[S, A, O]) absorb(e event[A, O]) (recovered bool, err error) {
	before := f.rand
	f.clearSurvivors()
	ended := f.weigh(f.particles, e, false)
	recovered = f.survivors.Len() == 0
	if err := f.Err(); err != nil {
		return false, err
	}
	f.topUp(e)
	lost := f.survivors.Len() == 0
	if lost && !f.rebuild(e) {
		f.rand = before
		return false, cmp.Or(f.Err(), f.impossible(e))
	}
	e.evidence = f.evidence()
	f.resample(f.particles)
	f.remember(e)
	if lost {
		f.surprise = surprise{}
	} else if f.detectsKidnapping && f.detectKidnapping(float64(ended)/float64(len(f.particles))) {
		recovered = true
	}
	if recovered {
		f.recoveries++
	}
	return recovered, f.Err()
}

func (f *Filter[S, A, O]) impossible(e event[A, O]) error {
	if e.moved && !f.sim.Weighs() {
		return fmt.Errorf("%w: no simulated step gives it; if observations are continuous, %w",
			reckon.ErrImpossible, sim.Missing(f.sim.Model, "Likelihood"))
	}
	return fmt.Errorf("%w: no state gives it", reckon.ErrImpossible)
}

func (f *Filter[S, A, O]) initial(particles []S) { f.sim.InitialBatch(particles, &f.rand) }

func (f *Filter[S, A, O]) clearSurvivors() {
	f.survivors.Clear()
	f.tried = 0
}

// evidence returns the log of the mean weight of all the states that were tried.
func (f *Filter[S, A, O]) evidence() float64 {
	return f.survivors.LogTotal() - math.Log(float64(max(f.tried, 1)))
}

// weigh moves each particle by e and adds it to the survivors, if it explains e.
// It returns how many it dropped because they ended the episode.
func (f *Filter[S, A, O]) weigh(particles []S, e event[A, O], keepTerminal bool) (ended int) {
	f.tried += len(particles)
	if e.moved {
		return f.updater.advance(&f.survivors, particles, e.action, e.observation, keepTerminal, &f.rand)
	}
	for _, s := range particles {
		f.survivors.Add(s, f.sensor.SenseLikelihood(s, e.observation))
	}
	return 0
}

// resample fills particles from the survivors, and jitters the copies.
func (f *Filter[S, A, O]) resample(particles []S) {
	survivors := f.survivors.Distribution()
	if allEqual(survivors.Weights) {
		survivors.Weights = nil // which is quicker to draw from
	}
	if f.jitterer == nil {
		survivors.Draw(particles, &f.rand)
		return
	}
	for len(f.indices) < len(survivors.States) {
		f.indices = append(f.indices, int32(len(f.indices)))
	}
	byIndex := reckon.Distribution[int32]{States: f.indices[:len(survivors.States)], Weights: survivors.Weights, Total: survivors.Total}
	byIndex.Draw(f.drawn, &f.rand)
	for k, i := range f.drawn {
		particles[k] = survivors.States[i]
		if k > 0 && i == f.drawn[k-1] {
			particles[k] = f.jitterer.Jitter(particles[k], &f.rand)
		}
	}
}

func allEqual(weights []float64) bool {
	return !slices.ContainsFunc(weights, func(w float64) bool { return w != weights[0] })
}
