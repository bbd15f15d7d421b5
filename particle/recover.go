package particle

import (
	"math"

	"github.com/reckon/reckon"
)

// This file finds states that explain an event when the particles do not. Its
// sources of states are functions that fill a slice as long as the particles.

func (f *Filter[S, A, O]) remember(e event[A, O]) {
	if len(f.history) == maxHistory {
		f.history = append(f.history[:0], f.history[1:]...)
		f.whole = false
	}
	f.history = append(f.history, e)
}

func (f *Filter[S, A, O]) survivorsAreScarce() bool {
	return f.survivors.Len() <= len(f.particles)/scarce
}

// topUp tries the particles again while survivors are scarce, since chance or
// a little jitter may give the observation after all.
func (f *Filter[S, A, O]) topUp(e event[A, O]) {
	if len(f.history) == 0 && f.calibrated != nil {
		f.explore(e, f.initial)
	}
	f.retry(e, false, f.jittered)
}

func (f *Filter[S, A, O]) jittered(dst []S) {
	copy(dst, f.particles)
	for i := 0; f.jitterer != nil && i < len(dst); i++ {
		dst[i] = f.jitterer.Jitter(dst[i], &f.rand)
	}
}

// retry adds survivors of e from a source, while they are scarce and draws are left.
func (f *Filter[S, A, O]) retry(e event[A, O], keepTerminal bool, source func([]S)) {
	for draws := 0; draws < maxDraws && f.survivorsAreScarce(); draws += len(f.spare) {
		source(f.spare)
		f.weigh(f.spare, e, keepTerminal)
	}
}

// explore adds survivors of e from a wide source. A calibrated model's must also
// fit as well as usual, which few do.
func (f *Filter[S, A, O]) explore(e event[A, O], source func([]S)) {
	enough := func() bool {
		if f.calibrated == nil {
			return !f.survivorsAreScarce()
		}
		return f.survivors.LogTotal() > math.Log(f.calibrated.Usual(e.observation)*float64(len(f.particles)))
	}
	for f.tried == 0 || f.tried < maxDraws && !enough() {
		source(f.spare)
		f.weigh(f.spare, e, false)
	}
}

// rebuild finds survivors of e, and reports whether there are any. It gives up one
// assumption after another: that the particles covered the truth, that the older
// events happened as told, that the last move did, and that the episode goes on.
func (f *Filter[S, A, O]) rebuild(e event[A, O]) bool {
	if f.whole {
		if _, ok := f.replay(f.initial, f.history, e); ok {
			return true
		}
	}
	for n := len(f.history) / 2; n > 0; n /= 2 {
		if _, ok := f.replay(f.scatter, f.history[len(f.history)-n:], e); ok {
			return true
		}
	}
	f.retry(e, false, f.scatter)
	if f.survivors.Len() == 0 && e.moved && f.sim.Weighs() {
		for draws := 0; draws < maxDraws && f.survivors.Len() < len(f.particles); draws += len(f.spare) {
			f.scatter(f.spare)
			f.updater.weigh(&f.survivors, reckon.Distribution[S]{States: f.spare}, e.action, e.observation)
		}
	}
	if f.survivors.Len() == 0 {
		f.retry(e, true, func(dst []S) { copy(dst, f.particles) })
	}
	if f.survivors.Len() == 0 {
		f.retry(e, true, f.scatter)
	}
	return f.survivors.Len() > 0
}

// replay filters particles from a source through past and then e, whose survivors
// it leaves. It returns the events' log-likelihood, and whether any survive.
func (f *Filter[S, A, O]) replay(source func([]S), past []event[A, O], e event[A, O]) (evidence float64, ok bool) {
	for i := 0; i <= len(past); i++ {
		next := e
		if i < len(past) {
			next = past[i]
		}
		if i == 0 {
			f.clearSurvivors()
			f.explore(next, source)
		} else {
			f.resample(f.spare)
			f.clearSurvivors()
			f.weigh(f.spare, next, false)
		}
		evidence += f.evidence()
		if f.survivors.Len() == 0 {
			return evidence, false
		}
	}
	return evidence, true
}

// scatter draws from all states. If the model cannot, it takes random walks from
// the start.
func (f *Filter[S, A, O]) scatter(dst []S) {
	if f.scatterer != nil {
		for i := range dst {
			dst[i] = f.scatterer.Scatter(&f.rand)
		}
		return
	}
	f.initial(dst)
	if len(f.sim.Actions) == 0 && f.sim.Sampler == nil {
		return
	}
	var none A
	b := &f.updater.batch
	for walking := dst; len(walking) > 0; {
		// The states are in no order, so those that stop may be the last ones.
		stopping := 0
		for range walking {
			if f.rand.IntN(scatterWalk) == 0 {
				stopping++
			}
		}
		walking = walking[:len(walking)-stopping]
		b.Load(walking, none, false)
		b.Actions = b.Actions[:0]
		for _, s := range walking {
			b.Actions = append(b.Actions, f.sim.RandomAction(s, &f.rand))
		}
		f.sim.StepBatchFrom(b, &f.rand)
		for i, done := range b.Done {
			if !done {
				walking[i] = b.Next[i]
			}
		}
	}
}
