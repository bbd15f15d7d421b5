// Package listing tabulates a simulator: state by state if its states can be
// listed, or else by cells of similar states.
package listing

import (
	"context"
	"errors"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

const (
	// The largest table, which keeps a preparation within 2 GB.
	mostStates   = 1 << 18
	mostRows     = 1 << 22
	mostOutcomes = 1 << 24

	// The samples of a row, or of the start, past which no plan would change.
	mostSamples = 1 << 16
	mostStarts  = 1 << 20

	// rareOutcome is the chance of what was never sampled, below which a sample is complete.
	rareOutcome = 1e-3
	// mostUnlisted is the share of the survey's states that a listing may lack.
	mostUnlisted = 0.05

	// fewActions is how many of a pool of actions a table has.
	fewActions = 16
	// sensedStarts is how many beliefs stand for those after a first reading.
	sensedStarts = 64
	// batchSize is large enough for a vectorised model, and small enough for the processor's cache.
	batchSize = 4096
)

// ErrTooMany is the error for a model that no table of the kind can hold.
var ErrTooMany = errors.New("too many states or readings for a table")

// Listing is a table, and how the model's states map to its own. It is plain data.
type Listing struct {
	Table *table.Table
	// Keys has each state's fingerprint, if states are listed. A state stands once
	// for each reading, if readings also depend on the state before a step.
	Keys []uint64
	// Origins says how each of those was found.
	Origins []Origin
	// Complete is whether the states are listed, and a step that the table lacks is rare.
	// Only then can a filter go by the table, which rules such a step out.
	Complete bool
	// Cells divides the states, if they are not listed.
	Cells Tree
}

// Origin is a state and an action that lead to a listed state.
type Origin struct{ State, Action int32 }

// Values of [Origin.State] that are no state.
const (
	fromStart = -1
	padding   = -2
)

// lister builds a table. A row stands for the states in members: one listed
// state, or a sample of a cell's.
type lister[S, A, O any] struct {
	*probe.Stepper[S, A, O]
	ctx      context.Context
	progress func()
	rand     reckon.Rand
	strata   *probe.Strata
	budget   probe.Work
	actions  []A

	// key tells which row a state belongs to.
	key func(S) uint64
	// most is the limit on the rows of an action.
	most    int
	index   map[uint64]int32
	keys    []uint64
	origins []Origin
	members [][]S

	starts   []float32 // counts, by state
	rows     [][]row   // by action, then by state
	outcomes int
}

// Config says how to list.
type Config struct {
	// Effort scales the work; 1 is a few seconds.
	Effort   float64
	Rand     reckon.Rand
	Progress func()
}

func newLister[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], c Config) *lister[S, A, O] {
	// A slow model gains the most from a table, which spares it all later work.
	const usualSteps = 4e6
	budget := c.Effort * min(max(usualSteps*p.StepCost, 3*probe.Second), 20*probe.Second)
	l := &lister[S, A, O]{
		Stepper: p.NewStepper(p.Model), ctx: ctx, progress: c.Progress, rand: c.Rand, strata: probe.NewStrata(c.Rand.Fork(0)),
		budget: budget, actions: Actions(p), index: map[uint64]int32{},
	}
	l.rows = make([][]row, len(l.actions))
	l.most = min(mostStates, int(min(mostRows, budget/(2*p.StepCost)))/len(l.actions))
	return l
}

// Actions returns those of a model's tables.
func Actions[S, A, O any](p *probe.Probe[S, A, O]) []A { return p.Few(fewActions) }

// States lists the states that a model can reach, or returns [ErrTooMany].
func States[S, A, O any](ctx context.Context, p *probe.Probe[S, A, O], c Config) (*Listing, error) {
	if p.Sampled && len(p.Actions) > fewActions {
		return nil, ErrTooMany
	}
	l := newLister(ctx, p, c)
	l.key = p.StateKey
	t, err := l.tabulate(true)
	if err != nil {
		return nil, err
	}
	listing := &Listing{Table: t, Keys: l.keys, Origins: l.origins, Complete: l.missingMass() <= rareOutcome}
	if len(l.keys) == len(l.index) {
		listing.arrange()
	}
	return listing, nil
}

func (l *lister[S, A, O]) tabulate(listed bool) (*table.Table, error) {
	if !l.HasLikelihood && l.EndlessReadings {
		return nil, ErrTooMany
	}
	if err := l.sampleStarts(); err != nil {
		return nil, err
	}
	if err := l.sampleRows(listed); err != nil {
		return nil, err
	}
	if listed && l.unlistedShare() > mostUnlisted {
		return nil, ErrTooMany
	}
	if listed && !l.HasLikelihood && l.readingsDependOnThePast() {
		if err := l.splitByReading(); err != nil {
			return nil, err
		}
	}
	t := &table.Table{Discount: l.Discount, States: len(l.keys), Block: len(l.keys)}
	l.fillStart(t)
	l.fillTransitions(t)
	if !l.HasLikelihood {
		l.countReadings(t)
	} else if err := l.weighReadings(t, listed); err != nil {
		return nil, err
	}
	t.Classify()
	return t, l.err()
}

func (l *lister[S, A, O]) err() error {
	l.progress()
	if err := reckon.Err(l.Own); err != nil {
		return err
	}
	if len(l.keys) > l.most || l.outcomes > mostOutcomes || l.Work > 4*l.budget {
		return ErrTooMany
	}
	return l.ctx.Err()
}

// unlistedShare returns the share of the survey's states that have no row. Since rows
// share their few streams, a listing can come to an end long before the states do.
func (l *lister[S, A, O]) unlistedShare() float64 {
	unlisted := 0
	for _, s := range l.States {
		if _, known := l.index[l.key(s)]; !known {
			unlisted++
		}
	}
	return float64(unlisted) / float64(len(l.States))
}

// find returns the row of a state, which it adds if that is new.
func (l *lister[S, A, O]) find(s S, key uint64, origin Origin) int32 {
	i, known := l.index[key]
	if !known {
		i = int32(len(l.keys))
		l.index[key] = i
		l.keys = append(l.keys, key)
		l.origins = append(l.origins, origin)
		l.members = append(l.members, []S{s})
	}
	return i
}

// sampleStarts draws start states until each has been seen many times.
func (l *lister[S, A, O]) sampleStarts() error {
	const often = 256
	states, streams := make([]S, batchSize), make([]reckon.Rand, batchSize)
	known := len(l.keys)
	for drawn := 0; drawn < mostStarts; drawn += batchSize {
		if drawn > 0 && (drawn >= max(mostSamples, often*len(l.starts)) || l.Work > l.budget/8) {
			break
		}
		for i := range streams {
			streams[i] = l.strata.At(drawn + i)
		}
		l.InitialEach(states, streams)
		for _, s := range states {
			i := l.find(s, l.key(s), Origin{State: fromStart})
			l.starts = append(l.starts, make([]float32, len(l.keys)-len(l.starts))...)
			l.starts[i]++
		}
		if drawn == 0 && len(l.keys)-known == batchSize {
			return ErrTooMany // none came twice
		}
		if err := l.err(); err != nil {
			return err
		}
	}
	return nil
}

// fillStart also samples the beliefs that a reading before the first move leaves.
func (l *lister[S, A, O]) fillStart(t *table.Table) {
	var prior table.Belief
	for s, count := range l.starts {
		prior.Add(int32(s), count)
	}
	table.Normalise(&prior, 0)
	t.Start.AddRow(&prior)
	sensor, senses := reckon.Optional[reckon.Sensor[S, O]](l.Own)
	if !senses {
		return
	}
	r := l.rand.Fork(1)
	seen := map[uint64]bool{}
	for range int(min(sensedStarts, l.budget/(l.WeighCost*probe.Work(8*len(prior.States))))) {
		o := sensor.Sense(l.Own.Initial(&r), &r)
		if seen[l.ReadingKey(o)] {
			continue
		}
		seen[l.ReadingKey(o)] = true
		posterior := table.Belief{States: slices.Clone(prior.States), Weights: slices.Clone(prior.Weights)}
		for k, s := range posterior.States {
			posterior.Weights[k] *= float32(sensor.SenseLikelihood(l.members[s][0], o))
		}
		if table.Normalise(&posterior, 0) && !slices.Equal(posterior.Weights, prior.Weights) {
			t.Start.AddRow(&posterior)
		}
	}
}

// arrange puts the states into blocks.
func (l *Listing) arrange() {
	old := l.Table.Arrange()
	renumbered := make([]int32, len(l.Keys))
	keys, origins := make([]uint64, len(old)), slices.Repeat([]Origin{{State: padding}}, len(old))
	for s, was := range old {
		if was >= 0 {
			renumbered[was] = int32(s)
			keys[s] = l.Keys[was]
			origins[s] = l.Origins[was]
		}
	}
	for s, origin := range origins {
		if origin.State >= 0 {
			origins[s].State = renumbered[origin.State]
		}
	}
	l.Keys = keys
	l.Origins = origins
}
