package listing

import (
	"cmp"
	"errors"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// Index returns the first listed state with each fingerprint.
func (l *Listing) Index() map[uint64]int32 {
	index := make(map[uint64]int32, len(l.Keys))
	for s, key := range l.Keys {
		if _, known := index[key]; !known && l.Origins[s].State != padding {
			index[key] = int32(s)
		}
	}
	return index
}

// Restore finds the listed states again, by taking the steps that found them. A
// state can be neither stored nor, in an [reckon.Exclusive] model, shared. The
// seed is the one that they were listed with.
func Restore[S, A, O any](l *Listing, s *probe.Stepper[S, A, O], seed reckon.Rand) ([]S, error) {
	r := restorer[S, A, O]{
		Stepper: s, listing: l, index: l.Index(), strata: probe.NewStrata(seed.Fork(0)),
		states: make([]S, len(l.Keys)), found: make([]bool, len(l.Keys)), successors: map[int32][]int32{},
	}
	for _, i := range r.index {
		r.missing++
		if l.Origins[i].State == fromStart {
			r.missingStarts++
		}
	}
	for i, origin := range l.Origins {
		if origin.State >= 0 && r.index[l.Keys[i]] == int32(i) {
			r.successors[origin.State] = append(r.successors[origin.State], int32(i))
		}
	}
	r.findStarts()
	for len(r.searches) > 0 && reckon.Err(s.Own) == nil {
		r.step()
	}
	if r.missing > 0 {
		return nil, cmp.Or(reckon.Err(s.Own), errUnrepeatable)
	}
	for i, key := range l.Keys {
		r.states[i] = r.states[r.index[key]] // which gives padding some state too
	}
	return r.states, nil
}

var errUnrepeatable = errors.New("the model did not give the same states again: take all its randomness from the generator that it is given")

// mostTries is far beyond the samples of a row, since a vectorised model need not
// repeat a step in another batch.
const mostTries = 16 * mostSamples

type restorer[S, A, O any] struct {
	*probe.Stepper[S, A, O]
	listing *Listing
	index   map[uint64]int32
	strata  *probe.Strata

	states                 []S
	found                  []bool
	missing, missingStarts int
	successors             map[int32][]int32
	// searches has the missing states whose origins have been found.
	searches []search
}

type search struct{ state, tries int32 }

func (r *restorer[S, A, O]) take(s S) {
	i, listed := r.index[r.StateKey(s)]
	if !listed || r.found[i] {
		return
	}
	r.states[i] = s
	r.found[i] = true
	r.missing--
	if r.listing.Origins[i].State == fromStart {
		r.missingStarts--
	}
	for _, next := range r.successors[i] {
		r.searches = append(r.searches, search{state: next})
	}
}

func (r *restorer[S, A, O]) findStarts() {
	states, streams := make([]S, batchSize), make([]reckon.Rand, batchSize)
	for drawn := 0; r.missingStarts > 0 && drawn < mostStarts && reckon.Err(r.Own) == nil; drawn += batchSize {
		for i := range streams {
			streams[i] = r.strata.At(drawn + i)
		}
		r.InitialEach(states, streams)
		for _, s := range states {
			r.take(s)
		}
	}
}

// step doubles the tries of each search.
func (r *restorer[S, A, O]) step() {
	var states []S
	var actions []A
	var streams []reckon.Rand
	searches, all := r.searches, Actions(r.Probe)
	r.searches = nil
	for _, s := range searches {
		if r.found[s.state] || s.tries >= mostTries {
			continue
		}
		origin := r.listing.Origins[s.state]
		for range min(max(1, s.tries), int32(1+mostStarts/len(searches))) {
			states = append(states, r.states[origin.State])
			actions = append(actions, all[origin.Action])
			streams = append(streams, r.strata.At(int(s.tries)))
			s.tries++
		}
		r.searches = append(r.searches, s)
	}
	b := r.StepEach(states, actions, streams, !r.HasLikelihood)
	for i, next := range b.Next {
		if !b.Done[i] {
			r.take(next)
		}
	}
}

// Listed returns the states that are not padding.
func (l *Listing) Listed() (states []int32) {
	for s, origin := range l.Origins {
		if origin.State != padding {
			states = append(states, int32(s))
		}
	}
	return states
}
