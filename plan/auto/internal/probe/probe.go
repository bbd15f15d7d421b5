// Package probe is how auto reaches a simulator: in batches, at a nominal cost for
// each call, and with what a survey by random walks has shown of it.
package probe

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/panics"
	"github.com/reckon/reckon/internal/parallel"
	"github.com/reckon/reckon/internal/sim"
	"github.com/reckon/reckon/plan/auto/internal/features"
)

// Work is counted effort, in nominal nanoseconds of one core.
type Work = float64

// Units of Work.
const (
	Microsecond Work = 1e3
	Millisecond Work = 1e6
	Second      Work = 1e9
)

const (
	// longestDiscount keeps values finite, and within single precision.
	longestDiscount = 0.999
	// poolSize is how many actions stand for those of a [reckon.ActionSampler].
	poolSize = 512
)

// Probe describes a model. It is immutable, and threads share it.
type Probe[S, A, O any] struct {
	Model reckon.Model[S, A, O]
	// Actions has the model's own or, if Sampled, a pool of its draws. Every
	// prefix of a pool is spread evenly.
	Actions []A
	Sampled bool
	// Neighbours has, for each action of a pool, the others from the nearest on.
	Neighbours [][]int
	// Discount is the one to plan with.
	Discount float64
	// Horizon is the number of steps after which rewards hardly count.
	Horizon int
	// HasLikelihood is whether the model can weigh a reading.
	HasLikelihood bool
	// Restricts is whether some of its actions may be illegal.
	Restricts bool
	// Foreign is whether its steps run elsewhere, and may not draw from a Rand as Go does.
	Foreign bool
	// Threads is how many may call the model at once.
	Threads int
	// StepCost and WeighCost are the costs of a step and of a likelihood.
	StepCost, WeighCost Work

	StateKey  func(S) uint64
	ActionKey func(A) uint64

	Survey[S, O]
	// StateSpace and ReadingSpace place states and readings among the survey's.
	StateSpace   *features.Space[S]
	ReadingSpace *features.Space[O]
}

// New surveys a model.
func New[S, A, O any](m reckon.Model[S, A, O], r reckon.Rand, threads int) (*Probe[S, A, O], error) {
	discount := m.Discount()
	if !(discount >= 0 && discount <= 1) {
		return nil, fmt.Errorf("the discount of %T is %v, but must lie in [0, 1]", m, discount)
	}
	p := &Probe[S, A, O]{
		Model: m, Discount: min(discount, longestDiscount), Threads: parallel.Threads(threads),
		StateKey: fingerprint.For[S](), ActionKey: fingerprint.For[A](),
	}
	p.Horizon = max(1, int(math.Ceil(math.Log(0.01)/math.Log(min(p.Discount, 0.99)))))
	if err := p.findActions(r.Fork(0)); err != nil {
		return nil, err
	}
	s := p.NewStepper(m)
	p.HasLikelihood = s.sim.Weighs()
	p.Restricts = s.sim.Restricted != nil
	p.Foreign = s.sim.Batcher != nil
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](m); exclusive {
		p.Foreign = true
		p.Threads = 1
	}
	if costly, ok := reckon.Optional[reckon.Costly](m); ok {
		p.StepCost = Work(costly.StepCost())
	}
	if err := p.survey(s, r.Fork(1), nil); err != nil {
		return nil, err
	}
	p.findSpaces()
	if waypoints := p.explore(s, r.Fork(2)); len(waypoints) > 0 {
		p.Survey = Survey[S, O]{}
		if err := p.survey(s, r.Fork(3), waypoints); err != nil {
			return nil, err
		}
		p.findSpaces()
	}
	p.estimateCosts()
	return p, reckon.Err(m)
}

func (p *Probe[S, A, O]) findSpaces() {
	numbers := features.Reflect(p.States)
	if featured, ok := reckon.Optional[reckon.Featured[S]](p.Model); ok {
		numbers = func(dst []float64, s *S) []float64 { return featured.Features(dst, *s) }
	}
	p.StateSpace = features.NewSpace(numbers, p.States)
	p.StateSpace.FindFlags(p.before, p.after)
	p.ReadingSpace = features.NewSpace(features.Reflect(p.Readings), p.Readings)
}

// estimateCosts goes by what can be counted: a step's draws, and the numbers in a
// state and a reading.
func (p *Probe[S, A, O]) estimateCosts() {
	if p.StepCost > 0 {
		p.WeighCost = p.StepCost / 2
		return
	}
	p.StepCost = 12 + 10*p.draws + 2*Work(len(p.StateSpace.Axes))
	p.WeighCost = 10 + 2*Work(len(p.ReadingSpace.Axes))
}

func (p *Probe[S, A, O]) findActions(r reckon.Rand) error {
	if space, ok := reckon.Optional[reckon.ActionSpace[A]](p.Model); ok {
		p.Actions = space.Actions()
	}
	if len(p.Actions) > 0 {
		return nil
	}
	sampler, ok := reckon.Optional[reckon.ActionSampler[A]](p.Model)
	if !ok {
		action := reflect.TypeFor[A]()
		return sim.Missing(p.Model, "Actions() []%v, with at least one action, or SampleAction(*reckon.Rand) %[1]v", action)
	}
	var draws []A
	seen := map[uint64]bool{}
	for range 4 * poolSize {
		a := sampler.SampleAction(&r)
		if key := p.ActionKey(a); !seen[key] {
			seen[key] = true
			draws = append(draws, a)
		}
	}
	p.Sampled = true
	p.spread(draws)
	return nil
}

// spread fills the pool by farthest-first traversal of the draws.
func (p *Probe[S, A, O]) spread(draws []A) {
	space := features.NewSpace(features.Reflect(draws), draws)
	all, n := space.Points(nil, draws), len(space.Axes)
	gaps := slices.Repeat([]float32{math.MaxFloat32}, len(draws))
	var points [][]float32
	for range min(poolSize, len(draws)) {
		farthest := slices.Index(gaps, slices.Max(gaps))
		point := all[farthest*n:][:n]
		p.Actions = append(p.Actions, draws[farthest])
		points = append(points, point)
		for i := range gaps {
			gaps[i] = min(gaps[i], features.Distance(point, all[i*n:]))
		}
		gaps[farthest] = -1
	}
	for a, point := range points {
		var others []int
		for b := range points {
			gaps[b] = features.Distance(point, points[b])
			if b != a {
				others = append(others, b)
			}
		}
		slices.SortFunc(others, func(b, c int) int { return cmp.Compare(gaps[b], gaps[c]) })
		p.Neighbours = append(p.Neighbours, others)
	}
}

// Few returns the model's actions or, of a pool, at most so many that are spread evenly.
func (p *Probe[S, A, O]) Few(most int) []A {
	if p.Sampled {
		return p.Actions[:min(most, len(p.Actions))]
	}
	return p.Actions
}

// For is [parallel.For] for work that calls the model. A panic on any thread is
// raised again on the caller's, where [panics.Recover] can have it.
func (p *Probe[S, A, O]) For(n int, do func(worker, i int)) {
	faults := make([]error, n)
	parallel.For(p.Threads, n, func(worker, i int) {
		defer panics.Recover(&faults[i])
		do(worker, i)
	})
	if fault := cmp.Or(faults...); fault != nil {
		panic(fault)
	}
}
