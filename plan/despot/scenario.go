package despot

import (
	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/internal/sim"
)

// scenarios is a set of scenarios, each at its present state.
type scenarios[S any] struct {
	states []S
	ids    []int32
}

func makeScenarios[S any](n int) scenarios[S] {
	return scenarios[S]{make([]S, n), make([]int32, n)}
}

func (set scenarios[S]) slice(from, to int32) scenarios[S] {
	return scenarios[S]{set.states[from:to], set.ids[from:to]}
}

func (set scenarios[S]) copy(from scenarios[S]) {
	copy(set.states, from.states)
	copy(set.ids, from.ids)
}

// stepper moves sets of scenarios through the model, and bounds their value.
type stepper[S, A, O any] struct {
	sim      sim.Sim[S, A, O]
	config   Config[S, A]
	discount float64
	// At most one of these two is set.
	policy      reckon.Planner[S, A]
	beliefValue func(reckon.Distribution[S]) float64

	rand    reckon.Rand
	streams reckon.Rand // the source of all scenarios' numbers
	// uniforms holds those of a table, by depth and scenario; empty until needed.
	uniforms [][]uint32

	batch           sim.Batch[S, A, O]
	moved, followed scenarios[S]
	keys            []uint64 // of the moved scenarios' observations
	classes         search.Classes
	classOf         []int32
	ends            []int32   // a stack of where each of branch's groups ends
	returns         []float64 // of rollOut's scenarios
}

func newStepper[S, A, O any](s sim.Sim[S, A, O], c Config[S, A]) stepper[S, A, O] {
	st := stepper[S, A, O]{
		sim:      s,
		config:   c,
		discount: s.Discount(),
		moved:    makeScenarios[S](c.Scenarios),
		followed: makeScenarios[S](c.Scenarios),
		keys:     make([]uint64, c.Scenarios),
		classOf:  make([]int32, c.Scenarios),
		returns:  make([]float64, c.Scenarios),
	}
	if c.Default != nil {
		st.policy = c.Default()
	} else if c.Heuristics.NewBeliefValue != nil {
		st.beliefValue = c.Heuristics.NewBeliefValue()
	}
	return st
}

// reseed gives the scenarios new numbers.
func (st *stepper[S, A, O]) reseed(r reckon.Rand) {
	st.streams = r
	for depth := range st.uniforms {
		st.uniforms[depth] = st.uniforms[depth][:0]
	}
}

// branch takes action a in every scenario of set and returns their total
// reward. It writes those that go on to dst, which may be set, grouped by
// observation, and pushes the end of each group on st.ends.
func (st *stepper[S, A, O]) branch(set scenarios[S], a A, depth int, dst scenarios[S]) (total float64) {
	switch {
	case st.sim.Table != nil:
		return st.branchTable(set, a, depth, dst)
	case st.sim.Batcher != nil:
		return st.branchBatch(set, a, depth, dst)
	}
	clock := st.sim.Clock
	n := 0
	for i, id := range set.ids {
		st.rand = sim.Stream(st.streams, id, depth)
		next, o, reward, done := st.sim.Step(set.states[i], a, &st.rand)
		total += reward
		if !done {
			st.moved.states[n], st.moved.ids[n] = next, id
			st.keys[n] = st.sim.Class(o)
			n++
		}
		if clock.Tick(1) {
			break
		}
	}
	st.group(st.keys[:n], dst)
	return total
}

// branchBatch is branch for a model that steps in batches.
func (st *stepper[S, A, O]) branchBatch(set scenarios[S], a A, depth int, dst scenarios[S]) (total float64) {
	st.stepBatch(set, a, depth)
	b := &st.batch
	n := 0
	for i, id := range set.ids {
		total += b.Rewards[i]
		if !b.Done[i] {
			st.moved.states[n], st.moved.ids[n] = b.Next[i], id
			st.keys[n] = st.sim.Class(b.Observations[i])
			n++
		}
	}
	st.group(st.keys[:n], dst)
	return total
}

// stepBatch fills st.batch with the steps of set's scenarios.
func (st *stepper[S, A, O]) stepBatch(set scenarios[S], a A, depth int) {
	st.batch.Load(set.states, a, true)
	for i, id := range set.ids {
		st.batch.Rands[i] = sim.Stream(st.streams, id, depth)
	}
	st.sim.StepBatch(&st.batch)
}

// branchTable is branch for a tabular model.
func (st *stepper[S, A, O]) branchTable(set scenarios[S], a A, depth int, dst scenarios[S]) float64 {
	for len(st.uniforms) <= depth {
		st.uniforms = append(st.uniforms, nil)
	}
	for id := len(st.uniforms[depth]); id < st.config.Scenarios; id++ {
		r := sim.Stream(st.streams, int32(id), depth)
		st.uniforms[depth] = append(st.uniforms[depth], uint32(r.Uint64()))
	}
	n, total := st.sim.Table.StepAll(set.states, a, st.uniforms[depth], set.ids, dst.states, st.keys, dst.ids)
	st.sim.Clock.Tick(len(set.ids))
	keys := st.keys[:n]
	alike := 0
	for alike < n && keys[alike] == keys[0] {
		alike++
	}
	if alike == n {
		if n > 0 {
			st.ends = append(st.ends, int32(n))
		}
		return total
	}
	st.moved.copy(dst.slice(0, int32(n)))
	if !st.split(keys, keys[alike], dst) {
		st.group(keys, dst)
	}
	return total
}

// split is group for the common case of two observations, the first and one
// other, and reports whether that is the case. It has no branch to mispredict:
// each scenario is written to both ends of dst, and one of them moves on.
func (st *stepper[S, A, O]) split(keys []uint64, other uint64, dst scenarios[S]) bool {
	first := keys[0]
	front, back, known := 0, len(keys)-1, 0
	for i, key := range keys {
		s, id := st.moved.states[i], st.moved.ids[i]
		dst.states[front], dst.ids[front] = s, id
		dst.states[back], dst.ids[back] = s, id
		isFirst := one(key == first)
		front += isFirst
		back -= 1 - isFirst
		known += isFirst + one(key == other)
	}
	if known == len(keys) {
		st.ends = append(st.ends, int32(front), int32(known))
	}
	return known == len(keys)
}

// one returns 1 for true and 0 for false, which compiles to no branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// group writes a scenario of st.moved for each key to dst, sorted by the order in
// which the keys first appear, and pushes the end of each group on st.ends.
func (st *stepper[S, A, O]) group(keys []uint64, dst scenarios[S]) {
	base := len(st.ends)
	classOf := st.classOf[:len(keys)]
	st.ends = st.classes.Number(classOf, keys, st.ends)
	// A counting sort turns each group's size into its start, and then its end.
	ends := st.ends[base:]
	start := int32(0)
	for class, size := range ends {
		ends[class] = start
		start += size
	}
	for i, class := range classOf {
		at := ends[class]
		dst.states[at], dst.ids[at] = st.moved.states[i], st.moved.ids[i]
		ends[class]++
	}
}
