package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/cache"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/plan/auto/internal/fitted"
	"github.com/reckon/reckon/plan/auto/internal/listing"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

// How the work is shared out, at an effort of 1. The longest way through, by cells,
// a network and a race, comes to 100 s on one core and about half that on two. A second
// network, where nothing beats the blind policy, adds half as much again.
const (
	// Solving a table gets work in proportion to its states times its actions.
	workPerRow      = 2 * probe.Millisecond
	leastTableWork  = 5 * probe.Second
	mostTableWork   = 50 * probe.Second
	manyReadings    = 4 // times as much where readings are many, and backups dearer
	cellWork        = 12 * probe.Second
	stateValueWork  = 12 * probe.Second
	beliefValueWork = 72 * probe.Second
	raceWork        = 4 * probe.Second // for each method
	qmdpWork        = 1 * probe.Second

	// widestBlock is the most states in doubt at once for which a table gets enough
	// backups to need no rival.
	widestBlock = 1 << 14
	// mostCellAxes is the most numbers in a state for which cells are fine enough to try.
	mostCellAxes = 3
	mostEffort   = 1000
)

// The forks of the seed.
const (
	surveyStream = iota
	listingStream
	solvingStream
	learningStream
	racingStream
	relearningStream
)

// outcome is the result of a preparation, as plain data.
type outcome struct {
	Chosen Method
	// Blind is the best blind policy.
	Blind blindPolicy
	// Scores has the return of each method that raced.
	Scores []score

	// Misleading is whether acting on the values of states is no better than the blind policy.
	Misleading bool

	// These are set for a table.
	Listing  *listing.Listing
	Values   table.Values
	Solution table.Solution

	// These are set for a network: values of states that can be seen, and of beliefs.
	StateValue, BeliefValue *fitted.Learned
}

// preparation is a preparation under way.
type preparation[S, A, O any] struct {
	Config
	probe *probe.Probe[S, A, O]
	rand  reckon.Rand
}

func newPreparation[S, A, O any](m reckon.Model[S, A, O], c Config) (*preparation[S, A, O], error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.Effort = cmp.Or(c.Effort, 1)
	w := &preparation[S, A, O]{Config: c, rand: reckon.NewRand(c.Seed)}
	var err error
	w.probe, err = probe.New(m, w.rand.Fork(surveyStream), c.Threads)
	return w, err
}

// stage returns the function by which a stage reports progress.
func (w *preparation[S, A, O]) stage(name string) func() {
	if w.Progress == nil {
		return func() {}
	}
	return func() { w.Progress(name) }
}

// cached goes by the model's behaviour in the survey and by its contents, which hold
// the parameters that a survey might not meet. A model in another process may give
// a Digest of its source in their place.
func (w *preparation[S, A, O]) cached(ctx context.Context, kind string, prepare func(context.Context) (outcome, error)) (outcome, error) {
	p := w.probe
	var contents any
	if source, ok := p.Model.(interface{ Digest() string }); ok {
		contents = source.Digest()
	} else if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](p.Model); !exclusive {
		contents = fingerprint.For[reckon.Model[S, A, O]]()(p.Model)
	}
	key := cache.NewKey(kind, reflect.TypeOf(p.Model).String(), contents, p.Behaviour,
		p.Model.Discount(), p.StepCost, p.HasLikelihood, p.StateSpace.Axes, w.Effort, w.Method, w.Seed)
	return cache.Get(key, func() (outcome, error) {
		o, err := prepare(ctx)
		return o, cmp.Or(reckon.Err(p.Model), err, ctx.Err())
	})
}

func (w *preparation[S, A, O]) tries(m Method) bool { return w.Method == "" || w.Method == m }

// choose tries the methods from the most exact on, until one is good enough.
func (w *preparation[S, A, O]) choose(ctx context.Context) (outcome, error) {
	if !w.probe.HasLikelihood && w.probe.EndlessReadings {
		return outcome{}, fmt.Errorf("the readings of %T seldom repeat, so it needs the method Likelihood(a, next, o) float64", w.probe.Model)
	}
	race := w.newRace()
	t, err := w.tabulate(ctx, true)
	switch {
	case err != nil:
		return outcome{}, err
	case t.Chosen == States && (t.Listing.Table.Block <= widestBlock || t.Solution.Optimal || w.Method == States):
		t.Blind = race.blind
		return t, nil
	case t.Chosen != "":
		if err := race.enter(ctx, t); err != nil {
			return outcome{}, err
		}
		// A table that is solved, and whose value comes true, leaves a network nothing to find.
		if s := race.last(); t.Solution.Settled && math.Abs(s.Mean-t.Solution.Value) < 2*s.Error && s.Mean > race.blind.Mean+2*s.Error {
			return race.winner(), nil
		}
	}
	if w.tries(Network) && len(w.probe.StateSpace.Axes) > 0 {
		work := beliefValueWork
		if t.Chosen != "" {
			work -= cellWork + raceWork
		}
		if err := race.enterNetworks(ctx, work); err != nil {
			return outcome{}, err
		}
	}
	if len(race.entries) == 0 && w.Method != Blind {
		return outcome{}, w.noMethod()
	}
	return race.winner(), nil
}

func (w *preparation[S, A, O]) noMethod() error {
	if len(w.probe.StateSpace.Axes) > 0 || w.Method == States {
		return fmt.Errorf("the method %s does not suit %T: %w", w.Method, w.probe.Model, listing.ErrTooMany)
	}
	return fmt.Errorf("the states of %T are too many to list, and no numbers were found in them: "+
		"give it the method Features(dst []float64, s %v) []float64", w.probe.Model, reflect.TypeFor[S]())
}

// tabulate lists the states or else, where they have few axes, their cells. If it
// can do neither, nothing is Chosen.
func (w *preparation[S, A, O]) tabulate(ctx context.Context, solve bool) (o outcome, err error) {
	c := listing.Config{Effort: w.Effort, Rand: w.rand.Fork(listingStream), Progress: w.stage("listing the states")}
	err = listing.ErrTooMany
	if w.tries(States) {
		o.Chosen = States
		o.Listing, err = listing.States(ctx, w.probe, c)
	}
	if errors.Is(err, listing.ErrTooMany) && w.suitsCells() {
		o.Chosen = Cells
		o.Listing, err = listing.Cells(ctx, w.probe, c)
	}
	if errors.Is(err, listing.ErrTooMany) {
		return outcome{}, nil
	}
	if err != nil {
		return outcome{}, err
	}

	t := o.Listing.Table
	model, err := t.Tabular()
	if err != nil {
		return outcome{}, err
	}
	if o.Values, err = t.Values(ctx, model); err != nil || !solve {
		return o, err
	}
	work := max(workPerRow*probe.Work(t.States*len(t.Rewards)), leastTableWork)
	if t.Lossless {
		work = min(work, mostTableWork/2) // which also bounds SARSOP's memory
	} else {
		work = min(manyReadings*work, mostTableWork)
	}
	if w.Method == "" && (o.Chosen == Cells || t.Block > widestBlock) {
		work = cellWork
	}
	o.Solution, err = t.Solve(ctx, model, o.Values, table.Config{
		Work: w.Effort * work, Threads: w.Threads, Rand: w.rand.Fork(solvingStream), Progress: w.stage("solving the table"),
	})
	return o, err
}

// suitsCells reports whether states have no flags, and few enough axes.
func (w *preparation[S, A, O]) suitsCells() bool {
	space := w.probe.StateSpace
	n := len(space.Axes)
	return n > 0 && n == space.Dimension() && (w.Method == Cells || w.Method == "" && n <= mostCellAxes)
}
