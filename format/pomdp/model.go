package pomdp

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// builder turns the rules into a model.
type builder struct {
	*parser
	// A twin is a copy of a state for one way into it, which an OO rule gives
	// observations of its own. Twins are numbered after the file's states.
	twinOf map[way]int
	*payments
	// work counts the rewards that were looked up by observation.
	work    atomic.Int64
	buffers sync.Pool
}

type way struct{ action, from, to int32 }

// mostWork bounds the time that wildcards can ask for, to some seconds.
func mostWork() int64 { return 4 * int64(source.MaxRows) }

func (p *parser) model() (*tabular.Model, error) {
	b := &builder{
		parser: p, twinOf: map[way]int{}, buffers: sync.Pool{New: func() any { return new([]cell) }},
		payments: &payments{rewardRules: p.rewards, negated: p.costs, firstTwin: p.states.Len},
	}
	for _, t := range []*rows{&p.transitions, &p.sightings} {
		t.index()
		if t.work(p.actions.Len, p.states.Len) > float64(mostWork()) {
			p.Fail(int(t.rules[0].line), "with their wildcards, the rules set more than the limit of %d cells", mostWork())
		}
	}
	spec := tabular.Spec{
		States: b.addTwins(), Actions: p.actions.Set, Observations: p.observations.Set,
		Discount: p.discount, Costs: p.costs, FindTerminal: true,
		Start:      func(o *tabular.Outcomes) { add(o, b.starts) },
		Transition: b.transition,
		Observation: func(a, next int, o *tabular.Outcomes) {
			add(o, func(yield func(int32, float64) bool) { b.observationRow(int32(a), next, yield) })
		},
	}
	if p.mdp {
		spec.Visible = spec.States
	}
	if p.rewards.dependsOnObservation() {
		spec.ObservationReward = b.forObservation
	} else if p.rewards.dependsOnNext() {
		spec.TransitionReward = b.forTransition
	}
	m, err := tabular.New(spec)
	if b.work.Load() > mostWork() {
		p.Fail(p.Line, "the rewards depend on more than the limit of %d pairs of transition and observation", mostWork())
	}
	if errors.Is(err, memory.ErrFull) {
		return nil, fmt.Errorf("%s: %w", p.File, err)
	}
	if err != nil {
		return nil, p.Errorf(b.lineOf(err), "%w", err)
	}
	return m, nil
}

func add(o *tabular.Outcomes, row iter.Seq2[int32, float64]) {
	for i, p := range row {
		o.Add(int(i), p)
	}
}

// lineOf returns the line that is most to blame for an error of the model.
func (b *builder) lineOf(err error) int {
	row, ok := errors.AsType[*sparse.RowError](err)
	if !ok {
		return b.lines["states"]
	}
	a, s := int32(row.Action), b.original(row.State)
	var last origin
	switch row.Table {
	case sparse.StartTable:
		return b.lines["start"]
	case sparse.TransitionTable:
		last = b.transitions.last(a, s)
	case sparse.ObservationTable:
		last = b.sightings.last(a, s)
	case sparse.RewardTable:
		last = b.rewards.at([4]int32{a, s, all, all}).origin
	}
	return cmp.Or(int(last.line), b.Line) // what is missing belongs at the end
}

func (b *builder) starts(yield func(int32, float64) bool) {
	if b.start == nil {
		b.expand(nil, cell{column: all, value: 1 / float64(b.states.Len)}, nil, 0, b.states.Len, yield)
	}
	for _, c := range b.start {
		if !yield(c.column, c.value) {
			return
		}
	}
}

// row yields the cells of a row that are not 0.
func (b *builder) row(t *rows, a, s int32, columns int, yield func(int32, float64) bool) {
	buf := b.buffers.Get().(*[]cell)
	defer b.buffers.Put(buf)
	var whole cell
	whole, *buf = t.row(a, s, *buf)
	b.expand(t, whole, *buf, s, columns, yield)
}

// expand yields the cells of row s: those that later rules set, and the rest from
// the rule for the whole row.
func (b *builder) expand(t *rows, whole cell, later []cell, s int32, columns int, yield func(int32, float64) bool) {
	for _, c := range later {
		if c.value != 0 && !yield(c.column, c.value) {
			return
		}
	}
	unlessLater := func(column int32, p float64) bool {
		if len(later) == 0 {
			return yield(column, p)
		}
		_, found := slices.BinarySearchFunc(later, column, func(c cell, column int32) int {
			return cmp.Compare(c.column, column)
		})
		return found || yield(column, p)
	}
	switch {
	case whole.column == diagonal:
		unlessLater(s, 1)
	case whole.column == restart:
		b.starts(unlessLater)
	case whole.column == listed:
		list := t.lists[whole.list]
		for k, p := range list.P {
			if !unlessLater(list.Index[k], p) {
				return
			}
		}
	case whole.value != 0:
		for column := range int32(columns) {
			if !unlessLater(column, whole.value) {
				return
			}
		}
	}
}

func (b *builder) successors(a, s int32) iter.Seq2[int32, float64] {
	return func(yield func(int32, float64) bool) { b.row(&b.transitions, a, s, b.states.Len, yield) }
}

func (b *builder) transition(state, action int, outcomes *tabular.Outcomes) float64 {
	a, s := int32(action), b.original(state)
	var reward expectation
	for to, p := range b.successors(a, s) {
		next, twin := b.twinOf[way{a, s, to}]
		if !twin {
			next = int(to)
		}
		outcomes.Add(next, p)
		if b.rewards.dependsOnNext() {
			reward.add(p, b.reward(state, action, next))
		}
	}
	if reward.total == 0 {
		return b.pay([4]int32{a, s, all, all})
	}
	return reward.value()
}

// reward returns the expected reward of one transition.
func (b *builder) reward(s, a, next int) float64 {
	if !b.rewards.dependsOnObservation() || b.work.Load() > mostWork() {
		return b.forTransition(s, a, next)
	}
	var reward expectation
	var work int64
	b.observationRow(int32(a), next, func(o int32, p float64) bool {
		reward.add(p, b.forObservation(s, a, next, int(o)))
		work++
		return true
	})
	b.work.Add(work)
	return reward.value()
}

func (b *builder) observationRow(a int32, next int, yield func(int32, float64) bool) {
	to := b.original(next)
	switch {
	case b.mdp:
		yield(0, 1)
	case next < b.states.Len:
		b.row(&b.sightings, a, to, b.observations.Len, yield)
	default:
		// A twin's row is its original's, but for the cells that an OO rule set later.
		w := b.twins[next-b.states.Len]
		whole, later := b.sightings.row(w.action, to, nil)
		for o := range int32(b.observations.Len) {
			c := b.sightings.at(whole, to, o)
			if i := slices.IndexFunc(later, func(c cell) bool { return c.column == o }); i >= 0 {
				c = later[i]
			}
			if sourced := b.sourced.at([4]int32{w.action, w.from, to, o}); sourced.rule > c.rule {
				c = sourced
			}
			yield(o, c.value)
		}
	}
}

// addTwins makes a twin for each transition that an OO rule covers, and
// returns all the states.
func (b *builder) addTwins() tabular.Set {
	if len(b.sourced.values) == 0 {
		return b.states.Set
	}
	var covered cells
	for key, c := range b.sourced.values {
		key[observationSlot] = all
		if c.rule > covered.values[key].rule {
			covered.set(key, c.origin, 0)
		}
	}
	// A twin has a dense row of observations for each action, and a map finds it,
	// so both limits are far below those of plain states.
	mostTwins := source.MaxRows / 64 / b.actions.Len / b.observations.Len
	mostWays := mostWork() / 16
	for a := range int32(b.actions.Len) {
		for s := range int32(b.states.Len) {
			for to := range b.successors(a, s) {
				c := covered.at([4]int32{a, s, to, all})
				if c.rule > 0 {
					b.twinOf[way{a, s, to}] = b.states.Len + len(b.twins)
					b.twins = append(b.twins, way{a, s, to})
				}
				if b.work.Add(1) > mostWays || len(b.twins) > mostTwins {
					b.Fail(cmp.Or(int(c.line), b.Line),
						"the model is past the limit of size for OO rules; write it with O rules")
				}
			}
		}
	}
	names := make([]string, b.states.Len, b.states.Len+len(b.twins))
	for s := range names {
		names[s] = b.states.Name(s)
	}
	for _, w := range b.twins {
		names = append(names, names[w.to]+"-by-"+b.actions.Name(int(w.action))+"-from-"+names[w.from])
	}
	return tabular.Named(names...)
}
