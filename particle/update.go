package particle

import (
	"math"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// Updater takes sets of particles through a model, in batches. Its methods leave
// their source as it is, so one belief can have many successors. It holds scratch
// memory, so each thread needs its own.
type Updater[S, A, O any] struct {
	sim        sim.Sim[S, A, O]
	batch      sim.Batch[S, A, O]
	vectorised sim.Advance[S, A, O] // or nil
	logs       []float64
	seen       [1]O
}

// NewUpdater returns an updater for m.
func NewUpdater[S, A, O any](m reckon.Model[S, A, O]) *Updater[S, A, O] {
	u := &Updater[S, A, O]{sim: sim.New(m, nil)}
	u.vectorised = u.sim.NewAdvance()
	return u
}

// Propagate takes a in each state of src, and returns the mean reward. It makes dst
// the states in which the episode goes on, so their weights sum to the chance of that.
func (u *Updater[S, A, O]) Propagate(dst *Set[S], src reckon.Distribution[S], a A, r *reckon.Rand) (reward float64) {
	u.batch.Load(src.States, a, false)
	u.sim.StepBatchFrom(&u.batch, r)
	dst.Clear()
	for i, next := range u.batch.Next {
		reward += src.P(i) * u.batch.Rewards[i]
		if !u.batch.Done[i] {
			dst.add(next, src.P(i))
		}
	}
	return reward
}

// Reweight makes dst the states of src, to which a has led, weighted by how well
// they explain o. It returns the log-likelihood of o under src; if that is -Inf, dst
// is empty. The model must have a likelihood, and src is not dst's own Distribution.
func (u *Updater[S, A, O]) Reweight(dst *Set[S], src reckon.Distribution[S], a A, o O) (logEvidence float64) {
	dst.Clear()
	u.weigh(dst, src, a, o)
	if src.Weights == nil {
		return dst.LogTotal() - math.Log(float64(len(src.States)))
	}
	return dst.LogTotal() - math.Log(src.Total)
}

// weigh adds to dst each state of src, with its weight, or 1, times the likelihood of o.
func (u *Updater[S, A, O]) weigh(dst *Set[S], src reckon.Distribution[S], a A, o O) {
	if observer := u.sim.Linear(); observer != nil {
		for i := range src.States {
			weight := observer.Likelihood(a, src.States[i], o)
			if src.Weights != nil {
				weight *= src.Weights[i]
			}
			dst.add(src.States[i], weight)
		}
		return
	}
	u.logs = search.Sized(u.logs, len(src.States))
	u.seen[0] = o
	u.sim.LogLikelihoods(u.logs, a, src.States, u.seen[:])
	for i, logWeight := range u.logs {
		if src.Weights != nil {
			logWeight += math.Log(src.Weights[i])
		}
		dst.AddLog(src.States[i], logWeight)
	}
}

// advance takes a in each of states, and adds to dst those that then explain o. It
// returns how many it dropped because they ended the episode.
func (u *Updater[S, A, O]) advance(dst *Set[S], states []S, a A, o O, keepTerminal bool, r *reckon.Rand) (ended int) {
	if u.vectorised != nil && !keepTerminal {
		next, weights := dst.reserve(len(states))
		kept, ended := u.vectorised(next, weights, states, a, o, r)
		dst.extend(kept)
		return ended
	}
	if observer := u.sim.Linear(); observer != nil && u.sim.Batcher == nil {
		// One pass is a sixth faster than a batch, where a step takes only nanoseconds.
		for i := range states {
			next, _, done := u.sim.Move(states[i], a, r)
			if done && !keepTerminal {
				ended++
			} else {
				dst.add(next, observer.Likelihood(a, next, o))
			}
		}
		return ended
	}
	b := &u.batch
	b.Load(states, a, !u.sim.Weighs())
	u.sim.StepBatchFrom(b, r)
	kept := 0
	for i, done := range b.Done {
		if done && !keepTerminal {
			continue
		}
		if kept < i {
			b.Next[kept] = b.Next[i]
			if len(b.Observations) > 0 {
				b.Observations[kept] = b.Observations[i]
			}
		}
		kept++
	}
	if u.sim.Weighs() {
		u.weigh(dst, reckon.Distribution[S]{States: b.Next[:kept]}, a, o)
		return len(states) - kept
	}
	want := u.sim.Class(o)
	for i, next := range b.Next[:kept] {
		if u.sim.Class(b.Observations[i]) == want {
			dst.add(next, 1)
		}
	}
	return len(states) - kept
}
