package auto

import (
	"context"
	"math"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/plan/auto/internal/listing"
	"github.com/reckon/reckon/plan/auto/internal/probe"
	"github.com/reckon/reckon/plan/auto/internal/table"
)

// widestLookahead is the most states of a belief that an agent looks ahead from.
const widestLookahead = 4096

// tables joins a table to the model's own states, actions and readings.
type tables[S, A, O any] struct {
	*table.Table
	probe   *probe.Probe[S, A, O]
	listing *listing.Listing
	vectors *table.Vectors
	actions []A
	// states and stateIndex are set if the states are listed.
	states       []S
	stateIndex   map[uint64]int32
	actionIndex  map[uint64]int
	readingIndex []map[uint64]int32 // for each sensor
	readingKey   func(O) uint64
	numbers      sync.Pool // of *[]float64
}

func newTables[S, A, O any](p *probe.Probe[S, A, O], o *outcome, seed reckon.Rand) (t *tables[S, A, O], err error) {
	stepper := p.NewStepper(p.Model)
	t = &tables[S, A, O]{
		Table: o.Listing.Table, probe: p, listing: o.Listing, actions: listing.Actions(p),
		actionIndex: map[uint64]int{}, readingKey: stepper.ReadingKey,
	}
	t.numbers.New = func() any { return new([]float64) }
	t.vectors = table.NewVectors(t.Table, o.Solution.Vectors)
	for i, a := range t.actions {
		t.actionIndex[p.ActionKey(a)] = i
	}
	for _, sensor := range t.Sensors {
		index := make(map[uint64]int32, len(sensor.Keys))
		for i, key := range sensor.Keys {
			index[key] = int32(i)
		}
		t.readingIndex = append(t.readingIndex, index)
	}
	if o.Chosen == States {
		t.stateIndex = o.Listing.Index()
		t.states, err = listing.Restore(o.Listing, stepper, seed)
	}
	return t, err
}

// find returns the table's state for the model's, which a listing may have missed.
func (t *tables[S, A, O]) find(s *S, numbers *[]float64) (state int32, found bool) {
	if t.stateIndex != nil {
		state, found = t.stateIndex[t.probe.StateKey(*s)]
		return state, found
	}
	*numbers = t.probe.StateSpace.Numbers((*numbers)[:0], s)
	return t.listing.Cells.Cell(*numbers), true
}

// state is find for any thread, with -1 for a state that was missed.
func (t *tables[S, A, O]) state(s S) int {
	numbers := t.numbers.Get().(*[]float64)
	defer t.numbers.Put(numbers)
	if state, found := t.find(&s, numbers); found {
		return int(state)
	}
	return -1
}

// tablePlanner looks one step ahead onto a table's alpha vectors.
type tablePlanner[S, A, O any] struct {
	*tables[S, A, O]
	lookahead *table.Lookahead
	sum       *table.Sum

	whole, belief table.Belief
	scratch       []float64
	values        []reckon.ActionValue[A]
}

func newTablePlanner[S, A, O any](t *tables[S, A, O], probes int) *tablePlanner[S, A, O] {
	return &tablePlanner[S, A, O]{tables: t, lookahead: table.NewLookahead(t.Table, t.vectors, probes), sum: table.NewSum(t.States)}
}

func (p *tablePlanner[S, A, O]) LastWork() probe.Work { return p.lookahead.Work }

// project sets p.belief to a distribution, over the table's states.
func (p *tablePlanner[S, A, O]) project(d reckon.Distribution[S], r *reckon.Rand) {
	const negligible = 1e-7
	for i := range d.States {
		if state, found := p.find(&d.States[i], &p.scratch); found {
			p.sum.Add(state, float32(d.P(i)))
		}
	}
	p.sum.Take(&p.whole)
	table.Normalise(&p.whole, negligible)
	table.Thin(&p.belief, &p.whole, widestLookahead, r)
}

// Plan implements [reckon.Planner].
func (p *tablePlanner[S, A, O]) Plan(_ context.Context, d reckon.Decision[S, A]) reckon.Choice[A] {
	p.lookahead.Work = 0
	p.project(d.Belief, &d.Rand)
	open := d.Open
	if len(open) == 0 {
		open = p.actions
	}
	choice, best := reckon.Choice[A]{Action: open[0], Values: p.values[:0]}, math.Inf(-1)
	for _, action := range open {
		a, known := p.actionIndex[p.probe.ActionKey(action)]
		if !known {
			continue
		}
		value := p.lookahead.Value(&p.belief, a, &d.Rand)
		choice.Values = append(choice.Values, reckon.ActionValue[A]{Action: action, Value: value})
		if value > best {
			choice.Action = action
			best = value
		}
	}
	p.values = choice.Values
	return choice
}
