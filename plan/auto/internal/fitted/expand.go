package fitted

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/kernel"
	"github.com/reckon/reckon/internal/search"
	"github.com/reckon/reckon/plan/auto/internal/neural"
	"github.com/reckon/reckon/plan/auto/internal/probe"
)

// mostBranches is the most readings after an action that are told apart exactly.
const mostBranches = 12

// expander looks one step ahead from a set of equally likely particles. Each
// thread needs its own.
type expander[S, A, O any] struct {
	*probe.Stepper[S, A, O]
	encoder   *encoder[S]
	value     *Learned
	evaluator neural.Evaluator
	// seen is whether the next state will be seen, so that each particle is a branch.
	seen bool

	// These describe the belief that is being expanded.
	particles []S
	rows      []float32
	streams   []reckon.Rand
	// readings is how many are sampled after an action, where they are too many to list.
	readings int
	tried    expansion[A]

	// These describe the latest action.
	next []S
	// weights has a row for each branch, which sums to 1 over next.
	weights []float32
	chances []float64

	nextRows, means, inputs, zeros []float32
	likelihoods, logScales         []float64
	sources                        []S
	sourceStreams                  []reckon.Rand
	live                           []int
	offered                        []A
	chosen                         []int
	distinct                       []O
	keys                           []uint64
	groups                         []int
}

func newExpander[S, A, O any](s *probe.Stepper[S, A, O], value *Learned) *expander[S, A, O] {
	e := &expander[S, A, O]{Stepper: s, encoder: newEncoder(s.StateSpace), value: value}
	e.zeros = make([]float32, e.encoder.width)
	return e
}

// begin sets the belief. All its actions meet the same random numbers.
func (e *expander[S, A, O]) begin(particles []S, readings int, seed reckon.Rand) {
	e.particles = particles
	e.readings = readings
	e.tried = expansion[A]{options: e.tried.options[:0], chances: e.tried.chances[:0], values: e.tried.values[:0]}
	e.rows = e.encode(e.rows, particles)
	e.streams = append(e.streams[:0], e.Streams(seed, len(particles))...)
}

func (e *expander[S, A, O]) encode(dst []float32, states []S) []float32 {
	e.Work += e.encoder.cost() * probe.Work(len(states))
	return e.encoder.encode(dst, states)
}

// describeOwn sets the network's inputs to those for the belief itself.
func (e *expander[S, A, O]) describeOwn() {
	e.weights = search.Sized(e.weights, len(e.particles))
	for i := range e.weights {
		e.weights[i] = 1 / float32(len(e.weights))
	}
	e.inputs = e.inputs[:0]
	e.describe(e.rows, len(e.particles), 1)
}

// describe appends the network's inputs for each row of e.weights.
func (e *expander[S, A, O]) describe(rows []float32, n, branches int) {
	width, padded := e.encoder.width, neural.Padded(branches)
	e.weights = append(e.weights[:branches*n], make([]float32, (padded-branches)*n)...)
	e.means = search.Sized(e.means, padded*width)
	kernel.Multiply(&kernel.Product{
		Out: kernel.Dense(e.means, width), Add: kernel.Dense(e.zeros, 0), Floor: neural.NoFloor,
		Left: kernel.Dense(e.weights, n), Right: kernel.Dense(rows, width),
		Rows: padded, Depth: n, Columns: width,
	})
	e.Work += multiplyCost * probe.Work(padded*n*width)
	e.describeMeans(e.means, branches)
}

func (e *expander[S, A, O]) describeMeans(means []float32, n int) {
	for k := range n {
		e.inputs = e.encoder.describe(e.inputs, means[k*e.encoder.width:])
	}
}

// evaluate returns the value of each row of e.inputs, which it changes.
func (e *expander[S, A, O]) evaluate() []float32 {
	e.Work += e.value.cost(len(e.inputs) / e.encoder.inputs())
	return e.value.evaluate(&e.evaluator, e.inputs)
}

// option is an action whose branches lie at [from, to) in an expansion.
type option[A any] struct {
	action        A
	reward, value float64
	from, to      int
}

// expansion is the actions that have been tried at a belief.
type expansion[A any] struct {
	options []option[A]
	// chances and values are the branches'.
	chances []float64
	values  []float32
	best    int // in options
}

// try adds actions to the expansion. The network takes all their branches at once.
func (e *expander[S, A, O]) try(actions ...A) {
	x := &e.tried
	first := len(x.options)
	e.inputs = e.inputs[:0]
	for _, a := range actions {
		reward := e.branch(a)
		x.options = append(x.options, option[A]{a, reward, reward, len(x.chances), len(x.chances) + len(e.chances)})
		x.chances = append(x.chances, e.chances...)
		e.describeBranches()
	}
	x.values = append(x.values, e.evaluate()...)
	for i := first; i < len(x.options); i++ {
		o := &x.options[i]
		for k := o.from; k < o.to; k++ {
			o.value += e.Discount * x.chances[k] * float64(x.values[k])
		}
		if o.value > x.options[x.best].value {
			x.best = i
		}
	}
}

func (e *expander[S, A, O]) describeBranches() {
	if len(e.chances) == 0 {
		return
	}
	rows := e.rows
	if !sameBytes(e.next, e.particles) { // as they are after an action that only senses
		e.nextRows = e.encode(e.nextRows, e.next)
		rows = e.nextRows
	}
	if e.seen {
		e.describeMeans(rows, len(e.next))
	} else {
		e.describe(rows, len(e.next), len(e.chances))
	}
}

func sameBytes[S any](a, b []S) bool {
	view := func(s []S) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
	return bytes.Equal(view(a), view(b))
}

// branch takes an action, sets next, weights and chances, and returns the mean reward.
func (e *expander[S, A, O]) branch(a A) (reward float64) {
	listsReadings := !e.seen && !e.ManyReadings
	b := e.Step(e.particles, a, e.streams, listsReadings || e.Foreign && !e.seen)
	share := 1 / float64(len(e.particles))
	e.next = e.next[:0]
	e.live = e.live[:0]
	e.chances = e.chances[:0]
	for i, done := range b.Done {
		reward += b.Rewards[i]
		if !done {
			e.next = append(e.next, b.Next[i])
			e.live = append(e.live, i)
		}
	}
	e.Work += actionCost + particleCost*probe.Work(len(e.particles))
	switch {
	case len(e.next) == 0:
	case e.seen:
		for range e.next {
			e.chances = append(e.chances, share)
		}
	case listsReadings && e.group(b.Observations):
		e.weighGroups(a, share)
	default:
		e.weighSample(a, b.Observations, share)
	}
	return reward * share
}

// group numbers the particles' readings, and reports whether they are few. With no
// likelihood they have to be, so the last group takes all the rest.
func (e *expander[S, A, O]) group(readings []O) (few bool) {
	e.keys = e.keys[:0]
	e.distinct = e.distinct[:0]
	e.groups = e.groups[:0]
	for _, i := range e.live {
		key := e.ReadingKey(readings[i])
		group := slices.Index(e.keys, key)
		switch {
		case group >= 0:
		case len(e.keys) < mostBranches:
			group = len(e.keys)
			e.keys = append(e.keys, key)
			e.distinct = append(e.distinct, readings[i])
		case e.HasLikelihood:
			return false
		default:
			group = mostBranches - 1
		}
		e.groups = append(e.groups, group)
	}
	return true
}

// weighGroups shares out each particle among the distinct readings.
func (e *expander[S, A, O]) weighGroups(a A, share float64) {
	n, branches := len(e.next), len(e.distinct)
	if e.HasLikelihood && branches > 1 {
		e.weigh(a)
		for k, logScale := range e.logScales {
			for i, scale := k*n, math.Exp(logScale); i < (k+1)*n && logScale != 0; i++ {
				e.likelihoods[i] *= scale
			}
		}
	} else {
		e.likelihoods = search.Sized(e.likelihoods, branches*n)
		clear(e.likelihoods)
		for i, group := range e.groups {
			e.likelihoods[group*n+i] = 1
		}
	}
	total := 0.0
	for _, mass := range e.normalise(branches) {
		total += mass
	}
	for k := range e.chances {
		e.chances[k] *= share * float64(n) / total
	}
}

// weighSample makes a branch of the reading of each of some particles. Unless all
// the readings are given, it takes those particles' steps again to get theirs.
func (e *expander[S, A, O]) weighSample(a A, readings []O, share float64) {
	n := len(e.next)
	branches := min(e.readings, n)
	e.sources = e.sources[:0]
	e.sourceStreams = e.sourceStreams[:0]
	e.distinct = e.distinct[:0]
	for k := range branches {
		if i := e.live[(2*k+1)*n/(2*branches)]; len(readings) > 0 {
			e.distinct = append(e.distinct, readings[i])
		} else {
			e.sources = append(e.sources, e.particles[i])
			e.sourceStreams = append(e.sourceStreams, e.streams[i])
		}
	}
	e.distinct = append(e.distinct, e.Step(e.sources, a, e.sourceStreams, true).Observations...)
	e.weigh(a)
	for k := range e.normalise(branches) {
		e.chances[k] = share * float64(n) / float64(branches)
	}
}

func (e *expander[S, A, O]) weigh(a A) {
	e.likelihoods = search.Sized(e.likelihoods, len(e.distinct)*len(e.next))
	e.logScales = search.Sized(e.logScales, len(e.distinct))
	e.Weigh(e.likelihoods, e.logScales, a, e.next, e.distinct)
}

// normalise turns the rows of likelihoods into weights, and returns their sums, as
// e.chances. A reading that no particle explains tells nothing.
func (e *expander[S, A, O]) normalise(branches int) []float64 {
	const faint = 1e-12 // which would be a slow denormal in a product
	n := len(e.next)
	e.weights = search.Sized(e.weights, branches*n)
	for k := range branches {
		row, weights := e.likelihoods[k*n:][:n], e.weights[k*n:][:n]
		total := 0.0
		for _, likelihood := range row {
			total += likelihood
		}
		scale, floor := 1/total, faint
		if !(scale < math.MaxFloat64) {
			scale, floor = 0, 1/float64(n)
		}
		for i, likelihood := range row {
			weights[i] = float32(likelihood*scale + floor)
		}
		e.chances = append(e.chances, max(total, math.SmallestNonzeroFloat64))
	}
	return e.chances
}
