package tabular

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
)

// Check returns an error if it can tell that the policy is for another model
// than m: by its shape, by the fingerprint of its origin or, if it has none, by
// its values. The same model in another format, or with other names or another
// start belief, passes.
func (p *Policy) Check(m *Model) error {
	if p.Origin.Model == m {
		return nil
	}
	fingerprint := p.Origin.Fingerprint
	if p.Origin.Model != nil {
		fingerprint = new(p.Origin.Model.tables.Fingerprint())
	}
	graph := p.vectors[0].Next != nil
	// A format may lose which part of the state is visible, and keep the states' order.
	sameShape := p.visible == m.visible.Len && p.hidden == m.tables.Hidden
	reshaped := fingerprint != nil && !graph && p.visible*p.hidden == m.states.Len
	if !sameShape && !reshaped {
		return fmt.Errorf("it has %d visible × %d hidden states, but the model has %d × %d",
			p.visible, p.hidden, m.visible.Len, m.tables.Hidden)
	}
	for step := range 1 + len(p.Later) {
		if err := p.at(step).checkVectors(m); err != nil {
			return err
		}
	}
	if fingerprint == nil {
		return p.checkValues(m)
	}
	if part := m.tables.Differs(*fingerprint, graph); part != "" {
		return fmt.Errorf("that one differs in its %s, or has its states or actions in another order", part)
	}
	return nil
}

func (p *Policy) checkVectors(m *Model) error {
	for i, v := range p.vectors {
		if v.Action >= m.actions.Len {
			return fmt.Errorf("vector %d takes action %d, but the model has only 0 to %d", i, v.Action, m.actions.Len-1)
		}
		if v.Next != nil && len(v.Next) != m.observations.Len {
			return fmt.Errorf("node %d has %d successors, but the model has %d observations", i, len(v.Next), m.observations.Len)
		}
	}
	return nil
}

const (
	// checkedVectors is how many of a policy's vectors checkValues looks at.
	checkedVectors = 64
	// sixDigits is the relative error of values as APPL writes them, with room to spare.
	sixDigits = 1e-4
	// grossShare of a vector's range is more than a solver that was stopped early can be off by.
	grossShare = 0.1
)

// checkValues tests a policy of unknown origin. Whatever the solver, a vector is
// its action's reward plus the expectation of some later values. So two states
// that the action leaves in the same way differ in value just as in reward.
//
// A policy is refused if one vector breaks that grossly, and one keeps it for some
// action. The second condition spares rules that were written by hand as vectors.
func (p *Policy) checkValues(m *Model) error {
	finder := twinFinder{model: m, seed: maphash.MakeSeed(), found: map[[2]int][]twins{}}
	var sample []Vector
	var broken error
	for i := 0; i < len(p.vectors); i += 1 + len(p.vectors)/checkedVectors {
		v := p.vectors[i]
		sample = append(sample, v)
		spread, rounding := v.spread()
		for _, t := range finder.find(v.Visible, v.Action) {
			if broken == nil && spread > 0 && t.misfit(v) > grossShare*spread+rounding {
				first := v.Visible * p.hidden
				broken = fmt.Errorf("vector %d cannot be a value of action %s, as its values in the states %s and %s show",
					i, m.actions.Name(v.Action), m.states.Name(first+t.first), m.states.Name(first+t.second))
			}
		}
	}
	if broken != nil && slices.ContainsFunc(sample, finder.fitsSomeAction) {
		return broken
	}
	return nil
}

// spread returns the range of a vector's values, and the error that a file may add to them.
func (v Vector) spread() (spread, rounding float64) {
	least, most := slices.Min(v.Values), slices.Max(v.Values)
	return most - least, sixDigits * max(-least, most)
}

// twins are two hidden states from which an action has the same transitions.
type twins struct {
	first, second int
	lead          float64 // the first's reward less the second's
}

func (t twins) misfit(v Vector) float64 {
	return math.Abs(v.Values[t.first] - v.Values[t.second] - t.lead)
}

type twinFinder struct {
	model *Model
	seed  maphash.Seed
	found map[[2]int][]twins // by visible value and action
}

// find returns the twins of an action among the states with the visible value x.
// It leaves out idle states, whose values solvers set apart.
func (f twinFinder) find(x, a int) []twins {
	if found, ok := f.found[[2]int{x, a}]; ok {
		return found
	}
	m := f.model
	base := x * m.tables.Hidden
	firstWith := map[uint64]int{} // by the hash of a row
	var found []twins
	for y := range m.tables.Hidden {
		if m.tables.Idle(base + y) {
			continue
		}
		var hash uint64
		row := m.Transition(base+y, a)
		for k, next := range row.Index {
			hash += maphash.Comparable(f.seed, entry{int(next), row.P[k]})
		}
		if first, ok := firstWith[hash]; ok {
			found = append(found, twins{first, y, m.Reward(base+first, a) - m.Reward(base+y, a)})
		} else {
			firstWith[hash] = y
		}
	}
	f.found[[2]int{x, a}] = found
	return found
}

// fitsSomeAction reports whether a vector shows that a solver made it: it is not
// constant, and yet it fits some twins closely.
func (f twinFinder) fitsSomeAction(v Vector) bool {
	spread, rounding := v.spread()
	fits := func(t twins) bool { return v.Values[t.first] != 0 && t.misfit(v) <= rounding }
	hasFit := func(a int) bool { return slices.ContainsFunc(f.find(v.Visible, a), fits) }
	return spread > rounding && slices.ContainsFunc(f.model.Actions(), hasFit)
}
