// Package reckontest checks a user's own model, as testing/fstest does a file system.
package reckontest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/fingerprint"
	"github.com/reckon/reckon/internal/sim"
)

// effort says how many walks are taken, and how many of them are deep: their first deepSteps
// also get the costly, statistical checks.
type effort struct {
	walks, deepWalks uint64
	length           int
}

const deepSteps = 4

var (
	thorough = effort{walks: 100, deepWalks: 12, length: 40}
	// remote is for an exclusive model, each of whose single steps may cross a pipe.
	remote = effort{walks: 40, deepWalks: 3, length: 40}
	brief  = effort{walks: 6, length: 8}
)

// CheckModel takes random walks in m and checks the rules of [reckon.Model] and
// of each optional interface that m implements. It returns an error for each
// rule that is broken, with the first example, or nil.
//
// The walks use the given actions, or else m's own, listed or sampled. They are
// seeded, and run on two threads, so that go test -race sees a model that writes
// to itself. If a [reckon.Fallible] model fails, that is the error. A typical test is
//
//	if err := reckontest.CheckModel(myModel); err != nil {
//		t.Fatal(err)
//	}
func CheckModel[S, A, O any](m reckon.Model[S, A, O], actions ...A) error {
	if _, exclusive := reckon.Optional[reckon.Exclusive[S, A, O]](m); exclusive {
		if err := check(m, actions, remote); err != nil {
			return err
		}
		return checkCopy(m, actions)
	}
	if err := check(m, actions, thorough); err != nil {
		return err
	}
	var faults [2]error
	var wg sync.WaitGroup
	for i := range faults {
		wg.Go(func() { faults[i] = check(m, actions, thorough) })
	}
	wg.Wait()
	if err := errors.Join(faults[:]...); err != nil {
		return fmt.Errorf("the model fails only when two threads share it, so it is not immutable: %w", err)
	}
	return nil
}

// CheckBriefly is [CheckModel] in about a hundred steps on one thread, without the statistical
// checks. It is cheap enough to come before every use of a model.
func CheckBriefly[S, A, O any](m reckon.Model[S, A, O], actions ...A) error {
	return check(m, actions, brief)
}

// check does the checks on one thread.
func check[S, A, O any](m reckon.Model[S, A, O], actions []A, e effort) error {
	s, err := sim.ForPlanning(m, actions, reckon.Heuristics[S, A]{})
	c := checker[S, A, O]{sim: s, broken: map[string]bool{}}
	c.checkSignatures()
	if err != nil {
		return errors.Join(append(c.faults, err)...)
	}
	c.run(e)
	return cmp.Or(s.Err(), errors.Join(c.faults...))
}

// checkCopy compares what an agent sees of a model and of its copy, on the same seeds.
func checkCopy[S, A, O any](m reckon.Model[S, A, O], actions []A) error {
	type percept struct {
		Observation O
		Reward      float64
	}
	walk := func(m reckon.Model[S, A, O], seed uint64) (seen []percept) {
		s, r := sim.New(m, actions), new(reckon.NewRand(seed))
		for state, done := m.Initial(r), false; len(seen) < remote.length && !done; {
			var p percept
			state, p.Observation, p.Reward, done = m.Step(state, s.RandomAction(state, r), r)
			seen = append(seen, p)
		}
		return seen
	}
	other, release := reckon.ForThread(m)
	defer release()
	if err := reckon.Err(other); err != nil {
		return err
	}
	key := fingerprint.For[[]percept]()
	for seed := range thorough.deepWalks {
		if ours, theirs := walk(m, seed), walk(other, seed); key(ours) != key(theirs) {
			return cmp.Or(reckon.Err(m), reckon.Err(other), fmt.Errorf(
				"the model and its Copy differ on one seed, so results would depend on the threads: %+v and %+v", ours, theirs))
		}
	}
	return nil
}

type checker[S, A, O any] struct {
	sim    sim.Sim[S, A, O]
	rand   reckon.Rand
	broken map[string]bool
	faults []error
}

// require notes the first breach of each rule.
func (c *checker[S, A, O]) require(ok bool, rule string, args ...any) bool {
	if !ok && !c.broken[rule] {
		c.broken[rule] = true
		c.faults = append(c.faults, fmt.Errorf(rule, args...))
	}
	return ok
}

// checkSignatures finds methods that were meant to be optional ones, but which
// would be ignored in silence because their types are wrong.
func (c *checker[S, A, O]) checkSignatures() {
	model := reflect.TypeOf(c.sim.Model)
	for _, optional := range []reflect.Type{
		reflect.TypeFor[reckon.ActionSpace[A]](),
		reflect.TypeFor[reckon.ActionSampler[A]](),
		reflect.TypeFor[reckon.Restricted[S, A]](),
		reflect.TypeFor[reckon.Observer[S, A, O]](),
		reflect.TypeFor[reckon.LogObserver[S, A, O]](),
		reflect.TypeFor[reckon.BatchObserver[S, A, O]](),
		reflect.TypeFor[reckon.Calibrated[O]](),
		reflect.TypeFor[reckon.Sensor[S, O]](),
		reflect.TypeFor[reckon.Mover[S, A]](),
		reflect.TypeFor[reckon.Batcher[S, A, O]](),
		reflect.TypeFor[reckon.Featured[S]](),
		reflect.TypeFor[reckon.Costly](),
		reflect.TypeFor[reckon.Coarsener[O]](),
		reflect.TypeFor[reckon.Bounded[S]](),
		reflect.TypeFor[reckon.Valuer[S]](),
		reflect.TypeFor[reckon.Guided[S, A]](),
		reflect.TypeFor[reckon.Scatterer[S]](),
		reflect.TypeFor[reckon.Jitterer[S]](),
		reflect.TypeFor[reckon.Goal[S]](),
		reflect.TypeFor[reckon.Fallible](),
		reflect.TypeFor[reckon.Exclusive[S, A, O]](),
		reflect.TypeFor[reckon.Dynamic](),
	} {
		for want := range optional.Methods() {
			_, has := model.MethodByName(want.Name)
			_, pointerHas := reflect.PointerTo(model).MethodByName(want.Name)
			c.require(model.Implements(optional) || !has && !pointerHas,
				"the method "+want.Name+" is ignored, since %v does not implement %v: it needs the type %v, "+
					"the same receiver as Step, and any other method of that interface",
				model, optional, want.Type)
		}
	}
}

func (c *checker[S, A, O]) run(e effort) {
	defer func() {
		if r := recover(); r != nil {
			c.require(false, "the model panicked: %v, at %s", r, panicSite())
		}
	}()
	for walk := uint64(0); walk < e.walks && c.sim.Err() == nil; walk++ {
		c.rand = reckon.NewRand(walk)
		again := c.rand
		s := c.sim.Initial(&c.rand)
		c.require(equal(s, c.sim.Initial(&again)), "Initial gave two states for one seed: take all randomness from r")
		if scatterer, ok := reckon.Optional[reckon.Scatterer[S]](c.sim.Model); ok && walk%2 == 1 {
			s = scatterer.Scatter(&c.rand)
		}
		c.checkSense(s)
		for step, done := 0, false; step < e.length && !done; step++ {
			a := c.checkActions(s)
			c.checkValue(s)
			before := s
			s, done = c.checkStep(s, a)
			if walk < e.deepWalks && step < deepSteps {
				drawn := c.draw(before, a)
				c.checkFrequencies(before, a, drawn)
				c.checkRepeats(before, a, drawn)
				c.checkBatch(before, a, drawn)
			}
			if !done {
				c.checkJitter(a, s)
			}
		}
		if walk < e.deepWalks {
			c.checkBound(c.sim.Initial(&c.rand))
		}
	}
	if e.deepWalks > 0 {
		c.checkInitialBatch()
	}
}

// panicSite returns the file and line of the panic that its caller is recovering from.
func panicSite() string {
	callers := make([]uintptr, 32)
	const skipped = 3 // runtime.Callers, this function and the deferred one
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

// equal compares values by their Key, if they have one. Otherwise a NaN makes them differ.
func equal[T any](a, b T) bool {
	if keyer, ok := any(a).(fingerprint.Keyer); ok {
		other, ok := any(b).(fingerprint.Keyer)
		return ok && keyer.Key() == other.Key()
	}
	return reflect.DeepEqual(a, b)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// checkActions returns a random legal action.
func (c *checker[S, A, O]) checkActions(s S) A {
	if m := c.sim.Restricted; m != nil {
		c.require(m.Legal(s, c.sim.Open(s)[0]), "no action is legal in state %+v, which is not terminal", s)
		a := c.sim.RolloutAction(s, &c.rand)
		c.require(m.Legal(s, a) || c.sim.Guide == nil, "Rollout chose %+v, which is not legal in state %+v", a, s)
	}
	again := c.rand
	a := c.sim.RandomAction(s, &c.rand)
	if c.sim.Sampler != nil {
		c.require(equal(a, c.sim.RandomAction(s, &again)),
			"SampleAction gave two actions for one seed: take all randomness from r")
	}
	return a
}

func (c *checker[S, A, O]) checkValue(s S) {
	if value := c.sim.Heuristics.Value; value != nil {
		v := value(s)
		c.require(finite(v), "Value(%+v) is %v", s, v)
	}
}

func (c *checker[S, A, O]) checkSense(s S) {
	if sensor, ok := reckon.Optional[reckon.Sensor[S, O]](c.sim.Model); ok {
		o := sensor.Sense(s, &c.rand)
		p := sensor.SenseLikelihood(s, o)
		c.require(p > 0 && finite(p), "Sense gave %+v in state %+v, but its SenseLikelihood is %v", o, s, p)
	}
}

func (c *checker[S, A, O]) checkStep(s S, a A) (S, bool) {
	// Printing looks through slices, maps and a pointer, where a copy would share them.
	before := fmt.Sprintf("%#v", s)
	again, moving := c.rand, c.rand
	next, o, reward, done := c.sim.Step(s, a, &c.rand)
	const changed = "Step changed its argument %s: copy a state's slices and maps before writing to them"
	if !c.require(fmt.Sprintf("%#v", s) == before, changed, before) ||
		!c.require(finite(reward), "Step(%+v, %+v) gave the reward %v", s, a, reward) {
		return next, true
	}
	same := func(next2 S, reward2 float64, done2 bool) bool {
		return equal(next, next2) && reward == reward2 && done == done2
	}
	next2, o2, reward2, done2 := c.sim.Step(s, a, &again)
	const hidden = "Step(%+v, %+v) gave two results for one seed, or a NaN: " +
		"take all randomness from r, and keep no state in the model"
	if !c.require(same(next2, reward2, done2) && equal(o, o2), hidden, s, a) {
		return next, true
	}
	if mover, ok := reckon.Optional[reckon.Mover[S, A]](c.sim.Model); ok {
		c.require(same(mover.Move(s, a, &moving)),
			"Move(%+v, %+v) differs from Step with the same seed: draw the motion first in both", s, a)
	}
	if !done { // no agent is shown the last observation
		c.checkObservation(a, next, o)
	}
	return next, done
}

func (c *checker[S, A, O]) checkObservation(a A, next S, o O) {
	const (
		impossible = "Step gave %+v after %+v in state %+v, but its "
		// tolerance is in nats, and allows for a sum in single precision.
		tolerance = 1e-3
	)
	class := c.sim.Coarsen(o)
	c.require(equal(c.sim.Coarsen(class), class), "Coarsen(%+v) is %+v, which Coarsen changes again", o, class)
	if calibrated, ok := reckon.Optional[reckon.Calibrated[O]](c.sim.Model); ok {
		p := calibrated.Usual(o)
		c.require(p > 0 && finite(p), "Usual(%+v) is %v, but must be positive", o, p)
	}
	if observer := c.sim.Linear(); observer != nil {
		p := observer.Likelihood(a, next, o)
		c.require(p > 0 && finite(p), impossible+"Likelihood is %v; if that is an underflow, give LogLikelihood", o, a, next, p)
		return
	}
	if !c.sim.Weighs() {
		return
	}
	logP := c.sim.LogLikelihood(a, next, o)
	if !c.require(finite(logP), impossible+"LogLikelihood is %v", o, a, next, logP) {
		return
	}
	batched := []float64{0}
	c.sim.LogLikelihoods(batched, a, []S{next}, []O{o})
	c.require(math.Abs(batched[0]-logP) <= tolerance,
		"LogLikelihood(%+v, %+v, %+v) is %v, but LogLikelihoodBatch gives %v", a, next, o, logP, batched[0])
	if observer, ok := reckon.Optional[reckon.Observer[S, A, O]](c.sim.Model); ok && math.Abs(logP) < 600 { // no underflow
		p := observer.Likelihood(a, next, o)
		c.require(math.Abs(math.Log(p)-logP) <= tolerance,
			"Likelihood(%+v, %+v, %+v) is %v, but LogLikelihood is %v, not its logarithm", a, next, o, p, logP)
	}
}

func (c *checker[S, A, O]) checkJitter(a A, s S) {
	if jitterer, ok := reckon.Optional[reckon.Jitterer[S]](c.sim.Model); ok {
		before := fmt.Sprintf("%#v", s)
		near := jitterer.Jitter(s, &c.rand)
		c.require(fmt.Sprintf("%#v", s) == before, "Jitter changed its argument %s", before)
		c.checkStep(near, a)
	}
}
