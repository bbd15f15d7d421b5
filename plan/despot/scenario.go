package despot

import (
	"context"
	"slices"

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
type stepper[S, A any, O comparable] struct {
	sim      sim.Sim[S, A, O]
	config   Config[S, A]
	discount float64
	policy   reckon.Planner[S, A] // nil without Config.Default

	clock   *search.Clock
	streams reckon.Rand // the source of all scenarios' numbers
	rand    reckon.Rand

	moved, followed scenarios[S]
	classOf         []int32
	seen            []O
	classes         map[O]int32 // of the observations past those in seen
	ends            []int32     // a stack of where each of branch's groups ends
	open            []A

	// These serve a model that steps many scenarios at once.
	batcher  sim.Batcher[S, A, O]
	throws   [][]uint32 // by depth and scenario; empty until needed
	observed []O
}

func newStepper[S, A any, O comparable](s sim.Sim[S, A, O], c Config[S, A]) stepper[S, A, O] {
	st := stepper[S, A, O]{
		sim: s, config: c, discount: s.Discount(),
		moved: makeScenarios[S](c.Scenarios), followed: makeScenarios[S](c.Scenarios), classOf: make([]int32, c.Scenarios),
		seen: make([]O, 0, 16), classes: map[O]int32{},
	}
	if st.batcher, _ = sim.Shortcuts(s.Model).(sim.Batcher[S, A, O]); st.batcher != nil {
		st.observed = make([]O, c.Scenarios)
	}
	if c.Default != nil {
		st.policy = c.Default()
	}
	return st
}

// stream returns a scenario's numbers at a depth. They are the same whatever
// the action, and in the tree as in a rollout.
func (st *stepper[S, A, O]) stream(id int32, depth int) reckon.Rand {
	return st.streams.Fork(uint64(id)<<32 | uint64(depth))
}

// branch takes action a in every scenario of set and returns their total
// reward. It writes those that go on to dst, which may be set, grouped by
// observation, and pushes the end of each group on st.ends.
func (st *stepper[S, A, O]) branch(set scenarios[S], a A, depth int, dst scenarios[S]) (total float64) {
	base, n := len(st.ends), 0
	st.seen = st.seen[:0]
	if len(st.classes) > 0 {
		clear(st.classes)
	}
	if st.batcher != nil {
		return st.branchAll(set, a, depth, dst)
	}
	for i, id := range set.ids {
		st.rand = st.stream(id, depth)
		next, o, reward, done := st.sim.Step(set.states[i], a, &st.rand)
		total += reward
		if !done {
			class := st.classify(st.sim.Coarsen(o))
			if base+int(class) == len(st.ends) {
				st.ends = append(st.ends, 0)
			}
			st.ends[base+int(class)]++
			st.moved.states[n], st.moved.ids[n], st.classOf[n] = next, id, class
			n++
		}
		if st.clock.Tick(1) {
			break
		}
	}
	st.group(base, n, dst)
	return total
}

// branchAll is branch for a batcher.
func (st *stepper[S, A, O]) branchAll(set scenarios[S], a A, depth int, dst scenarios[S]) float64 {
	for len(st.throws) <= depth {
		st.throws = append(st.throws, nil)
	}
	for id := len(st.throws[depth]); id < st.config.Scenarios; id++ {
		st.rand = st.stream(int32(id), depth)
		st.throws[depth] = append(st.throws[depth], uint32(st.rand.Uint64()))
	}
	n, total := st.batcher.StepAll(set.states, a, st.throws[depth], set.ids, dst.states, st.observed, dst.ids)
	st.clock.Tick(len(set.ids))
	observed, alike := st.observed[:n], 0
	for alike < n && observed[alike] == observed[0] {
		alike++
	}
	if alike == n {
		if n > 0 {
			st.ends = append(st.ends, int32(n))
		}
		return total
	}
	base := len(st.ends)
	st.moved.copy(dst.slice(0, int32(n)))
	if st.split(observed, observed[alike], dst) {
		return total
	}
	for i, o := range observed {
		st.classOf[i] = st.classify(o)
		if base+int(st.classOf[i]) == len(st.ends) {
			st.ends = append(st.ends, 0)
		}
		st.ends[base+int(st.classOf[i])]++
	}
	st.group(base, n, dst)
	return total
}

// split is group for the common case of two observations, the first and one
// other, and reports whether that is the case. It has no branch to mispredict.
func (st *stepper[S, A, O]) split(observed []O, other O, dst scenarios[S]) bool {
	first, front, back, known := observed[0], 0, len(observed)-1, 0
	for i, o := range observed {
		s, id := st.moved.states[i], st.moved.ids[i]
		dst.states[front], dst.ids[front], dst.states[back], dst.ids[back] = s, id, s, id
		isFirst := one(o == first)
		front, back, known = front+isFirst, back-1+isFirst, known+isFirst+one(o == other)
	}
	if known == len(observed) {
		st.ends = append(st.ends, int32(front), int32(known))
	}
	return known == len(observed)
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// group writes the first n moved scenarios to dst by class, whose sizes are on
// st.ends from base.
func (st *stepper[S, A, O]) group(base, n int, dst scenarios[S]) {
	// A counting sort turns each group's size into its start, and then its end.
	ends, start := st.ends[base:], int32(0)
	for class, size := range ends {
		ends[class], start = start, start+size
	}
	for i, class := range st.classOf[:n] {
		at := ends[class]
		dst.states[at], dst.ids[at] = st.moved.states[i], st.moved.ids[i]
		ends[class]++
	}
}

// classify numbers observations in the order in which they first appear.
func (st *stepper[S, A, O]) classify(o O) int32 {
	if i := slices.Index(st.seen, o); i >= 0 {
		return int32(i)
	}
	if len(st.seen) < cap(st.seen) {
		st.seen = append(st.seen, o)
		return int32(len(st.seen) - 1)
	}
	class, ok := st.classes[o]
	if !ok {
		class = int32(len(st.seen) + len(st.classes))
		st.classes[o] = class
	}
	return class
}

// bounds returns the sums of set's lower and upper bounds.
func (st *stepper[S, A, O]) bounds(set scenarios[S], depth int) (lower, upper float64) {
	for i := range set.states {
		upper += st.config.Upper(set.states[i])
	}
	switch {
	case st.config.Lower != nil:
		for i := range set.states {
			lower += st.config.Lower(set.states[i])
		}
	case st.policy != nil:
		followed := st.followed.slice(0, int32(len(set.ids)))
		followed.copy(set)
		lower = st.follow(followed, depth)
	default:
		for i, id := range set.ids {
			lower += st.rollout(set.states[i], id, depth)
		}
	}
	// A few scenarios can be luckier than a bound on the expectation.
	return lower, max(lower, upper)
}

// rollout returns one scenario's return under the model's rollout policy.
func (st *stepper[S, A, O]) rollout(s S, id int32, depth int) (total float64) {
	for weight := 1.0; depth < st.config.Depth && !st.clock.Tick(1); weight *= st.discount {
		// The policy's dice are not the world's.
		st.rand = st.stream(^id, depth)
		a := st.sim.Rollout(s, &st.rand, &st.open)
		st.rand = st.stream(id, depth)
		next, reward, done := st.sim.Move(s, a, &st.rand)
		s, total, depth = next, total+weight*reward, depth+1
		if done {
			break
		}
	}
	return total
}

// follow returns the sum of set's returns under st.policy, which sees only
// which scenarios still share a history. It overwrites set.
func (st *stepper[S, A, O]) follow(set scenarios[S], depth int) float64 {
	if depth >= st.config.Depth || st.clock.Stopped() {
		return 0
	}
	d := reckon.Decision[S, A]{Belief: reckon.Distribution[S]{States: set.states}, Rand: st.stream(-1, depth)}
	if st.sim.Restricted != nil {
		d.Open = st.sim.Open(set.states[0], &st.open)
	}
	base := len(st.ends)
	total := st.branch(set, st.policy.Plan(context.Background(), d).Action, depth, set)
	for i, from := base, int32(0); i < len(st.ends); i++ {
		total += st.discount * st.follow(set.slice(from, st.ends[i]), depth+1)
		from = st.ends[i]
	}
	st.ends = st.ends[:base]
	return total
}
