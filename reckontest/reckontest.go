// Package reckontest checks a user's own model, as testing/fstest does a file system.
package reckontest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/sim"
)

const (
	walks      = 100
	walkLength = 40
)

// CheckModel takes random walks in m and checks the rules of [reckon.Model] and
// of each optional interface that m implements. It returns an error for each
// rule that is broken, with the first example, or nil.
//
// The walks use the given actions, or else those of m's [reckon.ActionSpace].
// They are seeded, and run on two threads, so that go test -race sees a model
// that writes to itself. A typical test is
//
//	if err := reckontest.CheckModel(myModel); err != nil {
//		t.Fatal(err)
//	}
func CheckModel[S, A any, O comparable](m reckon.Model[S, A, O], actions ...A) error {
	s, err := sim.ForPlanning(m, actions)
	if err != nil {
		return err
	}
	checkers := [2]checker[S, A, O]{{sim: s}, {sim: s}}
	checkers[0].checkSignatures()
	checkers[0].run()
	if len(checkers[0].faults) > 0 {
		return errors.Join(checkers[0].faults...)
	}
	var wg sync.WaitGroup
	for i := range checkers {
		wg.Go(checkers[i].run)
	}
	wg.Wait()
	if err := errors.Join(append(checkers[0].faults, checkers[1].faults...)...); err != nil {
		return fmt.Errorf("the model fails only when two threads share it, so it is not immutable: %w", err)
	}
	return nil
}

type checker[S, A any, O comparable] struct {
	sim    sim.Sim[S, A, O]
	rand   reckon.Rand
	open   []A
	broken map[string]bool
	faults []error
}

// require notes the first breach of each rule.
func (c *checker[S, A, O]) require(ok bool, rule string, args ...any) bool {
	if !ok && !c.broken[rule] {
		if c.broken == nil {
			c.broken = map[string]bool{}
		}
		c.broken[rule], c.faults = true, append(c.faults, fmt.Errorf(rule, args...))
	}
	return ok
}

// checkSignatures finds methods that were meant to be optional ones, but which
// would be ignored in silence because their types are wrong.
func (c *checker[S, A, O]) checkSignatures() {
	model := reflect.TypeOf(c.sim.Model)
	for _, optional := range []reflect.Type{
		reflect.TypeFor[reckon.ActionSpace[A]](), reflect.TypeFor[reckon.Restricted[S, A]](),
		reflect.TypeFor[reckon.Observer[S, A, O]](), reflect.TypeFor[reckon.Sensor[S, O]](),
		reflect.TypeFor[reckon.Mover[S, A]](), reflect.TypeFor[reckon.Coarsener[O]](),
		reflect.TypeFor[reckon.Bounded[S]](), reflect.TypeFor[reckon.Guided[S, A]](),
		reflect.TypeFor[reckon.Scatterer[S]](), reflect.TypeFor[reckon.Jitterer[S]](), reflect.TypeFor[reckon.Goal[S]](),
		reflect.TypeFor[reckon.Calibrated[O]](), reflect.TypeFor[sim.Batcher[S, A, O]](),
	} {
		for want := range optional.Methods() {
			_, has := model.MethodByName(want.Name)
			_, pointerHas := reflect.PointerTo(model).MethodByName(want.Name)
			c.require(model.Implements(optional) || !has && !pointerHas,
				"the method "+want.Name+" is ignored, since %v does not implement %v: it needs the type %v, the same receiver as Step, and any other method of that interface",
				model, optional, want.Type)
		}
	}
}

func (c *checker[S, A, O]) run() {
	defer func() {
		r := recover()
		c.require(r == nil, "the model panicked: %v", r)
	}()
	for walk := range uint64(walks) {
		c.rand = reckon.NewRand(walk)
		again := c.rand
		s := c.sim.Initial(&c.rand)
		c.require(reflect.DeepEqual(s, c.sim.Initial(&again)), "Initial gave two states for one seed: take all randomness from r")
		if scatterer, ok := c.sim.Model.(reckon.Scatterer[S]); ok && walk%2 == 1 {
			s = scatterer.Scatter(&c.rand)
		}
		c.checkSense(s)
		for step, done := 0, false; step < walkLength && !done; step++ {
			a := c.checkActions(s)
			next, ended := c.checkStep(s, a)
			if walk%8 == 0 && step < 4 {
				drawn := c.draw(s, a)
				c.checkFrequencies(s, a, drawn)
				c.checkBatch(s, a, drawn)
			}
			if s, done = next, ended; !done {
				c.checkJitter(a, s)
			}
		}
		if walk < 8 {
			c.checkBound(c.sim.Initial(&c.rand))
		}
	}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// checkActions returns a random legal action.
func (c *checker[S, A, O]) checkActions(s S) A {
	open := c.sim.Open(s, &c.open)
	if m := c.sim.Restricted; m != nil {
		c.require(m.Legal(s, open[0]), "no action is legal in state %+v, which is not terminal", s)
		if c.sim.Guide != nil {
			a := c.sim.Guide.Rollout(s, &c.rand)
			c.require(m.Legal(s, a), "Rollout chose %+v, which is not legal in state %+v", a, s)
		}
	}
	return open[c.rand.IntN(len(open))]
}

func (c *checker[S, A, O]) checkSense(s S) {
	if sensor, ok := c.sim.Model.(reckon.Sensor[S, O]); ok {
		o := sensor.Sense(s, &c.rand)
		p := sensor.SenseLikelihood(s, o)
		c.require(p > 0 && finite(p), "Sense gave %+v in state %+v, but its SenseLikelihood is %v", o, s, p)
	}
}

func (c *checker[S, A, O]) checkStep(s S, a A) (S, bool) {
	// Printing looks through slices, maps and a pointer, where a copy would share them.
	before, again, moving := fmt.Sprintf("%#v", s), c.rand, c.rand
	next, o, reward, done := c.sim.Step(s, a, &c.rand)
	if !c.require(fmt.Sprintf("%#v", s) == before, "Step changed its argument %s: copy a state's slices and maps before writing to them", before) ||
		!c.require(finite(reward), "Step(%+v, %+v) gave the reward %v", s, a, reward) {
		return next, true
	}
	same := func(next2 S, reward2 float64, done2 bool) bool {
		return reflect.DeepEqual(next, next2) && reward == reward2 && done == done2
	}
	next2, o2, reward2, done2 := c.sim.Step(s, a, &again)
	if !c.require(same(next2, reward2, done2) && reflect.DeepEqual(o, o2),
		"Step(%+v, %+v) gave two results for one seed, or a NaN: take all randomness from r, and keep no state in the model", s, a) {
		return next, true
	}
	c.require(same(c.sim.Move(s, a, &moving)), "Move(%+v, %+v) differs from Step with the same seed: draw the motion first in both", s, a)
	if done { // no agent is shown this observation
		return next, true
	}
	class := c.sim.Coarsen(o)
	c.require(c.sim.Coarsen(class) == class, "Coarsen(%+v) is %+v, which Coarsen changes again", o, class)
	if observer, ok := c.sim.Model.(reckon.Observer[S, A, O]); ok {
		p := observer.Likelihood(a, next, o)
		c.require(p > 0 && finite(p), "Step gave %+v after %+v in state %+v, but its Likelihood is %v", o, a, next, p)
	}
	if calibrated, ok := c.sim.Model.(reckon.Calibrated[O]); ok {
		p := calibrated.Usual(o)
		c.require(p > 0 && finite(p), "Usual(%+v) is %v, but must be positive", o, p)
	}
	return next, false
}

func (c *checker[S, A, O]) checkJitter(a A, s S) {
	if jitterer, ok := c.sim.Model.(reckon.Jitterer[S]); ok {
		before := fmt.Sprintf("%#v", s)
		near := jitterer.Jitter(s, &c.rand)
		c.require(fmt.Sprintf("%#v", s) == before, "Jitter changed its argument %s", before)
		c.checkStep(near, a)
	}
}
