package auto

import (
	"fmt"
	"slices"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/plan/auto/internal/listing"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

// forgotten is the probability below which an exact belief drops a state.
const forgotten = 1e-12

// exactBelief is a Bayes filter over listed states. It calls the model only for a
// reading that the table lacks, and for one before the first move.
type exactBelief[S, A, O any] struct {
	*tables[S, A, O]
	stepper *probe.Stepper[S, A, O]
	// own has the listed states as the thread's copy of the model knows them.
	own  func() ([]S, error)
	sum  *table.Sum
	rand reckon.Rand

	belief, next table.Belief
	distribution reckon.Distribution[S]
	scratch      []S
	likelihoods  []float64
}

func newExactBelief[S, A, O any](t *tables[S, A, O], m reckon.Model[S, A, O], seed reckon.Rand) *exactBelief[S, A, O] {
	b := &exactBelief[S, A, O]{tables: t, stepper: t.probe.NewStepper(m), sum: table.NewSum(t.States)}
	b.own = func() ([]S, error) { return t.states, nil }
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](m); exclusive {
		b.own = sync.OnceValues(func() ([]S, error) { return listing.Restore(t.listing, b.stepper, seed) })
	}
	return b
}

// Err implements [reckon.Fallible].
func (b *exactBelief[S, A, O]) Err() error { return reckon.Err(b.stepper.Own) }

// Reset implements [reckon.Belief].
func (b *exactBelief[S, A, O]) Reset(r reckon.Rand) {
	b.rand = r
	states, p := b.Start.Row(0)
	b.next.States = append(b.next.States[:0], states...)
	b.next.Weights = append(b.next.Weights[:0], p...)
	b.accept()
}

// accept makes b.next the belief, and reports whether any state is left in it.
func (b *exactBelief[S, A, O]) accept() bool {
	if !table.Normalise(&b.next, forgotten) {
		return false
	}
	b.belief, b.next = b.next, b.belief
	d := reckon.Distribution[S]{States: b.distribution.States[:0], Weights: b.distribution.Weights[:0]}
	for k, s := range b.belief.States {
		d.States = append(d.States, b.states[s])
		d.Weights = append(d.Weights, float64(b.belief.Weights[k]))
		d.Total += d.Weights[k]
	}
	b.distribution = d
	return true
}

// Distribution implements [reckon.Belief].
func (b *exactBelief[S, A, O]) Distribution() reckon.Distribution[S] { return b.distribution }

// Sense implements [reckon.Belief].
func (b *exactBelief[S, A, O]) Sense(o O) (recovered bool, err error) {
	sensor, senses := reckon.Optional[reckon.Sensor[S, O]](b.stepper.Own)
	if !senses {
		return false, sim.Missing(b.stepper.Own, "Sense, to give a reading before the first move")
	}
	table.Thin(&b.next, &b.belief, b.States, nil)
	return b.absorb(func() error {
		return b.weighByModel(func(states []S) {
			for i, s := range states {
				b.likelihoods[i] = sensor.SenseLikelihood(s, o)
			}
		})
	})
}

// Update implements [reckon.Belief].
func (b *exactBelief[S, A, O]) Update(action A, o O) (recovered bool, err error) {
	a, known := b.actionIndex[b.probe.ActionKey(action)]
	if !known {
		return false, fmt.Errorf("%+v is not one of the model's actions", action)
	}
	b.sum.AddProduct(&b.belief, &b.Transitions[a])
	b.sum.Take(&b.next)
	reading, listed := b.readingIndex[b.SensorOf[a]][b.stepper.ReadingKey(o)]
	switch sensor := b.Sensor(a); {
	case listed && sensor.Complete:
		return b.absorb(func() error {
			sensor.Weigh(&b.next, reading)
			return nil
		})
	case b.probe.HasLikelihood:
		return b.absorb(func() error {
			var logScale [1]float64
			return b.weighByModel(func(states []S) { b.stepper.Weigh(b.likelihoods, logScale[:], action, states, []O{o}) })
		})
	default: // a reading so rare that the table knows nothing of it
		_, err := b.absorb(func() error { return nil })
		return true, err
	}
}

// absorb weighs b.next. If that leaves nothing, as after a transition too rare to
// have been sampled, it starts over from all states.
func (b *exactBelief[S, A, O]) absorb(weigh func() error) (recovered bool, err error) {
	if err := weigh(); err != nil || b.accept() {
		return false, err
	}
	b.next.Clear()
	for _, s := range b.listing.Listed() {
		b.next.Add(s, 1)
	}
	if err := weigh(); err != nil || b.accept() {
		return err == nil, err
	}
	return false, fmt.Errorf("%w: no state gives it", reckon.ErrImpossible)
}

// weighByModel multiplies b.next by what fill puts in b.likelihoods.
func (b *exactBelief[S, A, O]) weighByModel(fill func(states []S)) error {
	own, err := b.own()
	if err != nil || len(b.next.States) == 0 {
		return err
	}
	b.scratch = b.scratch[:0]
	for _, s := range b.next.States {
		b.scratch = append(b.scratch, own[s])
	}
	b.likelihoods = search.Sized(b.likelihoods, len(b.scratch))
	fill(b.scratch)
	peak := slices.Max(b.likelihoods)
	for k, likelihood := range b.likelihoods {
		b.next.Weights[k] *= float32(likelihood / peak)
	}
	return b.Err()
}

// Predict implements [reckon.Belief], by simulating a sample of the belief.
func (b *exactBelief[S, A, O]) Predict(a A) (likeliest O, p float64) {
	const draws = 4096
	own, err := b.own()
	if err != nil {
		return likeliest, 0
	}
	d := reckon.Distribution[S]{Weights: b.distribution.Weights, Total: b.distribution.Total}
	for _, s := range b.belief.States {
		d.States = append(d.States, own[s])
	}
	r, states := b.rand, make([]S, draws)
	d.Draw(states, &r)
	counts, most := map[uint64]int{}, 0
	for _, o := range b.stepper.Step(states, a, b.stepper.Streams(r, draws), true).Observations {
		key := b.stepper.ReadingKey(o)
		counts[key]++
		if counts[key] > most {
			likeliest, most = o, counts[key]
		}
	}
	return likeliest, float64(most) / draws
}
