// Package particle tracks a belief in any model with a bootstrap particle
// filter that never gives up.
//
// An update moves each particle, drops those whose episode ended, weighs the
// rest by the observation and resamples systematically. When no particle is
// left, the filter rebuilds a belief that explains the observation and as much
// of the history as it can. When the particles explain the observations
// suspiciously badly, it builds a rival belief and mixes the two.
package particle

import (
	"fmt"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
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
type Filter[S, A any, O comparable] struct {
	sim sim.Sim[S, A, O]
	// These are nil if the model lacks them.
	observer   reckon.Observer[S, A, O]
	sensor     reckon.Sensor[S, O]
	scatterer  reckon.Scatterer[S]
	jitterer   reckon.Jitterer[S]
	calibrated reckon.Calibrated[O]

	rand       reckon.Rand
	particles  []S
	history    []event[A, O] // the latest events
	whole      bool          // whether history reaches back to Reset
	doubts     doubts
	recoveries int

	pool  pool[S]
	spare []S // particles on trial
	open  []A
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
// The filter uses whichever of these the model is: [reckon.Observer], which
// continuous observations need; [reckon.Mover]; [reckon.Sensor];
// [reckon.Jitterer]; [reckon.Scatterer]; and [reckon.Calibrated].
func New[S, A any, O comparable](m reckon.Model[S, A, O], c Config) *Filter[S, A, O] {
	if c.Particles <= 0 {
		c.Particles = 10_000
	}
	f := &Filter[S, A, O]{sim: sim.New(m, nil), particles: make([]S, c.Particles), spare: make([]S, c.Particles), pool: newPool[S](c.Particles)}
	f.observer, _ = m.(reckon.Observer[S, A, O])
	f.sensor, _ = m.(reckon.Sensor[S, O])
	f.scatterer, _ = m.(reckon.Scatterer[S])
	f.calibrated, _ = m.(reckon.Calibrated[O])
	if !c.NoJitter {
		f.jitterer, _ = m.(reckon.Jitterer[S])
	}
	return f
}

// Reset implements [reckon.Belief].
func (f *Filter[S, A, O]) Reset(r reckon.Rand) {
	f.rand, f.history, f.whole, f.doubts, f.recoveries = r, f.history[:0], true, doubts{}, 0
	f.fill(f.particles, f.sim.Initial)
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

// Predict implements [reckon.Belief] by simulating each particle once. If the
// model is a [reckon.Coarsener], it predicts a class of observations.
func (f *Filter[S, A, O]) Predict(a A) (likeliest O, p float64) {
	r, counts, most := f.rand.Fork(0), map[O]int{}, 0
	for _, s := range f.particles {
		_, o, _, _ := f.sim.Step(s, a, &r)
		o = f.sim.Coarsen(o)
		n := counts[o] + 1
		if counts[o] = n; n > most {
			likeliest, most = o, n
		}
	}
	return likeliest, float64(most) / float64(len(f.particles))
}

func (f *Filter[S, A, O]) absorb(e event[A, O]) (recovered bool, err error) {
	before := f.rand
	f.pool.clear()
	ended := f.weigh(f.particles, e, false)
	recovered = f.pool.empty()
	f.topUp(e)
	lost := f.pool.empty()
	if lost && !f.rebuild(e) {
		if f.rand = before; f.observer == nil && e.moved {
			return false, fmt.Errorf("%w: no simulated step gives it; if observations are continuous, %w", reckon.ErrImpossible, sim.Missing(f.sim.Model, "Likelihood"))
		}
		return false, fmt.Errorf("%w: no state gives it", reckon.ErrImpossible)
	}
	e.evidence = f.pool.evidence()
	f.resample(f.particles)
	f.remember(e)
	if lost {
		f.doubts = doubts{}
	} else if f.jitterer != nil && f.doubt(float64(ended)/float64(len(f.particles))) {
		recovered = true
	}
	if recovered {
		f.recoveries++
	}
	return recovered, nil
}

func (f *Filter[S, A, O]) fill(particles []S, draw func(*reckon.Rand) S) {
	for i := range particles {
		particles[i] = draw(&f.rand)
	}
}

// weigh moves each particle by e and adds it to the pool, if it explains e.
// It returns how many it dropped because they ended the episode.
func (f *Filter[S, A, O]) weigh(particles []S, e event[A, O], keepTerminal bool) (ended int) {
	f.pool.tried += len(particles)
	switch {
	case !e.moved:
		for _, s := range particles {
			f.pool.add(s, f.sensor.SenseLikelihood(s, e.observation))
		}
	case f.observer != nil:
		for i := range particles {
			if next, _, done := f.sim.Move(particles[i], e.action, &f.rand); !done || keepTerminal {
				f.pool.add(next, f.observer.Likelihood(e.action, next, e.observation))
			} else {
				ended++
			}
		}
	default:
		want := f.sim.Coarsen(e.observation)
		for _, s := range particles {
			if next, o, _, done := f.sim.Step(s, e.action, &f.rand); done && !keepTerminal {
				ended++
			} else if f.sim.Coarsen(o) == want {
				f.pool.add(next, 1)
			}
		}
	}
	return ended
}

// resample fills particles from the pool, and jitters the copies.
func (f *Filter[S, A, O]) resample(particles []S) {
	drawn, states := f.pool.draw(&f.rand), f.pool.states
	for k, i := range drawn {
		particles[k] = states[i]
	}
	for k := 1; f.jitterer != nil && k < len(drawn); k++ {
		if drawn[k] == drawn[k-1] {
			particles[k] = f.jitterer.Jitter(particles[k], &f.rand)
		}
	}
}
