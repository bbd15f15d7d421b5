package particle

import "github.com/reckon/reckon"

const (
	// Survivors are scarce when fewer than one particle in this many is one.
	scarce = 50
	// patience is how many draws are spent looking for survivors. It finds an
	// outcome of probability 1e-4 in all but one case in 10⁸.
	patience = 200_000
	// memory is the most events that a rebuilt belief is made to explain.
	memory = 64
)

func (f *Filter[S, A, O]) remember(e event[A, O]) {
	if len(f.history) == memory {
		f.history, f.whole = append(f.history[:0], f.history[1:]...), false
	}
	f.history = append(f.history, e)
}

// topUp tries the particles again while survivors are scarce, since chance or
// a little jitter may give the observation after all.
func (f *Filter[S, A, O]) topUp(e event[A, O]) {
	if len(f.history) == 0 && f.calibrated != nil {
		f.explore(e, f.sim.Initial)
	}
	f.persist(e, false, func(i int) S {
		if f.jitterer != nil {
			return f.jitterer.Jitter(f.particles[i], &f.rand)
		}
		return f.particles[i]
	})
}

// persist adds survivors of e to the pool, from states that draw supplies for
// each particle in turn, until they are not scarce or patience runs out.
func (f *Filter[S, A, O]) persist(e event[A, O], keepTerminal bool, draw func(i int) S) {
	n := len(f.particles)
	for draws := 0; draws < patience && len(f.pool.states) <= n/scarce; draws += n {
		for i := range n {
			f.spare[i] = draw(i)
		}
		f.weigh(f.spare, e, keepTerminal)
	}
}

// explore adds survivors of e to the pool from a wide distribution. A
// calibrated model's must also fit as well as usual, which few do.
func (f *Filter[S, A, O]) explore(e event[A, O], draw func(*reckon.Rand) S) {
	enough := func() bool { return len(f.pool.states) > len(f.particles)/scarce }
	if f.calibrated != nil {
		enough = func() bool { return f.pool.total > f.calibrated.Usual(e.observation)*float64(len(f.particles)) }
	}
	for f.pool.tried == 0 || f.pool.tried < patience && !enough() {
		f.fill(f.spare, draw)
		f.weigh(f.spare, e, false)
	}
}

// rebuild fills the pool with states that explain e, and reports whether it
// found any. It gives up one assumption after another: that the particles
// covered the truth, that the older events happened as told, that the last move
// did, and that the episode goes on.
func (f *Filter[S, A, O]) rebuild(e event[A, O]) bool {
	if f.whole {
		if _, ok := f.replay(f.sim.Initial, f.history, e); ok {
			return true
		}
	}
	for n := len(f.history) / 2; n > 0; n /= 2 {
		if _, ok := f.replay(f.scatter, f.history[len(f.history)-n:], e); ok {
			return true
		}
	}
	anywhere := func(int) S { return f.scatter(&f.rand) }
	if f.persist(e, false, anywhere); !f.pool.empty() {
		return true
	}
	if e.moved && f.observer != nil {
		for range patience {
			s := anywhere(0)
			if f.pool.add(s, f.observer.Likelihood(e.action, s, e.observation)); len(f.pool.states) == len(f.particles) {
				break
			}
		}
	}
	if f.pool.empty() {
		f.persist(e, true, func(i int) S { return f.particles[i] })
	}
	if f.pool.empty() {
		f.persist(e, true, anywhere)
	}
	return !f.pool.empty()
}

// replay filters fresh particles through past and then e. It returns the log of
// the events' likelihood, and whether any survive. They are left in the pool.
func (f *Filter[S, A, O]) replay(draw func(*reckon.Rand) S, past []event[A, O], e event[A, O]) (evidence float64, ok bool) {
	for i := 0; i <= len(past); i++ {
		next := e
		if i < len(past) {
			next = past[i]
		}
		if i == 0 {
			f.pool.clear()
			f.explore(next, draw)
		} else {
			f.resample(f.spare)
			f.pool.clear()
			f.weigh(f.spare, next, false)
		}
		if evidence += f.pool.evidence(); f.pool.empty() {
			return evidence, false
		}
	}
	return evidence, true
}

// scatter draws from all states. If the model cannot, it takes a random walk
// from the start, of 20 steps on average.
func (f *Filter[S, A, O]) scatter(r *reckon.Rand) S {
	if f.scatterer != nil {
		return f.scatterer.Scatter(r)
	}
	s := f.sim.Initial(r)
	for len(f.sim.Actions) > 0 && r.IntN(20) > 0 {
		open := f.sim.Open(s, &f.open)
		if next, _, done := f.sim.Move(s, open[r.IntN(len(open))], r); !done {
			s = next
		}
	}
	return s
}
