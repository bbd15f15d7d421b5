package pomdpx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reckon/reckon/format/internal/source"
	"github.com/reckon/reckon/internal/memory"
	"github.com/reckon/reckon/internal/sparse"
	"github.com/reckon/reckon/tabular"
)

// space is the variables of one role, flattened: visible ones first, and the
// last changing fastest.
type space struct {
	tabular.Set
	variables []*variable
	// tables give their values, each after any that it depends on.
	tables []strided
}

type strided struct {
	*table
	slot, stride int
}

func (d *document) space(r role) space {
	s := space{variables: slices.Clone(d.byRole[r])}
	slices.SortStableFunc(s.variables, func(a, b *variable) int { return rank(a) - rank(b) })
	s.Set = product(s.variables)
	if s.Len > min(sparse.MaxLen, source.MaxRows) {
		d.Fail(s.variables[0].line,
			"the variables of this kind have more joint values than the limit of %d", sparse.MaxLen)
	}
	return s
}

// rank sorts visible variables before hidden ones.
func rank(v *variable) int {
	if v.visible {
		return 0
	}
	return 1
}

func product(variables []*variable) tabular.Set {
	var sets []tabular.Set
	for _, v := range variables {
		set := v.Set
		set.Label = v.name
		sets = append(sets, set)
	}
	return tabular.Product(sets...)
}

// assign sets the variables to their values in member i.
func (s *space) assign(values []int32, i int) {
	rest := uint32(i)
	for _, v := range slices.Backward(s.variables) {
		values[v.slot] = int32(rest % uint32(v.Len))
		rest /= uint32(v.Len)
	}
}

// enumerate assigns each possible joint value in turn, from the k'th table on,
// and visits it with its index and probability.
func (s *space) enumerate(values []int32, k, index int, p float64, visit func(int, float64)) {
	for ; k < len(s.tables); k++ {
		t := &s.tables[k]
		cells := t.at(values).cells
		last := len(cells) - 1
		for _, c := range cells[:last] {
			values[t.slot] = c.column
			s.enumerate(values, k+1, index+int(c.column)*t.stride, p*c.value, visit)
		}
		c := cells[last] // the loop follows the last cell, so a certain value costs no call
		values[t.slot] = c.column
		index += int(c.column) * t.stride
		p *= c.value
	}
	visit(index, p)
}

// mayDepend reports whether the function for v may have the parent p.
func mayDepend(v, p *variable) bool {
	switch v.role {
	case reward:
		return p.role != reward
	case p.role:
		return v.role != observation && p.visible && !v.visible
	case current:
		return p.role == action || p.role == previous
	default:
		return v.role == observation && (p.role == action || p.role == current)
	}
}

var parentRules = [roles]string{
	previous: "a start distribution can depend only on fully observed vnamePrev, " +
		"and only if its own variable is hidden",
	current: "a transition can depend on actions, on vnamePrev " +
		"and, if its own variable is hidden, on fully observed vnameCurr",
	observation: "an observation can depend only on actions and vnameCurr",
	reward:      "a reward cannot depend on a reward",
}

// tables compiles a section, which has one function for each variable of a role.
func (d *document) tables(section sparse.Table, r role) map[*variable]*table {
	tables := map[*variable]*table{}
	for _, f := range d.functions[section] {
		v := d.lookUp(f.line, f.variable)
		if v.role != r {
			d.Fail(f.line, "%s is %s, but a <Var> in <%s> must be %s",
				v.name, roleNames[v.role], sections[section], roleNames[r])
		}
		if first := tables[v]; first != nil {
			d.Fail(f.line, "%s already has a function, on line %d", v.name, first.line)
		}
		var parents []*variable
		for _, name := range f.parents {
			p := d.lookUp(f.line, name)
			if slices.Contains(parents, p) {
				d.Fail(f.line, "the parent %s is named twice", name)
			}
			if !mayDepend(v, p) {
				d.Fail(f.line, "%s cannot be a parent of %s: %s", name, v.name, parentRules[r])
			}
			parents = append(parents, p)
		}
		tables[v] = d.compile(f, v, parents)
		if r != reward {
			d.normalise(tables[v])
		}
	}
	for _, v := range d.byRole[r] {
		if tables[v] == nil {
			d.Fail(v.line, "%s has no function in <%s>", v.name, sections[section])
		}
	}
	return tables
}

// define gives a space the tables of a section.
func (d *document) define(s *space, section sparse.Table, r role) {
	tables := d.tables(section, r)
	stride := s.Len
	for _, v := range s.variables {
		stride /= v.Len
		s.tables = append(s.tables, strided{tables[v], v.slot, stride})
	}
}

// flattener multiplies the tables out into rows of the flat model.
type flattener struct {
	actions, before, after, observations space
	rewards                              [byObservation + 1][]*table // the Funcs
	assignments                          sync.Pool
	work                                 atomic.Int64 // on rewards that depend on observations
}

// The latest that a Func depends on, in the order of the roles.
const (
	byState = iota
	byNextState
	byObservation
)

func (d *document) model() (*tabular.Model, error) {
	if len(d.byRole[previous]) == 0 || len(d.byRole[action]) == 0 {
		d.Fail(d.lines["Variable"], "a model needs at least one StateVar and one ActionVar")
	}
	f := &flattener{
		actions: d.space(action), before: d.space(previous), after: d.space(current), observations: d.space(observation),
	}
	if f.before.Len > source.MaxRows/f.actions.Len {
		d.Fail(d.lines["Variable"], "%d states with %d actions are past the limit of %d pairs",
			f.before.Len, f.actions.Len, source.MaxRows)
	}
	// The spare room keeps two threads' values out of one cache line.
	f.assignments.New = func() any { return new(make([]int32, len(d.variables), len(d.variables)+32)) }
	visible := slices.DeleteFunc(slices.Clone(f.before.variables), func(v *variable) bool { return !v.visible })
	spec := tabular.Spec{
		States: f.before.Set, Actions: f.actions.Set, Observations: f.observations.Set, Visible: product(visible),
		Discount: d.discount, Costs: d.costs, FindTerminal: true, Transition: f.transition, Observation: f.observation,
	}
	// An MDP needs no start.
	if len(visible) < len(f.before.variables) || d.functions[sparse.StartTable] != nil {
		d.define(&f.before, sparse.StartTable, previous)
		spec.Start = func(o *tabular.Outcomes) { f.before.enumerate(make([]int32, len(d.variables)), 0, 0, 1, o.Add) }
	}
	d.define(&f.after, sparse.TransitionTable, current)
	d.define(&f.observations, sparse.ObservationTable, observation)
	rewards := d.tables(sparse.RewardTable, reward)
	for _, v := range d.byRole[reward] {
		latest := previous
		for _, p := range rewards[v].parents {
			latest = max(latest, p.role)
		}
		f.rewards[latest-previous] = append(f.rewards[latest-previous], rewards[v])
	}

	if f.rewards[byObservation] != nil {
		spec.ObservationReward = f.pay
	} else if f.rewards[byNextState] != nil {
		spec.TransitionReward = func(s, a, next int) float64 { return f.pay(s, a, next, 0) }
	}

	m, err := tabular.New(spec)
	if f.overworked() {
		d.Fail(d.lines[sections[sparse.RewardTable]],
			"the rewards depend on more than the limit of %d pairs of transition and observation", 4*source.MaxRows)
	}
	if errors.Is(err, memory.ErrFull) {
		return nil, fmt.Errorf("%s: %w", d.File, err)
	}
	if err != nil {
		line := 0
		if row, ok := errors.AsType[*sparse.RowError](err); ok {
			line = d.lines[sections[row.Table]]
		}
		return nil, d.Errorf(cmp.Or(line, d.lines["Variable"]), "%w", err)
	}
	return m, nil
}

func (f *flattener) overworked() bool { return f.work.Load() > 4*int64(source.MaxRows) }

func sum(rewards []*table, values []int32) (total float64) {
	for _, t := range rewards {
		for _, c := range t.at(values).cells {
			total += c.value
		}
	}
	return total
}

func (f *flattener) transition(s, a int, outcomes *tabular.Outcomes) float64 {
	assignment := f.assignments.Get().(*[]int32)
	defer f.assignments.Put(assignment)
	values := *assignment
	f.actions.assign(values, a)
	f.before.assign(values, s)
	total := sum(f.rewards[byState], values)
	var tooLarge float64
	add := func(p float64, rewards []*table) {
		reward := sum(rewards, values)
		total += p * reward
		if math.Abs(reward) > sparse.MaxReward {
			tooLarge = reward
		}
	}
	f.after.enumerate(values, 0, 0, 1, func(next int, p float64) {
		outcomes.Add(next, p)
		add(p, f.rewards[byNextState])
		if f.rewards[byObservation] == nil || f.overworked() {
			return
		}
		var work int64
		f.observations.enumerate(values, 0, 0, p, func(_ int, p float64) {
			add(p, f.rewards[byObservation])
			work++
		})
		f.work.Add(work)
	})
	return cmp.Or(tooLarge, total) // so that the model refuses a reward past its limit
}

// pay returns the reward for one outcome of a step.
func (f *flattener) pay(s, a, next, o int) (total float64) {
	assignment := f.assignments.Get().(*[]int32)
	defer f.assignments.Put(assignment)
	f.actions.assign(*assignment, a)
	f.before.assign(*assignment, s)
	f.after.assign(*assignment, next)
	f.observations.assign(*assignment, o)
	for _, rewards := range f.rewards {
		total += sum(rewards, *assignment)
	}
	return total
}

func (f *flattener) observation(a, next int, outcomes *tabular.Outcomes) {
	assignment := f.assignments.Get().(*[]int32)
	defer f.assignments.Put(assignment)
	f.actions.assign(*assignment, a)
	f.after.assign(*assignment, next)
	f.observations.enumerate(*assignment, 0, 0, 1, outcomes.Add)
}
